package workflow

import (
	"fmt"
	"strings"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/items"
)

// A Plan says where and when each task runs, and how good that is. It has every task, even the tasks
// that have begun. Tasks and nodes are indices into the problem's.
type Plan struct {
	_ [0]func()

	// Assignment holds each task's node, and Slots its slot on that node, from 0. Both are -1 in
	// a problem without nodes.
	Assignment, Slots []int

	// Modes holds the index of each task's mode, or 0 for a task without Modes. It is nil if no task has any.
	Modes []int `json:",omitzero"`

	// Start and Finish hold each task's times, which include its expected recoveries and its pauses.
	Start, Finish []time.Duration

	// Unplaced lists, in their order, the tasks that are left out. [Replan] leaves out a task whose nodes have all
	// gone, with the tasks that wait for it, and [Run] a task that did not finish. Such a task has -1 for its node and
	// its slot, and 0 for its times. It counts in no figure.
	Unplaced []int `json:",omitzero"`

	// Assigned holds when [Replan] gave each task its node. The task's input leaves for that node no sooner. It is 0
	// for a task that has never moved, and nil in a first plan, or if no data takes time to pass.
	Assigned []time.Duration `json:",omitzero"`

	// Slack holds how much later each task could start without raising the makespan, if the tasks that
	// follow it, as children, in its slot or with its resources, made way. It keeps deadlines, and keeps a task
	// that may not pause within its shift. It takes no account of due times, and is 0 for a task that has begun.
	Slack []time.Duration

	// CriticalPath lists tasks without slack, each of which waits for the one before it, and the last
	// of which finishes last. The first waits for no task: it starts at its release, at the end of
	// an unavailable period or of its slot's first set-up, or has begun.
	CriticalPath []int

	// Late lists, in their order, the tasks that finish after they are due, or after their deadline.
	Late []int

	// Makespan is when the last task finishes.
	Makespan time.Duration

	// Tardiness is the weighted sum of the times past due, and Response the sum of all finish times.
	// They are in seconds, because they may be past the range of a Duration.
	Tardiness, Response float64

	// Risk is −ln of Success, the probability that every task and transfer succeeds. RiskPrice is the
	// seconds that the objective charges for each unit of it.
	Risk, RiskPrice, Success float64

	// Cost is the sum of [Objective.Cost].
	Cost float64

	// Objective is the weighted sum of the terms above, in seconds. No plan has an objective
	// below Bound; that is proven, not estimated.
	Objective, Bound float64

	// Stats describes the search, and is zero for a plan that was not searched for.
	// Its Cost is Objective, and its Elapsed includes the set-up.
	Stats metasched.Stats

	// TaskNames and NodeNames hold the problem's names, by index, so that a plan can be
	// read and given to [Replan] after its problem has changed.
	TaskNames, NodeNames []string
}

// Gap returns how far the objective can at most lie above the optimum, as a share:
// (Objective − Bound)/Bound. At 0 the plan is optimal. It is +Inf if only the bound is 0.
func (p Plan) Gap() float64 {
	if p.Objective == p.Bound {
		return 0
	}
	return (p.Objective - p.Bound) / p.Bound
}

// String summarises the plan: its figures, its critical path, and the tasks that are late or left out. Long lists are
// cut short. The text is for people, and its layout may change.
func (p Plan) String() string {
	var text strings.Builder
	text.WriteString(items.Headline(p.Makespan, p.Objective, p.Bound, p.Gap()))
	if p.Risk > 0 {
		fmt.Fprintf(&text, "\nall tasks succeed with probability %.3g", p.Success)
	}
	if len(p.CriticalPath) > 0 {
		text.WriteString("\ncritical path: " + listTasks(p.TaskNames, p.CriticalPath, " → "))
	}
	if len(p.Late) > 0 {
		text.WriteString("\nlate: " + listTasks(p.TaskNames, p.Late, ", "))
	}
	if len(p.Unplaced) > 0 {
		text.WriteString("\nleft out: " + listTasks(p.TaskNames, p.Unplaced, ", "))
	}
	return text.String()
}

// listTasks joins the names of the first few tasks, and counts the rest.
func listTasks(names []string, tasks []int, separator string) string {
	const maxListed = 20
	var labels []string
	for _, i := range tasks[:min(len(tasks), maxListed)] {
		labels = append(labels, items.Label("task", names, i))
	}
	if len(tasks) > maxListed {
		labels = append(labels, fmt.Sprintf("%d more", len(tasks)-maxListed))
	}
	return strings.Join(labels, separator)
}
