package ga

import (
	"cmp"
	"context"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/budget"
	"github.com/metasched/metasched/internal/costly"
	"github.com/metasched/metasched/internal/vector"
)

// NSGA2 is NSGA-II, the genetic algorithm of Deb, Pratap, Agarwal and Meyarivan for several
// objectives. Its zero value works well.
//
// With several workers, Crossover and Mutate are called from several goroutines at once.
//
// It differs from the paper in four ways:
//   - The front that does not fit loses its most crowded members one at a time, so that no gap opens in it.
//   - With a Violation, only 30% of the places go to feasible vectors first. The others are ranked with a penalty that
//     adapts. A costly search has no costs for infeasible vectors, and always prefers the feasible.
//   - A vector with the same costs as another ranks behind every front, so that copies cannot fill the population.
//   - The sort uses a k-d tree, and does not compare every pair.
type NSGA2 struct {
	_ [0]func()

	// Population is the number of individuals, from 2 to 1,000,000. 0 means 50, or in a costly
	// search [metasched.Costly.Batch]. It does not limit the size of the front.
	Population int

	// Crossover mixes two parents. Nil means [Uniform], or [Blend] for Ordered genes, or by the shape
	// [Cycle], [Order] or [Edge].
	Crossover Crossover `json:",omitzero"`

	// Mutate changes one gene. Nil means [Reset], or a step for an Ordered gene, or by the shape
	// [Swap], [Insert] or [Reverse].
	Mutate Mutation `json:",omitzero"`

	// CrossoverRate and MutationRate give Pc and Pm as in [Solver]. An individual's fitness is the
	// number of individuals ahead of it, negated. Nil means Fixed(0.9) and Fixed(0.05).
	CrossoverRate, MutationRate Rate `json:",omitzero"`
}

// Validate returns an error that matches [metasched.ErrInvalid] if a setting is
// out of range. Solve calls it.
func (s NSGA2) Validate() error { return s.settings(metasched.Problem{}).Validate() }

// settings returns the Solver that breeds as s does. In a population that is sorted by
// rank and crowding distance, a tournament of two is NSGA-II's crowded comparison.
func (s NSGA2) settings(space metasched.Problem) Solver {
	if s.Crossover == nil && space.Shape == metasched.ShapeFree && !slices.Contains(space.Ordered, true) {
		s.Crossover = Uniform
	}
	if s.CrossoverRate == nil {
		s.CrossoverRate = Fixed(0.9)
	}
	if s.MutationRate == nil {
		s.MutationRate = Fixed(0.05)
	}
	return Solver{
		Population:    s.Population,
		Select:        Tournament(2),
		Crossover:     s.Crossover,
		Mutate:        s.Mutate,
		CrossoverRate: s.CrossoverRate,
		MutationRate:  s.MutationRate,
	}.withDefaults(space)
}

// Solve returns the front of all the vectors that it scores. It keeps the promises of a
// [metasched.Solver], and so returns the front so far with any error. An iteration is one generation.
//
// Three options differ. Elite is the most vectors that the front holds, and 0 means 1,000; the most
// crowded make way. Stall counts the generations that add nothing to the front. Target must be nil.
//
// Each vector is compared with the members of the front, so an Elite of many thousands slows a search that fills it. A
// front of over twice Elite, and over 2,000, is thinned during the search. It may then admit a vector that a dropped
// one dominates.
func (s NSGA2) Solve(ctx context.Context, problem MultiProblem, options metasched.Options) (Front, error) {
	if err := cmp.Or(s.Validate(), problem.Validate(), checkOptions(options, problem)); err != nil {
		return Front{}, err
	}
	if err := tryOperators(Solver{Crossover: s.Crossover, Mutate: s.Mutate}, problem.space()); err != nil {
		return Front{}, err
	}
	if options.Time == 0 && options.Evaluations == 0 {
		if problem.isCostly() {
			return Front{}, metasched.Invalidf("ga: %w", costly.ErrNoBudget)
		}
		options.Evaluations = budget.Evaluations(len(problem.Sizes))
	}
	if problem.isCostly() {
		return s.solveCostly(ctx, problem, options)
	}
	return s.search(ctx, problem, plainEvaluator{problem}, options)
}

func checkOptions(options metasched.Options, problem MultiProblem) error {
	if options.Target != nil {
		const text = "ga: Options.Target is %v, want nil, since a front has no single cost"
		return metasched.Invalidf(text, *options.Target)
	}
	for k, start := range options.Starts {
		if err := vector.Check(start, problem.Sizes, problem.Shape != metasched.ShapeFree); err != nil {
			return metasched.Invalidf("ga: Options.Starts[%d] %w", k, err)
		}
	}
	return options.Validate()
}

func (s NSGA2) search(ctx context.Context, p MultiProblem, e multiEvaluator, options metasched.Options) (Front, error) {
	search := frontSearch{
		operators: newOperators(s.settings(p.space()), p.space()),
		evaluator: e,
		archive:   &archive{size: cmp.Or(options.Elite, defaultFront)},
		survivors: new(frontPenalty).survivors,
	}
	if p.isCostly() { // it has too few generations in which to adapt a penalty
		search.survivors = survivors
	}
	stats, err := metasched.Spend(ctx, options, func(b *metasched.Budget) (err error) {
		defer catchMisfit(&err)
		search.budget = b
		return search.run(options.Starts)
	})
	return search.archive.front(stats), err
}
