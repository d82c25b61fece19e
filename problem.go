package metasched

import (
	"context"
	"math/rand/v2"
)

// A Problem asks for the vector of integers with the lowest cost. Position i
// takes the values 0 to Sizes[i]-1.
//
// Sizes and one of Cost and Evaluate are required, and Shape, Ordered and Violation say more of what is wanted. The
// other fields are accelerators: a search uses the ones that it understands, and works without them. When
// [Options.Workers] is above 1, the funcs are called from several goroutines at once. None but Evaluate may keep a
// vector that it is given, and each must draw only from the rng that it is given.
type Problem struct {
	_ [0]func()

	// Sizes holds the number of values, at least 1, of each position.
	Sizes []int

	// Cost scores x and must not change it. Equal vectors have equal costs.
	// +Inf marks x as infeasible; NaN or -Inf ends the search with [ErrCost].
	Cost func(x []int) float64

	// Evaluate takes the place of a Cost that is slow, remote or can fail, and makes the search a [Costly]
	// one. It returns the cost of each of xs, by the rules of Cost, and may keep or change xs. Up to
	// [Options.Workers] calls run at once, each with up to [Costly.PerCall] vectors.
	//
	// With an error its costs are ignored. The search then waits for the calls under way, and ends
	// with that error and the best so far, unless [Costly.Attempts] is set. ctx is the context of Solve, and
	// an error after it has ended is no failure.
	Evaluate func(ctx context.Context, xs [][]int) ([]float64, error)

	// Costly holds the settings of a costly search, such as its journal. It makes a search with Cost one
	// too. With Evaluate, nil means the defaults.
	Costly *Costly

	// Shape tells whether vectors are permutations. The library's solvers keep to it, and
	// choose their moves, operators and trails by it.
	Shape Shape

	// Ordered marks the positions whose values are the steps of a number, so that near values have like costs.
	// Searches then take small steps there and blend parents, and costly ones choose their trials by a model. It needs
	// ShapeFree, and has the length of Sizes. Nil means that all values are unrelated choices.
	Ordered []bool

	// Link tells what it costs in a tour to go from value a to value b: a number, or +Inf if that is forbidden. It
	// needs ShapeAdjacency. A search begins by calling it for every pair, which is not counted as evaluations.
	//
	// If Cost is the sum of the links round the tour, in any unit and with any constant added, and there is no
	// Violation or Repair, the solvers use 3-opt and edge assembly, which are far stronger than their general moves.
	// They find that out by evaluating six tours. Otherwise the links only guide their starts, moves and ants.
	Link func(a, b int) float64

	// Violation tells how far x is from feasible, in any unit: 0 if it is feasible, and more the
	// worse it is. Only feasible vectors are results, but a search crosses others under a
	// penalty that it adapts, so Cost is called on those too, unless the search is [Costly]. NaN or a figure below 0
	// ends the search with [ErrCost]. Nil means 0.
	Violation func(x []int) float64

	// Init fills x with a vector to start from. Nil draws one uniformly.
	Init func(rng *rand.Rand, x []int)

	// Repair mends x in place after it was drawn, built, crossed or mutated.
	// Nil leaves x as it is.
	Repair func(rng *rand.Rand, x []int)

	// Neighbor makes one small random change to x, in place. It is the move of annealing, the mutation of a genetic
	// algorithm and the perturbation of iterated local search. Nil means moves that suit the shape.
	//
	// It does not limit the search: crossover and ants make vectors that it would never reach. Put what must hold of
	// every result into Shape, Violation or Repair.
	Neighbor func(rng *rand.Rand, x []int)

	// NewWalker returns a Walker that stands on a copy of x: a [ConstrainedWalker] if Violation is
	// set. With nil, annealing makes the moves of Neighbor, and calls Cost for each.
	NewWalker func(x []int) Walker

	// MovesPerEvaluation is how many of the walker's moves take about as long as a call of Cost, and so
	// count as one of [Options.Evaluations]. 0 means len(Sizes).
	MovesPerEvaluation int

	// NewLocalSearch returns the problem's own way to improve a vector, such as a tabu search. It draws from rng,
	// and returns early from any long piece of work once stop says so. With nil, solvers that want a local search
	// make a short annealing of the Walker, if there is one.
	NewLocalSearch func(rng *rand.Rand, stop func() bool) LocalSearch[[]int]

	// Crossover changes child, a copy of one parent, to take after mate as well. It must not change mate.
	// Nil means an operator that suits the shape.
	Crossover func(rng *rand.Rand, child, mate []int)

	// Distance tells how unlike two vectors are, in any unit, so that a population can stay diverse. Nil counts
	// the positions in which they differ, or in a tour the edges.
	Distance func(a, b []int) float64

	// NewBuilder returns a Builder. With nil, ants fill the positions in order
	// and find all values equally desirable.
	NewBuilder func() Builder

	// Labels returns the resource, numbered from 0, that value v of position i
	// stands for, so that ants can learn about a resource from every position
	// that uses it. Nil means that positions share nothing. ShapeAdjacency ignores it.
	Labels func(i, v int) int

	// Prior returns the initial pheromone, above 0 and finite, of value v at
	// position i. Only ratios within a position matter. Nil means all equal.
	// With ShapeAdjacency, i is the value before v.
	Prior func(i, v int) float64

	linkModel
}

// Draw fills x with a random starting vector: it calls Init, or draws uniformly,
// and then calls Repair.
func (p Problem) Draw(rng *rand.Rand, x []int) {
	switch {
	case p.Init != nil:
		p.Init(rng, x)
	case p.Shape != ShapeFree:
		for i := range p.Sizes {
			j := rng.IntN(i + 1)
			x[i] = x[j]
			x[j] = i
		}
	default:
		for i, size := range p.Sizes {
			x[i] = rng.IntN(size)
		}
	}
	if p.Repair != nil {
		p.Repair(rng, x)
	}
}
