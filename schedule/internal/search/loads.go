package search

import "slices"

// loads is each task's option, with the sums that every problem needs.
type loads struct {
	space *Space
	taken []int32 // each task's option

	// For each slot:
	work   []float64
	count  []int32
	finish []float64 // 0 if it has no tasks

	costs    float64 // of the options taken
	points   float64 // of the tasks that are left out
	critical int32   // the slot that finishes last, or none if that is not known
}

// newLoads decodes x. The sums are not valid before recount.
func newLoads(s *Space, x []int) loads {
	slots := len(s.slots)
	l := loads{
		space:  s,
		taken:  make([]int32, len(x)),
		work:   padded[float64](slots),
		count:  padded[int32](slots),
		finish: padded[float64](slots),
	}
	leavesOut := func(o option) bool { return o.slot == s.unplacedSlot() }
	s.decode(x, s.model.Resources.Room.Clone(), func(i int, at int32) {
		if at == none {
			at = s.first[i] + int32(slices.IndexFunc(s.optionsOf(i), leavesOut))
		}
		l.taken[i] = at
	})
	return l
}

func (l *loads) copyTo(x []int) {
	for i, at := range l.taken {
		x[i] = int(at - l.space.first[i])
	}
}

func (l *loads) recount() {
	clear(l.work)
	clear(l.count)
	clear(l.finish)
	l.costs = 0
	l.points = 0
	l.critical = none
	for _, at := range l.taken {
		l.add(&l.space.options[at], 1)
	}
}

// move gives a task another option.
func (l *loads) move(to int32) {
	next := &l.space.options[to]
	last := &l.space.options[l.taken[next.task]]
	l.add(last, -1)
	l.add(next, 1)
	l.taken[next.task] = to
	if last.slot == l.critical {
		l.critical = none
	}
	l.updateCritical(next.slot)
}

// updateCritical makes a slot the critical one if it now finishes later.
func (l *loads) updateCritical(slot int32) {
	if l.critical != none && l.finish[slot] > l.finish[l.critical] {
		l.critical = slot
	}
}

// add adds an option to the sums, or with a sign of -1 takes it away.
func (l *loads) add(o *option, sign int32) {
	if o.slot == l.space.unplacedSlot() {
		l.points += float64(sign) * l.space.omissions.points.At(int(o.task))
		return
	}
	l.work[o.slot] += float64(sign) * o.time
	l.costs += float64(sign) * o.cost
	l.count[o.slot] += sign
	if l.count[o.slot] == 0 {
		l.finish[o.slot] = 0
	} else {
		l.finish[o.slot] = l.space.slots[o.slot].ready + l.work[o.slot]
	}
}

// makespan finds the critical slot, if that is not known, and returns its finish.
func (l *loads) makespan() float64 {
	if l.critical == none {
		critical := 0
		latest := 0.0
		for slot, finish := range l.finish {
			if finish > latest {
				critical = slot
				latest = finish
			}
		}
		l.critical = int32(critical)
	}
	return l.finish[l.critical]
}
