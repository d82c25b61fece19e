package main

import (
	"slices"

	"github.com/metasched/metasched"
)

// A roster is a problem of Curtois and Qu. A vector has each nurse's days in a row, with 0 for a day off and otherwise
// a shift. The solvers get only its cost and its violation, which differ in scale: a shift that lacks a nurse costs 100,
// a wish about 1, and each broken rule counts as 1.
type roster struct {
	days   int
	shifts []shift // the first is the day off
	nurses []nurse
	covers []cover
	wishes []wish
}

type shift struct {
	minutes int
	notNext []int // the shifts that may not follow it
}

type nurse struct {
	mostOf                    []int // by shift
	mostMinutes, leastMinutes int
	longestRun, shortestRun   int // of working days
	shortestRest              int
	mostWeekends              int
	daysOff                   []int
}

// A cover is how many nurses a shift wants on a day, and the cost of each too few or too many.
type cover struct{ day, shift, wanted, under, over int }

// A wish is for or against a shift at a position of the vector.
type wish struct {
	position, shift, weight int
	wanted                  bool
}

func (r *roster) problem() metasched.Problem {
	return metasched.Problem{
		Sizes:     slices.Repeat([]int{len(r.shifts)}, len(r.nurses)*r.days),
		Cost:      r.cost,
		Violation: r.violation,
	}
}

func (r *roster) cost(x []int) float64 {
	sum := 0
	for _, w := range r.wishes {
		if (x[w.position] == w.shift) != w.wanted {
			sum += w.weight
		}
	}
	for _, c := range r.covers {
		lacking := c.wanted
		for i := c.day; i < len(x); i += r.days {
			if x[i] == c.shift {
				lacking--
			}
		}
		sum += max(lacking*c.under, -lacking*c.over)
	}
	return float64(sum)
}

func (r *roster) violation(x []int) float64 {
	broken := 0
	for k := range r.nurses {
		n, days := &r.nurses[k], x[k*r.days:][:r.days]
		broken += r.brokenShiftRules(n, days) + n.brokenRunRules(days) + n.brokenDayRules(days)
	}
	return float64(broken)
}

// brokenShiftRules counts the shifts that are too many, too few or out of order.
func (r *roster) brokenShiftRules(n *nurse, days []int) (broken int) {
	minutes, longest := 0, 1
	for s := 1; s < len(r.shifts); s++ {
		count := 0
		for day, worked := range days {
			if worked != s {
				continue
			}
			count++
			if day+1 < len(days) && slices.Contains(r.shifts[s].notNext, days[day+1]) {
				broken++
			}
		}
		broken += max(count-n.mostOf[s], 0)
		minutes += count * r.shifts[s].minutes
		longest = max(longest, r.shifts[s].minutes)
	}
	wrongMinutes := max(minutes-n.mostMinutes, n.leastMinutes-minutes, 0)
	return broken + (wrongMinutes+longest-1)/longest
}

// brokenRunRules counts the days by which runs of work or of rest are too long or too short. A run at either end
// of the roster may go on beyond it, so it is never too short.
func (n *nurse) brokenRunRules(days []int) (broken int) {
	first := 0
	for day, worked := range days {
		last := day == len(days)-1
		if !last && (days[day+1] > 0) == (worked > 0) {
			continue
		}
		length, shortest := day+1-first, n.shortestRest
		if worked > 0 {
			shortest = n.shortestRun
			broken += max(length-n.longestRun, 0)
		}
		if first > 0 && !last {
			broken += max(shortest-length, 0)
		}
		first = day + 1
	}
	return broken
}

// brokenDayRules counts the days off and the weekends that are worked, and should not be. Day 0 is a Monday.
func (n *nurse) brokenDayRules(days []int) (broken int) {
	for _, day := range n.daysOff {
		broken += min(days[day], 1)
	}
	weekends := 0
	for sunday := 6; sunday < len(days); sunday += 7 {
		weekends += min(days[sunday-1]+days[sunday], 1)
	}
	return broken + max(weekends-n.mostWeekends, 0)
}
