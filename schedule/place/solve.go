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
)

// Solve returns the best plan that solver finds within the options' limits. A nil solver is the default, and is by far
// the best that the library has: ruin and recreate and an overload search, under [ls.Improve]. Any other solver runs
// on the problem of [Encode].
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

// goal returns the cost at which nothing can be better: the bound for a plan that places every task that fits a node.
func (pl planner) goal() float64 {
	placeable := func(k int) bool { return !pl.model.Tasks[k].Unplaceable }
	return bound.Of(pl.model, placeable) * (1 + rounding)
}

// steps is this package's part of [frame.Solve].
type steps struct {
	planner
	clock   clock.Clock
	initial *state.State
	reserve time.Duration // to check the plan, and if tasks wait, to complete it and give the reasons
}

func newSteps(pl planner, c clock.Clock, starts [][]int) *steps {
	setUp := c.Elapsed()
	first := pl.greedy(greedy.BestFit, nil)
	reserve := setUp
	if first.Waiting.Len() > 0 {
		reserve += (c.Elapsed() - setUp) / 2
	}
	return &steps{planner: pl, clock: c, initial: pl.bestInitial(c, reserve, first, starts), reserve: reserve}
}

func (s *steps) Start() frame.Start[*state.State] {
	start := frame.Start[*state.State]{
		Solution: s.initial,
		Cost:     search.NewScalarizer(s.model).Cost(s.initial.Score()),
		Bound:    s.goal(),
		Reserve:  s.reserve,
		Overhead: s.reserve / 4,
	}
	if len(s.tasks) == 0 || len(s.model.Nodes) == 0 { // there is no other placement
		start.Bound = start.Cost
	}
	return start
}

func (s *steps) Search(ctx context.Context, within frame.Search) (*state.State, metasched.Stats, error) {
	evaluations := search.DefaultEvaluations(s.model)
	if within.Default() {
		best, stats, err := ls.Improve(ctx, search.From(s.initial), within.Options(evaluations))
		s.initial.Restore(best)
		return s.initial, stats, err
	}

	space := search.NewSpace(s.model)
	encoding := frame.Encoding{
		Problem:            space.Problem(),
		Starts:             [][]int{space.Encode(s.initial)},
		DefaultEvaluations: max(evaluations/space.StepsPerEvaluation(), 1),
	}
	result, err := within.Solve(ctx, encoding)
	if result.Best == nil {
		return s.initial, result.Stats, err
	}
	return better(s.initial, space.Decode(result.Best)), result.Stats, err
}

func (s *steps) Check(best *state.State) (Plan, float64, error) {
	greedy.NewPlacer(best, greedy.BestFit).Complete(func() bool { return !s.clock.HasRoomFor(s.reserve / 2) })
	plan, err := s.check(best)
	return plan, plan.Objective, err
}

func (s *steps) Fallback() (Plan, float64, error) {
	plan, err := s.check(s.greedy(greedy.BestFit, nil))
	return plan, plan.Objective, err
}
