package schedule

import (
	"math"
	"time"

	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/reliability"
)

// A Problem is a batch of independent tasks and the nodes that can run them.
// Unless it has funcs, package encoding/json can store it.
type Problem struct {
	_ [0]func()

	Tasks []Task
	Nodes []Node

	// Time, if not nil, gives the run time of a task on a node, both by index, in
	// place of Task.Duration over Node.Speed. It spares a large problem the memory of
	// Task.Times, and cannot be combined with them. False means "cannot run there".
	// It is called several times for a pair and must always give the same answer.
	// With several workers, it is called from several goroutines at once.
	Time func(task, node int) (time.Duration, bool) `json:",omitzero"`

	// Objective says what makes a plan good. The zero value is makespan alone.
	Objective Objective
}

// A Task is a piece of work that runs in one slot of one node, without a break.
type Task struct {
	_ [0]func()

	// Name is unique among the tasks, or "" for none.
	Name string

	// Kind is the type of work, which [Node.Kinds] may restrict. "" is a kind too.
	Kind string

	// Duration is the run time at speed 1. It may be 0.
	Duration time.Duration

	// Times, if not empty, holds the run time on each node, or [Never], in place of
	// Duration over Node.Speed.
	Times []time.Duration

	// Priority decides which tasks are left out when capacity is short: the lower
	// ones first. It has no effect on the order in which tasks run.
	Priority int

	// Demand is the amount of each resource that the task holds on its node for
	// the whole plan, not only while it runs. Nil means none.
	Demand map[string]int64

	// Weights says which of a node's Hardware matters to this task. It only steers
	// the initial pheromone of ant colonies. The zero value weighs all equally.
	Weights aco.Resources

	// Input is the data that the task reads. The zero value means none.
	Input Data

	// Pin names the only node that may run the task. "" means any.
	Pin string
}

// Never is the time, in [Task.Times], of a node on which the task cannot run.
const Never time.Duration = math.MaxInt64

// Data is a task's input. A node that does not hold it fetches it first, in the
// task's slot, which takes Size over [Node.Bandwidth].
type Data struct {
	_ [0]func()

	// Size is in bytes.
	Size int64

	// Nodes names the nodes that hold a copy. Unknown names are passed over, since
	// nodes come and go.
	Nodes []string
}

// A Node is a machine with one or more slots. A slot runs its tasks one after
// another, shortest first.
type Node struct {
	_ [0]func()

	// Name is unique among the nodes, or "" for none.
	Name string

	// Speed divides a task's Duration. 0 means 1.
	Speed float64

	// Slots is how many tasks run at once. 0 means 1.
	Slots int

	// FreeAt holds, for each slot that is still busy, when it becomes free,
	// counted from the start of the plan. Slots past its end are free at once.
	FreeAt []time.Duration

	// Kinds lists the kinds of task that the node accepts. Empty means all.
	Kinds []string

	// Closed keeps every task off the node.
	Closed bool

	// Capacity is the amount of each resource that the node has, and Used the part
	// that is already taken. A resource that Capacity does not list is 0. Used may
	// exceed Capacity: the node then gets no task that demands that resource.
	Capacity, Used map[string]int64

	// Bandwidth is the rate, in bytes a second, at which the node fetches input.
	// 0 means that transfers take no time.
	Bandwidth float64

	// Failures says how the node fails and recovers, in seconds. The expected time
	// lost to recoveries counts in a task's time, and past 292 years rules the node out.
	// Plans avoid the failures themselves only if [Objective.Risk] is set. The zero value
	// never fails.
	Failures reliability.Node

	// Link says how transfers to the node fail, in seconds, so it matters only with a
	// Bandwidth. The zero value never fails.
	Link reliability.Link

	// Hardware describes the node, in any units that all nodes share. It only
	// steers the initial pheromone of ant colonies, by MAG's equation 4 with the
	// best figures of all nodes as thresholds. The zero value tells them nothing.
	Hardware aco.Resources
}

// An Objective is the weighted sum, in seconds, that a plan minimises:
//
//	Makespan·makespan + Response·(sum of finish times) + Risk·τ·(−ln P) + Σ Cost
//
// Weights are from 0 to 1e30; the search and the bound take a weight or a cost below 1e-100
// for 0. Leaving out fewer tasks always comes first.
type Objective struct {
	_ [0]func()

	// Makespan weighs the time at which the last task finishes. Nil means 1.
	Makespan *float64

	// Response weighs the sum of all finish times. 0 leaves it out.
	Response float64

	// Risk weighs −ln P, where P is the probability that every task succeeds.
	// 0 leaves it out; start from [DefaultRisk].
	//
	// The weight has no unit. τ turns it into seconds: it is the value that the two
	// time terms would have if every task ran at its fastest and all slots were
	// equally full, or 1 if that is 0. [Plan.RiskPrice] reports Risk·τ.
	Risk float64

	// Cost, if not nil, gives a cost of your own, such as money or energy, of
	// running a task on a node, both by index. It is from 0 to 1e30, in the seconds
	// that you would trade for it, and is called as [Problem.Time] is.
	Cost func(task, node int) float64 `json:",omitzero"`

	// MoveThreshold is how far the objective must fall, in seconds, for each task that
	// [Replan] moves. It is no part of a plan's Objective, Cost or Bound. Nil means that
	// moving every task must gain 10%, a tenth of them 1%, and so on. 0 means any gain.
	MoveThreshold *float64 `json:",omitzero"`
}

// DefaultRisk is the [Objective.Risk] at which a 1% better chance of success is
// worth about 1% more time. That is the right trade for a job that has to be run
// again when it fails, and it holds at any scale of the times.
const DefaultRisk = 1.0
