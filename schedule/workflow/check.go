package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/items"
	"github.com/metasched/metasched/schedule/internal/timing"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// A checker checks and scores plans. It reads the user's own structs, never the model.
type checker struct {
	problem *Problem
	graph   *graph
	nodes   []Node
	timings []timing.Node
}

func newChecker(p *Problem, g *graph) checker {
	c := checker{problem: p, graph: g, nodes: p.nodesOrOne()}
	for j := range c.nodes {
		c.timings = append(c.timings, c.nodes[j].timing())
	}
	return c
}

// refusal returns why task i cannot run on node j, in words that follow "it". It returns "" if the task can.
func (c checker) refusal(i, j int) string {
	t := &c.problem.Tasks[i]
	n := &c.nodes[j]
	switch {
	case t.Pin != "" && t.Pin != n.Name:
		return "is pinned elsewhere"
	case n.Closed:
		return "finds the node closed"
	case len(n.Kinds) > 0 && !slices.Contains(n.Kinds, t.Kind):
		return fmt.Sprintf("is of the kind %q, which is not accepted", t.Kind)
	}

	// If several resources are short, max makes the answer independent of the map's order.
	refusal := ""
	for resource, amount := range t.Demand {
		if amount > n.Capacity[resource]+c.problem.Shared[resource] { // one of the two is 0
			refusal = max(refusal, fmt.Sprintf("demands %d of %q, more than there is", amount, resource))
		}
	}
	return refusal
}

// noTime is the refusal of a node on which a task has no time.
const noTime = "has no run time below " + horizonInWords

// whyUnfit explains a task that no node can run.
func (c checker) whyUnfit(i int) error {
	if len(c.problem.Nodes) == 0 {
		return fmt.Errorf("it %s in Problem.Shared", c.refusal(i, 0))
	}

	counts := map[string]int{}
	for j := range c.nodes {
		counts[cmp.Or(c.refusal(i, j), noTime)]++
	}

	var reasons []string
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		reasons = append(reasons, fmt.Sprintf("on %d of %d it %s", counts[reason], len(c.nodes), reason))
	}
	return errors.New("it fits no node: " + strings.Join(reasons, "; "))
}

// checkEach checks each task on its own, and returns a plan with their times, risks and costs, but no slots.
func (c checker) checkEach(assignment []int, start []time.Duration) (Plan, error) {
	p := c.problem
	n := len(p.Tasks)
	assignmentFits := len(assignment) == n || (assignment == nil && len(p.Nodes) == 0)
	if !assignmentFits || len(start) != n {
		return Plan{}, metasched.Invalidf(
			"workflow: there are %d nodes and %d starts, want one of each for each of the %d tasks",
			len(assignment), len(start), n)
	}

	plan := Plan{
		Assignment: make([]int, n),
		Start:      append([]time.Duration{}, start...),
		Finish:     make([]time.Duration, n),
		TaskNames:  c.graph.taskNames,
		NodeNames:  c.graph.nodeNames,
	}
	if len(p.Nodes) > 0 {
		copy(plan.Assignment, assignment)
	}

	for i := range p.Tasks {
		if err := c.enterTask(&plan, i); err != nil {
			return Plan{}, p.brokenBy(i, err)
		}
		plan.Makespan = max(plan.Makespan, plan.Finish[i])
	}
	return plan, nil
}

// enterTask checks the node and the start of task i, and enters its finish, risk and cost in the plan.
func (c checker) enterTask(plan *Plan, i int) error {
	j := plan.Assignment[i]
	if j < 0 || j >= len(c.nodes) {
		return metasched.Invalidf("its node is %d, want 0 to %d", j, len(c.nodes)-1)
	}
	if c.problem.Tasks[i].Begun != nil {
		return c.enterBegun(plan, i, j)
	}
	return c.enterPending(plan, i, j)
}

func (c checker) enterBegun(plan *Plan, i, j int) error {
	begun := c.problem.Tasks[i].Begun
	if begun.Node != c.nodes[j].Name || begun.Start != plan.Start[i] {
		return fmt.Errorf("it has begun on %q at %v, and cannot move", begun.Node, begun.Start)
	}

	finish, err := c.problem.begunFinish(i, j, &c.timings[j])
	if err != nil {
		return malformed(err)
	}
	plan.Finish[i] = finish
	return nil
}

func (c checker) enterPending(plan *Plan, i, j int) error {
	p := c.problem
	start := plan.Start[i]
	if earliest := max(p.Tasks[i].Release, p.Now); start < earliest {
		return fmt.Errorf("it starts at %v, want at least its Release and Problem.Now, which make %v", start, earliest)
	}
	if refusal := c.refusal(i, j); refusal != "" {
		return fmt.Errorf("on node %d it %s", j, refusal)
	}

	attempt, ok, err := p.attempt(i, j, &c.timings[j])
	switch {
	case err != nil:
		return malformed(err)
	case !ok:
		return fmt.Errorf("on node %d it %s", j, noTime)
	case start >= model.Horizon-attempt.Time:
		return errHorizon
	}
	cost, err := p.cost(i, j)
	if err != nil {
		return malformed(err)
	}

	plan.Finish[i] = start + attempt.Time
	plan.Risk += attempt.Risk
	plan.Cost += cost
	return nil
}

// checkTogether checks the tasks of a plan from checkEach against each other, and fills in all but the bound.
func (c checker) checkTogether(plan Plan, slots []int, riskPrice float64) (Plan, error) {
	p := c.problem
	if len(slots) != len(p.Tasks) {
		return Plan{}, metasched.Invalidf("workflow: there are %d slots, want one for each of the %d tasks",
			len(slots), len(p.Tasks))
	}
	plan.Slots = append([]int{}, slots...)

	net := newNetwork(c, &plan)
	for _, i := range net.order {
		if err := net.add(i); err != nil {
			return Plan{}, p.brokenBy(i, err)
		}
	}
	plan.Slack = net.slack()
	plan.CriticalPath = net.criticalPath()

	if len(p.Nodes) == 0 { // the check has used a stand-in node, which the plan must not show
		for i := range p.Tasks {
			plan.Assignment[i] = items.None
			plan.Slots[i] = items.None
		}
	}
	c.score(&plan, riskPrice)
	return plan, nil
}

// score works out the remaining terms of a checked plan, and its objective.
func (c checker) score(plan *Plan, riskPrice float64) {
	for i, finish := range plan.Finish {
		plan.Response += finish.Seconds()
		if t := &c.problem.Tasks[i]; t.Due != nil && finish > *t.Due {
			plan.Late = append(plan.Late, i)
			plan.Tardiness += cmp.Or(t.DueWeight, 1) * (finish - *t.Due).Seconds()
		}
	}
	plan.RiskPrice = riskPrice
	plan.Success = math.Exp(-plan.Risk)

	o := &c.problem.Objective
	makespan := float64(plan.Makespan) / timing.Second
	plan.Objective = weightOr1(o.Makespan)*makespan +
		weightOr1(o.Tardiness)*plan.Tardiness +
		o.Response*plan.Response +
		riskPrice*plan.Risk +
		plan.Cost
}
