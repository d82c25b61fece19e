package sa

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/metasched/metasched"
)

// A Problem is a search over states of your own type, for [Anneal]. States are
// treated as values: neither func may change the one that it is given. With
// several workers, the funcs are called from several goroutines at once.
type Problem[S any] struct {
	_ [0]func()

	// Start is the state at which every chain begins.
	Start S

	// Cost scores a state, by the rules of [metasched.Problem.Cost].
	Cost func(state S) float64

	// Neighbor returns a new state, a small random step away from the given one.
	Neighbor func(rng *rand.Rand, state S) S
}

// Anneal is [Solver.Solve] for states of your own type. It returns the best state,
// which is Start itself if none was better.
//
// The default budget is 20,000 evaluations. Options.Starts and Options.Elite are
// about vectors, and must not be set.
func Anneal[S any](ctx context.Context, solver Solver, problem Problem[S], options metasched.Options) (S, metasched.Stats, error) {
	best := problem.Start
	switch err := solver.Validate(); {
	case err != nil:
		return best, metasched.Stats{}, err
	case problem.Cost == nil || problem.Neighbor == nil:
		return best, metasched.Stats{}, metasched.Invalidf("sa: Problem.Cost or Problem.Neighbor is nil, want two funcs")
	case len(options.Starts) > 0 || options.Elite != 0:
		return best, metasched.Stats{}, metasched.Invalidf("sa: Options.Starts or Options.Elite is set, want neither with Anneal")
	}

	// The run keeps the books on a stand-in, whose cost is that of the candidate.
	candidate, standIn := problem.Start, []int{0}
	books := metasched.Problem{Sizes: []int{2}, Cost: func([]int) float64 { return problem.Cost(candidate) }}
	options.Starts = [][]int{standIn}
	result, err := metasched.Search(ctx, books, options, func(run *metasched.Run) error {
		return anneal(run, solver, landscape[S]{
			size: stateSize,
			draw: func(*rand.Rand) S { return problem.Start },
			walk: func(state S) (mover, func(S) S) {
				w := &stateWalker[S]{problem: problem, state: state, cost: problem.Cost(state), nextCost: math.Inf(1)}
				return w, func(S) S { return w.state }
			},
			submit: func(state S) float64 {
				candidate = state
				before, cost := run.Stats().Cost, run.Evaluate(standIn)
				if cost < before {
					best = state
				}
				return cost
			},
		})
	})
	return best, result.Stats, err
}

// stateSize stands for the unknown size of a user's state, to which the length of
// the first cooling is fitted.
const stateSize = 100

type stateWalker[S any] struct {
	problem        Problem[S]
	state, next    S
	cost, nextCost float64
}

func (w *stateWalker[S]) Propose(rng *rand.Rand) (float64, bool) {
	w.next = w.problem.Neighbor(rng, w.state)
	w.nextCost = w.problem.Cost(w.next)
	return change(w.cost, w.nextCost), true
}

func (w *stateWalker[S]) Accept()       { w.state, w.cost = w.next, w.nextCost }
func (w *stateWalker[S]) Cost() float64 { return w.cost }
