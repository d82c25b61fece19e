// Package model is a workflow problem compiled to indices and numbers. Nothing changes a model once [Model.SetPairs]
// has returned. Times are in nanoseconds, and so is the objective.
package model

import (
	"github.com/metasched/metasched/schedule/internal/timing"
	"github.com/metasched/metasched/schedule/workflow/internal/calendar"
)

// Horizon is the end of time. Every time is cut off there, so that a sum of a few times cannot overflow. A schedule
// that reaches it is infeasible.
const Horizon = calendar.Horizon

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

	// Shared holds the amount of each shared resource, and SharedCalendars its calendar. It may be nil if none has one.
	Shared          []int64
	SharedCalendars []*calendar.Calendar

	// Modes holds the modes of all the tasks that have a choice of them.
	Modes []Mode

	// Budgets holds what the tasks without a choice of modes leave of each budget. That may be below 0.
	Budgets []int64

	Weights Weights

	// Machines lists what a search can assign a task to, in the order of the nodes.
	Machines []Machine

	// Transfers tells whether any data takes time to pass.
	Transfers bool

	// Fetching makes a task receive its data at its start, while it holds its slot and its resources. Only serial
	// generation, in its forward pass, knows of this.
	Fetching bool

	// Shipments holds the data of finished parents that was not sent at their finish. See Edge.Shipment.
	Shipments []Shipment

	// TimeUnit divides every start and finish of a schedule in which no task waits needlessly.
	TimeUnit int64

	pair  PairFunc
	table []Pair // by row and node; nil for a large problem

	slotStates map[SlotID]SlotState // nil unless they were given; see SlotStates

	deadlines, breaks, pauses bool
	overspendScale            []float64 // by budget: the violation that each unit too many counts for
}

// A Task is a compiled task. One that has begun has no parents here, and is nobody's child.
type Task struct {
	Parents, Children []Edge

	Release, Due int64   // Release is at least Now
	DueWeight    float64 // includes the objective's weight of tardiness; 0 if the task is never due
	Kind         int     // for set-ups; 0 for a kind that no set-up names

	// Deadline is the task's own. It counts only if HasDeadline is set.
	Deadline    int64
	HasDeadline bool

	// LastFinish is the highest [Model.Limit] of the task, over its nodes and modes.
	LastFinish int64

	// Demand is the least over the modes, if the task has a choice of them.
	Demand

	// Spends is what a task without a choice of modes uses up. Model.Budgets has it deducted.
	Spends []Need

	// Modes is nil unless the task has a choice. It leaves out the modes that fit no node.
	Modes []*Mode

	// Machines lists every machine on which the task can run, and perhaps others.
	Machines []int

	// Choices counts the nodes on which the task can run. MinTime and MeanTime are taken over those nodes,
	// in the mode that is fastest on each.
	Choices  int
	MinTime  int64
	MeanTime float64
}

// A Demand is what a task needs while it runs.
type Demand struct {
	// Shared is what it needs of the shared resources, and Own what it needs of its node's.
	Shared, Own []Need

	// Calendar is the index, in Node.Calendars, of the calendar that it follows.
	Calendar int
}

// An Edge leads to a parent or to a child.
type Edge struct {
	Task  int
	Lag   int64
	Bytes float64

	// Shipment is an index into Model.Shipments, counted from 1. At 0 the data leaves as soon as it can.
	Shipment int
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
	Setups   Setups

	// Calendars is empty if no task ever meets an unavailable period. Otherwise the node's own calendar comes first.
	// The others add pauses, or the periods of some shared resources.
	Calendars []*calendar.Calendar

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
	wait := e.Lag
	if e.Shipment > 0 && transfer > 0 {
		wait = max(wait, m.Shipments[e.Shipment-1].waitFor(to))
	}
	return wait + int64(min(transfer, Horizon))
}
