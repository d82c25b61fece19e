package model

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// A Period is the time from Start until, but not including, End.
type Period struct {
	Start, End int64

	// In a calendar these links let a search skip the gaps that are too short.
	next     int // the next period that has a longer gap after it
	previous int // the previous period that has a longer gap before it
}

// A Calendar holds the periods in which a node is unavailable, in order and apart from each other.
type Calendar []Period

// NewCalendar merges periods, which it may reorder, and keeps their parts from now to the horizon.
func NewCalendar(periods []Period, now int64) Calendar {
	slices.SortFunc(periods, func(a, b Period) int { return cmp.Compare(a.Start, b.Start) })

	var c Calendar
	for _, p := range periods {
		start := max(p.Start, now)
		end := min(p.End, Horizon)
		if start >= end {
			continue
		}
		if last := len(c) - 1; last >= 0 && start <= c[last].End {
			c[last].End = max(c[last].End, end)
		} else {
			c = append(c, Period{Start: start, End: end})
		}
	}

	c.linkLongerGaps()
	return c
}

// linkLongerGaps sets each period's next and previous.
func (c Calendar) linkLongerGaps() {
	for k := len(c) - 2; k >= 0; k-- {
		next := k + 1
		for c.gap(next) <= c.gap(k) {
			next = c[next].next
		}
		c[k].next = next
	}

	for k := 1; k < len(c); k++ {
		previous := k - 1
		for c.gap(previous-1) <= c.gap(k-1) {
			previous = c[previous].previous
		}
		c[k].previous = previous
	}
}

// gap returns the time between period k and the next. The gaps before the first and after the last are endless.
func (c Calendar) gap(k int) int64 {
	if k < 0 || k == len(c)-1 {
		return math.MaxInt64
	}
	return c[k+1].Start - c[k].End
}

// Closes returns when the node becomes unavailable for good, or the horizon.
func (c Calendar) Closes() int64 {
	if len(c) > 0 && c[len(c)-1].End == Horizon {
		return c[len(c)-1].Start
	}
	return Horizon
}

// Earliest returns the first time, from the given one, at which a task of some length can start.
func (c Calendar) Earliest(from, length int64) int64 {
	if len(c) == 0 || length == 0 {
		return from
	}

	k := sort.Search(len(c), func(k int) bool { return c[k].End > from })
	if k == len(c) || c[k].Start >= from+length {
		return from
	}

	for c.gap(k) < length {
		k = c[k].next
	}
	return c[k].End
}

// Latest returns the last time, up to the given one, at which a task of some length can finish.
func (c Calendar) Latest(until, length int64) int64 {
	if len(c) == 0 || length == 0 {
		return until
	}

	k := sort.Search(len(c), func(k int) bool { return c[k].Start >= until }) - 1
	if k < 0 || c[k].End <= until-length {
		return until
	}

	for c.gap(k-1) < length {
		k = c[k].previous
	}
	return c[k].Start
}
