package model

import (
	"cmp"
	"slices"
)

// MoreConstrainedFirst orders tasks as a greedy rule takes them: by priority, those with few nodes to choose from first, and
// then the large ones.
func (m *Model) MoreConstrainedFirst(a, b int) int {
	x, y := &m.Tasks[a], &m.Tasks[b]
	return cmp.Or(x.Level-y.Level, m.choice(x)-m.choice(y), cmp.Compare(y.Size, x.Size), a-b)
}

// choice is the number of a task's nodes, so coarsely that a few more or less make no difference.
func (m *Model) choice(t *Task) int {
	if t.Pin != None {
		return -1
	}
	return 3 * t.Class.Count / (len(m.Nodes) + 1)
}

// sortUnits puts tied units, which have less freedom, before the others of their level, the most valuable first.
func (m *Model) sortUnits() {
	for _, u := range m.Units {
		slices.SortFunc(u.Tasks, m.MoreConstrainedFirst)
	}
	for k := range m.Units {
		for _, i := range m.Units[k].Tasks {
			if u := &m.Units[k]; u.Tied && m.Tasks[i].Level == u.Level {
				u.worth += m.Tasks[i].Value
			}
		}
	}
	slices.SortFunc(m.Units, func(a, b Unit) int {
		return cmp.Or(a.Level-b.Level, cmp.Compare(b.worth, a.worth), m.MoreConstrainedFirst(a.Tasks[0], b.Tasks[0]))
	})
	for k, u := range m.Units {
		for _, i := range u.Tasks {
			m.Tasks[i].Unit = k
		}
	}
}
