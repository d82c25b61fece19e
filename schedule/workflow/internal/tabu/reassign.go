package tabu

import (
	"sort"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// offerReassignments offers the moves of a critical task to other slots (Mastrolilli and Gambardella).
func (s *Search) offerReassignments(v int32) {
	g := s.graph
	o := &g.ops[v]

	// No such move can make the makespan shorter than the path through the neighbours that the task leaves.
	prev, next := &g.ops[o.prev], &g.ops[o.next]
	pathLeft := prev.finish + g.slots[o.slot].setup(prev, next) + next.tail

	for _, machine := range g.model.Tasks[v].Machines {
		if g.model.Machines[machine].Slot > 0 {
			continue // the node's first machine has covered all its slots
		}
		j := g.model.Machines[machine].Node
		time := g.model.Pair(g.rows[v], j).Time
		if time == model.None {
			continue
		}

		moved := *o // as it would be on node j
		moved.time = time
		if g.model.Transfers || g.limits != nil {
			moved.ready = g.readyOn(v, j)
			moved.remaining = g.remainingOn(v, j)
		}

		lowestEstimate := max(moved.ready+moved.time+moved.remaining, pathLeft)
		for k := g.firstSlot[j]; k < g.firstSlot[j+1] && lowestEstimate <= s.choice.estimate; k++ {
			if k != int(o.slot) {
				s.offerInsertions(v, &moved, k, pathLeft)
			}
		}
	}
}

// offerInsertions offers the indices of slot k's sequence that can be best for task v, whose op there would be o. They
// lie between the last task that finishes before v is ready, and the first task whose tail is no longer than the path
// that remains after v. No estimate is below pathLeft.
func (s *Search) offerInsertions(v int32, o *op, k int, pathLeft int64) {
	g := s.graph
	sl := &g.slots[k]
	tabu := s.tabu.forbidsSlot(v, k)
	if o.time == 0 {
		s.offer(move{task: v, slot: k}, max(o.ready+o.remaining, pathLeft), tabu)
		return
	}

	byHead := sort.Search(len(sl.sequence), func(at int) bool { return g.ops[sl.sequence[at]].finish > o.ready })
	byTail := sort.Search(len(sl.sequence), func(at int) bool { return g.ops[sl.sequence[at]].tail <= o.remaining })
	low := min(byHead, byTail)
	high := min(max(byHead, byTail), low+maxShift)

	for index := low; index <= high; index++ {
		prev, next := g.before(k, index), g.at(k, index)
		start := max(o.ready, g.ops[prev].finish+sl.setup(&g.ops[prev], o))
		finish := start + o.time
		if g.calendars {
			_, finish = g.model.Calendar(g.rows[v], sl.node).Earliest(start, o.time)
		}
		after := max(o.remaining, sl.setup(o, &g.ops[next])+g.ops[next].tail)

		estimate := max(min(finish, model.Horizon)+after, pathLeft)
		if estimate <= s.choice.estimate && !g.mayCloseCycle(v, prev, next) {
			s.offer(move{task: v, slot: k, index: index}, estimate, tabu)
		}
	}
}
