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
	tasks = slices.Grow(tasks, len(p.Tasks))
	for i := range p.Tasks {
		tasks = append(tasks, p.Tasks[i].Name)
	}
	nodes = slices.Grow(nodes, len(p.Nodes))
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

	runs := make([][]run, nodes)
	memory := make([]run, len(assignment))
	for j, count := range counts {
		runs[j] = memory[:0:count]
		memory = memory[count:]
	}
	return runs
}

// score checks an assignment, and works out all of its plan but the bound.
func (s *Scorer) score(assignment, slots []int) (Plan, error) {
	p := s.checker.problem
	if err := p.checkNodes(assignment); err != nil {
		return Plan{}, err
	}
	if slots != nil && len(slots) != len(p.Tasks) {
		return Plan{}, metasched.Invalidf("schedule: there are %d slots, want one for each of the %d tasks",
			len(slots), len(p.Tasks))
	}

	plan := s.newPlan(assignment, slots)
	runs, err := s.placeTasks(&plan, slots)
	if err != nil {
		return Plan{}, err
	}
	for j := range runs {
		if err := s.sequence(&plan, j, runs[j]); err != nil {
			return Plan{}, err
		}
	}
	plan.Response /= timing.Second

	makespanTerm := p.Objective.makespanWeight() * float64(plan.Makespan) / timing.Second
	plan.Objective = makespanTerm + p.Objective.Response*plan.Response + plan.RiskPrice*plan.Risk + plan.Cost
	return plan, nil
}

// newPlan returns a plan with copies of an assignment and its slots, and as yet without figures.
func (s *Scorer) newPlan(assignment, slots []int) Plan {
	p := s.checker.problem
	plan := Plan{
		Assignment: append([]int{}, assignment...),
		Slots:      make([]int, len(p.Tasks)),
		Start:      make([]time.Duration, len(p.Tasks)),
		Finish:     make([]time.Duration, len(p.Tasks)),
		Loads:      make([]time.Duration, len(p.Nodes)),
		RiskPrice:  s.riskPrice,
		TaskNames:  s.taskNames,
		NodeNames:  s.nodeNames,
	}
	copy(plan.Slots, slots)
	return plan
}

// placeTasks checks each task on its node, and fills in what does not depend on the order of the tasks: the
// risk, the cost and what is left out. It returns the runs of each node.
func (s *Scorer) placeTasks(plan *Plan, slots []int) ([][]run, error) {
	runs := runsFor(plan.Assignment, len(plan.Loads))
	used := make(usage)
	expectedSuccesses := 0.0
	for i, j := range plan.Assignment {
		if j == none {
			plan.Slots[i] = none
			plan.Unplaced = append(plan.Unplaced, Unplaced{Task: i})
			continue
		}
		o, err := s.checker.place(i, j, slots, used)
		if err != nil {
			return nil, err
		}
		runs[j] = append(runs[j], run{slot: plan.Slots[i], task: i, time: o.Time})
		plan.Risk += o.Risk
		plan.Cost += o.cost
		expectedSuccesses += math.Exp(-o.Risk)
	}
	s.checker.explain(plan.Unplaced, used)

	plan.Success = math.Exp(-plan.Risk)
	plan.SuccessShare = 1
	if placed := len(plan.Assignment) - len(plan.Unplaced); placed > 0 {
		plan.SuccessShare = expectedSuccesses / float64(placed)
	}
	return runs, nil
}

// sequence runs the tasks of node j, shortest first in each slot, and adds their times to
// the plan. It leaves the response time in nanoseconds.
func (s *Scorer) sequence(plan *Plan, j int, runs []run) error {
	p := s.checker.problem
	slices.SortFunc(runs, func(a, b run) int {
		return cmp.Or(a.slot-b.slot, cmp.Compare(a.time, b.time), a.task-b.task)
	})

	var now time.Duration
	for k, r := range runs {
		firstInSlot := k == 0 || r.slot != runs[k-1].slot
		if firstInSlot {
			now = p.Nodes[j].freeAt(r.slot)
		}
		if r.time > math.MaxInt64-now {
			err := metasched.Invalidf("schedule: %s finishes after %.4g seconds, want at most 292 years",
				p.describePair(r.task, j), now.Seconds()+r.time.Seconds())
			return overflowError{error: err}
		}

		plan.Start[r.task] = now
		now += r.time
		plan.Finish[r.task] = now
		plan.Loads[j] = max(plan.Loads[j], now)
		plan.Response += float64(now)
	}
	plan.Makespan = max(plan.Makespan, plan.Loads[j])
	return nil
}

// freeAt returns when one of the node's slots is free.
func (n *Node) freeAt(slot int) time.Duration {
	if slot < len(n.FreeAt) {
		return n.FreeAt[slot]
	}
	return 0
}

// An overflowError reports a plan that ends past the range of a Duration.
type overflowError struct{ error }

func (e overflowError) Unwrap() error { return e.error }
