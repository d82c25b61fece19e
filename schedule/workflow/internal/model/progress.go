package model

import "github.com/metasched/metasched/schedule/workflow/internal/calendar"

// FinishOf returns when a task that has really started has done so much work. Only a task that pauses heeds the breaks.
func FinishOf(c *calendar.Calendar, start, work int64) int64 {
	if !c.Pauses() || work == 0 {
		return start + work
	}
	_, finish := c.Earliest(start, work)
	return finish
}

// WorkBetween returns how much work a running task does between two times.
func WorkBetween(c *calendar.Calendar, from, until int64) int64 {
	if !c.Pauses() {
		return until - from
	}
	return c.OpenUntil(until) - c.OpenUntil(from)
}

// ExpectedFinish returns when a running task will finish, given how much work it usually is.
func ExpectedFinish(c *calendar.Calendar, start, work, now int64) int64 {
	if usual := FinishOf(c, start, work); usual >= now {
		return usual
	}
	return OverdueFinish(c, start, work, now)
}

// OverdueFinish returns a finish after now for a running task that should have ended. Most such tasks end soon, but the
// later one is, the likelier it is a straggler. So it is expected to need a tenth of its usual work, and as much again
// as it is overdue.
func OverdueFinish(c *calendar.Calendar, start, work, now int64) int64 {
	overdue := max(WorkBetween(c, start, now)-work, 0)
	return FinishOf(c, now, max(work/10+overdue, 1))
}

// A Shipment says from when the output of a parent that has finished is on its way to a child. That is no sooner than
// the child was given its node. The waits count from the parent's finish.
type Shipment struct {
	Node     int   // the node that the child had in the previous plan, or None
	WaitKept int64 // if the child stays there
	Wait     int64 // if it goes anywhere else
}

func (s *Shipment) waitFor(node int) int64 {
	if node == s.Node {
		return s.WaitKept
	}
	return s.Wait
}
