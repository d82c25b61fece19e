package workflow

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/call"
	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
	"github.com/metasched/metasched/schedule/workflow/internal/search"
	"github.com/metasched/metasched/schedule/workflow/internal/serial"
)

// Solve returns the best plan that solver finds within the options' limits. A nil solver is the default, which
// chooses its methods by the problem's structure, and is the best that the library has. Any other runs on
// the problem of [Encode].
//
// Every plan has passed the checks of [Evaluate]. Even with no time it is no worse than that of [HEFT].
// The search ends early if it reaches the bound. If ctx ends, the best plan so far comes with ctx's error.
//
// The options mean what they always do, with these notes:
//   - Time includes the set-up. A first plan and the bound are always completed, and take a few looks at every pair
//     of task and node.
//   - An evaluation is the making of one schedule, or one move of tabu search. With neither Time nor
//     Evaluations, the budget takes under a second up to 1,000 tasks, and the plan
//     depends on nothing but the problem and the seed.
//   - Target, and the Cost that Progress reports, are values of the objective.
//   - Each of Starts is an assignment, such as that of an earlier plan, whose tasks are ordered as HEFT does. One that has -1,
//     or cannot go to its node, goes where it finishes first. To keep a plan's order too, use [Replan].
//   - Elite must be 0, since there is one plan.
func Solve(ctx context.Context, p Problem, solver metasched.Solver, options metasched.Options) (Plan, error) {
	return solve(ctx, &p, nil, solver, options)
}

// solve is the order of the steps: model and bound, HEFT, starts, search, check.
func solve(ctx context.Context, p *Problem, previous *Plan, solver metasched.Solver, options metasched.Options) (Plan, error) {
	c := clock.Start(ctx, options.Time, options.Workers)
	if err := cmp.Or(call.CheckOptions("workflow", solver, options), call.CheckStarts("workflow", len(p.Tasks), len(p.Nodes), options.Starts)); err != nil {
		return Plan{}, err
	}
	pl, err := newPlanner(p)
	if err != nil {
		return Plan{}, err
	}
	initial, err := pl.initialSolutions(c, previous, options)
	if err != nil {
		return Plan{}, err
	}
	best, stats, err := pl.search(ctx, c, initial, solver, options)

	plan := initial.first
	if best != initial.firstSchedule {
		if checked, rejected := pl.check(best); rejected == nil && (checked.Objective <= plan.Objective || previous != nil) {
			plan = checked
		}
	}
	plan.Stats = call.Finish(c, stats, plan.Objective, rounding, options)
	return plan, cmp.Or(err, c.Err())
}

// initialSolutions is what a search begins with.
type initialSolutions struct {
	first         Plan // that of HEFT, if it has one
	firstSchedule *model.Schedule
	space         *search.Space
	starts        []*model.Schedule // best first

	// How long it takes to check a plan, and to make a schedule whose tasks are all unassigned.
	checkTime, ruleTime time.Duration
}

func (pl planner) initialSolutions(c clock.Clock, previous *Plan, options metasched.Options) (initial initialSolutions, err error) {
	g, began := serial.NewGenerator(pl.layout), c.Elapsed()
	heft, heftErr := pl.heft(g)
	initial.ruleTime = c.Elapsed() - began

	var compiled *search.PreviousPlan
	if previous != nil {
		if compiled, err = pl.compilePrevious(previous); err != nil {
			return initial, err
		}
		initial.starts = compiled.Repairs(pl.model, pl.layout, heft)
	}
	initial.starts = append(initial.starts, heft)
	for _, assignment := range options.Starts {
		initial.starts = append(initial.starts, g.Assigned(assignment))
	}
	if initial.firstSchedule = heft; heftErr != nil { // the user may know better
		if initial.firstSchedule = slices.MinFunc(initial.starts, func(a, b *model.Schedule) int { return cmp.Compare(a.Cost, b.Cost) }); initial.firstSchedule.Makespan >= model.Horizon {
			return initial, heftErr
		}
	}
	began = c.Elapsed()
	if initial.first, err = pl.check(initial.firstSchedule); err != nil {
		return initial, err
	}
	initial.checkTime, initial.space = c.Elapsed()-began, search.NewSpace(pl.model, pl.layout, pl.withMovePrice(compiled, initial.firstSchedule))

	g.Interrupt = func() bool { return !c.HasRoomFor(initial.checkTime) }
	rules := g.Rules(initial.firstSchedule)
	if options.Time == 0 { // a rule is more work than an evaluation, so a small budget gets few
		rules = rules[:min(int64(len(rules)), 1+cmp.Or(options.Evaluations, initial.space.DefaultEvaluations())/2)]
	}
	for _, rule := range rules {
		if initial.first.Gap() == 0 || !c.HasRoomFor(initial.ruleTime+initial.checkTime) {
			break
		}
		initial.starts = append(initial.starts, rule())
	}
	slices.SortStableFunc(initial.starts, func(a, b *model.Schedule) int { return cmp.Compare(initial.space.Cost(a), initial.space.Cost(b)) })
	return initial, nil
}

// search returns the best of the starts and of what the solver finds from them. It stops for its target at the bound too.
func (pl planner) search(ctx context.Context, c clock.Clock, initial initialSolutions, solver metasched.Solver, options metasched.Options) (*model.Schedule, metasched.Stats, error) {
	best, goal := initial.starts[0], max(*cmp.Or(options.Target, new(0.0)), pl.objectiveBound)*(1+rounding)
	reserve := 2 * initial.checkTime // to decode and check
	switch {
	case initial.space.Cost(best) <= goal || len(pl.model.Pending) == 0:
		return best, metasched.Stats{Stop: metasched.StopTarget}, nil
	case c.Err() != nil:
		return best, metasched.Stats{Stop: metasched.StopContext}, nil
	case !c.HasRoomFor(3 * reserve):
		return best, metasched.Stats{Stop: metasched.StopTime}, nil
	}

	if solver == nil {
		solver = initial.space.Default(pl.makespanBound)
	}
	const maxStarts = 2
	options.Target, options.Starts = &goal, nil
	for _, s := range initial.starts[:min(len(initial.starts), maxStarts)] {
		if s.Makespan < model.Horizon {
			options.Starts = append(options.Starts, initial.space.Encode(s))
		}
	}
	if options = call.ForSearch(c, options, reserve, nil); options.Time == 0 && options.Evaluations == 0 {
		options.Evaluations = initial.space.DefaultEvaluations()
	}
	problem := initial.space.Problem()
	result, err := solver.Solve(ctx, problem, options)
	if result.Best == nil || result.Cost >= initial.space.Cost(best) {
		return best, result.Stats, err
	}
	if badVector := problem.Check(result.Best); badVector != nil {
		return best, result.Stats, cmp.Or(err, badVector)
	}
	if found := initial.space.Decode(result.Best); initial.space.Cost(found) < initial.space.Cost(best) {
		best = found
	}
	return best, result.Stats, err
}
