package tabu

import (
	"sort"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// A move takes a task out of its slot's sequence, and puts it at an index of that or another.
type move struct {
	task        int32
	slot, index int
}

// reorderBlocks offers the moves of the neighbourhood N7 (Zhang, Li, Guan and Rao). A block is a part of the
// critical path on one slot. Without set-ups, only a change of its first or last task can shorten it.
func (s *Search) reorderBlocks(path []int32) {
	g := s.graph
	for end := 0; end < len(path); {
		begin := end
		for end++; end < len(path) && g.ops[path[end-1]].prev == path[end]; {
			end++
		}
		k, first, last := int(g.ops[path[begin]].slot), int(g.ops[path[end-1]].index), int(g.ops[path[begin]].index)
		if end-begin > 1 {
			s.reorderBlock(k, first, last, end == len(path), begin == 0)
		}
	}
}

// reorderBlock also hears whether the block opens or closes the path. A task is then of use at that end only if its
// parents, or its children, leave it more room than the present one has.
func (s *Search) reorderBlock(k, first, last int, opens, closes bool) {
	g, sequence := s.graph, s.graph.slots[k].sequence
	if g.slots[k].setups != nil {
		opens, closes = false, false
		for from := first + 1; from < last; from++ {
			for to := max(from-setupReach, first+1); to <= min(from+setupReach, last-1); to++ {
				if to != from && to != from-1 {
					s.offerShift(k, from, to)
				}
			}
		}
	}
	head, rear := &g.ops[sequence[first]], &g.ops[sequence[last]]
	canOpen := func(index int) bool { return !opens || g.ops[sequence[index]].ready < head.start() }
	canClose := func(index int) bool { return !closes || g.ops[sequence[index]].rest < rear.tail-rear.time }
	for far := 1; far <= min(last-first, reach); far++ {
		whole := far == last-first // then the two ends have the same moves
		if canOpen(first+far) || whole && canClose(last-1) {
			s.offerShift(k, first+far, first)
		}
		if far > 1 && (canOpen(first+1) || whole && canClose(first)) {
			s.offerShift(k, first, first+far)
		}
		if !whole && canClose(last-far) {
			s.offerShift(k, last-far, last)
		}
		if !whole && far > 1 && canClose(last-1) {
			s.offerShift(k, last, last-far)
		}
	}
}

// offerShift offers a move within slot k. Its estimate is the longest path through the tasks that change places,
// if all other heads and tails stay (Balas and Vazacopoulos).
func (s *Search) offerShift(k, from, to int) {
	g, m := s.graph, &s.graph.slots[k]
	v, low, high := m.sequence[from], min(from, to), max(from, to)
	passed, prev, next := m.sequence[low:high], g.before(k, low), m.sequence[low]
	if from < to {
		passed, prev, next = m.sequence[low+1:high+1], m.sequence[high], g.at(k, high+1)
	}

	w := walk{slot: m, last: &g.ops[g.before(k, low)]}
	if w.finish = w.last.finish; g.calendars {
		w.calendar = g.model.Nodes[m.node].Calendar
	}
	if from > to {
		w.add(&g.ops[v])
	}
	for _, u := range passed {
		if w.add(&g.ops[u]); w.longest > s.choice.estimate {
			return
		}
	}
	if from < to {
		w.add(&g.ops[v])
	}
	after := &g.ops[g.at(k, high+1)]
	if estimate := max(w.longest, w.finish+m.setup(w.last, after)+after.tail); estimate <= s.choice.estimate && !g.mayCloseCycle(v, prev, next) {
		s.offer(move{v, k, to}, estimate, s.memory.forbidsShift(v, passed, from < to))
	}
}

// A walk follows a slot through a new sequence.
type walk struct {
	slot            *slot
	calendar        model.Calendar
	last            *op
	finish, longest int64
}

func (w *walk) add(o *op) {
	start := max(w.finish, o.ready)
	if w.slot.setups != nil || w.calendar != nil {
		start = w.calendar.Earliest(max(w.finish+w.slot.setup(w.last, o), o.ready), o.time)
	}
	w.last, w.finish = o, start+o.time
	w.longest = max(w.longest, w.finish+o.rest)
}

// reassign offers the moves of a critical task to other slots (Mastrolilli and Gambardella).
func (s *Search) reassign(v int32) {
	g, o := s.graph, &s.graph.ops[v]
	left := g.ops[o.prev].finish + g.slots[o.slot].setup(&g.ops[o.prev], &g.ops[o.next]) + g.ops[o.next].tail
	for _, machine := range g.model.Tasks[v].Machines {
		j := g.model.Machines[machine].Node
		there := *o
		if there.time = g.model.Pair(int(v), j).Time; there.time == model.None || g.model.Machines[machine].Slot > 0 {
			continue
		}
		if g.model.Transfers {
			there.ready, there.rest = g.readyOn(v, j), g.restOn(v, j)
		}
		for k := g.first[j]; k < g.first[j+1] && max(there.ready+there.time+there.rest, left) <= s.choice.estimate; k++ {
			if k != int(o.slot) {
				s.offerInsertions(v, &there, k, left)
			}
		}
	}
}

// offerInsertions offers the places on slot k that can be best. Those lie between the last task that finishes
// before this one is ready, and the first whose tail is no longer than this one's rest.
func (s *Search) offerInsertions(v int32, o *op, k int, left int64) {
	g, m := s.graph, &s.graph.slots[k]
	tabu := s.memory.forbidsSlot(v, k)
	if o.time == 0 {
		s.offer(move{v, k, 0}, max(o.ready+o.rest, left), tabu)
		return
	}
	early := sort.Search(len(m.sequence), func(index int) bool { return g.ops[m.sequence[index]].finish > o.ready })
	late := sort.Search(len(m.sequence), func(index int) bool { return g.ops[m.sequence[index]].tail <= o.rest })
	for index := min(early, late); index <= min(max(early, late), min(early, late)+reach); index++ {
		prev, next := g.before(k, index), g.at(k, index)
		start := max(o.ready, g.ops[prev].finish+m.setup(&g.ops[prev], o))
		if g.calendars {
			start = g.model.Nodes[m.node].Calendar.Earliest(start, o.time)
		}
		estimate := max(start+o.time+max(o.rest, m.setup(o, &g.ops[next])+g.ops[next].tail), left)
		if estimate <= s.choice.estimate && !g.mayCloseCycle(v, prev, next) {
			s.offer(move{v, k, index}, estimate, tabu)
		}
	}
}
