package model

import (
	"cmp"
	"container/heap"
	"slices"
)

// A SlotID names one slot of one node.
type SlotID struct{ Node, Slot int }

// A SlotState is the finish and the kind of the last task in a slot.
type SlotState struct {
	Finish int64
	Kind   int
}

// SlotStates returns the state from which each slot is planned, unless that is the zero state. A slot has its node's
// initial kind until a task has begun in it. Of tasks that finish together, the last is the one that starts last, and
// then the one that is listed last.
func (m *Model) SlotStates() map[SlotID]SlotState {
	if m.slotStates != nil {
		return m.slotStates
	}

	states := map[SlotID]SlotState{}
	for _, machine := range m.Machines {
		if kind := m.Nodes[machine.Node].InitialKind; kind != 0 && machine.Slot != None {
			states[SlotID(machine)] = SlotState{Kind: kind}
		}
	}

	starts := map[SlotID]int64{}
	for _, b := range m.Begun {
		id := SlotID{Node: b.Node, Slot: b.Slot}
		takesTime := b.Finish > b.Start
		isLast := cmp.Or(cmp.Compare(b.Finish, states[id].Finish), cmp.Compare(b.Start, starts[id])) >= 0
		if takesTime && isLast {
			states[id] = SlotState{Finish: b.Finish, Kind: m.Tasks[b.Task].Kind}
			starts[id] = b.Start
		}
	}
	return states
}

// MachineStates is SlotStates by machine. A machine that is a whole node has the zero state.
func (m *Model) MachineStates() []SlotState {
	bySlot := m.SlotStates()
	states := make([]SlotState, len(m.Machines))
	for k, machine := range m.Machines {
		states[k] = bySlot[SlotID(machine)]
	}
	return states
}

// MachineOf returns the machine of one of the node's slots. Numbers past the last slot wrap round.
func (n *Node) MachineOf(slot int) int { return n.Machines[slot%len(n.Machines)] }

// AssignSlots returns a slot for each task of a generated schedule. Unless a task's machine is a single slot, the task
// gets the slot that has been free for longest, so no two tasks overlap unless the node is overfull.
func (m *Model) AssignSlots(s *Schedule) []int {
	slots := make([]int, len(m.Tasks))
	for _, b := range m.Begun {
		slots[b.Task] = b.Slot
	}

	byStart := slices.Clone(s.List)
	slices.SortFunc(byStart, func(a, b int) int { return cmp.Or(cmp.Compare(s.Start[a], s.Start[b]), a-b) })

	queues := m.slotQueues()
	for _, i := range byStart {
		if s.Finish[i] == s.Start[i] {
			continue // a milestone occupies no slot
		}
		if machine := s.Machine[i]; machine != None && m.Machines[machine].Slot != None {
			slots[i] = m.Machines[machine].Slot
		} else {
			slots[i] = queues[s.Node[i]].occupyUntil(s.Finish[i])
		}
	}
	return slots
}

// slotQueues returns the slots of each node, as the tasks that have begun leave them.
func (m *Model) slotQueues() []slotQueue {
	states := m.SlotStates()
	queues := make([]slotQueue, len(m.Nodes))
	for j := range queues {
		for slot := range m.Nodes[j].Slots {
			state := states[SlotID{Node: j, Slot: slot}]
			queues[j] = append(queues[j], freeSlot{slot: slot, since: state.Finish})
		}
		heap.Init(&queues[j])
	}
	return queues
}

type freeSlot struct {
	slot  int
	since int64
}

// A slotQueue is a heap of a fixed size, with the slot that has been free for longest on top.
type slotQueue []freeSlot

// occupyUntil returns the slot on top, and marks it as busy until the given time.
func (q *slotQueue) occupyUntil(finish int64) int {
	top := &(*q)[0]
	slot := top.slot
	top.since = finish
	heap.Fix(q, 0)
	return slot
}

func (q slotQueue) Len() int      { return len(q) }
func (q slotQueue) Swap(a, b int) { q[a], q[b] = q[b], q[a] }
func (slotQueue) Push(any)        {}
func (slotQueue) Pop() any        { return nil }

func (q slotQueue) Less(a, b int) bool {
	return cmp.Or(cmp.Compare(q[a].since, q[b].since), q[a].slot-q[b].slot) < 0
}
