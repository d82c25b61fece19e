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

// Replan is [Solve], starting from the plan of an earlier version of the problem. Tasks and nodes are matched
// by name, or by index if they have none. Say what has happened since in [Problem.Now] and [Task.Begun]; what has
// begun never moves.
//
// Each other task first keeps its node, if it still can, and its turn, and starts as early as it now can. A new task
// gets its turn from [HEFT], or goes first if it would be late. The result is that plan, unless another gains more than [Objective.MoveThreshold] for each move. A task moves if it changes its node, or goes
// ahead of one that it followed there. That price also counts in Target and Progress, and in the
// comparison with HEFT.
func Replan(ctx context.Context, p Problem, previous Plan, solver metasched.Solver, options metasched.Options) (Plan, error) {
	return solve(ctx, &p, &previous, solver, options)
}

// wholeMove is the share of the objective that it costs, by default, to move every task.
const wholeMove = 0.1

// compilePrevious returns where an earlier plan had the tasks, without a price.
func (pl planner) compilePrevious(previous *Plan) (*search.PreviousPlan, error) {
	if n := len(previous.Assignment); len(previous.Slots) != n || len(previous.Start) != n || len(previous.TaskNames) != n {
		return nil, metasched.Invalidf("workflow: the previous plan has %d Slots, %d Start and %d TaskNames, want %d of each, as in its Assignment",
			len(previous.Slots), len(previous.Start), len(previous.TaskNames), n)
	}
	m, g := pl.model, pl.checker.graph
	compiled := &search.PreviousPlan{Machine: slices.Repeat([]int{model.None}, len(m.Tasks)), Start: slices.Repeat([]int64{model.None}, len(m.Tasks))}
	nodes := items.Match(previous.NodeNames, g.nodeNames)
	for was, i := range items.Match(previous.TaskNames, g.taskNames) {
		j := previous.Assignment[was]
		switch {
		case j < items.None || j >= len(nodes):
			return nil, metasched.Invalidf("workflow: the previous plan has node %d for %s, want -1 to %d",
				j, items.Describe("task", was, previous.TaskNames[was]), len(nodes)-1)
		case i == items.None || pl.problem.Tasks[i].Begun != nil:
			continue
		case len(pl.problem.Nodes) == 0:
			j = 0
		case j != items.None:
			j = nodes[j]
		}
		if compiled.Start[i] = min(max(int64(previous.Start[was]), 0), model.Horizon); j != items.None && m.Pair(i, j).Time != model.None {
			compiled.Machine[i] = m.Nodes[j].Machines[max(previous.Slots[was], 0)%len(m.Nodes[j].Machines)]
		}
	}
	return compiled, nil
}

// withMovePrice gives a compiled, which may be nil, the price of a move. It returns nil if moves are free.
func (pl planner) withMovePrice(compiled *search.PreviousPlan, first *model.Schedule) *search.PreviousPlan {
	if compiled == nil {
		return nil
	}
	m := pl.model
	past := float64(m.Now) * (m.Weights.Makespan + m.Weights.Response*float64(len(m.Tasks))) // what no plan can change
	compiled.MovePrice = wholeMove * max(first.Cost-past, 0) / float64(max(len(m.Pending), 1))
	if move := pl.problem.Objective.MoveThreshold; move != nil {
		compiled.MovePrice = *move * timing.Second
	}
	if compiled.MovePrice == 0 {
		return nil
	}
	return compiled
}
