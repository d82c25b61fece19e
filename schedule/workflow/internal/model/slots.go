package model

import (
	"cmp"
	"container/heap"
	"slices"
)

// AssignSlots returns a slot for each task of a generated schedule. A task whose machine does not say gets
// the one that has been free for longest, so no two overlap unless the node is overfull.
func (m *Model) AssignSlots(s *Schedule) []int {
	slots, states := make([]int, len(m.Tasks)), m.SlotStates()
	for _, b := range m.Begun {
		slots[b.Task] = b.Slot
	}
	queues := make([]slotQueue, len(m.Nodes))
	for j := range queues {
		for slot := range m.Nodes[j].Slots {
			queues[j] = append(queues[j], freeSlot{slot, states[Machine{j, slot}].Finish})
		}
		heap.Init(&queues[j])
	}
	byStart := slices.Clone(s.List)
	slices.SortFunc(byStart, func(a, b int) int { return cmp.Or(cmp.Compare(s.Start[a], s.Start[b]), a-b) })
	for _, i := range byStart {
		switch queue := &queues[s.Node[i]]; {
		case s.Finish[i] == s.Start[i]:
		case s.Machine[i] != None && m.Machines[s.Machine[i]].Slot != None:
			slots[i] = m.Machines[s.Machine[i]].Slot
		default:
			slots[i], (*queue)[0].since = (*queue)[0].slot, s.Finish[i]
			heap.Fix(queue, 0)
		}
	}
	return slots
}

type freeSlot struct {
	slot  int
	since int64
}

// A slotQueue is a heap of a fixed size.
type slotQueue []freeSlot

func (q slotQueue) Len() int      { return len(q) }
func (q slotQueue) Swap(a, b int) { q[a], q[b] = q[b], q[a] }
func (slotQueue) Push(any)        {}
func (slotQueue) Pop() any        { return nil }
func (q slotQueue) Less(a, b int) bool {
	return cmp.Or(cmp.Compare(q[a].since, q[b].since), q[a].slot-q[b].slot) < 0
}
