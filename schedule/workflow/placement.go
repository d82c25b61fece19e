package workflow

import (
	"iter"
	"slices"

	"github.com/metasched/metasched/schedule"
)

// Placements yields every task that is not left out, in the order of [Problem.Tasks]. In a problem without nodes, each
// has -1 for its Node and its Slot.
func (p Plan) Placements() iter.Seq[schedule.Placement] {
	return func(yield func(schedule.Placement) bool) {
		for i, j := range p.Assignment {
			if _, unplaced := slices.BinarySearch(p.Unplaced, i); unplaced {
				continue
			}
			placement := schedule.Placement{Task: i, Node: j, Slot: p.Slots[i], Start: p.Start[i], Finish: p.Finish[i]}
			if !yield(placement) {
				return
			}
		}
	}
}

// OnNode yields the tasks of one node in the order in which they start, as [schedule.Plan.OnNode] does. Each call looks
// through the whole assignment. In a problem without nodes it yields nothing, even for node -1.
func (p Plan) OnNode(node int) iter.Seq[schedule.Placement] {
	batch := schedule.Plan{Assignment: p.Assignment, Slots: p.Slots, Start: p.Start, Finish: p.Finish}
	return batch.OnNode(node)
}
