package workflow

import (
	"time"

	"github.com/metasched/metasched/reliability"
	"github.com/metasched/metasched/schedule"
)

// A Problem is a set of tasks that wait for each other, and the nodes that can run them. All its
// times count from one moment of your choice, at most 36 years ago, and a plan's do too.
type Problem struct {
	_ [0]func()

	Tasks []Task

	// Nodes may be empty. Tasks then need no node, and only Shared limits how many run at once.
	Nodes []Node

	// Shared holds the amount of each resource that belongs to no node, such as licences or people.
	// No node's Capacity may have the same name.
	Shared map[string]int64

	// Unavailable lists, for resources of Shared, the periods in which no task that demands them runs. Nil means that
	// they are always available.
	Unavailable map[string][]Period `json:",omitzero"`

	// Budgets holds the amount of each resource that tasks use up, such as money or fuel. A task's demand for one is
	// spent for good, also if the task has begun. Neither Shared nor a node's Capacity may have the same name.
	// Nil means none.
	Budgets map[string]int64 `json:",omitzero"`

	// Time, if not nil, gives the run time of a task on a node, both by index, in
	// place of Task.Duration over Node.Speed. It spares a large problem the memory of
	// Task.Times, and cannot be combined with them. False means "cannot run there".
	// It is called several times for a pair and must always give the same answer.
	// With several workers, it is called from several goroutines at once. It is not asked about a task with Modes.
	Time func(task, node int) (time.Duration, bool) `json:",omitzero"`

	// Now is the time of planning. A task that has not begun starts no earlier.
	Now time.Duration

	// Objective says what makes a plan good. The zero value is makespan plus tardiness.
	Objective Objective
}

// A Task is a piece of work that runs in one slot of one node, without a break unless it is Pausable.
//
// A task that takes no time is a milestone. It is given a node that could run it, since it may pass
// data on, but it waits for no slot, resource, set-up or period.
type Task struct {
	_ [0]func()

	// Name is unique among the tasks, or "" for none. Other tasks wait for it by its name.
	Name string

	// Kind is the type of work, which [Node.Kinds] and [Node.Setups] refer to. "" is a kind too.
	Kind string

	// Duration is the run time at speed 1.
	Duration time.Duration

	// Times, if not empty, holds the run time on each node, or [Never], in place of
	// Duration over Node.Speed.
	Times []time.Duration

	// After lists the tasks that have to finish first: the task's parents.
	After []Dependency

	// Demand is the amount of each resource, of its node or of [Problem.Shared], that the task
	// holds while it runs, and of [Problem.Budgets] that it uses up. Nil means none.
	Demand map[string]int64

	// Modes, if not empty, lists the ways in which the task can run, and a plan chooses one. Duration and Times
	// must then be left out.
	Modes []Mode `json:",omitzero"`

	// Pausable lets the task stop whenever its node or one of its shared resources is unavailable, and go on
	// afterwards. It keeps its slot and its resources meanwhile. False means that it has to fit between such periods.
	Pausable bool `json:",omitzero"`

	// Release is the earliest time at which the task may start.
	Release time.Duration

	// Due is when the task should finish; nil for no such time. It is soft: each second
	// past it adds DueWeight to the plan's tardiness. A DueWeight of 0 means 1.
	Due       *time.Duration
	DueWeight float64

	// Deadline is when the task must have finished; nil for no such time. It is hard: a planner that finds no plan
	// within it returns an [InfeasibleError]. A task that has begun may miss it, and is then in [Plan.Late].
	Deadline *time.Duration `json:",omitzero"`

	// Pin names the only node that may run the task. "" means any.
	Pin string

	// Begun is set for a task that is running or has finished. No plan moves it.
	Begun *Attempt
}

// A Mode is one way to run a task, such as on 2 cores or on 8.
type Mode struct {
	_ [0]func()

	// Duration is the run time at speed 1. At 0, and without Times, the task is a milestone in this mode.
	Duration time.Duration

	// Times, if not empty, holds the run time on each node, or [Never], in place of Duration over Node.Speed.
	Times []time.Duration

	// Demand is as [Task.Demand], which still holds for the resources that it does not list. Nil lists none.
	// Before work has begun, each name must be one that the problem or some node lists.
	Demand map[string]int64
}

// Never is the time, in [Task.Times], of a node on which the task cannot run. It is also the
// End of a [Period] that does not end.
const Never = schedule.Never

// A Dependency makes a task wait for a parent: until the parent's finish, plus Lag, plus the
// transfer of Bytes.
type Dependency struct {
	_ [0]func()

	// Task is the parent's name.
	Task string

	// Bytes is the size of the data that the parent passes on. Between two nodes that takes Bytes
	// over the receiver's [Node.Bandwidth], and occupies no slot. Within a node it takes no time.
	Bytes int64

	// Lag is a further wait, of at least 0.
	Lag time.Duration
}

// An Attempt says where and when a task has really run. It is taken as a fact, even where it breaks
// the problem's rules. To run a task again, as when it has failed or its output is lost, set its Begun back to nil.
// Its children that have begun are not affected.
type Attempt struct {
	_ [0]func()

	// Node is the node's name, or "" in a problem without nodes. Keep a node that has left
	// in the problem, as Closed.
	Node string

	// Slot counts from 0. If you do not number slots, leave it out: running tasks that name the same slot are spread
	// over the free ones.
	Slot int

	// Mode is the index of the task's mode, from 0. It is 0 for a task without Modes.
	Mode int `json:",omitzero"`

	// Start is when the task started. Since clocks differ, it may lie after [Problem.Now] by a minute, or by a
	// twentieth of Now if that is more. The latest such start then counts as Now.
	Start time.Duration

	// Finish is when the task finished, or when you expect it to. Nil means that it is still
	// running, and will finish after its usual time on the node, with any pauses. Once that has passed, it is
	// expected to go on for as long again as it is overdue, plus a tenth of its usual time.
	Finish *time.Duration
}

// A Node is a machine with one or more slots, each of which runs one task at a time.
type Node struct {
	_ [0]func()

	// Name is unique among the nodes, or "" for none.
	Name string

	// Speed divides a task's Duration. 0 means 1.
	Speed float64

	// Slots is how many tasks run at once. 0 means 1.
	Slots int

	// Kinds lists the kinds of task that the node accepts. Empty means all.
	Kinds []string

	// Closed keeps every task that has not begun off the node.
	Closed bool

	// Capacity is the amount of each resource that the node's running tasks share. A resource
	// that it does not list is 0.
	Capacity map[string]int64

	// Bandwidth is the rate, in bytes a second, at which the node receives each transfer.
	// 0 means that transfers take no time.
	Bandwidth float64

	// Unavailable lists the periods in which no task runs, in any order. A task has to fit between
	// them, unless it is Pausable. Transfers and set-ups go on. A period that ends Never is a deadline for the node.
	Unavailable []Period

	// Setups lists the times that a slot needs between tasks of two kinds. Other pairs
	// of kinds need none.
	Setups []Setup

	// InitialKind is the kind that every slot is set up for at first, as if a task of that kind had finished there
	// at time 0. A task that has begun in a slot takes its place. Nil means that a slot's first task needs no set-up.
	InitialKind *string `json:",omitzero"`

	// Failures says how the node fails and recovers, in seconds. The expected time lost to
	// recoveries counts in a task's time. Plans avoid the failures themselves only
	// if [Objective.Risk] is set. The zero value never fails.
	Failures reliability.Node

	// Link says how transfers to the node fail, in seconds, so it matters only with a
	// Bandwidth. The zero value never fails.
	Link reliability.Link
}

// A Period is the time from Start until, but not including, End.
//
// A period that recurs has no first or last date. Together, the periods that a task meets may have up to 100,000 breaks
// before their pattern recurs. Give shifts with Every and not as a list, after whose last period a node is available
// for good.
type Period struct {
	_ [0]func()

	Start, End time.Duration

	// Every makes the period recur at each multiple of this time, both after Start and before it. So the period from
	// 17h to 33h, every 24h, is each night from 17:00 to 9:00. It must be longer than the period. 0 means once.
	Every time.Duration `json:",omitzero"`
}

// A Setup is the least time between the finish of a task of the kind From, and the start of the next
// task in its slot, if that is of the kind To.
//
// If tasks that have begun overlap in a slot, the set-up follows the last to finish, or in a tie the last to start.
type Setup struct {
	_ [0]func()

	From, To string
	Duration time.Duration
}

// An Objective is the weighted sum, in seconds, that a plan minimises:
//
//	Makespan·makespan + Tardiness·tardiness + Response·(sum of finish times) + Risk·τ·(−ln P) + Σ Cost
//
// Weights are from 0 to 1e30. Tasks that have begun add no risk and no cost.
type Objective struct {
	_ [0]func()

	// Makespan weighs the time at which the last task finishes. Nil means 1.
	Makespan *float64

	// Tardiness weighs the sum, over the late tasks, of DueWeight times the time past Due. Nil means 1.
	Tardiness *float64

	// Response weighs the sum of all finish times. 0 leaves it out.
	Response float64

	// Risk weighs −ln P, where P is the probability that every task and transfer succeeds.
	// 0 leaves it out; start from [schedule.DefaultRisk].
	//
	// The weight has no unit. τ turns it into seconds: it is the proven bound on the makespan and
	// response terms, counted from Now, or 1 if that is 0. [Plan.RiskPrice] reports Risk·τ.
	Risk float64

	// Cost, if not nil, gives a cost of your own, such as money or energy, of
	// running a task on a node, both by index. It is from 0 to 1e30, in the seconds
	// that you would trade for it, and is called as [Problem.Time] is.
	Cost func(task, node int) float64 `json:",omitzero"`

	// MoveThreshold is how far the objective must fall for each task that [Replan] moves. It is no part of
	// a plan's objective. Nil means that moving every task must gain 10%, a tenth of them 1%, and so on.
	MoveThreshold *float64
}

// weightOr1 returns the value of an optional weight.
func weightOr1(weight *float64) float64 {
	if weight == nil {
		return 1
	}
	return *weight
}

// isLate reports whether a finish is after the task's due time or its deadline.
func (t *Task) isLate(finish time.Duration) bool {
	return (t.Due != nil && finish > *t.Due) || (t.Deadline != nil && finish > *t.Deadline)
}

func (n *Node) slots() int { return max(n.Slots, 1) }
