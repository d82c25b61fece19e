package model

import (
	"cmp"
	"slices"
)

// MoreUrgentFirst compares two tasks in the order in which a greedy rule takes them: by level, and then as
// [Model.HarderFirst] does.
func (m *Model) MoreUrgentFirst(a, b int) int {
	if order := m.Tasks[a].Level - m.Tasks[b].Level; order != 0 {
		return order
	}
	return m.HarderFirst(a, b)
}

// HarderFirst puts the task with fewer nodes to choose from first, and then the larger.
func (m *Model) HarderFirst(a, b int) int {
	x, y := &m.Tasks[a], &m.Tasks[b]
	if order := m.flexibility(x) - m.flexibility(y); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(y.Size, x.Size), a-b)
}

// flexibility grades the number of nodes that a task may use, so coarsely that a few more or fewer make no difference.
// A pinned task is below every grade.
func (m *Model) flexibility(t *Task) int {
	const grades = 3
	if t.Pin != None {
		return -1
	}
	return grades * t.Class.count / (len(m.Nodes) + 1)
}

// sortUnits orders the units by level, and tells each task its unit. Within a level the tied units come first, since
// they have less freedom, and the most valuable of them leads.
func (m *Model) sortUnits() {
	for k := range m.Units {
		u := &m.Units[k]
		slices.SortFunc(u.Tasks, m.MoreUrgentFirst)
		for _, i := range u.Tasks {
			if u.Tied && m.Tasks[i].Level == u.Level {
				u.value += m.Tasks[i].Value
			}
		}
	}

	slices.SortFunc(m.Units, func(a, b Unit) int {
		if order := cmp.Or(a.Level-b.Level, cmp.Compare(b.value, a.value)); order != 0 {
			return order
		}
		return m.HarderFirst(a.Tasks[0], b.Tasks[0])
	})
	for k, u := range m.Units {
		for _, i := range u.Tasks {
			m.Tasks[i].Unit = k
		}
	}
}
