package workflow

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/frame"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// Solve returns the best plan that solver finds within the options' limits. Every solver runs on the problem of
// [Encode], with its local search, its crossover and its moves. A nil solver is the default, and is the best that the
// library has: a race of the methods that may suit the problem.
//
// Every plan has passed the checks of [Evaluate]. Even with no time it is no worse than the plan of [HEFT].
// The search ends early if it reaches the bound. If ctx ends, the best plan so far comes with ctx's error.
//
// If it finds no plan within the deadlines and the budgets, it returns an [InfeasibleError], and a plan that has only
// Stats. If it can prove that there is none, it does not search.
//
// The options mean what they always do, with these notes:
//   - Time includes the set-up. A first plan and the bound are always completed, and take a few looks at every pair
//     of task and node.
//   - An evaluation is the making of one schedule, or one move of tabu search. With neither Time nor
//     Evaluations, the budget takes under a second up to 1,000 tasks, and the plan
//     depends on nothing but the problem and the seed.
//   - Target, and the Cost that Progress reports, are values of the objective.
//   - Each of Starts is an assignment, such as an earlier plan's, whose tasks are ordered as HEFT does. One that
//     has -1, or cannot go to its node, goes where it finishes first. To keep a plan's order too, use [Replan].
//   - Elite must be 0, since there is one plan.
func Solve(ctx context.Context, p Problem, solver metasched.Solver, options metasched.Options) (Plan, error) {
	return new(steps).solve(ctx, &p, solver, options)
}

// steps is this package's part of [frame.Solve]. The caller says what the plan is for, and solve sets the rest.
type steps struct {
	previous *Plan // nil unless it is a replan
	forRun   bool  // whether the work waits for the search

	planner
	initial initialSolutions
	best    *model.Schedule
	failure error // set if the best schedule has a violation
}

func (s *steps) solve(ctx context.Context, p *Problem, solver metasched.Solver, o metasched.Options) (Plan, error) {
	call := frame.Call{Planner: "workflow", Tasks: len(p.Tasks), Nodes: len(p.Nodes), Solver: solver, Options: o}
	plan, stats, err := frame.Solve(ctx, call, func(c clock.Clock) (frame.Planner[*model.Schedule, Plan], error) {
		var err error
		s.planner, err = newReplanner(p, s.previous)
		if err != nil {
			return nil, err
		}
		s.initial, err = s.initialSolutions(c, s.previous, o)
		return s, err
	})
	plan.Stats = stats
	if s.failure != nil {
		return plan, errors.Join(s.failure, err)
	}
	return plan, err
}

// defaultEvaluations returns the budget of a search without limits. That takes up to a second, which is too long for a
// short run to wait.
func (s *steps) defaultEvaluations() int64 {
	const shortRun = 100 * time.Second
	evaluations := s.initial.space.DefaultEvaluations()
	length := time.Duration(s.initial.first.Makespan - s.model.Now)
	if !s.forRun || length >= shortRun {
		return evaluations
	}
	return 1 + int64(float64(evaluations)*length.Seconds()/shortRun.Seconds())
}

func (s *steps) Start() frame.Start[*model.Schedule] {
	best := s.initial.starts[0]
	start := frame.Start[*model.Schedule]{
		Solution: best,
		Cost:     s.initial.space.Cost(best),
		Bound:    s.objectiveBound * (1 + rounding),
		Reserve:  2 * s.initial.checkTime, // to decode and check
		Overhead: 4 * s.initial.checkTime,
	}
	if !best.Feasible() {
		start.Cost = math.Inf(1)
	}
	if s.infeasible || len(s.model.Pending) == 0 { // there is no better schedule
		start.Bound = start.Cost
	}
	return start
}

func (s *steps) Search(ctx context.Context, within frame.Search) (*model.Schedule, metasched.Stats, error) {
	const maxStarts = 2
	space, starts := s.initial.space, s.initial.starts
	encoding := frame.Encoding{
		Problem:            space.Problem(),
		DefaultSolver:      space.DefaultSolver(starts[0]),
		DefaultEvaluations: s.defaultEvaluations(),
	}
	for _, start := range starts[:min(len(starts), maxStarts)] {
		if start.Makespan < model.Horizon {
			encoding.Starts = append(encoding.Starts, space.Encode(start))
		}
	}

	result, err := within.Solve(ctx, encoding)
	best := starts[0]
	if errors.Is(err, metasched.ErrInfeasible) {
		err = nil // Check explains it better
	}

	x := result.Best
	if x == nil && encoding.Problem.Check(result.LeastViolating) == nil {
		x = result.LeastViolating
	}
	mayBeBetter := !best.Feasible() || result.Cost < space.Cost(best)
	if x != nil && mayBeBetter {
		if found := space.Decode(x); space.Compare(found, best) < 0 {
			best = found
		}
	}
	return best, result.Stats, err
}

// Check keeps the first plan if that is better after all. A replan may have a higher objective, for fewer moves.
func (s *steps) Check(best *model.Schedule) (Plan, float64, error) {
	s.best = best
	if !best.Feasible() {
		s.failure = s.explain(best)
		if s.previous != nil {
			return s.checkButDeadlines(best), math.Inf(1), nil
		}
		return Plan{}, math.Inf(1), nil
	}
	if best == s.initial.first {
		return s.Fallback()
	}

	plan, err := s.check(best)
	canFallBack := s.initial.first.Feasible() && s.previous == nil
	if err == nil && canFallBack && plan.Objective > s.initial.firstPlan.Objective {
		return s.Fallback()
	}
	return plan, plan.Objective, err
}

func (s *steps) Fallback() (Plan, float64, error) {
	if !s.initial.first.Feasible() {
		return Plan{}, 0, s.explain(s.initial.first)
	}
	return s.initial.firstPlan, s.initial.firstPlan.Objective, nil
}
