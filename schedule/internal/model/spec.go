package model

import (
	"math"
	"slices"
	"time"

	"github.com/metasched/metasched/schedule/internal/timing"
)

// A Spec is a valid problem with its names resolved, from which [New] makes a model.
type Spec struct {
	Tasks      int
	Nodes      []Node
	Slots      []Slots // by node
	Resources  Resources
	Thresholds Thresholds

	// A run time comes from Time, or else from the task's Times, or else from its Duration.
	Time     func(task, node int) (time.Duration, bool)
	Times    Column[[]time.Duration]
	Duration Column[time.Duration]

	Priority Column[int]
	Kind     Column[int] // 0 for a kind that no node lists
	Pin      Column[Pin]
	Input    Column[Input]

	// The weights of the objective, and the user's cost of a pair in seconds, or nil.
	Makespan, Response, Risk float64
	Cost                     func(task, node int) float64
}

// Never is the time, in a task's Times, of a node on which it cannot run.
const Never time.Duration = math.MaxInt64

// A Node says which tasks it accepts and how long they take.
type Node struct {
	Timing timing.Node
	Closed bool
	Kinds  []int // nil for all
}

func (n *Node) accepts(kind int) bool {
	return !n.Closed && (n.Kinds == nil || slices.Contains(n.Kinds, kind))
}

// A Pin holds a task to one node, if it is set.
type Pin struct {
	Set  bool
	Node int
}

func (p Pin) allows(node int) bool { return !p.Set || p.Node == node }

// An Input is the data that a task reads, and the nodes that need not fetch it.
type Input struct {
	Bytes   int64
	Holders []int
}

// A Column holds a value for each task. While it is nil they are all zero, so a feature
// that a problem does not use takes no memory.
type Column[T any] []T

// At returns task i's value.
func (c Column[T]) At(i int) (value T) {
	if c != nil {
		value = c[i]
	}
	return value
}

// Set gives task i a value. It takes the number of tasks, to allocate the column on first use.
func (c *Column[T]) Set(i, tasks int, value T) {
	if *c == nil {
		*c = make(Column[T], tasks)
	}
	(*c)[i] = value
}
