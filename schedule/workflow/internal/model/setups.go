package model

// Setups holds a node's set-up times between kinds. The zero value has none.
type Setups struct {
	sparse map[[2]int]int64
	dense  []int64 // the same as a matrix, unless that would be mostly empty
	kinds  int
	most   int64
}

// NewSetups takes times above 0 between kinds below the given number.
func NewSetups(times map[[2]int]int64, kinds int) Setups {
	s := Setups{sparse: times, kinds: kinds}
	if len(times) > 0 && float64(kinds)*float64(kinds) <= 16*float64(len(times)) {
		s.dense = make([]int64, kinds*kinds)
	}
	for pair, time := range times {
		if s.most = max(s.most, time); s.dense != nil {
			s.dense[pair[0]*kinds+pair[1]] = time
		}
	}
	return s
}

// Empty reports whether no pair of kinds needs a set-up.
func (s *Setups) Empty() bool { return s.most == 0 }

// Most returns the longest set-up.
func (s *Setups) Most() int64 { return s.most }

// Between returns the set-up between two kinds.
func (s *Setups) Between(from, to int) int64 {
	if s.dense != nil {
		return s.dense[from*s.kinds+to]
	}
	return s.sparse[[2]int{from, to}]
}
