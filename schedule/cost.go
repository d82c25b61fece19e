package schedule

import "slices"

// A tally is the scratch memory of one evaluation.
type tally struct {
	work  []float64 // of each lane
	count []int32
	left  []int64 // room
	taken []int32 // options
}

// cost is the Cost of the space's metasched.Problem, in seconds.
func (s *space) cost(x []int) float64 {
	t := s.scratch.Get().(*tally)
	defer s.scratch.Put(t)
	work := t.work
	clear(work)
	if s.simple {
		options, first := s.options, s.first[:len(x)]
		for i, v := range x {
			o := &options[int(first[i])+v]
			work[o.lane] += o.time
		}
		return s.makespanWeight * slices.Max(work) / second
	}

	clear(t.count)
	var costs, makespan, points float64
	t.taken = t.taken[:0]
	s.decode(x, t.left, func(i int, at int32) {
		if at == none {
			if s.points != nil {
				points += s.points[i]
			}
			return
		}
		o := &s.options[at]
		work[o.lane] += o.time
		t.count[o.lane]++
		costs += o.cost
		if s.rank != nil {
			t.taken = append(t.taken, s.rank[at])
		}
	})
	for l, count := range t.count {
		if count > 0 {
			makespan = max(makespan, s.lanes[l].ready+work[l])
		}
	}
	return s.total(makespan, s.response(t.taken), costs, points)
}

func (s *space) total(makespan, response, costs, points float64) float64 {
	return (s.makespanWeight*makespan+s.Objective.Response*response+costs)/second + s.penalty*points
}

// decode calls visit with each task and its option under x. Tasks claim room by
// priority, and one that finds none, or opts out, gets none as its option. So every
// vector stands for a plan that breaks no constraint.
func (s *space) decode(x []int, left []int64, visit func(task int, option int32)) {
	copy(left, s.room)
	for i := range x {
		if s.order != nil {
			i = s.order[i]
		}
		at := s.first[i] + int32(x[i])
		if j := s.lanes[s.options[at].lane].node; j != none && s.fits(left, i, j) {
			s.take(left, i, j)
			visit(i, at)
		} else {
			visit(i, none)
		}
	}
}

// response returns the sum of finish times, given the ranks of the options taken.
func (s *space) response(ranks []int32) float64 {
	slices.Sort(ranks)
	var sum, at float64
	last := int32(none)
	for _, rank := range ranks {
		o := &s.options[s.byTime[rank]]
		if o.lane != last {
			at, last = s.lanes[o.lane].ready, o.lane
		}
		at += o.time
		sum += at
	}
	return sum
}

// draftOf returns the plan that x stands for.
func (s *space) draftOf(x []int) draft {
	d, left := newDraft(len(x)), slices.Clone(s.room)
	s.decode(x, left, func(i int, at int32) {
		if at != none {
			l := s.lanes[s.options[at].lane]
			d.node[i], d.rank[i] = l.node, l.rank
		}
	})
	return d
}

// vectorOf returns the vector of a draft whose places are all among the options.
func (s *space) vectorOf(d draft) []int {
	x := make([]int, len(d.node))
	for i := range x {
		x[i] = slices.IndexFunc(s.optionsOf(i), func(o option) bool {
			l := s.lanes[o.lane]
			return l.node == d.node[i] && (l.node == none || l.rank == d.rank[i])
		})
	}
	return x
}
