package schedule

import (
	"cmp"
	"iter"
	"slices"
	"time"
)

// A Placement is where and when a plan runs one task.
type Placement struct {
	_ [0]func()

	// Task is an index into Problem.Tasks, Node one into Problem.Nodes, and Slot counts from 0.
	Task, Node, Slot int

	Start, Finish time.Duration
}

// Placements yields the tasks that are placed, in the order of Problem.Tasks.
func (p Plan) Placements() iter.Seq[Placement] {
	return func(yield func(Placement) bool) {
		for i, j := range p.Assignment {
			if j == none {
				continue
			}
			if !yield(p.placement(i)) {
				return
			}
		}
	}
}

// OnNode yields the tasks of one node, in the order in which they start. Each call looks
// through the whole assignment.
func (p Plan) OnNode(node int) iter.Seq[Placement] {
	return func(yield func(Placement) bool) {
		var own []Placement
		for i, j := range p.Assignment {
			if j == node && j != none {
				own = append(own, p.placement(i))
			}
		}
		slices.SortFunc(own, func(a, b Placement) int {
			// A task that takes no time comes before the one that follows it in its slot.
			return cmp.Or(cmp.Compare(a.Start, b.Start), a.Slot-b.Slot, cmp.Compare(a.Finish, b.Finish), a.Task-b.Task)
		})
		slices.Values(own)(yield)
	}
}

func (p Plan) placement(i int) Placement {
	return Placement{Task: i, Node: p.Assignment[i], Slot: p.Slots[i], Start: p.Start[i], Finish: p.Finish[i]}
}
