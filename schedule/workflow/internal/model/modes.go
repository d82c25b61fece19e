package model

import "slices"

// A Mode is one of the ways in which a task can run.
//
// What depends on the mode is looked up by row. A task without a choice of modes is its own row, and the rows of the
// modes follow those of the tasks. The row of a task with a choice is a relaxation: it has the least of its modes.
type Mode struct {
	Task, Row int
	Index     int // in the problem's list of the task's modes

	Demand
	Spends []Need // of the budgets

	MinTime int64 // over the nodes
}

// HasModes reports whether a task has a choice of modes.
func (m *Model) HasModes() bool { return len(m.Modes) > 0 }

// Rows returns the number of rows.
func (m *Model) Rows() int { return len(m.Tasks) + len(m.Modes) }

// Row returns the row of a pending task in a schedule. That is the task's own while it has no mode.
func (m *Model) Row(s *Schedule, task int) int {
	if s.Mode == nil || m.Tasks[task].Modes == nil || s.Mode[task] == None {
		return task
	}
	return m.Tasks[task].Modes[s.Mode[task]].Row
}

// TaskOf returns the task of a row.
func (m *Model) TaskOf(row int) int {
	if row < len(m.Tasks) {
		return row
	}
	return m.Modes[row-len(m.Tasks)].Task
}

// ModeIndex returns the index that the problem has for the mode of a row, or 0 for the row of a task.
func (m *Model) ModeIndex(row int) int {
	if row < len(m.Tasks) {
		return 0
	}
	return m.Modes[row-len(m.Tasks)].Index
}

// Demand returns the demand of a row.
func (m *Model) Demand(row int) *Demand {
	if row < len(m.Tasks) {
		return &m.Tasks[row].Demand
	}
	return &m.Modes[row-len(m.Tasks)].Demand
}

// AmountOf returns how much of a resource some needs ask for.
func AmountOf(needs []Need, resource int) int64 {
	for _, need := range needs {
		if need.Resource == resource {
			return need.Amount
		}
	}
	return 0
}

// leastNeeds returns what both lists of needs ask for at least.
func leastNeeds(a, b []Need) []Need {
	var least []Need
	for _, need := range a {
		need.Amount = min(need.Amount, AmountOf(b, need.Resource))
		if need.Amount > 0 {
			least = append(least, need)
		}
	}
	return least
}

// settleModes drops the modes of a task that fit no node, and gives the task the least demand of the others.
func (t *Task) settleModes() {
	t.Modes = slices.DeleteFunc(t.Modes, func(mode *Mode) bool { return mode.MinTime == Horizon })
	t.Shared = t.Modes[0].Shared
	t.Own = t.Modes[0].Own
	for _, mode := range t.Modes[1:] {
		t.Shared = leastNeeds(t.Shared, mode.Shared)
		t.Own = leastNeeds(t.Own, mode.Own)
	}
}
