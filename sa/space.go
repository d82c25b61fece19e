package sa

import (
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/moves"
)

// A space is what annealing needs to know about a problem whose states have the type S.
type space[S any] struct {
	size        int  // how many parts a state has, roughly
	constrained bool // whether states have a violation

	// incremental tells whether moves are a walker's, and not calls of Cost. So many make an evaluation.
	incremental        bool
	movesPerEvaluation int64

	// The chains begin at the starts, in turn. Without any, and to begin afresh, they draw.
	starts []scored[S]
	draw   func(rng *rand.Rand) (S, error)

	// walk returns a mover that stands on a state, and a func that returns a copy of
	// where the mover stands, for which it may reuse an earlier copy.
	walk func(from scored[S], fail func(error)) (w mover, save func(reuse S) S)

	// evaluate has the search score a state, and keep hands it a feasible one that Cost has scored.
	evaluate func(state S) float64
	keep     func(state S, cost float64)
}

// A mover is a [metasched.Walker] over states of any type.
type mover interface {
	Propose(rng *rand.Rand) (delta float64, ok bool)
	Accept()
	Cost() float64
}

// A scored is a state with its score, which may be [unscored].
type scored[S any] struct {
	state S
	score
}

// vectorSpace describes a run's problem.
func vectorSpace(run *metasched.Run) space[[]int] {
	problem := run.Problem()
	s := space[[]int]{
		size:               len(problem.Sizes),
		constrained:        problem.Violation != nil,
		movesPerEvaluation: 1,
		draw: func(rng *rand.Rand) ([]int, error) {
			x := make([]int, len(problem.Sizes))
			problem.Draw(rng, x)
			return x, problem.Check(x)
		},
		evaluate: run.Evaluate,
		keep:     run.Keep,
	}
	for k, x := range run.Starts() {
		cost, violation, _ := run.StartScore(k)
		s.starts = append(s.starts, scored[[]int]{x, score{cost, violation}})
	}

	if problem.NewWalker == nil {
		newMoves := moves.For(problem)
		s.walk = func(from scored[[]int], fail func(error)) (mover, func([]int) []int) {
			w := newVectorMover(problem, newMoves(), fail)
			w.standOn(slices.Clone(from.state), from.score)
			return w, func(reuse []int) []int { return append(reuse[:0], w.state...) }
		}
		return s
	}

	s.incremental = true
	s.movesPerEvaluation = int64(problem.MovesPerEvaluation)
	s.walk = func(from scored[[]int], _ func(error)) (mover, func([]int) []int) {
		walker := problem.NewWalker(slices.Clone(from.state))
		return walker, func(reuse []int) []int {
			x := slices.Grow(reuse[:0], len(problem.Sizes))[:len(problem.Sizes)]
			walker.CopyTo(x)
			return x
		}
	}
	return s
}
