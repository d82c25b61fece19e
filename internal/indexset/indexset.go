// Package indexset is a sparse set of small integers. Adding, removing and looking up an index take constant time, and
// the members are always at hand as a slice.
package indexset

// A Set holds indices from 0 up to a limit, which [New] or [Set.Fill] sets. A method panics on an index outside that
// range. The zero value is empty, and has the limit 0.
type Set struct {
	items    []int
	position []int // by index: its place in items, counted from 1, or absent
}

const absent = 0

// New returns an empty set for the indices below limit.
func New(limit int) Set { return Set{position: make([]int, limit)} }

// Fill makes n the limit, and makes the items 0 to n-1, in that order. It reuses the set's memory.
func (s *Set) Fill(n int) {
	s.items = s.items[:0]
	s.position = s.position[:0]
	for i := range n {
		s.items = append(s.items, i)
		s.position = append(s.position, i+1)
	}
}

// Len returns the number of items.
func (s *Set) Len() int { return len(s.items) }

// Has reports whether i is in the set.
func (s *Set) Has(i int) bool { return s.position[i] != absent }

// Items returns the members, in an order that depends only on the calls so far. The slice is the set's own: the caller
// must not change it, and it is valid until the set changes.
func (s *Set) Items() []int { return s.items }

// Add appends i to the items, unless it is in the set already.
func (s *Set) Add(i int) {
	if s.Has(i) {
		return
	}
	s.items = append(s.items, i)
	s.position[i] = len(s.items)
}

// Remove takes i out, if it is in the set. The last item takes its place.
func (s *Set) Remove(i int) {
	position := s.position[i]
	if position == absent {
		return
	}
	last := s.items[len(s.items)-1]
	s.items[position-1] = last
	s.position[last] = position

	s.items = s.items[:len(s.items)-1]
	s.position[i] = absent
}
