package schedule

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/sa"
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
	return solve(ctx, p, nil, solver, options)
}

func solve(ctx context.Context, p Problem, previous *Plan, solver metasched.Solver, options metasched.Options) (Plan, error) {
	c := newClock(ctx)
	c.limit, c.workers = options.Time, options.Workers
	if solver == nil {
		solver = sa.Solver{}
	}
	if err := cmp.Or(options.Validate(), metasched.ValidateSolver(solver)); err != nil {
		return Plan{}, err
	}
	if options.Elite != 0 {
		return Plan{}, metasched.Invalidf("schedule: Options.Elite is %d, want 0, since there is one plan", options.Elite)
	}
	s, err := newSetup(p, c)
	if err != nil {
		return Plan{}, err
	}
	drafts, err := s.warmStarts(options.Starts)
	if err != nil {
		return Plan{}, err
	}
	if previous != nil {
		kept, err := s.carryOver(previous)
		if err != nil {
			return Plan{}, err
		}
		drafts = append([]draft{kept}, drafts...)
	}
	if err := s.prepare(); err != nil {
		return Plan{}, err
	}

	// Of equal plans the earliest is kept, so a start is given up only for a gain.
	var best Plan
	keep := func(plan Plan, err error) {
		if err == nil && (best.Assignment == nil || s.compare(plan, best) < 0) {
			best = plan
		}
	}
	consider := func(d draft) { keep(s.planOf(d)) }
	for _, d := range drafts {
		consider(d)
	}
	keep(s.floor, nil)
	stats, err := s.search(solver, options, best, append(drafts, s.floorDraft), consider)
	plan, lateErr := s.bounded(best)
	plan.Stats = stats
	plan.Stats.Cost, plan.Stats.Elapsed = plan.Objective, time.Since(c.began)
	if options.Progress != nil {
		options.Progress(plan.Stats)
	}
	return plan, cmp.Or(err, lateErr)
}

// search runs the solver from the drafts, unless the incumbent is good enough or
// there is no time, and passes what it finds to consider.
func (s *setup) search(solver metasched.Solver, options metasched.Options, incumbent Plan, drafts []draft, consider func(draft)) (metasched.Stats, error) {
	wanted := options.Target
	goal := max(s.market.bound*(1+negligibleGap)/second, *cmp.Or(wanted, new(0.0)))
	reached := func(objective float64) metasched.Stop {
		if wanted != nil && objective <= *wanted {
			return metasched.StopTarget
		}
		return metasched.StopFinished
	}
	if incumbent.Objective <= goal && !incumbent.crowded() {
		return metasched.Stats{Stop: reached(incumbent.Objective)}, nil
	}
	if s.floor.crowded() { // the bound does not hold for other choices of tasks
		goal = *cmp.Or(wanted, new(0.0))
	}

	g := s.guide(drafts)
	if g == nil {
		if s.clock.err() != nil {
			return metasched.Stats{Stop: metasched.StopContext}, nil
		}
		return metasched.Stats{Stop: metasched.StopTime}, nil
	}
	greedy := make([]int, len(s.Tasks))
	g.construct(nil, greedy)
	options.Starts = [][]int{greedy}
	for _, d := range drafts {
		options.Starts = append(options.Starts, g.vectorOf(d))
	}
	options.Target = &goal
	if options.Time > 0 {
		options.Time = max(options.Time-time.Since(s.clock.began)-s.planTime, 1)
	} else if options.Evaluations == 0 {
		options.Evaluations = int64(min(max(1_000_000/len(s.Tasks), 50), 2000))
	}
	if progress := options.Progress; progress != nil {
		options.Progress = func(stats metasched.Stats) {
			if stats.Stop == 0 {
				stats.Cost, stats.Elapsed = g.objectiveIn(stats.Cost), time.Since(s.clock.began)
				progress(stats)
			}
		}
	}

	result, err := solver.Solve(s.clock.ctx, g.problem(), options)
	if result.Best != nil && (result.Cost < incumbent.Objective*(1+rounding) || incumbent.crowded()) {
		found := g.draftOf(result.Best)
		if s.resources > 0 && slices.Contains(found.node, none) { // there may be room off a task's shortlist
			found = s.completed(found)
		}
		consider(found)
	}
	if result.Stop == metasched.StopTarget {
		result.Stop = reached(result.Cost)
	}
	return result.Stats, err
}

// guide returns the accelerated space, or nil if the clock expires first.
func (s *setup) guide(drafts []draft) *guide {
	k := s.market
	if !s.clock.hasRoomFor(searchOverhead*s.planTime) || !k.listed && !k.listForSearch(s.clock) {
		return nil
	}
	g := newGuide(k, drafts, s.clock)
	k.shortlist = shortlist{} // it is large, and has served
	return g
}
