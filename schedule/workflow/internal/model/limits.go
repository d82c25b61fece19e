package model

import "github.com/metasched/metasched/schedule/workflow/internal/calendar"

// HasDeadlines reports whether a task has a deadline, or a node or a resource closes for good.
func (m *Model) HasDeadlines() bool { return m.deadlines }

// HasBreaks reports whether a node or a shared resource is unavailable for a while.
func (m *Model) HasBreaks() bool { return m.breaks }

// HasPauses reports whether a task may pause, and so take longer than the time of its pair.
func (m *Model) HasPauses() bool { return m.pauses }

// MayViolate reports whether a generated schedule can have a violation.
func (m *Model) MayViolate() bool { return m.deadlines || len(m.Budgets) > 0 }

// OwnCalendar returns the calendar of the node alone.
func (n *Node) OwnCalendar() *calendar.Calendar {
	if len(n.Calendars) == 0 {
		return nil
	}
	return n.Calendars[0]
}

// SharedCalendar returns the calendar of a shared resource alone.
func (m *Model) SharedCalendar(resource int) *calendar.Calendar {
	if m.SharedCalendars == nil {
		return nil
	}
	return m.SharedCalendars[resource]
}

// Calendar returns the calendar that a row follows on a node.
func (m *Model) Calendar(row, node int) *calendar.Calendar {
	calendars := m.Nodes[node].Calendars
	if len(calendars) == 0 {
		return nil
	}
	return calendars[m.Demand(row).Calendar]
}

// Limit returns the time by which a row must finish on a node, or the horizon. That is its task's deadline, or when
// the node or one of its resources closes for good.
func (m *Model) Limit(row, node int) int64 {
	limit := int64(Horizon)
	if t := &m.Tasks[m.TaskOf(row)]; t.HasDeadline {
		limit = t.Deadline
	}
	closes := m.Calendar(row, node).Closes()
	if closes < limit && m.Pair(row, node).Time > 0 { // a milestone waits for no period
		return closes
	}
	return limit
}

// Overrun returns how long after its limit a pending task of a generated schedule finishes, or 0.
func (m *Model) Overrun(s *Schedule, task int) int64 {
	if !m.deadlines {
		return 0
	}
	return max(s.Finish[task]-m.Limit(m.Row(s, task), s.Node[task]), 0)
}

// IsLate reports whether a pending task of a generated schedule finishes after its due time or its limit.
func (m *Model) IsLate(s *Schedule, task int) bool {
	return m.Tasks[task].IsLate(s.Finish[task]) || m.Overrun(s, task) > 0
}

// noteLimits enters what a row has to keep to, on a node that can run it, in the model and in the row's task.
func (m *Model) noteLimits(row, node int) {
	limit := m.Limit(row, node)
	t := &m.Tasks[m.TaskOf(row)]
	t.LastFinish = max(t.LastFinish, limit)

	c := m.Calendar(row, node)
	m.deadlines = m.deadlines || limit < Horizon
	m.breaks = m.breaks || c.HasBreaks()
	m.pauses = m.pauses || c.Pauses()
}
