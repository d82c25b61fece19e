package model

import "slices"

// A Unit is a set of new tasks that have to be placed with each other in view: one task, or several that rules tie
// together.
type Unit struct {
	Tasks []int
	Level int  // the level of its most urgent task
	Tied  bool // whether a gang or a hard rule of the kind Together selects its tasks

	value int64 // the total value of its tasks at that level; 0 unless it is tied
}

// A Group is a set of tasks that hard rules of the kind Together join, directly or through each other.
type Group struct {
	Tasks     []int
	Partition *Partition // the finest among those rules'
}

// findGroups puts each member of a hard rule of the kind Together in a group.
func (m *Model) findGroups() {
	sets := newDisjointSets(len(m.Tasks))
	for k := range m.Rules {
		if r := &m.Rules[k]; r.KeepsTogether() {
			sets.unionAll(r.Members)
		}
	}

	groupOf := map[int]int{} // by the root of a set
	for i := range m.Tasks {
		t := &m.Tasks[i]
		t.Group = None
		for _, role := range t.Roles {
			r := &m.Rules[role.Rule]
			if !r.KeepsTogether() {
				continue
			}
			root := sets.find(i)
			if _, known := groupOf[root]; !known {
				groupOf[root] = len(m.Groups)
				m.Groups = append(m.Groups, Group{Partition: r.Partition})
			}
			t.Group = groupOf[root]
			if g := &m.Groups[t.Group]; r.Domains() > g.Partition.Domains() {
				g.Partition = r.Partition
			}
		}
		if t.Group != None {
			m.Groups[t.Group].Tasks = append(m.Groups[t.Group].Tasks, i)
		}
	}
}

// findUnits puts each new task in a unit.
func (m *Model) findUnits() {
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

// tieTasks joins the new members of each gang, and of each hard rule of the kind Together. It also reports, by task,
// whether it is such a member.
func (m *Model) tieTasks() (sets disjointSets, tied []bool) {
	sets = newDisjointSets(len(m.Tasks))
	tied = make([]bool, len(m.Tasks))
	hasNode := func(i int) bool { return !m.Tasks[i].IsNew() }
	for k := range m.Rules {
		r := &m.Rules[k]
		if r.Kind != AllOrNothing && !r.KeepsTogether() {
			continue
		}
		members := slices.DeleteFunc(slices.Clone(r.Members), hasNode)
		sets.unionAll(members)
		for _, i := range members {
			tied[i] = true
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

// unionAll joins the sets of some elements.
func (parent disjointSets) unionAll(elements []int) {
	for _, i := range elements {
		root := parent.find(elements[0])
		parent[parent.find(i)] = root
	}
}
