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

	costs, points float64
	top           int32 // the slot that finishes last, or none if that is not known
}

func newLoads(s *Space, x []int) loads {
	slots := len(s.slots)
	l := loads{space: s, taken: make([]int32, len(x)), work: padded[float64](slots), count: padded[int32](slots), finish: padded[float64](slots)}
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
	clear(l.finish)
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
	}
	l.notice(next.slot)
}

// notice makes a slot the top one if it has passed it.
func (l *loads) notice(slot int32) {
	if l.top != none && l.finish[slot] > l.finish[l.top] {
		l.top = slot
	}
}

// book adds an option to the sums, or with a sign of -1 takes it away.
func (l *loads) book(o *option, sign int32) {
	if o.slot == l.space.outside() {
		l.points += float64(sign) * l.space.omissions.points.At(int(o.task))
		return
	}
	l.work[o.slot] += float64(sign) * o.time
	l.costs += float64(sign) * o.cost
	if l.count[o.slot] += sign; l.count[o.slot] == 0 {
		l.finish[o.slot] = 0
	} else {
		l.finish[o.slot] = l.space.slots[o.slot].ready + l.work[o.slot]
	}
}

func (l *loads) makespan() float64 {
	if l.top == none {
		top, latest := 0, 0.0
		for slot, finish := range l.finish {
			if finish > latest {
				top, latest = slot, finish
			}
		}
		l.top = int32(top)
	}
	return l.finish[l.top]
}
