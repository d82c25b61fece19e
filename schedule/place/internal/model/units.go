package model

import "slices"

// A Unit is a set of new tasks that have to be placed with each other in view: one task, or several that rules tie
// together.
type Unit struct {
	Tasks []int
	Level int  // the level of its most urgent task
	Tied  bool // whether a rule other than Apart selects its tasks

	value int64 // the total value of its tasks at that level; 0 unless it is tied
}

// groupUnits puts each new task in a unit.
func (m *Model) groupUnits() {
	sets, tied := m.tieTasks()
	unitOf := slices.Repeat([]int{None}, len(m.Tasks)) // by the root of a set
	for i := range m.Tasks {
		t := &m.Tasks[i]
		t.Unit = None // until the units are sorted
		if !t.IsNew() {
			continue
		}

		root := sets.find(i)
		if unitOf[root] == None {
			unitOf[root] = len(m.Units)
			m.Units = append(m.Units, Unit{Level: t.Level, Tied: tied[i]})
		}
		u := &m.Units[unitOf[root]]
		u.Tasks = append(u.Tasks, i)
		u.Level = min(u.Level, t.Level)
	}
}

// tieTasks joins the new members of each gang and of each rule of the kind Together. It joins the new members of a
// spread only within a level. It also reports, by task, whether any of these rules selects it.
func (m *Model) tieTasks() (sets disjointSets, tied []bool) {
	sets = newDisjointSets(len(m.Tasks))
	tied = make([]bool, len(m.Tasks))
	for _, r := range m.Rules {
		if r.Kind == Apart {
			continue
		}
		firstAt := map[int]int{} // the first member of each level
		for _, i := range r.Members {
			if !m.Tasks[i].IsNew() {
				continue
			}
			tied[i] = true

			level := 0
			if r.Kind == Spread {
				level = m.Tasks[i].Level
			}
			if first, ok := firstAt[level]; ok {
				sets.union(i, first)
			} else {
				firstAt[level] = i
			}
		}
	}
	return sets, tied
}

// disjointSets is a union-find forest. It holds the parent of each element, and a root is its own parent.
type disjointSets []int

func newDisjointSets(size int) disjointSets {
	parent := make(disjointSets, size)
	for i := range parent {
		parent[i] = i
	}
	return parent
}

// find returns the root of an element's set, and halves the path to it.
func (parent disjointSets) find(i int) int {
	for parent[i] != i {
		parent[i] = parent[parent[i]]
		i = parent[i]
	}
	return i
}

func (parent disjointSets) union(a, b int) {
	rootA := parent.find(a)
	rootB := parent.find(b)
	parent[rootA] = rootB
}
