package model

import "slices"

// An Assignment says where each task goes: its node, or [None], and the rank of its slot
// among that node's [Slots].
type Assignment struct{ Node, Rank []int }

// NewAssignment returns an assignment that leaves every task out.
func NewAssignment(tasks int) Assignment {
	return Assignment{Node: slices.Repeat([]int{None}, tasks), Rank: make([]int, tasks)}
}

// Placed returns the tasks that have a node.
func (a Assignment) Placed() []int {
	placed := make([]int, 0, len(a.Node))
	for i, j := range a.Node {
		if j != None {
			placed = append(placed, i)
		}
	}
	return placed
}

// SlotsOf returns the number of each task's slot, or None.
func (m *Model) SlotsOf(a Assignment) []int {
	slots := slices.Repeat([]int{None}, m.Tasks)
	for i, j := range a.Node {
		if j != None {
			slots[i] = m.Slots[j].Number(a.Rank[i])
		}
	}
	return slots
}

// Crowded reports whether a leaves out a task that some node could take.
func (m *Model) Crowded(a Assignment) bool {
	for i, j := range a.Node {
		if j == None && m.Placeable(i) {
			return true
		}
	}
	return false
}
