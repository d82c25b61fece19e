package schedule

import (
	"context"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/frame"
)

// Solve returns the best plan that solver finds within the options' limits. A nil
// solver is the default: annealing, guided by prices, which is the best that the
// library has. Every solver gets the same accelerators.
//
// Every plan has passed the checks of [Evaluate]. Even with no time it is no worse than the
// plan of [FIFO] or [MCT]. Up to a million pairs of task and node, it is also no worse than
// [LongestFirst] and places what first fit would, and while tasks²·nodes is at most 130,000
// it is no worse than the other heuristics. The search ends early at a gap of one in a
// million. If ctx ends, the best plan so far comes with ctx's error.
//
// The options mean what they always do, with these notes:
//   - Time includes the set-up. A first plan is always completed, and takes two looks
//     at every pair of task and node.
//   - With neither Time nor Evaluations, the budget is at most 2,000 evaluations: the fewer,
//     the more tasks and features there are. It takes at most about a second up to 1,000 tasks
//     on 1,000 nodes, and the plan depends on nothing but the problem and the seed.
//   - Target, and the Cost that Progress reports, are values of the objective. The
//     target does not count as reached while a task is crowded out.
//   - Each of Starts is an assignment, such as an earlier plan's. Tasks are dealt
//     to their nodes' slots longest first. One that has -1, or can no longer go to its
//     node, goes where it finishes first. To keep a plan's slots too, use [Replan].
//   - Elite must be 0, since there is one plan.
func Solve(ctx context.Context, p Problem, solver metasched.Solver, options metasched.Options) (Plan, error) {
	return solve(ctx, &p, nil, solver, options)
}

// solve takes a previous plan that may be nil.
func solve(ctx context.Context, p *Problem, previous *Plan, s metasched.Solver, o metasched.Options) (Plan, error) {
	call := frame.Call{Planner: "schedule", Tasks: len(p.Tasks), Nodes: len(p.Nodes), Solver: s, Options: o}
	plan, stats, err := frame.Solve(ctx, call, func(c clock.Clock) (frame.Planner[solution, Plan], error) {
		pl, err := newPlanner(p, previous, c)
		if err != nil {
			return nil, err
		}
		return newSteps(pl, o.Starts)
	})
	plan.Stats = stats
	return plan, err
}
