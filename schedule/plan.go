package schedule

import (
	"cmp"
	"fmt"
	"math"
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
func (p Plan) Gap() float64 {
	if p.Objective == p.Bound {
		return 0
	}
	return (p.Objective - p.Bound) / p.Bound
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

func (s *setup) planOf(d draft) (Plan, error) { return s.plan(slices.Clone(d.node), s.slotsOf(d)) }

// plan works out everything but the bound for an assignment that breaks no
// constraint. It keeps both slices.
func (s *setup) plan(assignment, slots []int) (Plan, error) {
	n := len(s.Tasks)
	p := Plan{
		Assignment: assignment, Slots: slots,
		Start: make([]time.Duration, n), Finish: make([]time.Duration, n),
		Loads:     make([]time.Duration, len(s.Nodes)),
		RiskPrice: s.riskPrice, SuccessShare: 1,
		TaskNames: s.taskNames, NodeNames: s.nodeNames,
	}
	type run struct {
		slot, task int
		time       time.Duration
	}
	runs, successes, left := make([][]run, len(s.Nodes)), 0.0, slices.Clone(s.room)
	for i, j := range assignment {
		if j == none {
			p.Slots[i] = none
			p.Unplaced = append(p.Unplaced, Unplaced{Task: i})
			continue
		}
		s.take(left, i, j)
		pair, _ := s.pair(i, j)
		runs[j] = append(runs[j], run{slots[i], i, pair.time})
		p.Risk, p.Cost, successes = p.Risk+pair.risk, p.Cost+pair.cost, successes+math.Exp(-pair.risk)
	}

	for k, u := range p.Unplaced {
		p.Unplaced[k].Reason = s.reason(u.Task, left)
	}

	for j, queue := range runs {
		slices.SortFunc(queue, func(a, b run) int { return cmp.Or(a.slot-b.slot, cmp.Compare(a.time, b.time), a.task-b.task) })
		var at time.Duration
		for k, r := range queue {
			if k == 0 || r.slot != queue[k-1].slot {
				at = s.slots[j].slotFreeAt(r.slot)
			}
			if r.time > math.MaxInt64-at {
				return Plan{}, metasched.Invalidf("schedule: %s on %s finishes after %.4g seconds, want at most 292 years",
					item("task", r.task, s.Tasks[r.task].Name), item("node", j, s.Nodes[j].Name), at.Seconds()+r.time.Seconds())
			}
			p.Start[r.task], p.Finish[r.task] = at, at+r.time
			at += r.time
			p.Loads[j], p.Response = max(p.Loads[j], at), p.Response+float64(at)
		}
		p.Makespan = max(p.Makespan, p.Loads[j])
	}

	p.Response /= second
	p.Success = math.Exp(-p.Risk)
	if placed := n - len(p.Unplaced); placed > 0 {
		p.SuccessShare = successes / float64(placed)
	}
	p.Objective = s.makespanWeight*float64(p.Makespan)/second + s.Objective.Response*p.Response + p.RiskPrice*p.Risk + p.Cost
	return p, s.err()
}

// reason tells why task i is left out of a plan that leaves so much room.
func (s *setup) reason(i int, left []int64) Reason {
	if s.fastest[i] == infinity {
		return FitsNowhere
	}
	for j := range s.Nodes {
		if s.fits(left, i, j) {
			if _, runs := s.pair(i, j); runs {
				return Omitted
			}
		}
	}
	return CrowdedOut
}

// placed returns the tasks that have a node.
func (p Plan) placed() []int {
	placed := make([]int, 0, len(p.Assignment))
	for i, j := range p.Assignment {
		if j != none {
			placed = append(placed, i)
		}
	}
	return placed
}

func (p Plan) crowded() bool {
	return slices.ContainsFunc(p.Unplaced, func(u Unplaced) bool { return u.Reason == CrowdedOut })
}

// compare is below 0 if a is the better plan: it leaves out fewer tasks of the
// highest priority at which the two differ, or else has the lower objective.
func (m *model) compare(a, b Plan) int {
	missing := func(p Plan) []int {
		var priorities []int
		for _, u := range p.Unplaced {
			priorities = append(priorities, m.Tasks[u.Task].Priority)
		}
		slices.Sort(priorities)
		slices.Reverse(priorities)
		return priorities
	}
	return cmp.Or(slices.Compare(missing(a), missing(b)), cmp.Compare(a.Objective, b.Objective))
}
