package schedule

import (
	"context"
	"fmt"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/greedy"
	"github.com/metasched/metasched/schedule/internal/model"
)

// Replan is [Solve], starting from the plan of an earlier version of the problem. Tasks and
// nodes are matched by name, or by index if they have none.
//
// Each task first keeps its node and its slot, if it still can, and the others go where they
// finish first. The result is that plan unless a better one is found. Any gain counts, so to
// move a task only when it pays, charge for the move in [Objective.Cost].
func Replan(ctx context.Context, p Problem, previous Plan, solver metasched.Solver, options metasched.Options) (Plan, error) {
	return solve(ctx, &p, &previous, solver, options)
}

// warmStarts turns an earlier plan, which may be nil, and lists of nodes into assignments that
// break no constraint.
func (pl planner) warmStarts(previous *Plan, lists [][]int) ([]model.Assignment, error) {
	var starts []model.Assignment
	if previous != nil {
		kept, err := pl.carryOver(previous)
		if err != nil {
			return nil, err
		}
		starts = append(starts, kept)
	}
	for k, nodes := range lists {
		if err := pl.scorer.checker.problem.checkNodes(fmt.Sprintf("Options.Starts[%d]", k), nodes); err != nil {
			return nil, err
		}
		starts = append(starts, greedy.OnNodes(pl.model, pl.clock, nodes))
	}
	return starts, nil
}

// carryOver returns the assignment that keeps as much of an earlier plan as it can.
func (pl planner) carryOver(previous *Plan) (model.Assignment, error) {
	if n := len(previous.Assignment); len(previous.Slots) != n || len(previous.TaskNames) != n {
		return model.Assignment{}, metasched.Invalidf("schedule: the previous plan has %d Slots and %d TaskNames, want %d of each, as in its Assignment",
			len(previous.Slots), len(previous.TaskNames), n)
	}
	tasks, nodes := match(previous.TaskNames, pl.scorer.taskNames), match(previous.NodeNames, pl.scorer.nodeNames)
	a := model.NewAssignment(pl.model.Tasks)
	for was, node := range previous.Assignment {
		if node < none || node >= len(nodes) {
			return model.Assignment{}, metasched.Invalidf("schedule: the previous plan has node %d for %s, want -1 to %d",
				node, item("task", was, previous.TaskNames[was]), len(nodes)-1)
		}
		if node == none || tasks[was] == none || nodes[node] == none {
			continue
		}
		i, j := tasks[was], nodes[node]
		if rank := pl.model.Slots[j].Rank(previous.Slots[was]); rank != none {
			a.Node[i], a.Rank[i] = j, rank
		}
	}
	return greedy.Complete(pl.model, pl.clock, a), nil
}

// match returns the index that each earlier name has now, or none.
func match(earlier, now []string) []int {
	index := make(map[string]int, len(now))
	for k, name := range now {
		index[name] = k
	}
	matched := make([]int, len(earlier))
	for was, name := range earlier {
		k, found := index[name]
		if name == "" {
			k, found = was, was < len(now) && now[was] == ""
		}
		if matched[was] = k; !found {
			matched[was] = none
		}
	}
	return matched
}
