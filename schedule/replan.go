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
// finish first, if need be in the room of lower priorities. The result is that plan, unless
// another places more, or gains more than [Objective.MoveThreshold] for each move. A task moves
// if it could have stayed on its node and goes to another one; a change of slot is free.
//
// The search knows that price, so it looks for the gains that need few moves. In the plan that
// it finds, the tasks whose moves do not pay go back. The price also counts in Target and
// Progress, and in the comparison with the heuristics, but the plan's own figures leave it
// out. So [Plan.Gap] includes what more moves could have gained. If a time limit leaves no
// room for a search, a heuristic's plan may win, which pays for its moves but has many.
func Replan(
	ctx context.Context, p Problem, previous Plan, solver metasched.Solver, options metasched.Options,
) (Plan, error) {
	return solve(ctx, &p, &previous, solver, options)
}

// A location is a node, or none, and the number of a slot.
type location struct{ node, slot int }

// locationsIn returns where a previous plan had each of the problem's tasks, or nil without such a plan.
func (p *Problem) locationsIn(previous *Plan) ([]location, error) {
	if previous == nil {
		return nil, nil
	}
	if n := len(previous.Assignment); len(previous.Slots) != n || len(previous.TaskNames) != n {
		return nil, metasched.Invalidf(
			"schedule: the previous plan has %d Slots and %d TaskNames, want %d of each, as in its Assignment",
			len(previous.Slots), len(previous.TaskNames), n)
	}

	taskNames, nodeNames := p.names()
	taskNow := items.Match(previous.TaskNames, taskNames)
	nodeNow := items.Match(previous.NodeNames, nodeNames)
	locations := slices.Repeat([]location{{node: none}}, len(p.Tasks))
	for task, node := range previous.Assignment {
		if node < none || node >= len(nodeNow) {
			return nil, metasched.Invalidf("schedule: the previous plan has node %d for %s, want -1 to %d",
				node, items.Describe("task", task, previous.TaskNames[task]), len(nodeNow)-1)
		}
		if node != none && taskNow[task] != none {
			locations[taskNow[task]] = location{node: nodeNow[node], slot: previous.Slots[task]}
		}
	}
	return locations, nil
}

// assignmentOf returns locations in the model's terms. The tasks of a slot that is gone are dealt
// to the node's other slots.
func assignmentOf(m *model.Model, locations []location) model.Assignment {
	a := model.NewAssignment(m.Tasks)
	dealt := make([]int, m.Nodes)
	for i, at := range locations {
		if at.node == none {
			continue
		}
		slots := &m.Slots[at.node]
		rank := slots.Rank(at.slot)
		if rank == none {
			rank = dealt[at.node] % slots.Count
			dealt[at.node]++
		}
		a.Node[i] = at.node
		a.Rank[i] = rank
	}
	return a
}

// avoidNeedlessMoves returns the solution to give a caller who has a previous plan. That is kept, unless
// best is really better. Then it is best, with the moves taken back that its gain does not need.
func (pl planner) avoidNeedlessMoves(kept, best solution) solution {
	if pl.previous == nil {
		return best
	}
	if kept.exists() && !pl.beats(best, kept, rounding) {
		return kept
	}

	movedBack := search.Restore(pl.model, pl.clock, best.assignment, *pl.previous)
	restored, _ := pl.check(greedy.Complete(pl.model, movedBack))
	if restored.exists() && !pl.beats(best, restored, rounding) {
		return restored
	}
	return best
}
