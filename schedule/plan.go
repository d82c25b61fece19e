package schedule

import (
	"fmt"
	"slices"
	"time"

	"github.com/metasched/metasched"
)

// A Plan says where and when each task runs, and how good that is. Its times count
// from the start of the plan. Its figures cover the tasks that are placed.
type Plan struct {
	_ [0]func()

	// Assignment holds each task's node, as an index into Problem.Nodes, and Slots
	// its slot on that node, from 0. Both are -1 for a task that is left out.
	Assignment, Slots []int

	// Start and Finish hold each task's times, which include its transfer and its
	// expected recoveries. Both are 0 for a task that is left out.
	Start, Finish []time.Duration

	// Unplaced lists the tasks that are left out, in their order.
	Unplaced []Unplaced

	// Loads holds, for each node, when the last of its tasks finishes; 0 if it has none.
	Loads []time.Duration

	// Makespan is when the last task finishes.
	Makespan time.Duration

	// Response is the sum of all finish times. It is in seconds, because it may be
	// past the range of a Duration.
	Response float64

	// Risk is −ln of the probability that every task succeeds, and RiskPrice the
	// seconds that the objective charges for each unit of it.
	Risk, RiskPrice float64

	// Success is the probability that every task succeeds, and SuccessShare the
	// share of the tasks that is expected to.
	Success, SuccessShare float64

	// Cost is the sum of [Objective.Cost].
	Cost float64

	// Objective is the weighted sum of the terms above, in seconds. No plan for the
	// same tasks has an objective below Bound; that is proven, not estimated.
	Objective, Bound float64

	// Stats describes the search, and is zero for a plan that was not searched for.
	// Its Cost is Objective, and its Elapsed includes the set-up.
	Stats metasched.Stats

	// TaskNames and NodeNames hold the problem's names, by index, so that a plan can be
	// read and given to [Replan] after its problem has changed.
	TaskNames, NodeNames []string
}

// Gap returns how far the objective can at most lie above the optimum, as a share:
// (Objective − Bound)/Bound. At 0 the plan is optimal. It is +Inf if only the bound
// is 0.
//
// The bound is for the tasks that are placed. If a task is left out that some node could
// take, another choice of tasks may be better, so the gap is at least the share of such tasks.
func (p Plan) Gap() float64 {
	if p.Objective == p.Bound {
		return p.placeableShare()
	}
	return max((p.Objective-p.Bound)/p.Bound, p.placeableShare())
}

// placeableShare returns the share of the tasks that is left out although some node could take it.
func (p Plan) placeableShare() float64 {
	count := 0.0
	for _, u := range p.Unplaced {
		if u.Reason != FitsNowhere {
			count++
		}
	}
	return count / float64(max(len(p.Assignment), 1))
}

// Unplaced is a task that is left out.
type Unplaced struct {
	_ [0]func()

	Task   int // an index into Problem.Tasks
	Reason Reason
}

// A Reason tells why a task is left out. Later releases may add reasons.
type Reason int

// The reasons to leave a task out.
const (
	FitsNowhere Reason = iota + 1 // no node could take it even if it were the only task
	CrowdedOut                    // some node could, but the capacity went to other tasks
	Omitted                       // there is room for it, but the assignment given to Evaluate has -1
)

// String returns the reason in a few words.
func (r Reason) String() string {
	switch r {
	case FitsNowhere:
		return "fits nowhere"
	case CrowdedOut:
		return "crowded out"
	case Omitted:
		return "omitted"
	}
	return fmt.Sprintf("Reason(%d)", int(r))
}

// crowded reports whether a task is left out for lack of capacity.
func (p Plan) crowded() bool {
	return slices.ContainsFunc(p.Unplaced, func(u Unplaced) bool { return u.Reason == CrowdedOut })
}
