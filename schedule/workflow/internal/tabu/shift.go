package tabu

import "github.com/metasched/metasched/schedule/workflow/internal/model"

// A block is a part of the critical path that runs in one slot.
type block struct {
	slot        int
	first, last int // indices of the slot's sequence

	startsPath, endsPath bool
}

// offerShifts offers the moves of the neighbourhood N7 (Zhang, Li, Guan and Rao), each of which shifts a task within a
// block. The critical path is listed from its last task to its first.
func (s *Search) offerShifts(path []int32) {
	ops := s.graph.ops
	begin := 0
	for begin < len(path) {
		end := begin + 1
		for end < len(path) && ops[path[end-1]].prev == path[end] {
			end++
		}

		if end-begin > 1 {
			first, last := &ops[path[end-1]], &ops[path[begin]]
			s.offerBlockShifts(block{
				slot:       int(last.slot),
				first:      int(first.index),
				last:       int(last.index),
				startsPath: end == len(path),
				endsPath:   begin == 0,
			})
		}
		begin = end
	}
}

// offerBlockShifts offers the shifts that may shorten a block. Without set-ups, only a change of its first or last
// task can do that.
func (s *Search) offerBlockShifts(b block) {
	ops := s.graph.ops
	sl := &s.graph.slots[b.slot]
	hasSetups := sl.setups != nil
	if hasSetups {
		s.offerInnerShifts(b)
	}

	// At an end of the whole path, and without set-ups, another task is of use only if its parents, or its children,
	// leave it more room than the present task has.
	anyFirst := hasSetups || !b.startsPath
	anyLast := hasSetups || !b.endsPath
	firstOp, lastOp := &ops[sl.sequence[b.first]], &ops[sl.sequence[b.last]]
	usefulFirst := func(index int) bool { return anyFirst || ops[sl.sequence[index]].ready < firstOp.start() }
	usefulLast := func(index int) bool { return anyLast || ops[sl.sequence[index]].remaining < lastOp.tail-lastOp.time }

	k, first, last := b.slot, b.first, b.last
	for distance := 1; distance <= min(last-first, maxShift); distance++ {
		wholeBlock := distance == last-first // then the two ends have the same moves
		adjacent := distance == 1            // then moving either task past the other is the same move

		if usefulFirst(first+distance) || (wholeBlock && usefulLast(last-1)) {
			s.offerShift(k, first+distance, first)
		}
		if !adjacent && (usefulFirst(first+1) || (wholeBlock && usefulLast(first))) {
			s.offerShift(k, first, first+distance)
		}
		if wholeBlock {
			break
		}
		if usefulLast(last - distance) {
			s.offerShift(k, last-distance, last)
		}
		if !adjacent && usefulLast(last-1) {
			s.offerShift(k, last, last-distance)
		}
	}
}

// offerInnerShifts offers the short shifts that leave a block's first and last tasks alone, but may save set-ups.
func (s *Search) offerInnerShifts(b block) {
	for from := b.first + 1; from < b.last; from++ {
		low := max(from-maxInnerShift, b.first+1)
		high := min(from+maxInnerShift, b.last-1)
		for to := low; to <= high; to++ {
			if to != from && to != from-1 { // the task before has offered that swap
				s.offerShift(b.slot, from, to)
			}
		}
	}
}

// offerShift offers to move a task from one index of slot k's sequence to another. The move's estimate is the longest
// path through the tasks that change places, if all other heads and tails stay as they are (Balas and Vazacopoulos).
func (s *Search) offerShift(k, from, to int) {
	g := s.graph
	sl := &g.slots[k]
	v := sl.sequence[from]
	forward := from < to
	before := g.before(k, min(from, to))
	after := g.at(k, max(from, to)+1)

	e := estimator{last: &g.ops[before], finish: g.ops[before].finish}
	plain := sl.setups == nil && !g.calendars
	add := func(u int32) {
		if plain {
			e.add(&g.ops[u])
		} else {
			e.addAfterWaiting(g, sl, u)
		}
	}

	passed := sl.passed(from, to)
	if !forward {
		add(v)
	}
	for _, u := range passed {
		add(u)
		if e.longest > s.choice.estimate {
			return
		}
	}
	if forward {
		add(v)
	}

	afterOp := &g.ops[after]
	estimate := max(e.longest, e.finish+sl.setup(e.last, afterOp)+afterOp.tail)
	if estimate > s.choice.estimate {
		return
	}

	prev, next := before, sl.sequence[to] // the task's new neighbours
	if forward {
		prev, next = sl.sequence[to], after
	}
	if !g.mayCloseCycle(v, prev, next) {
		s.offer(move{task: v, slot: k, index: to}, estimate, s.tabu.forbidsShift(v, passed, forward))
	}
}

// passed returns the tasks that a shift from one index of the sequence to another passes.
func (sl *slot) passed(from, to int) []int32 {
	if from < to {
		return sl.sequence[from+1 : to+1]
	}
	return sl.sequence[to:from]
}

// An estimator follows a slot through a new sequence of tasks, and keeps the longest path that leaves any of them.
type estimator struct {
	last    *op   // kept up only where set-ups may need it
	finish  int64 // when the last task would finish
	longest int64
}

// add makes o the next task of a sequence that has no set-ups and no breaks. It is short enough to be inlined.
func (e *estimator) add(o *op) {
	e.finish = max(e.finish, o.ready) + o.time
	e.longest = max(e.longest, e.finish+o.remaining)
}

// addAfterWaiting makes task v the next of any sequence.
func (e *estimator) addAfterWaiting(g *graph, sl *slot, v int32) {
	o := &g.ops[v]
	start := max(e.finish+sl.setup(e.last, o), o.ready)
	e.finish = start + o.time
	if g.calendars && g.calendarOf[v] != nil {
		_, finish := g.calendarOf[v].Earliest(start, o.time)
		e.finish = min(finish, model.Horizon)
	}
	e.last = o
	e.longest = max(e.longest, e.finish+o.remaining)
}
