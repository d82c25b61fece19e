package sa

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"

	"github.com/metasched/metasched"
)

// A Problem is a search over states of your own type, for [Anneal]. States are
// treated as values: no func may change the one that it is given. With
// several workers, the funcs are called from several goroutines at once.
type Problem[S any] struct {
	_ [0]func()

	// Start is the state at which every chain begins.
	Start S

	// Cost scores a state, by the rules of [metasched.Problem.Cost].
	Cost func(state S) float64

	// Violation is optional, and follows the rules of [metasched.Problem.Violation].
	Violation func(state S) float64

	// Neighbor returns a new state, a small random step away from the given one.
	Neighbor func(rng *rand.Rand, state S) S
}

// Anneal is [Solver.Solve] for states of your own type. It returns the best state,
// which is Start itself if none was better. If none was feasible, it is the least violating.
//
// The default budget is 20,000 evaluations. Options.Starts and Options.Elite are
// about vectors, and must not be set.
func Anneal[S any](
	ctx context.Context, solver Solver, problem Problem[S], options metasched.Options,
) (S, metasched.Stats, error) {
	best := problem.Start
	if err := cmp.Or(solver.Validate(), problem.validate(options)); err != nil {
		return best, metasched.Stats{}, err
	}
	stats, err := metasched.Spend(ctx, options, func(budget *metasched.Budget) error {
		closest := farthest()
		record := func(state S, s score) {
			isRecord := budget.Record(s.cost, s.violation)
			nothingFeasible := math.IsInf(budget.Stats().Cost, 1)
			if isRecord || nothingFeasible && s.violation > 0 && s.closerThan(closest) {
				best = state
				closest = s
			}
		}
		evaluate := func(state S) score {
			s := problem.score(state)
			budget.Count(1, 0)
			record(state, s)
			return s
		}
		return withChains(budget, solver, space[S]{
			size:               stateSize,
			constrained:        problem.Violation != nil,
			movesPerEvaluation: 1,
			starts:             []scored[S]{{problem.Start, evaluate(problem.Start)}},
			draw:               func(*rand.Rand) (S, error) { return problem.Start, nil },
			walk:               problem.walk,
			evaluate:           func(state S) float64 { return evaluate(state).cost },
			keep:               func(state S, cost float64) { record(state, score{cost: cost}) },
		}).anneal()
	})
	return best, stats, err
}

// stateSize stands for the unknown size of a user's state.
const stateSize = 100

func (p Problem[S]) validate(options metasched.Options) error {
	switch {
	case p.Cost == nil || p.Neighbor == nil:
		return metasched.Invalidf("sa: Problem.Cost or Problem.Neighbor is nil, want two funcs")
	case len(options.Starts) > 0 || options.Elite != 0:
		return metasched.Invalidf("sa: Options.Starts or Options.Elite is set, want neither with Anneal")
	}
	return nil
}

func (p Problem[S]) score(state S) score { return scoreOf(state, p.Cost, p.Violation) }

func (p Problem[S]) walk(from scored[S], fail func(error)) (mover, func(S) S) {
	w := &plainMover[S]{
		cost:      p.Cost,
		violation: p.Violation,
		neighbour: func(rng *rand.Rand, state, _ S) (S, error) { return p.Neighbor(rng, state), nil },
		arrive:    func(S) {},
		fail:      fail,
	}
	w.standOn(from.state, from.score)
	return w, func(S) S { return w.state }
}
