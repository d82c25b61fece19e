package workflow

import (
	"context"
	"slices"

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
// and Progress, and in the comparison with HEFT.
func Replan(
	ctx context.Context, p Problem, previous Plan, solver metasched.Solver, options metasched.Options,
) (Plan, error) {
	return solve(ctx, &p, &previous, solver, options)
}

// defaultMoveShare is the share of the objective that it costs, by default, to move every task.
const defaultMoveShare = 0.1

// compilePrevious returns where and when an earlier plan had the pending tasks. It leaves the price of a move at 0.
func (pl planner) compilePrevious(previous *Plan) (*search.PreviousPlan, error) {
	if err := checkPrevious(previous); err != nil {
		return nil, err
	}

	m := pl.model
	compiled := &search.PreviousPlan{
		Machine: slices.Repeat([]int{model.None}, len(m.Tasks)),
		Start:   slices.Repeat([]int64{model.None}, len(m.Tasks)),
	}
	if m.HasModes() {
		compiled.Mode = slices.Repeat([]int{model.None}, len(m.Tasks))
	}
	taskNow := items.Match(previous.TaskNames, pl.checker.graph.taskNames)
	nodeNow := items.Match(previous.NodeNames, pl.checker.graph.nodeNames)
	for was, i := range taskNow {
		if i == items.None || pl.problem.Tasks[i].Begun != nil {
			continue
		}
		compiled.Start[i] = min(max(int64(previous.Start[was]), 0), model.Horizon)
		if m.HasModes() && len(previous.Modes) > 0 {
			isPrevious := func(mode *model.Mode) bool { return mode.Index == previous.Modes[was] }
			compiled.Mode[i] = slices.IndexFunc(m.Tasks[i].Modes, isPrevious) // None if that mode is gone
		}

		j := previous.Assignment[was]
		switch {
		case len(pl.problem.Nodes) == 0:
			j = 0 // the stand-in node
		case j != items.None:
			j = nodeNow[j]
		}
		if j != items.None && m.Pair(i, j).Time != model.None {
			slot := max(previous.Slots[was], 0)
			compiled.Machine[i] = m.Nodes[j].MachineOf(slot)
		}
	}
	return compiled, nil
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
