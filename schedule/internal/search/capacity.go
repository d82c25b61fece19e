package search

import "github.com/metasched/metasched/schedule/internal/model"

// A capacity tracks the room on each node while a walker moves tasks. Within a chain of
// moves, a node may be over capacity for a moment.
type capacity struct {
	space *Space
	room  model.Room
}

func (c *capacity) reset(taken []int32) {
	s := c.space
	copy(c.room.Left, s.model.Resources.Room.Left)
	for i, at := range taken {
		if j := s.nodeOf(s.options[at]); j != none {
			c.room.Take(j, s.model.Needs(i))
		}
	}
}

// move takes a task from one option to another, whether there is room or not.
func (c *capacity) move(from, to int32) {
	s := c.space
	needs := s.model.Needs(int(s.options[from].task))
	if j := s.nodeOf(s.options[from]); j != none {
		c.room.Release(j, needs)
	}
	if j := s.nodeOf(s.options[to]); j != none {
		c.room.Take(j, needs)
	}
}

// preview reports whether, after a move, the node that the task leaves would be within its
// capacity, and whether the node that it goes to would.
func (c *capacity) preview(from, to int32) (sourceFits, sinkFits bool) {
	s := c.space
	needs := s.model.Needs(int(s.options[from].task))
	source, sink := s.nodeOf(s.options[from]), s.nodeOf(s.options[to])
	if source == sink {
		return source == none || c.within(source, nil), true
	}
	sourceFits = source == none || c.within(source, needs)
	sinkFits = sink == none || c.room.Fits(sink, needs)
	return sourceFits, sinkFits
}

// within reports whether node j is no further over its capacity than it was before the plan, once the
// given needs are freed.
func (c *capacity) within(j int, freed []model.Need) bool {
	for r, left := range c.room.On(j) {
		if left >= 0 {
			continue
		}
		for _, n := range freed {
			if n.Resource == r {
				left += n.Amount
			}
		}
		if left < min(c.space.model.Resources.Room.On(j)[r], 0) {
			return false
		}
	}
	return true
}
