// Package model is a placement problem compiled to indices and numbers. Nothing changes a model once [Model.Complete]
// has returned.
package model

// None is the index of nothing.
const None = -1

// WholeCard is all of one card, in the units of a share.
const WholeCard = 1000

// A Model has only the tasks that are new or may move. The others are fixed: they are part of what the nodes and the
// rules begin with.
type Model struct {
	Tasks []Task
	Nodes []Node
	Rules []Rule

	// Resources is the number of resources. The last is all of a node's cards together.
	Resources int

	Balance   bool
	MaxMoves  int
	MovePrice float64

	// Refused, if not nil, reports whether the user keeps a task off a node.
	Refused func(task, node int) bool

	// Levels is the number of priorities among the new tasks.
	Levels int

	// Units holds the new tasks, from the highest priority down.
	Units []Unit

	// These totals are by resource.
	Capacity []float64 // what all nodes have
	Supply   []float64 // what the fixed tasks leave free
	Demand   []float64 // what the tasks demand, apart from the unplaceable ones
}

// CardResource returns the resource that stands for all of a node's cards together.
func (m *Model) CardResource() int { return m.Resources - 1 }

// A Task is new, or is on a node already and may move.
type Task struct {
	Needs []Need // in the order of the resources
	Cards int    // how many cards it needs
	Share int    // how much it needs of each card
	Class *Class
	Pin   int // the only node that may take it, or None
	Roles []Role

	Current      int    // the node that it is on before the plan, or None for a new task
	CurrentCards uint64 // a bit for each of its cards there

	Level int   // the rank of its priority, where 0 is the highest; None unless the task is new
	Value int64 // at least 1 for a new task; the values of a level sum to about 2⁵² at most
	Unit  int   // an index into Model.Units; None unless the task is new

	// Size is the sum of the task's shares of each resource's supply, weighted by how scarce the resource is.
	Size float64

	// Unplaceable is true for a new task that would fit no node even if all the model's other tasks made way.
	Unplaceable bool
}

// IsNew reports whether the task has no node before the plan.
func (t *Task) IsNew() bool { return t.Current == None }

// A Need is an amount, above 0, of one resource.
type Need struct {
	Resource int
	Amount   int64
}

// A Node describes a machine as the fixed tasks leave it.
type Node struct {
	Capacity    []int64 // by resource
	Free        []int64 // by resource; below 0 where the node is overfull
	Cards       []Card
	Cost        float64
	AlwaysInUse bool // whatever the plan
}

// A Card is a device.
type Card struct {
	Model int
	Free  int // the share that is left
}
