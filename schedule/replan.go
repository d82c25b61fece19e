package schedule

import (
	"context"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/greedy"
	"github.com/metasched/metasched/schedule/internal/items"
	"github.com/metasched/metasched/schedule/internal/model"
	"github.com/metasched/metasched/schedule/internal/search"
)

// Replan is [Solve], starting from the plan of an earlier version of the problem. Tasks and
// nodes are matched by name, or by index if they have none.
//
// Each task first keeps its node and its slot, if it still can, and the others go where they
// finish first, if need be in the room of lower priorities. The result is that plan unless a
// better one is found. In a better one, the tasks that can go back at no loss do. Any gain
// counts, so to move a task only when it pays, charge for the move in [Objective.Cost].
func Replan(ctx context.Context, p Problem, previous Plan, solver metasched.Solver, options metasched.Options) (Plan, error) {
	return solve(ctx, &p, &previous, solver, options)
}

// A place is a node, or none, and the number of a slot.
type place struct{ node, slot int }

// homesIn returns the place that each task had in an earlier plan, or nil without one.
func (p *Problem) homesIn(previous *Plan) ([]place, error) {
	if previous == nil {
		return nil, nil
	}
	if n := len(previous.Assignment); len(previous.Slots) != n || len(previous.TaskNames) != n {
		return nil, metasched.Invalidf("schedule: the previous plan has %d Slots and %d TaskNames, want %d of each, as in its Assignment",
			len(previous.Slots), len(previous.TaskNames), n)
	}
	taskNames, nodeNames := p.names()
	tasks, nodes := items.Match(previous.TaskNames, taskNames), items.Match(previous.NodeNames, nodeNames)
	homes := slices.Repeat([]place{{node: none}}, len(p.Tasks))
	for was, node := range previous.Assignment {
		if node < none || node >= len(nodes) {
			return nil, metasched.Invalidf("schedule: the previous plan has node %d for %s, want -1 to %d",
				node, items.Describe("task", was, previous.TaskNames[was]), len(nodes)-1)
		}
		if node != none && tasks[was] != none {
			homes[tasks[was]] = place{nodes[node], previous.Slots[was]}
		}
	}
	return homes, nil
}

// assignmentOf returns places in the model's terms. The tasks of a slot that is gone are dealt
// to the node's other slots.
func assignmentOf(m *model.Model, places []place) model.Assignment {
	a, turn := model.NewAssignment(m.Tasks), make([]int, m.Nodes)
	for i, at := range places {
		if a.Node[i] = at.node; at.node != none {
			if a.Rank[i] = m.Slots[at.node].Rank(at.slot); a.Rank[i] == none {
				a.Rank[i] = turn[at.node] % m.Slots[at.node].Count
				turn[at.node]++
			}
		}
	}
	return a
}

// settle returns the solution to give a caller who has an earlier plan: the one that keeps all it
// can of that, unless best is really better, and otherwise best without its needless moves.
func (pl planner) settle(kept, best solution) solution {
	switch {
	case pl.home == nil:
		return best
	case kept.exists() && pl.problem.compare(best.plan, kept.plan, rounding) >= 0:
		return kept
	}
	restored, _ := pl.check(greedy.Complete(pl.model, search.Restore(pl.model, pl.clock, best.assignment, *pl.home)))
	if restored.exists() && pl.problem.compare(best.plan, restored.plan, rounding) >= 0 {
		return restored
	}
	return best
}
