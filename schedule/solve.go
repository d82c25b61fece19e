package schedule

import (
	"cmp"
	"context"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/sa"
	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/greedy"
	"github.com/metasched/metasched/schedule/internal/model"
	"github.com/metasched/metasched/schedule/internal/pricing"
	"github.com/metasched/metasched/schedule/internal/search"
	"github.com/metasched/metasched/schedule/internal/timing"
)

// Solve returns the best plan that solver finds within the options' limits. A nil
// solver is the default: annealing, guided by prices, which is the best that the
// library has. Every solver gets the same accelerators.
//
// The plan breaks no hard constraint, and even with no time it is no worse than that
// of [FIFO] or [MCT]. The same holds for [LongestFirst] up to a million pairs, and for
// the other heuristics while tasks²·nodes is at most 130,000. The search ends early at
// a gap of one in a million. If ctx ends, the best plan so far comes with ctx's error.
//
// The options mean what they always do, with these notes:
//   - Time includes the set-up. A first plan is always completed, and takes two looks
//     at every pair of task and node.
//   - With neither Time nor Evaluations, the budget is 2,000 evaluations, or fewer
//     from 500 tasks on, and the plan depends on nothing but the problem and the seed.
//   - Target, and the Cost that Progress reports, are values of the objective. The
//     target does not count as reached while a task is crowded out.
//   - Each of Starts is an assignment, such as that of an earlier plan. Tasks are dealt
//     to their nodes' slots longest first. One that has -1, or can no longer go to its
//     node, goes where it finishes first. To keep a plan's slots too, use [Replan].
//   - Elite must be 0, since there is one plan.
func Solve(ctx context.Context, p Problem, solver metasched.Solver, options metasched.Options) (Plan, error) {
	return solve(ctx, &p, nil, solver, options)
}

// solve is the order of the steps: model, starts, greedy incumbent, prices, search, bound.
func solve(ctx context.Context, p *Problem, previous *Plan, solver metasched.Solver, options metasched.Options) (Plan, error) {
	c := clock.Start(ctx, options.Time, options.Workers)
	if solver == nil {
		solver = sa.Solver{}
	}
	if err := cmp.Or(options.Validate(), metasched.ValidateSolver(solver)); err != nil {
		return Plan{}, err
	}
	if options.Elite != 0 {
		return Plan{}, metasched.Invalidf("schedule: Options.Elite is %d, want 0, since there is one plan", options.Elite)
	}
	pl, err := newPlanner(p, c)
	if err != nil {
		return Plan{}, err
	}
	starts, err := pl.warmStarts(previous, options.Starts)
	if err != nil {
		return Plan{}, err
	}
	incumbent, err := pl.greedyIncumbent()
	if err != nil {
		return Plan{}, err
	}
	prices, pairs := pl.price(incumbent, false)

	// Of equal plans the earliest is kept, so a start is given up only for a gain.
	var best solution
	for _, a := range starts {
		s, _ := pl.check(a)
		best = pl.better(best, s)
	}
	best = pl.better(best, incumbent)
	listed := pairs != nil
	found, stats, err := pl.search(ctx, solver, options, best, incumbent, prices, pairs, append(starts, incumbent.assignment))

	plan, lateErr := pl.withBound(pl.better(best, found).plan, prices, listed)
	plan.Stats = stats
	plan.Stats.Cost, plan.Stats.Elapsed = plan.Objective, c.Elapsed()
	if options.Progress != nil {
		options.Progress(plan.Stats)
	}
	return plan, cmp.Or(err, lateErr)
}

// searchOverhead is how many plans could be checked while a search is started and ended.
const searchOverhead = 6

// search runs the solver from the starts, unless the best so far is good enough or
// there is no time, and returns what it finds.
func (pl planner) search(ctx context.Context, solver metasched.Solver, options metasched.Options, best, incumbent solution,
	prices *pricing.Result, pairs *pricing.Pairs, starts []model.Assignment,
) (solution, metasched.Stats, error) {
	m, wanted := pl.model, options.Target
	goal := max(prices.Bound*(1+pricing.NegligibleGap)/timing.Second, *cmp.Or(wanted, new(0.0)))
	reached := func(objective float64) metasched.Stop {
		if wanted != nil && objective <= *wanted {
			return metasched.StopTarget
		}
		return metasched.StopFinished
	}
	if best.plan.Objective <= goal && !best.plan.crowded() {
		return solution{}, metasched.Stats{Stop: reached(best.plan.Objective)}, nil
	}
	if incumbent.plan.crowded() { // the bound does not hold for other choices of tasks
		goal = *cmp.Or(wanted, new(0.0))
	}

	var candidates *search.Candidates
	if pairs != nil && pl.clock.HasRoomFor(searchOverhead*incumbent.checkTime) {
		candidates = search.NewCandidates(m, pl.clock, prices, pairs, starts)
	}
	if candidates == nil {
		if pl.clock.Err() != nil {
			return solution{}, metasched.Stats{Stop: metasched.StopContext}, nil
		}
		return solution{}, metasched.Stats{Stop: metasched.StopTime}, nil
	}
	space := candidates.Space()
	options.Starts = [][]int{candidates.Greedy()}
	for _, a := range starts {
		options.Starts = append(options.Starts, space.Encode(a))
	}
	options.Target = &goal
	if options.Time > 0 {
		options.Time = max(options.Time-pl.clock.Elapsed()-incumbent.checkTime, 1)
	} else if options.Evaluations == 0 {
		options.Evaluations = int64(min(max(1_000_000/m.Tasks, 50), 2000))
	}
	if progress := options.Progress; progress != nil {
		options.Progress = func(stats metasched.Stats) {
			if stats.Stop == 0 {
				stats.Cost, stats.Elapsed = space.Objective(stats.Cost), pl.clock.Elapsed()
				progress(stats)
			}
		}
	}

	var found solution
	result, err := solver.Solve(ctx, pl.accelerated(candidates), options)
	if result.Best != nil && (result.Cost < best.plan.Objective*(1+pricing.Rounding) || best.plan.crowded()) {
		a := space.Decode(result.Best)
		if m.Resources.Count > 0 && slices.Contains(a.Node, none) { // there may be room beside a task's candidates
			a = greedy.Complete(m, pl.clock, a)
		}
		found, _ = pl.check(a)
	}
	if result.Stop == metasched.StopTarget {
		result.Stop = reached(result.Cost)
	}
	return found, result.Stats, err
}

// accelerated returns the problem that solvers get.
func (pl planner) accelerated(candidates *search.Candidates) metasched.Problem {
	problem := candidates.Problem()
	problem.Prior = pl.scorer.checker.problem.prior(problem.Labels)
	return problem
}
