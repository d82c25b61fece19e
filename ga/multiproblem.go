package ga

import (
	"context"
	"math/rand/v2"

	"github.com/metasched/metasched"
)

// A MultiProblem is a [metasched.Problem] with several objectives, all to be minimised. One vector
// dominates another if it has no higher cost and at least one lower, and the problem asks for the
// vectors that no other dominates.
//
// Sizes, Objectives and one of Cost and Evaluate are required. The fields mean what they do in a Problem,
// and the funcs keep the same rules.
type MultiProblem struct {
	_ [0]func()

	// Sizes holds the number of values, at least 1, of each position.
	Sizes []int

	// Objectives is the number of costs that a vector has, from 1 to 1,000.
	Objectives int

	// Cost returns the cost of x in each objective, in units that need not be alike. +Inf in any
	// marks x as infeasible; NaN, -Inf or a wrong length ends the search with [metasched.ErrCost].
	Cost func(x []int) []float64

	// Evaluate takes the place of a Cost that is slow, remote or can fail, and makes the search a costly one.
	// It returns the costs of each of xs, and is called as [metasched.Problem.Evaluate] is.
	Evaluate func(ctx context.Context, xs [][]int) ([][]float64, error)

	// Costly holds the settings of a costly search, such as its journal. It makes a search with Cost one
	// too. With Evaluate, nil means the defaults.
	Costly *metasched.Costly

	// Shape tells whether vectors are permutations, and chooses the default operators.
	Shape metasched.Shape

	// Ordered marks the positions whose values are the steps of a number. They are crossed by [Blend], and take small
	// steps. Nil means that all values are unrelated choices.
	Ordered []bool

	// Violation tells how far x is from feasible: 0 if it is. Only feasible vectors join the front, but the search
	// crosses others under a penalty that it adapts, so Cost is called on those too, unless the search is costly.
	// Nil means 0.
	Violation func(x []int) float64

	// Init fills x with a vector to start from. Nil draws one uniformly.
	Init func(rng *rand.Rand, x []int)

	// Repair mends x in place after it was drawn, crossed or mutated. Nil leaves x as it is.
	Repair func(rng *rand.Rand, x []int)
}

const maxObjectives = 1000

// Validate returns an error that matches [metasched.ErrInvalid] unless just one of Cost and Evaluate
// is set, and Sizes, Objectives, Shape and Costly are in range. [NSGA2.Solve] calls it.
func (p MultiProblem) Validate() error {
	switch {
	case p.Cost == nil && p.Evaluate == nil:
		return metasched.Invalidf("ga: MultiProblem.Cost is nil and so is MultiProblem.Evaluate, want one of them")
	case p.Cost != nil && p.Evaluate != nil:
		return metasched.Invalidf("ga: MultiProblem.Cost and MultiProblem.Evaluate are both set, want one of them")
	case p.Objectives < 1 || p.Objectives > maxObjectives:
		return metasched.Invalidf("ga: MultiProblem.Objectives is %d, want 1 to %d", p.Objectives, maxObjectives)
	}
	first := p.space() // the other fields are right if they are for the first objective
	first.Cost = func(x []int) float64 { return p.Cost(x)[0] }
	if p.Costly == nil {
		return first.Validate()
	}
	first.Costly = new(*p.Costly)
	first.Costly.Known = nil
	for k, trial := range p.Costly.Known {
		costs := trialCosts(trial)
		if err := p.checkScores(&individual{costs: costs}); err != nil {
			const text = "ga: Costly.Known[%d] has the costs %v, want %d, each a number or +Inf"
			return metasched.Invalidf(text, k, costs, p.Objectives)
		}
		first.Costly.Known = append(first.Costly.Known, metasched.Trial{Vector: trial.Vector})
	}
	return first.Validate()
}

func trialCosts(trial metasched.Trial) []float64 {
	if len(trial.Costs) == 0 {
		return []float64{trial.Cost}
	}
	return trial.Costs
}

func (p MultiProblem) isCostly() bool { return p.Evaluate != nil || p.Costly != nil }

// space returns the part of a Problem that draws, repairs and checks vectors.
func (p MultiProblem) space() metasched.Problem {
	return metasched.Problem{Sizes: p.Sizes, Shape: p.Shape, Ordered: p.Ordered, Init: p.Init, Repair: p.Repair}
}
