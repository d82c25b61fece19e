package place

import (
	"cmp"
	"context"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/call"
	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/place/internal/bound"
	"github.com/metasched/metasched/schedule/place/internal/greedy"
	"github.com/metasched/metasched/schedule/place/internal/search"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// Solve returns the best plan that solver finds within the options' limits. A nil solver is the default, and is by far
// the best that the library has. Any other runs on the problem of [Encode].
//
// Every plan has passed the checks of [Evaluate]. Even with no time it is no worse than the plan of [BestFit]. No task
// is left out while new tasks of lower priority hold room that would take it. For that purpose, tasks that a gang or a
// rule of the kind [Together] ties to each other all have the highest of their priorities.
//
// The search ends early if it reaches the bound. If ctx ends, the best plan so far comes with ctx's error.
//
// The options mean what they always do, with these notes:
//   - Time includes the set-up. A first plan and its check are always completed.
//   - An evaluation is one step of the search. With neither Time nor Evaluations, the budget takes some tenths of a
//     second at most, and the plan depends on nothing but the problem and the seed.
//   - Target, and the Cost that Progress reports, are values of the objective. While a task that fits a node is left
//     out, the target does not count as reached, and the Cost of every report but the last includes a penalty.
//   - Each of Starts is an assignment. A task that has -1, or cannot go to its node, goes where it fits best.
//   - Elite must be 0, since there is one plan.
func Solve(ctx context.Context, p Problem, solver metasched.Solver, options metasched.Options) (Plan, error) {
	c := clock.Start(ctx, options.Time, options.Workers)
	if err := cmp.Or(call.CheckOptions("place", solver, options), call.CheckStarts("place", len(p.Tasks), len(p.Nodes), options.Starts)); err != nil {
		return Plan{}, err
	}
	pl, err := newPlanner(&p)
	if err != nil {
		return Plan{}, err
	}
	setUp := c.Elapsed()
	first := pl.greedy(greedy.BestFit, nil)
	reserve := setUp // to check the plan, and if tasks wait, to complete it and give the reasons
	if first.Waiting.Len() > 0 {
		reserve += (c.Elapsed() - setUp) / 2
	}
	best, stats, err := pl.search(ctx, c, reserve, pl.bestInitial(c, reserve, first, options.Starts), solver, options)
	greedy.NewPlacer(best, greedy.BestFit).Complete(func() bool { return !c.HasRoomFor(reserve / 2) })

	plan, rejected := pl.check(best)
	if rejected != nil {
		if plan, rejected = pl.check(pl.greedy(greedy.BestFit, nil)); rejected != nil {
			return Plan{}, rejected
		}
	}
	plan.Stats = call.Finish(c, stats, plan.Objective, rounding, options)
	return plan, cmp.Or(err, c.Err())
}

// goal returns the cost at which nothing can be better: the bound for a plan that places every task that fits a node.
func (pl planner) goal() float64 {
	placeable := func(k int) bool { return !pl.model.Tasks[k].Unplaceable }
	return bound.Of(pl.model, placeable) * (1 + rounding)
}

// search returns the best state that the solver finds from another, which it may change. It stops at its target, and
// at the bound too.
func (pl planner) search(
	ctx context.Context, c clock.Clock, reserve time.Duration, from *state.State, solver metasched.Solver, options metasched.Options,
) (*state.State, metasched.Stats, error) {
	goal := max(*cmp.Or(options.Target, new(0.0))*(1+rounding), pl.goal())
	switch {
	case search.NewScalarizer(pl.model).Cost(from.Score()) <= goal || len(pl.tasks) == 0 || len(pl.model.Nodes) == 0:
		return from, metasched.Stats{Stop: metasched.StopTarget}, nil
	case c.Err() != nil:
		return from, metasched.Stats{Stop: metasched.StopContext}, nil
	case !c.HasRoomFor(reserve + reserve/4):
		return from, metasched.Stats{Stop: metasched.StopTime}, nil
	}
	options = call.ForSearch(c, options, reserve, nil)
	options.Target = &goal
	unlimited := options.Time == 0 && options.Evaluations == 0
	if solver == nil {
		if unlimited {
			options.Evaluations = search.DefaultEvaluations(pl.model)
		}
		stats, err := search.Improve(ctx, from, options)
		return from, stats, err
	}

	space := search.NewSpace(pl.model)
	problem := space.Problem()
	if options.Starts = [][]int{space.Encode(from)}; unlimited { // an evaluation builds a whole placement
		options.Evaluations = max(10*search.DefaultEvaluations(pl.model)/int64(len(pl.tasks)+len(pl.model.Nodes)), 1)
	}
	result, err := solver.Solve(ctx, problem, options)
	if result.Best == nil {
		return from, result.Stats, err
	}
	if badVector := problem.Check(result.Best); badVector != nil {
		return from, result.Stats, cmp.Or(err, badVector)
	}
	if found := space.Decode(result.Best); found.Score().Compare(from.Score()) < 0 {
		from = found
	}
	return from, result.Stats, err
}
