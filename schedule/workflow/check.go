package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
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

	softDeadlines bool // whether a pending task may miss its deadline
}

func newChecker(p *Problem, g *graph) checker {
	c := checker{problem: p, graph: g, nodes: p.nodesOrOne()}
	for j := range c.nodes {
		c.timings = append(c.timings, c.nodes[j].timing())
	}
	return c
}

// refusal returns why task i cannot run in a mode on node j, in words that follow "it", or else "".
func (c checker) refusal(i, mode, j int) string {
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
	for resource, amount := range t.demand(mode) {
		available := n.Capacity[resource] + c.problem.Shared[resource] // one of the two is 0
		if amount > available && !c.problem.isBudget(resource) {
			refusal = max(refusal, shortage(amount, available, resource))
		}
	}
	return refusal
}

// shortage is the refusal of a demand for more than is available.
func shortage(amount, available int64, resource string) string {
	if available == 0 {
		return fmt.Sprintf("demands %d of %q, of which there is none", amount, resource)
	}
	return fmt.Sprintf("demands %d of %q, more than there is", amount, resource)
}

// noTime is the refusal of a node on which a task has no time.
const noTime = "has the run time Never, or one of at least " + horizonInWords

// checkEach checks each task on its own, and returns a plan with their times, risks and costs, but no slots.
// Nil modes are the modes of tasks that have no choice.
func (c checker) checkEach(assignment, modes []int, start []time.Duration) (Plan, error) {
	p := c.problem
	n := len(p.Tasks)
	assignmentFits := len(assignment) == n || (assignment == nil && len(p.Nodes) == 0)
	if !assignmentFits || len(start) != n {
		return Plan{}, metasched.Invalidf(
			"workflow: there are %d nodes and %d starts, want one of each for each of the %d tasks",
			len(assignment), len(start), n)
	}

	modes, err := c.checkModes(modes)
	if err != nil {
		return Plan{}, err
	}

	plan := Plan{
		Modes:      modes,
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
		if c.graph.isUnplaced(i) {
			plan.Unplaced = append(plan.Unplaced, i)
			plan.Assignment[i] = items.None
			continue
		}
		if err := c.enterTask(&plan, i); err != nil {
			return Plan{}, p.brokenBy(i, err)
		}
		plan.Makespan = max(plan.Makespan, plan.Finish[i])
	}
	if overdrafts := c.overdrafts(modes); overdrafts != nil {
		return Plan{}, p.brokenBy(overdrafts[0].task, fmt.Errorf("with it, %v", overdrafts[0]))
	}
	return plan, nil
}

// checkModes checks the range of each task's mode, and returns the modes as a plan has them.
func (c checker) checkModes(modes []int) ([]int, error) {
	p := c.problem
	if len(modes) > 0 && len(modes) != len(p.Tasks) {
		return nil, metasched.Invalidf("workflow: there are %d modes, want one for each of the %d tasks",
			len(modes), len(p.Tasks))
	}

	checked := make([]int, len(p.Tasks))
	for i := range p.Tasks {
		t := &p.Tasks[i]
		mode, fixed := t.fixedMode()
		switch {
		case len(modes) > 0:
			mode = modes[i]
		case !fixed && !c.graph.isUnplaced(i):
			return nil, p.invalidTask(i, errors.New("it has a choice of Modes, want EvaluatePlan and Plan.Modes"))
		}
		if mode < 0 || mode >= t.modeCount() {
			return nil, p.invalidTask(i, fmt.Errorf("its mode is %d, want 0 to %d", mode, t.modeCount()-1))
		}
		checked[i] = mode
	}

	if !p.hasModes() {
		return nil, nil
	}
	return checked, nil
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
	if begun.Mode != modeOf(plan.Modes, i) {
		return fmt.Errorf("it has begun in mode %d, and cannot change it", begun.Mode)
	}

	finish, err := c.problem.begunFinish(i, j, &c.timings[j], c.graph.calendars)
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
	mode := modeOf(plan.Modes, i)
	if refusal := c.refusal(i, mode, j); refusal != "" {
		return fmt.Errorf("on node %d it %s", j, refusal)
	}

	attempt, ok, err := p.attempt(i, mode, j, &c.timings[j])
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

	finish, err := c.finish(i, mode, j, start, attempt.Time)
	if err != nil {
		return err
	}
	if deadline := p.Tasks[i].Deadline; deadline != nil && finish > *deadline && !c.softDeadlines {
		return fmt.Errorf("it finishes at %v, want at most its Deadline, %v", finish, *deadline)
	}

	plan.Finish[i] = finish
	plan.Risk += attempt.Risk
	plan.Cost += cost
	return nil
}

// finish checks task i against its calendar in a mode on node j, and returns when it has done so much work.
func (c checker) finish(i, mode, j int, start, work time.Duration) (time.Duration, error) {
	if work == 0 {
		return start, nil // a milestone waits for no period
	}

	calendar := c.graph.calendars.of(i, mode, j)
	allowedStart, finish := calendar.Earliest(int64(start), int64(work))
	switch {
	case allowedStart != int64(start):
		return 0, fmt.Errorf("it starts at %v and takes %v, and %s is unavailable at %v",
			start, work, c.unavailableOne(i, mode), time.Duration(calendar.NextBreak(int64(start))))
	case finish >= model.Horizon:
		return 0, errHorizon
	case finish > calendar.Closes():
		return 0, fmt.Errorf("it finishes at %v, and %s is unavailable for good from %v",
			time.Duration(finish), c.unavailableOne(i, mode), time.Duration(calendar.Closes()))
	}
	return time.Duration(finish), nil
}

// unavailableOne says whose periods task i meets in a mode.
func (c checker) unavailableOne(i, mode int) string {
	var owners []string
	if len(c.problem.Nodes) > 0 {
		owners = append(owners, "its node")
	}
	for _, resource := range c.graph.calendars.resourcesWithPeriods(&c.problem.Tasks[i], mode) {
		owners = append(owners, strconv.Quote(resource))
	}
	return strings.Join(owners, " or ")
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
	for _, i := range plan.Unplaced {
		plan.Slots[i] = items.None
	}
	c.score(&plan, riskPrice)
	return plan, nil
}

// score works out the remaining terms of a checked plan, and its objective.
func (c checker) score(plan *Plan, riskPrice float64) {
	o := &c.problem.Objective
	weightedTardiness := 0.0 // with the two weights multiplied first, as in the bound, since one may be tiny
	for i, finish := range plan.Finish {
		if c.graph.isUnplaced(i) {
			continue
		}
		plan.Response += finish.Seconds()
		t := &c.problem.Tasks[i]
		if t.Due != nil && finish > *t.Due {
			weight, late := cmp.Or(t.DueWeight, 1), (finish - *t.Due).Seconds()
			plan.Tardiness += weight * late
			weightedTardiness += weight * weightOr1(o.Tardiness) * late
		}
		if t.isLate(finish) {
			plan.Late = append(plan.Late, i)
		}
	}
	plan.RiskPrice = riskPrice
	plan.Success = math.Exp(-plan.Risk)

	makespan := float64(plan.Makespan) / timing.Second
	plan.Objective = weightOr1(o.Makespan)*makespan +
		weightedTardiness +
		o.Response*plan.Response +
		riskPrice*plan.Risk +
		plan.Cost
}
