package workflow

import (
	"slices"
	"time"

	"github.com/metasched/metasched/schedule/internal/items"
	"github.com/metasched/metasched/schedule/workflow/internal/calendar"
)

// slack returns each task's slack, by the backward pass of the critical path method.
func (n *network) slack() []time.Duration {
	slack := make([]time.Duration, len(n.plan.Start))
	latestFinish := slices.Clone(n.deadline)
	for _, i := range slices.Backward(n.order) {
		latestStart := n.latestStart(i, latestFinish[i])
		slack[i] = latestStart - n.plan.Start[i]
		for _, w := range n.waits[i] {
			latestFinish[w.task] = min(latestFinish[w.task], latestStart-w.delay)
		}
	}
	return slack
}

// calendarOf returns the calendar that task i follows in the plan.
func (n *network) calendarOf(i int) *calendar.Calendar {
	return n.checker.graph.calendars.of(i, modeOf(n.plan.Modes, i), n.plan.Assignment[i])
}

// tightenDeadline keeps a pending task within its own deadline, and within its shift unless it may pause.
func (n *network) tightenDeadline(i int) {
	t := &n.checker.problem.Tasks[i]
	if t.Deadline != nil {
		n.deadline[i] = min(n.deadline[i], max(*t.Deadline, n.plan.Finish[i]))
	}
	if n.plan.Finish[i] == n.plan.Start[i] {
		return // a milestone waits for no period
	}

	c := n.calendarOf(i)
	n.deadline[i] = min(n.deadline[i], time.Duration(c.Closes()))
	if !t.Pausable {
		n.deadline[i] = min(n.deadline[i], time.Duration(c.NextBreak(int64(n.plan.Finish[i]))))
	}
}

// latestStart returns the last time at which task i can start, if it is to finish by the given time.
func (n *network) latestStart(i int, latestFinish time.Duration) time.Duration {
	t := &n.checker.problem.Tasks[i]
	start := n.plan.Start[i]
	finish := n.plan.Finish[i]
	switch {
	case t.Begun != nil:
		return start
	case !t.Pausable:
		return start + (latestFinish - finish)
	}

	c := n.calendarOf(i)
	work := c.OpenUntil(int64(finish)) - c.OpenUntil(int64(start))
	latest, _ := c.Latest(int64(latestFinish), work)
	return time.Duration(latest)
}

// criticalPath returns a chain of tasks that ends at the makespan, and in which each task holds up the next.
func (n *network) criticalPath() []int {
	last := items.None
	for _, i := range n.order {
		if n.plan.Finish[i] == n.plan.Makespan {
			last = i
		}
	}

	var path []int
	for i := last; i != items.None; i = n.criticalPredecessor(i) {
		path = append(path, i)
	}
	slices.Reverse(path)
	return path
}

// criticalPredecessor returns the first task that keeps task i from starting any sooner, or items.None.
func (n *network) criticalPredecessor(i int) int {
	for _, w := range n.waits[i] {
		if n.plan.Finish[w.task]+w.delay == n.plan.Start[i] {
			return w.task
		}
	}
	return items.None
}
