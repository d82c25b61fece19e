package model

import (
	"cmp"
	"slices"
	"sort"
)

// A Period is the time from Start until, but not including, End.
type Period struct{ Start, End int64 }

// A Calendar holds the periods in which a node is unavailable, in order and apart from each other.
type Calendar []Period

// NewCalendar merges periods, which it may change, and keeps their parts from now to the horizon.
func NewCalendar(periods []Period, now int64) Calendar {
	slices.SortFunc(periods, func(a, b Period) int { return cmp.Compare(a.Start, b.Start) })
	var c Calendar
	for _, p := range periods {
		switch p = (Period{max(p.Start, now), min(p.End, Horizon)}); {
		case p.Start >= p.End:
		case len(c) > 0 && p.Start <= c[len(c)-1].End:
			c[len(c)-1].End = max(c[len(c)-1].End, p.End)
		default:
			c = append(c, p)
		}
	}
	return c
}

// Earliest returns the first time, from the given one, at which a task of some length can start.
func (c Calendar) Earliest(from, length int64) int64 {
	if len(c) == 0 || length == 0 {
		return from
	}
	for k := sort.Search(len(c), func(k int) bool { return c[k].End > from }); k < len(c) && c[k].Start < from+length; k++ {
		from = c[k].End
	}
	return from
}

// Latest returns the last time, up to the given one, at which a task of some length can finish.
func (c Calendar) Latest(until, length int64) int64 {
	if len(c) == 0 || length == 0 {
		return until
	}
	for k := sort.Search(len(c), func(k int) bool { return c[k].Start >= until }) - 1; k >= 0 && c[k].End > until-length; k-- {
		until = c[k].Start
	}
	return until
}
