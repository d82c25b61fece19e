package search

import (
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/model"
)

// decode calls visit with each task and its option under x. Tasks claim room by
// priority, and one that finds none, or opts out, gets none as its option. So every
// vector stands for a plan that breaks no constraint.
func (s *Space) decode(x []int, room model.Room, visit func(task int, option int32)) {
	copy(room.Left, s.model.Resources.Room.Left)
	for i := range x {
		if s.order != nil {
			i = s.order[i]
		}
		at := s.first[i] + int32(x[i])
		needs := s.model.Needs(i)
		if j := s.nodeOf(s.options[at]); j != none && room.Fits(j, needs) {
			room.Take(j, needs)
			visit(i, at)
		} else {
			visit(i, none)
		}
	}
}

// Check returns an error unless x is one of the space's vectors.
func (s *Space) Check(x []int) error {
	if len(x) != s.model.Tasks {
		return metasched.Invalidf("schedule: the vector has %d values, want one for each of the %d tasks",
			len(x), s.model.Tasks)
	}
	for i, v := range x {
		if size := len(s.optionsOf(i)); v < 0 || v >= size {
			return metasched.Invalidf("schedule: the vector has %d at position %d, want 0 to %d", v, i, size-1)
		}
	}
	return nil
}

// Decode returns the assignment that x stands for.
func (s *Space) Decode(x []int) model.Assignment {
	a := model.NewAssignment(len(x))
	s.decode(x, s.model.Resources.Room.Clone(), func(i int, at int32) {
		if at != none {
			slot := s.slots[s.options[at].slot]
			a.Node[i] = slot.node
			a.Rank[i] = slot.rank
		}
	})
	return a
}

// Encode returns the vector of an assignment whose slots are all among the options.
func (s *Space) Encode(a model.Assignment) []int {
	x := make([]int, len(a.Node))
	for i := range x {
		x[i] = slices.IndexFunc(s.optionsOf(i), func(o option) bool {
			slot := s.slots[o.slot]
			return slot.node == a.Node[i] && (slot.node == none || slot.rank == a.Rank[i])
		})
	}
	return x
}
