// Package calendar says when a task can work, given the periods in which something that it needs is unavailable.
// Times are in nanoseconds. Neither the memory of a calendar nor the time of a call grows with the number of repeats.
package calendar

import "iter"

// Horizon is the end of time. A period that reaches it never ends.
const Horizon = 1 << 60

// A Period is the time from Start until, but not including, End. If Every is above 0, the period is shorter than that,
// and recurs at each multiple of it, both earlier and later.
type Period struct{ Start, End, Every int64 }

// A Calendar holds the breaks in which no work is done. Nothing changes it. The nil calendar is always open.
//
// A period that never ends is no break. It is reported by [Calendar.Closes] alone, so that a search can tell by how
// much a task overruns it.
type Calendar struct {
	once    breaks
	repeats *cycle
	closes  int64
	pausing bool
}

// New returns the calendar of some periods, or nil if they leave all time open. It ignores what happens only once,
// before the given time.
func New(periods []Period, from int64) (*Calendar, error) {
	var single []span
	var repeating []Period
	for _, p := range periods {
		switch {
		case p.Every == 0:
			single = append(single, span{start: p.Start, end: p.End})
		case p.End > p.Start:
			repeating = append(repeating, p)
		}
	}

	repeats, err := newCycle(repeating)
	c := &Calendar{once: merge(single, from, Horizon), repeats: repeats, closes: Horizon}
	if err != nil || !c.HasBreaks() {
		return nil, err
	}

	if last := len(c.once) - 1; last >= 0 && c.once[last].end == Horizon {
		c.closes = c.once[last].start
		c.once = c.once[:last]
	}
	c.once.linkLongerGaps()

	lost := int64(0) // of the time that the cycle leaves open
	for k := range c.once {
		b := &c.once[k]
		b.openBefore = repeats.openUntil(b.start) - lost
		lost += repeats.openUntil(b.end) - repeats.openUntil(b.start)
	}
	return c, nil
}

// Pausing returns the same calendar for tasks that pause over its breaks.
func (c *Calendar) Pausing() *Calendar {
	if c == nil {
		return nil
	}
	pausing := *c
	pausing.pausing = true
	return &pausing
}

// Pauses reports whether the calendar has breaks, and tasks pause over them.
func (c *Calendar) Pauses() bool { return c.HasBreaks() && c.pausing }

// HasBreaks reports whether the calendar can delay a task.
func (c *Calendar) HasBreaks() bool { return c != nil && (len(c.once) > 0 || c.repeats != nil) }

// Closes returns when the calendar closes for good, or the horizon.
func (c *Calendar) Closes() int64 {
	if c == nil {
		return Horizon
	}
	return c.closes
}

// LongestShift returns the longest time between two of the breaks that repeat, or the horizon if none does.
func (c *Calendar) LongestShift() int64 {
	if c == nil || c.repeats == nil {
		return Horizon
	}
	return c.repeats.longestGap
}

// Admits reports whether the breaks that repeat leave room for so much work.
func (c *Calendar) Admits(work int64) bool {
	shift := c.LongestShift()
	return work <= shift || (c.pausing && shift > 0)
}

// Earliest returns the first start, from the given time on, of a task with so much work, and its finish. A finish at
// the horizon or later is not exact.
func (c *Calendar) Earliest(from, work int64) (start, finish int64) {
	if c == nil || work == 0 || from >= Horizon {
		return from, from + work
	}
	if c.pausing {
		done := c.OpenUntil(from)
		return c.Reaches(done+1) - 1, c.Reaches(done + work)
	}

	start = c.once.earliest(from, work)
	for c.repeats != nil && start < Horizon {
		inShift := c.repeats.earliest(start, work)
		start = c.once.earliest(inShift, work)
		if start == inShift {
			break
		}
	}
	return start, start + work
}

// Latest returns the start and the last finish, up to the given time, of a task with so much work. A start at minus
// the horizon or earlier is not exact.
func (c *Calendar) Latest(until, work int64) (start, finish int64) {
	if c == nil || work == 0 || until <= -Horizon {
		return until - work, until
	}
	if c.pausing {
		done := c.OpenUntil(until)
		return c.Reaches(done-work+1) - 1, c.Reaches(done)
	}

	finish = c.once.latest(until, work)
	for c.repeats != nil && finish > -Horizon {
		inShift := c.repeats.latest(finish, work)
		finish = c.once.latest(inShift, work)
		if finish == inShift {
			break
		}
	}
	return finish - work, finish
}

// NextBreak returns the first time, from the given one, that is in a break, or else the horizon.
func (c *Calendar) NextBreak(from int64) int64 {
	next := int64(Horizon)
	if c == nil {
		return next
	}
	if k := c.once.firstEndingAfter(from); k < len(c.once) {
		next = max(c.once[k].start, from)
	}
	if c.repeats != nil {
		next = min(next, c.repeats.nextBreak(from))
	}
	return next
}

// OpenUntil returns the time outside breaks between 0 and the given time.
func (c *Calendar) OpenUntil(time int64) int64 {
	if c == nil {
		return time
	}
	k := c.once.lastStartingBefore(time)
	if k < 0 {
		return c.repeats.openUntil(time)
	}
	b := &c.once[k]
	return b.openBefore + max(c.repeats.openUntil(time)-c.repeats.openUntil(b.end), 0)
}

// Reaches returns the first time at which [Calendar.OpenUntil] is so much.
func (c *Calendar) Reaches(open int64) int64 {
	if c == nil {
		return open
	}
	k := c.once.lastBefore(open)
	if k < 0 {
		return c.repeats.reaches(open)
	}
	b := &c.once[k]
	return c.repeats.reaches(c.repeats.openUntil(b.end) + open - b.openBefore)
}

// Steps yields some times whose common divisors divide the end of every break, and its start too if tasks pause.
func (c *Calendar) Steps() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		if c == nil {
			return
		}
		lists := []breaks{c.once}
		if c.repeats != nil {
			lists = append(lists, c.repeats.breaks, breaks{{end: c.repeats.length}})
		}
		for _, list := range lists {
			for _, b := range list {
				if !yield(b.end) || (c.pausing && !yield(b.start)) {
					return
				}
			}
		}
	}
}
