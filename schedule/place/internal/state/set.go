package state

// A Set holds indices below a limit, in no order.
type Set struct {
	Items []int
	at    []int // from 1; 0 for none
}

func newSet(limit int) Set { return Set{at: make([]int, limit)} }

// Len returns the number of items.
func (s *Set) Len() int { return len(s.Items) }

// Has reports whether an index is in the set.
func (s *Set) Has(i int) bool { return s.at[i] > 0 }

func (s *Set) put(i int, in bool) {
	switch {
	case in == s.Has(i):
	case in:
		s.Items = append(s.Items, i)
		s.at[i] = len(s.Items)
	default:
		last := s.Items[len(s.Items)-1]
		s.Items[s.at[i]-1], s.at[last] = last, s.at[i]
		s.Items, s.at[i] = s.Items[:len(s.Items)-1], 0
	}
}
