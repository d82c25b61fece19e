package place

import (
	"context"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/ls"
	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/frame"
	"github.com/metasched/metasched/schedule/place/internal/bound"
	"github.com/metasched/metasched/schedule/place/internal/greedy"
	"github.com/metasched/metasched/schedule/place/internal/search"
	"github.com/metasched/metasched/schedule/place/internal/state"
	"github.com/metasched/metasched/schedule/place/internal/waves"
)

// Solve returns the best plan that solver finds within the options' limits. A nil solver is the default, and is by far
// the best that the library has: ruin and recreate and an overload search, under [ls.Improve]. Any other solver runs
// on the problem of [Encode].
//
// Every plan has passed the checks of [Evaluate]. Even with no time it is no worse than the plan of [BestFit], or than
// a start that is a valid plan. No task outside a gang is left out while a node would take it. Nor is a task left out
// while less urgent new tasks hold room that would take it, unless a gang or a rule of the kind [Together] ties one of
// them, or a hard [Spread] counts the less urgent.
//
// The search ends early if it reaches the bound. If ctx ends, the best plan so far comes with ctx's error. The first
// plan of a large problem is then cut short too: see [Unplaced.Interrupted].
//
// The options mean what they always do, with these notes:
//   - Time includes the set-up. A first plan and its check are completed even past it.
//   - An evaluation is a fixed amount of work, about one step of the search. With neither Time nor Evaluations,
//     the budget takes some tenths of a second at most,
//     and the plan depends on nothing but the problem and the seed.
//   - Target, and the Cost that Progress reports, are values of the objective. While something that outranks the
//     objective may yet be bettered, the target does not count as reached, and the Cost of every report but the last
//     includes a high price for it.
//   - Each of Starts is an assignment. A task that has -1, or cannot go to its node, goes where it fits best.
//   - Elite must be 0, since there is one plan.
func Solve(ctx context.Context, p Problem, solver metasched.Solver, options metasched.Options) (Plan, error) {
	call := frame.Call{Planner: "place", Tasks: len(p.Tasks), Nodes: len(p.Nodes), Solver: solver, Options: options}
	plan, stats, err := frame.Solve(ctx, call, func(c clock.Clock) (frame.Planner[*state.State, Plan], error) {
		pl, err := newPlanner(&p)
		if err != nil {
			return nil, err
		}
		return newSteps(pl, c, options.Starts), nil
	})
	plan.Stats = stats
	return plan, err
}

// steps is this package's part of [frame.Solve].
type steps struct {
	planner
	construction
	scalarizer search.Scalarizer
	goal       float64 // the cost at which nothing can be better
}

func newSteps(pl planner, c clock.Clock, starts [][]int) *steps {
	s := &steps{planner: pl}
	b := &s.construction
	*b = construction{model: pl.model, sequencer: waves.NewSequencer(pl.model), clock: c}

	// The check takes about as long as the set-up. If tasks wait, the plan is completed and they get their reasons.
	setUp := c.Elapsed()
	b.best = b.build(greedy.BestFit, whenCancelled(c), fillByUrgency)
	b.perRule = c.Elapsed() - setUp
	b.reserve = setUp
	if moves := min(pl.model.MaxMoves, len(pl.tasks)); moves > 0 { // a move takes the check longer than a task does
		b.reserve += 3 * setUp * time.Duration(moves) / time.Duration(len(pl.problem.Tasks))
	}
	if b.best.Waiting.Len() > 0 {
		b.reserve += b.perRule / 2
	}

	ideal := bound.Ideal(b.best)
	s.scalarizer = search.NewScalarizer(pl.model, ideal)
	s.goal = ideal.Objective * (1 + rounding)
	b.reached = func(candidate *state.State) bool { return s.scalarizer.Cost(candidate.Score()) <= s.goal }

	for _, assignment := range starts {
		b.follow(pl.hintOf(assignment))
	}
	b.tryOtherRules()
	b.mend(b.best)
	b.tryMoves()
	b.tryPatterns()
	return s
}

func (s *steps) Start() frame.Start[*state.State] {
	start := frame.Start[*state.State]{
		Solution: s.best,
		Cost:     s.scalarizer.Cost(s.best.Score()),
		Bound:    s.goal,
		Reserve:  s.reserve,
		Overhead: s.reserve / 4,
	}
	if len(s.tasks) == 0 || len(s.problem.Nodes) == 0 { // there is no other placement
		start.Bound = start.Cost
	}
	return start
}

func (s *steps) Search(ctx context.Context, within frame.Search) (*state.State, metasched.Stats, error) {
	evaluations := search.DefaultEvaluations(s.best.Model)
	if within.Default() {
		best, stats, err := ls.Improve(ctx, search.From(s.best, s.scalarizer), within.Options(evaluations))
		s.best.Restore(best)
		return s.best, stats, err
	}

	space := search.NewSpace(s.best.Model, s.scalarizer)
	encoding := frame.Encoding{
		Problem:            space.Problem(),
		Starts:             [][]int{space.Encode(s.best)},
		DefaultEvaluations: max(evaluations/space.StepsPerEvaluation(), 1),
	}
	result, err := within.Solve(ctx, encoding)
	if result.Best == nil {
		return s.best, result.Stats, err
	}
	return better(s.best, space.Decode(result.Best)), result.Stats, err
}

func (s *steps) Check(best *state.State) (Plan, float64, error) {
	late := func() bool { return !s.clock.HasRoomFor(s.reserve / 2) }
	newPlacer(best, greedy.BestFit, late).Recall(waves.NewGuard(best, s.sequencer))
	newPlacer(best, greedy.BestFit, late).Reprioritise()
	newPlacer(best, greedy.BestFit, whenCancelled(s.clock)).Complete()
	plan, err := s.check(best, s.clock)
	return plan, plan.Objective, err
}

func (s *steps) Fallback() (Plan, float64, error) {
	plan, err := s.bestFit(s.clock)
	return plan, plan.Objective, err
}
