package schedule

import (
	"cmp"
	"context"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/call"
	"github.com/metasched/metasched/schedule/internal/greedy"
	"github.com/metasched/metasched/schedule/internal/pricing"
	"github.com/metasched/metasched/schedule/internal/search"
	"github.com/metasched/metasched/schedule/internal/timing"
)

// search runs the solver from the starts, unless the best so far is good enough or there is no
// time, and returns what it finds. It stops for its target at the bound too.
func (pl planner) search(
	ctx context.Context, solver metasched.Solver, options metasched.Options, initial initialSolutions,
) (solution, metasched.Stats, error) {
	goal := *cmp.Or(options.Target, new(0.0)) * (1 + rounding)
	if !initial.best.plan.crowded() { // or else the bound does not hold for the other choices of tasks
		if goal = max(goal, initial.prices.Bound*(1+pricing.NegligibleGap)/timing.Second); pl.objective(initial.best) <= goal {
			return solution{}, metasched.Stats{Stop: metasched.StopTarget}, nil
		}
	}

	// Starting a search takes about as long as checking this many plans.
	const overhead = 5
	reserve, starts := pl.reserve(initial), initial.searchStarts(pl.model)
	var candidates *search.Candidates
	if initial.pairs != nil && pl.clock.HasRoomFor(overhead*initial.incumbent.checkTime+reserve) {
		candidates = search.NewCandidates(pl.model, pl.clock, initial.prices, initial.pairs, starts)
	}
	switch {
	case candidates != nil:
	case pl.clock.Err() != nil:
		return solution{}, metasched.Stats{Stop: metasched.StopContext}, nil
	default:
		return solution{}, metasched.Stats{Stop: metasched.StopTime}, nil
	}

	space := candidates.Space()
	options.Target, options.Starts = &goal, [][]int{candidates.Greedy()}
	for _, a := range starts {
		options.Starts = append(options.Starts, space.Encode(a))
	}
	if options = call.ForSearch(pl.clock, options, reserve, space.Objective); options.Time == 0 && options.Evaluations == 0 {
		options.Evaluations = space.DefaultEvaluations()
	}
	result, err := solver.Solve(ctx, pl.accelerated(candidates), options)
	if result.Best == nil || result.Cost > pl.objective(initial.best)*(1+pricing.Rounding) && !initial.best.plan.crowded() {
		return solution{}, result.Stats, err
	}
	found, badVector := pl.decode(space, result.Best)
	return found, result.Stats, cmp.Or(err, badVector)
}

// reserve returns the time to keep for the steps after a search, in multiples of a check.
func (pl planner) reserve(initial initialSolutions) time.Duration {
	checks := time.Duration(1)
	if initial.best.plan.crowded() {
		checks += 4 // to place what the search has left out
	}
	if pl.previous != nil {
		checks += 6 // to take needless moves back
	}
	return checks * initial.incumbent.checkTime
}

// decode returns the solution of a solver's vector. There may be room for a task that it leaves
// out beside the task's candidates, or in the room of lower priorities.
func (pl planner) decode(space *search.Space, x []int) (solution, error) {
	if err := space.Check(x); err != nil {
		return solution{}, err
	}
	a := space.Decode(x)
	if pl.model.Crowded(a) {
		a = greedy.Relocate(pl.model, pl.clock, a)
	}
	found, _ := pl.check(a)
	return found, nil
}

// accelerated returns the problem that solvers get.
func (pl planner) accelerated(candidates *search.Candidates) metasched.Problem {
	problem := candidates.Problem()
	problem.Prior = pl.problem.prior(problem.Labels)
	return problem
}
