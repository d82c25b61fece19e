package schedule

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/timing"
)

func newScorer(p *Problem, riskPrice float64) *Scorer {
	s := &Scorer{checker: newChecker(p), riskPrice: riskPrice}
	s.taskNames, s.nodeNames = p.names()
	return s
}

func (p *Problem) names() (tasks, nodes []string) {
	tasks, nodes = slices.Grow(tasks, len(p.Tasks)), slices.Grow(nodes, len(p.Nodes))
	for i := range p.Tasks {
		tasks = append(tasks, p.Tasks[i].Name)
	}
	for j := range p.Nodes {
		nodes = append(nodes, p.Nodes[j].Name)
	}
	return tasks, nodes
}

// A run is a task in its slot.
type run struct {
	slot, task int
	time       time.Duration
}

// runsFor returns an empty list for each node, with just the room for its tasks.
func runsFor(assignment []int, nodes int) [][]run {
	counts := make([]int, nodes)
	for _, j := range assignment {
		if j != none {
			counts[j]++
		}
	}
	runs, all := make([][]run, nodes), make([]run, len(assignment))
	for j, count := range counts {
		runs[j], all = all[:0:count], all[count:]
	}
	return runs
}

// score checks an assignment, and works out all of its plan but the bound.
func (s *Scorer) score(assignment, slots []int) (Plan, error) {
	p := s.checker.problem
	n := len(p.Tasks)
	if err := p.checkNodes("the assignment", assignment); err != nil {
		return Plan{}, err
	}
	if slots != nil && len(slots) != n {
		return Plan{}, metasched.Invalidf("schedule: there are %d slots, want one for each of the %d tasks", len(slots), n)
	}
	plan := Plan{
		Assignment: append([]int{}, assignment...), Slots: make([]int, n),
		Start: make([]time.Duration, n), Finish: make([]time.Duration, n), Loads: make([]time.Duration, len(p.Nodes)),
		RiskPrice: s.riskPrice, SuccessShare: 1, TaskNames: s.taskNames, NodeNames: s.nodeNames,
	}
	copy(plan.Slots, slots)

	runs, successes, held := runsFor(assignment, len(p.Nodes)), 0.0, make(holdings)
	for i, j := range assignment {
		if j == none {
			plan.Slots[i], plan.Unplaced = none, append(plan.Unplaced, Unplaced{Task: i})
			continue
		}
		o, err := s.checker.place(i, j, slots, held)
		if err != nil {
			return Plan{}, err
		}
		runs[j] = append(runs[j], run{plan.Slots[i], i, o.Time})
		plan.Risk, plan.Cost, successes = plan.Risk+o.Risk, plan.Cost+o.cost, successes+math.Exp(-o.Risk)
	}
	s.checker.explain(plan.Unplaced, held)
	for j := range runs {
		if err := s.sequence(&plan, j, runs[j]); err != nil {
			return Plan{}, err
		}
	}

	plan.Response /= timing.Second
	plan.Success = math.Exp(-plan.Risk)
	if placed := n - len(plan.Unplaced); placed > 0 {
		plan.SuccessShare = successes / float64(placed)
	}
	weights := &p.Objective
	plan.Objective = weights.makespanWeight()*float64(plan.Makespan)/timing.Second + weights.Response*plan.Response + plan.RiskPrice*plan.Risk + plan.Cost
	return plan, nil
}

// sequence runs the tasks of node j, shortest first in each slot, and adds their times to
// the plan. It leaves the response time in nanoseconds.
func (s *Scorer) sequence(plan *Plan, j int, runs []run) error {
	p := s.checker.problem
	slices.SortFunc(runs, func(a, b run) int { return cmp.Or(a.slot-b.slot, cmp.Compare(a.time, b.time), a.task-b.task) })
	var at time.Duration
	for k, r := range runs {
		if k == 0 || r.slot != runs[k-1].slot {
			if at = 0; r.slot < len(p.Nodes[j].FreeAt) {
				at = p.Nodes[j].FreeAt[r.slot]
			}
		}
		if r.time > math.MaxInt64-at {
			return overflowError{metasched.Invalidf("schedule: %s finishes after %.4g seconds, want at most 292 years",
				p.describePair(r.task, j), at.Seconds()+r.time.Seconds())}
		}
		plan.Start[r.task], plan.Finish[r.task] = at, at+r.time
		at += r.time
		plan.Loads[j], plan.Response = max(plan.Loads[j], at), plan.Response+float64(at)
	}
	plan.Makespan = max(plan.Makespan, plan.Loads[j])
	return nil
}

// An overflowError tells of a plan that ends past the range of a Duration.
type overflowError struct{ error }

func (e overflowError) Unwrap() error { return e.error }
