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

	Balance     bool
	MaxMoves    int
	MaxMoveSize int64

	MovePrice, MoveSizePrice float64
	PenaltyPrice             float64 // 0 if the penalty outranks the objective

	// MovingLimits holds, for each disruption budget, the most of its tasks that may move in one wave.
	MovingLimits []int

	// Refused, if not nil, reports whether the user keeps a task off a node.
	Refused func(task, node int) bool

	// Levels is the number of different pairs of a priority and an age among the new tasks.
	Levels int

	// Units holds the new tasks, from the most urgent down.
	Units []Unit

	// Groups holds the sets of tasks, new or not, that hard rules of the kind Together join.
	Groups []Group

	// Shapes lists the nodes of each shape.
	Shapes [][]int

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

	Daemon bool // whether it leaves a node out of use

	Current      int    // the node that it is on before the plan, or None for a new task
	CurrentCards uint64 // a bit for each of its cards there
	MoveSize     int64
	MovingLimits []int // indices into Model.MovingLimits

	Level int     // the rank of its priority and age, where 0 is the most urgent; None unless the task is new
	Value int64   // at least 1 for a new task; the values of a level sum to about 2⁵² at most
	Worth float64 // the value as the problem gives it, which can be compared across levels
	Unit  int     // an index into Model.Units; None unless the task is new
	Group int     // an index into Model.Groups, or None

	// Size is the sum of the task's shares of each resource's supply, weighted by how scarce the resource is.
	Size float64

	// Unplaceable is true for a new task that would fit no node even if all the model's other tasks made way.
	Unplaceable bool
}

// IsNew reports whether the task has no node before the plan.
func (t *Task) IsNew() bool { return t.Current == None }

// NeedsBesideCards returns the task's needs without the one for all its cards together.
func (t *Task) NeedsBesideCards() []Need {
	if t.Cards > 0 {
		return t.Needs[:len(t.Needs)-1]
	}
	return t.Needs
}

// PriceOfMove returns what moving a task adds to the objective.
func (m *Model) PriceOfMove(t *Task) float64 {
	return m.MovePrice + m.MoveSizePrice*float64(t.MoveSize)
}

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
	Closed      bool // whether it takes no task, as when it is to be drained
	Drain       bool
	MaxMoving   int

	// Residents lists the tasks of the model that are on the node before the plan.
	Residents []int

	// Shape is equal for nodes that differ in nothing but their labels and their tasks of the model.
	Shape int
}

// A Card is a device.
type Card struct {
	Model int
	Free  int // the share that is left
}
