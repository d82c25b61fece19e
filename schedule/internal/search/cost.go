package search

import (
	"slices"

	"github.com/metasched/metasched/schedule/internal/model"
	"github.com/metasched/metasched/schedule/internal/timing"
)

// sums is the scratch memory of one evaluation.
type sums struct {
	work  []float64 // by slot
	count []int32   // by slot
	room  model.Room
	ranks []int32 // of the options taken
}

func newSums(s *Space) *sums {
	return &sums{
		work:  make([]float64, len(s.slots)),
		count: make([]int32, len(s.slots)),
		room:  s.model.Resources.Room.Clone(),
	}
}

// cost is the Cost of the space's metasched.Problem, in seconds.
func (s *Space) cost(x []int) float64 {
	t := s.scratch.Get().(*sums)
	defer s.scratch.Put(t)
	if s.simple {
		return s.simpleCost(x, t.work)
	}
	return s.generalCost(x, t)
}

// simpleCost is the cost in a simple space. work is scratch.
func (s *Space) simpleCost(x []int, work []float64) float64 {
	clear(work)
	options, first := s.options, s.first[:len(x)]
	for i, v := range x {
		o := &options[int(first[i])+v]
		work[o.slot] += o.time
	}
	return s.total(slices.Max(work), 0, 0, 0)
}

func (s *Space) generalCost(x []int, t *sums) float64 {
	work := t.work
	clear(work)
	clear(t.count)
	t.ranks = t.ranks[:0]

	var costs, points float64
	s.decode(x, t.room, func(i int, at int32) {
		if at == none {
			points += s.omissions.points.At(i)
			return
		}
		o := &s.options[at]
		work[o.slot] += o.time
		t.count[o.slot]++
		costs += o.cost
		if s.rank != nil {
			t.ranks = append(t.ranks, s.rank[at])
		}
	})

	makespan := 0.0
	for l, count := range t.count {
		if count > 0 {
			makespan = max(makespan, s.slots[l].ready+work[l])
		}
	}
	return s.total(makespan, s.response(t.ranks), costs, points)
}

// total returns the cost, in seconds, of the objective's terms and the points of the omissions.
func (s *Space) total(makespan, response, costs, points float64) float64 {
	return (s.model.Makespan*makespan+s.model.Response*response+costs)/timing.Second + s.omissions.penalty*points
}

// response returns the sum of finish times, given the ranks of the options taken. It sorts the ranks.
func (s *Space) response(ranks []int32) float64 {
	slices.Sort(ranks)
	var sum, finish float64
	current := int32(none)
	for _, rank := range ranks {
		o := &s.options[s.byTime[rank]]
		if o.slot != current {
			current = o.slot
			finish = s.slots[o.slot].ready
		}
		finish += o.time
		sum += finish
	}
	return sum
}
