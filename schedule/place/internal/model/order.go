package model

import (
	"cmp"
	"slices"
)

// MoreConstrainedFirst compares two tasks in the order in which a greedy rule takes them: by priority, then the one
// with fewer nodes to choose from, and then the larger.
func (m *Model) MoreConstrainedFirst(a, b int) int {
	x, y := &m.Tasks[a], &m.Tasks[b]
	return cmp.Or(x.Level-y.Level, m.flexibility(x)-m.flexibility(y), cmp.Compare(y.Size, x.Size), a-b)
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
		slices.SortFunc(u.Tasks, m.MoreConstrainedFirst)
		for _, i := range u.Tasks {
			if u.Tied && m.Tasks[i].Level == u.Level {
				u.value += m.Tasks[i].Value
			}
		}
	}

	slices.SortFunc(m.Units, func(a, b Unit) int {
		return cmp.Or(a.Level-b.Level, cmp.Compare(b.value, a.value), m.MoreConstrainedFirst(a.Tasks[0], b.Tasks[0]))
	})
	for k, u := range m.Units {
		for _, i := range u.Tasks {
			m.Tasks[i].Unit = k
		}
	}
}
