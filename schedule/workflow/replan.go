package workflow

import (
	"context"
	"slices"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/items"
	"github.com/metasched/metasched/schedule/internal/timing"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
	"github.com/metasched/metasched/schedule/workflow/internal/search"
)

// Replan is [Solve], starting from the plan of an earlier version of the problem. Tasks and nodes are matched by name,
// or by index if they have none. Say what has happened since in [Problem.Now] and [Task.Begun]; what has begun never
// moves.
//
// Each other task first keeps its node and its mode, if it still can, and its turn, and starts as early as it now can.
// A new task gets its turn from [HEFT], or goes first if it would be late. The result is that plan, unless it breaks a
// deadline or a budget, or another gains more than [Objective.MoveThreshold] for each move. A task moves if it changes
// its node or its mode, or goes ahead of a task that it followed there. The price of the moves also counts in Target
// and Progress, and in the comparison with HEFT. A task whose slot is held by one that is overdue moves for free.
//
// The input of a task that moves, or is new, leaves for its node no sooner than now. [Plan.Assigned] carries that time
// on to later calls.
//
// A task that only nodes which have gone could run is left out, with all that wait for it; see [Plan.Unplaced]. A node
// has gone if it is Closed or unavailable for good, or if the task is pinned to it and it is no longer in the problem.
//
// If deadlines can no longer be met, the [InfeasibleError] comes with the nearest plan, so that the work can go on.
// That plan keeps every other constraint, lists the tasks in Late, and has a Bound of 0. If a budget is overspent, or a
// task outlasts its node, the plan has only Stats.
func Replan(
	ctx context.Context, p Problem, previous Plan, solver metasched.Solver, options metasched.Options,
) (Plan, error) {
	replanning := steps{previous: &previous}
	return replanning.solve(ctx, &p, solver, options)
}

// defaultMoveShare is the share of the objective that it costs, by default, to move every task.
const defaultMoveShare = 0.1

// newReplanner is [newPlanner] with a previous plan, which may be nil.
func newReplanner(p *Problem, previous *Plan) (planner, error) {
	if previous == nil {
		return newPlanner(p)
	}
	if err := checkPrevious(previous); err != nil {
		return planner{}, err
	}

	p, unpinned := p.withoutLostPins(previous)
	g, err := p.resolve()
	if err != nil {
		return planner{}, err
	}
	p, err = p.settled(g)
	if err != nil {
		return planner{}, err
	}
	g.leaveOutStranded(p, unpinned)
	g.destinations = destinationsIn(previous, p, g)
	return compilePlanner(p, g)
}

// A destination is the node that a task had in the previous plan, and the time since which it has had that node.
type destination struct {
	node  int // items.None for a new task, or if the node is gone
	since time.Duration
}

// destinationsIn returns the destination of each of a problem's tasks.
func destinationsIn(previous *Plan, p *Problem, g *graph) []destination {
	destinations := slices.Repeat([]destination{{node: items.None}}, len(p.Tasks))
	nodeNow := items.Match(previous.NodeNames, g.nodeNames)
	for was, i := range items.Match(previous.TaskNames, g.taskNames) {
		if i == items.None {
			continue
		}
		switch j := previous.Assignment[was]; {
		case len(p.Nodes) == 0:
			destinations[i].node = 0 // the stand-in node
		case j != items.None:
			destinations[i].node = nodeNow[j]
		}
		if len(previous.Assigned) > 0 {
			destinations[i].since = min(max(previous.Assigned[was], 0), p.Now)
		}
	}
	return destinations
}

// assignedAt returns since when task i has had node j, if a plan puts it there.
func (c checker) assignedAt(i, j int) time.Duration {
	switch {
	case c.graph.destinations == nil:
		return 0
	case c.graph.destinations[i].node == j:
		return c.graph.destinations[i].since
	}
	return c.problem.Now
}

// assignmentTimes returns the Assigned of a plan with the given Assignment.
func (c checker) assignmentTimes(assignment []int) []time.Duration {
	if c.graph.destinations == nil {
		return nil
	}
	times := make([]time.Duration, len(assignment))
	for i, j := range assignment {
		times[i] = c.assignedAt(i, j)
	}
	return times
}

// compilePrevious returns where and when an earlier plan had the pending tasks. It leaves the price of a move at 0.
func (pl planner) compilePrevious(previous *Plan) *search.PreviousPlan {
	m := pl.model
	g := pl.checker.graph
	compiled := &search.PreviousPlan{
		Machine: slices.Repeat([]int{model.None}, len(m.Tasks)),
		Start:   slices.Repeat([]int64{model.None}, len(m.Tasks)),
	}
	if m.HasModes() {
		compiled.Mode = slices.Repeat([]int{model.None}, len(m.Tasks))
	}

	blocked := pl.blockedSlots()
	taskNow := items.Match(previous.TaskNames, g.taskNames)
	for _, was := range previous.Unplaced {
		taskNow[was] = items.None // it counts as new
	}
	for was, i := range taskNow {
		if i == items.None || pl.problem.Tasks[i].Begun != nil || g.isUnplaced(i) {
			continue
		}
		compiled.Start[i] = min(max(int64(previous.Start[was]), 0), model.Horizon)
		if m.HasModes() && len(previous.Modes) > 0 {
			isPrevious := func(mode *model.Mode) bool { return mode.Index == previous.Modes[was] }
			compiled.Mode[i] = slices.IndexFunc(m.Tasks[i].Modes, isPrevious) // None if that mode is gone
		}

		at := slotID{node: g.destinations[i].node, slot: max(previous.Slots[was], 0)}
		canStay := at.node != items.None && m.Pair(i, at.node).Time != model.None
		if canStay && compiled.Start[i] >= blocked[at] {
			compiled.Machine[i] = m.Nodes[at.node].MachineOf(at.slot)
		}
	}
	return compiled
}

// blockedSlots returns until when each slot is expected to be held by a task that is overdue.
func (pl planner) blockedSlots() map[slotID]int64 {
	blocked := map[slotID]int64{}
	for _, b := range pl.model.Begun {
		begun := pl.problem.Tasks[b.Task].Begun
		if begun == nil || begun.Finish != nil {
			continue
		}
		work, c, _ := pl.problem.usualWork(b.Task, b.Node, &pl.checker.timings[b.Node], pl.checker.graph.calendars)
		if model.FinishOf(c, b.Start, work) < pl.model.Now {
			id := slotID{node: b.Node, slot: b.Slot}
			blocked[id] = max(blocked[id], b.Finish)
		}
	}
	return blocked
}

// checkPrevious checks the lengths and the nodes of an earlier plan.
func checkPrevious(previous *Plan) error {
	n := len(previous.Assignment)
	if len(previous.Slots) != n || len(previous.Start) != n || len(previous.TaskNames) != n {
		return metasched.Invalidf(
			"workflow: the previous plan has %d Slots, %d Start and %d TaskNames, "+
				"want %d of each, as in its Assignment",
			len(previous.Slots), len(previous.Start), len(previous.TaskNames), n)
	}

	if len(previous.Modes) > 0 && len(previous.Modes) != n {
		return metasched.Invalidf("workflow: the previous plan has %d Modes, want none, or %d as in its Assignment",
			len(previous.Modes), n)
	}

	if len(previous.Assigned) > 0 && len(previous.Assigned) != n {
		return metasched.Invalidf("workflow: the previous plan has %d Assigned, want none, or %d as in its Assignment",
			len(previous.Assigned), n)
	}
	for _, i := range previous.Unplaced {
		if i < 0 || i >= n {
			return metasched.Invalidf("workflow: the previous plan has %d in Unplaced, want 0 to %d", i, n-1)
		}
	}

	nodes := len(previous.NodeNames)
	for i, j := range previous.Assignment {
		if j < items.None || j >= nodes {
			return metasched.Invalidf("workflow: the previous plan has node %d for %s, want -1 to %d",
				j, items.Describe("task", i, previous.TaskNames[i]), nodes-1)
		}
	}
	return nil
}

// withMovePrice sets the price of a move in a previous plan, and returns the plan. It returns nil if the plan is nil or
// moves are free.
func (pl planner) withMovePrice(previous *search.PreviousPlan, first *model.Schedule) *search.PreviousPlan {
	if previous == nil {
		return nil
	}
	previous.MovePrice = pl.movePrice(first)
	if previous.MovePrice == 0 {
		return nil
	}
	return previous
}

// movePrice returns [Objective.MoveThreshold] in nanoseconds. Its default is scaled to the first schedule's cost.
func (pl planner) movePrice(first *model.Schedule) float64 {
	if threshold := pl.problem.Objective.MoveThreshold; threshold != nil {
		return *threshold * timing.Second
	}

	m := pl.model
	sunkCost := float64(m.Now) * (m.Weights.Makespan + m.Weights.Response*float64(len(m.Tasks)))
	return defaultMoveShare * max(first.Cost-sunkCost, 0) / float64(max(len(m.Pending), 1))
}
