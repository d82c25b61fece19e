package search

import (
	"math/rand/v2"

	"github.com/metasched/metasched"
)

// Problem returns the space with all its accelerators but a prior.
func (k *Candidates) Problem() metasched.Problem {
	p := k.space.Problem()
	p.Init = k.construct
	p.NewWalker = k.newWalker
	p.NewBuilder = k.newBuilder
	p.Labels = k.space.label
	if k.space.model.Resources.Count > 0 {
		p.Repair = k.space.repair
	}
	return p
}

// repair moves each task that finds no room, or opts out, to its first option that
// has room.
func (s *Space) repair(_ *rand.Rand, x []int) {
	scratch := s.scratch.Get().(*sums)
	defer s.scratch.Put(scratch)
	room := scratch.room
	s.decode(x, room, func(i int, at int32) {
		if at != none {
			return
		}
		needs := s.model.Needs(i)
		for v, o := range s.optionsOf(i) {
			if j := s.nodeOf(o); j != none && room.Fits(j, needs) {
				x[i] = v
				room.Take(j, needs)
				return
			}
		}
	})
}

// label is the node behind an option. To be left out has a label of its own: the number of nodes.
func (s *Space) label(i, v int) int {
	if j := s.nodeOf(s.optionsOf(i)[v]); j != none {
		return j
	}
	return s.model.Nodes
}
