// Package model is a workflow problem compiled to indices and numbers. Nothing changes a model
// once [Model.SetPairs] has returned. Times are in nanoseconds, and so is the objective.
package model

import "github.com/metasched/metasched/schedule/internal/timing"

// Horizon is the end of time. Every time is cut off there, so that a sum of a few cannot overflow, and a
// schedule that reaches it is no schedule.
const Horizon = 1 << 60

// None is the index of nothing.
const None = -1

// A Model is a problem. One without nodes has a single node with a slot for every task.
type Model struct {
	Tasks []Task
	Nodes []Node

	// Pending lists the tasks that have not begun, each after its parents.
	Pending []int

	Begun []Begun
	Now   int64

	// Shared holds the amount of each shared resource.
	Shared []int64

	Weights Weights

	// Machines lists the places that a search chooses from, by node.
	Machines []Machine

	// Transfers tells whether any data takes time to pass.
	Transfers bool

	// TimeUnit divides every time of a schedule in which no task waits for nothing.
	TimeUnit int64

	pair  PairFunc
	table []Pair // by task and node; nil for a large problem
}

// A Task that has begun has no parents here, and is nobody's child.
type Task struct {
	Parents, Children []Edge

	Release, Due int64   // Release is at least Now
	DueWeight    float64 // with the objective's weight of tardiness; 0 if the task is never due
	Kind         int     // for set-ups; 0 for a kind that none names

	// The task's needs of shared resources, and of its node's.
	Shared, Own []Need

	// Machines has at least those on which the task can run.
	Machines []int

	// Over the nodes on which it can run:
	Choices          int
	MinTime, MaxTime int64
	MeanTime         float64
}

// An Edge leads to a parent or to a child.
type Edge struct {
	Task  int
	Lag   int64
	Bytes float64
}

// A Need is an amount, above 0, of one resource.
type Need struct {
	Resource int
	Amount   int64
}

// Begun is a task that is running or has finished.
type Begun struct {
	Task, Node, Slot int
	Start, Finish    int64
}

// A Node has no more slots than there are tasks, or than those that have begun refer to.
type Node struct {
	Timing   timing.Node
	Slots    int
	Capacity []int64
	Calendar Calendar
	Setups   Setups

	// Machines is the node's part of Model.Machines.
	Machines []int
}

// A Machine is a node whose slots are all alike, or one slot of a node with set-ups, where it matters which
// task follows which.
type Machine struct {
	Node, Slot int // Slot is None for a whole node
}

// Delay returns the time from the finish of an edge's parent, on one node, to when its child can
// start on another or the same. It is below twice the horizon.
func (m *Model) Delay(e Edge, from, to int) int64 {
	if e.Bytes == 0 || from == to {
		return e.Lag
	}
	transfer, _ := m.Nodes[to].Timing.Transfer(e.Bytes)
	return e.Lag + int64(min(transfer, Horizon))
}

// SlotState is how the tasks that have begun leave a slot.
type SlotState struct {
	Finish int64 // of the last of them
	Kind   int
}

// SlotStates returns the state of each slot that has run a task, by node and slot. Of tasks that finish together, the
// last is the one that starts last, and then the one that is listed last.
func (m *Model) SlotStates() map[Machine]SlotState {
	states, starts := map[Machine]SlotState{}, map[Machine]int64{}
	for _, b := range m.Begun {
		at := Machine{b.Node, b.Slot}
		if finish := states[at].Finish; b.Finish > b.Start && (b.Finish > finish || b.Finish == finish && b.Start >= starts[at]) {
			states[at], starts[at] = SlotState{b.Finish, m.Tasks[b.Task].Kind}, b.Start
		}
	}
	return states
}
