package model

import "slices"

// maxSparsity is the most entries that a matrix of set-ups may have for each set-up in it.
const maxSparsity = 16

// Setups holds a node's set-up times between kinds. The zero value has none.
type Setups struct {
	sparse map[[2]int]int64
	dense  []int64 // the same times as a matrix; nil if the matrix would be mostly empty
	kinds  int
}

// NewSetups returns the set-ups with the given times, which are above 0 and keyed by the kinds before and after.
// Every kind is below the given number of kinds.
func NewSetups(times map[[2]int]int64, kinds int) Setups {
	s := Setups{sparse: times, kinds: kinds}
	entries := float64(kinds) * float64(kinds)
	if len(times) == 0 || entries > maxSparsity*float64(len(times)) {
		return s
	}

	s.dense = make([]int64, kinds*kinds)
	for pair, time := range times {
		s.dense[pair[0]*kinds+pair[1]] = time
	}
	return s
}

// HasSetups reports whether any node has set-ups.
func (m *Model) HasSetups() bool {
	return slices.ContainsFunc(m.Nodes, func(n Node) bool { return !n.Setups.Empty() })
}

// Empty reports whether no pair of kinds needs a set-up.
func (s *Setups) Empty() bool { return len(s.sparse) == 0 }

// Between returns the set-up between two kinds.
func (s *Setups) Between(from, to int) int64 {
	if s.dense != nil {
		return s.dense[from*s.kinds+to]
	}
	return s.sparse[[2]int{from, to}]
}
