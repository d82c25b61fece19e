// Package model is a workflow problem compiled to indices and numbers. Nothing changes a model once [Model.SetPairs]
// has returned. Times are in nanoseconds, and so is the objective.
package model

import "github.com/metasched/metasched/schedule/internal/timing"

// Horizon is the end of time. Every time is cut off there, so that a sum of a few times cannot overflow. A schedule
// that reaches it is infeasible.
const Horizon = 1 << 60

// None is the index of nothing.
const None = -1

// A Model is a compiled problem. A problem without nodes gets a single node with a slot for every task.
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

	// Machines lists what a search can assign a task to, in the order of the nodes.
	Machines []Machine

	// Transfers tells whether any data takes time to pass.
	Transfers bool

	// TimeUnit divides every start and finish of a schedule in which no task waits needlessly.
	TimeUnit int64

	pair  PairFunc
	table []Pair // by task and node; nil for a large problem
}

// A Task is a compiled task. One that has begun has no parents here, and is nobody's child.
type Task struct {
	Parents, Children []Edge

	Release, Due int64   // Release is at least Now
	DueWeight    float64 // includes the objective's weight of tardiness; 0 if the task is never due
	Kind         int     // for set-ups; 0 for a kind that no set-up names

	// Shared is what the task needs of the shared resources, and Own what it needs of its node's.
	Shared, Own []Need

	// Machines lists every machine on which the task can run, and perhaps others.
	Machines []int

	// Choices counts the nodes on which the task can run. MinTime and MeanTime are taken over those nodes.
	Choices  int
	MinTime  int64
	MeanTime float64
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

// A Node is a compiled node.
type Node struct {
	Timing timing.Node

	// Slots is at most the number of tasks, unless a task has begun in a higher slot.
	Slots int

	Capacity []int64
	Calendar Calendar
	Setups   Setups

	// InitialKind is the kind that each slot is set up for at time 0. No set-up follows the kind 0.
	InitialKind int

	// Machines holds the indices of the node's entries in Model.Machines.
	Machines []int
}

// A Machine is what a search assigns a task to. It is a whole node if the node's slots are interchangeable. On a node
// with set-ups it matters which task follows which, so there each slot is a machine of its own.
type Machine struct {
	Node int
	Slot int // None for a whole node
}

// Delay returns the time from the finish of an edge's parent, on one node, to when its child can start on another
// node or the same. It is below twice the horizon.
func (m *Model) Delay(e Edge, from, to int) int64 {
	if e.Bytes == 0 || from == to {
		return e.Lag
	}
	transfer, _ := m.Nodes[to].Timing.Transfer(e.Bytes)
	return e.Lag + int64(min(transfer, Horizon))
}
