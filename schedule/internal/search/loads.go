package search

import "slices"

// loads is each task's option, with the sums that every problem needs.
type loads struct {
	space *Space
	taken []int32 // each task's option

	work          []float64 // of each slot
	count         []int32
	costs, points float64
	top           int32   // the slot that finishes last, or none if that is not known
	topFinish     float64 // when it does
}

func newLoads(s *Space, x []int) loads {
	l := loads{space: s, taken: make([]int32, len(x)), work: padded[float64](len(s.slots)), count: padded[int32](len(s.slots))}
	s.decode(x, s.model.Resources.Room.Clone(), func(i int, at int32) {
		if at == none {
			at = s.first[i] + int32(slices.IndexFunc(s.optionsOf(i), func(o option) bool { return o.slot == s.outside() }))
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
	l.costs, l.points, l.top = 0, 0, none
	for _, at := range l.taken {
		l.book(&l.space.options[at], 1)
	}
}

// move gives a task another option.
func (l *loads) move(to int32) {
	next := &l.space.options[to]
	last := &l.space.options[l.taken[next.task]]
	l.book(last, -1)
	l.book(next, 1)
	l.taken[next.task] = to
	if last.slot == l.top {
		l.top = none
	} else if finish := l.finish(next.slot); l.top != none && finish > l.topFinish {
		l.top, l.topFinish = next.slot, finish
	}
}

// book adds an option to the sums, or with a sign of -1 takes it away.
func (l *loads) book(o *option, sign int32) {
	l.work[o.slot] += float64(sign) * o.time
	l.costs += float64(sign) * o.cost
	if o.slot != l.space.outside() {
		l.count[o.slot] += sign
	} else {
		l.points += float64(sign) * l.space.omissions.points.At(int(o.task))
	}
}

func (l *loads) finish(slot int32) float64 {
	if l.count[slot] == 0 {
		return 0
	}
	return l.space.slots[slot].ready + l.work[slot]
}

func (l *loads) makespan() float64 {
	if l.top == none {
		l.top, l.topFinish = 0, 0
		for slot := range l.space.outside() {
			if finish := l.finish(slot); finish > l.topFinish {
				l.top, l.topFinish = slot, finish
			}
		}
	}
	return l.topFinish
}
