package ga

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
)

// A Solver is a genetic algorithm. Its zero value works well, and takes one of three forms.
//
// If the problem has a local search or a walker, it is a memetic algorithm: every child is improved by that search,
// or by a short annealing, and then competes with its closest parent. Otherwise it is generational, as in the MAG
// paper. Setting Select or Survivors asks for the generational form in any case, and so does a costly problem.
//
// For a tour whose cost is the sum of its Links, it improves its first members by 3-opt, and crosses them by edge
// assembly (Nagata and Kobayashi, 2013), with no mutation. Setting Crossover, Mutate or MutationRate rules that out,
// and so does a Crossover or a local search of the problem.
//
// It also uses the problem's Shape, Ordered, Violation, Init, Repair, Neighbor, Crossover and Distance. With several
// workers, Crossover and Mutate are called from several goroutines at once.
type Solver struct {
	_ [0]func()

	// Population is the number of individuals, from 2 to 1,000,000. 0 means 50, or in a costly search the
	// Survivors and a round of children. In the memetic form, 0 means a population that fits the budget, and that
	// shrinks as it is spent.
	Population int

	// Survivors is how many of the best pass unchanged into the next generation
	// (elitism). It must be below Population. Nil means 1.
	Survivors *int

	// Select chooses the parents. Nil means Tournament(4).
	Select Selection `json:",omitzero"`

	// Crossover mixes two parents. Nil means the problem's own, or else [TwoPoint], or [Blend] for Ordered genes,
	// or by the shape [Cycle], [Order] or [Edge]. The memetic form has a uniform crossover in place of Cycle.
	Crossover Crossover `json:",omitzero"`

	// Mutate changes one gene. Nil means a call of the problem's Neighbor, or else [Reset], or a step for an Ordered
	// gene, or by the shape [Swap], [Insert] or [Reverse].
	Mutate Mutation `json:",omitzero"`

	// CrossoverRate gives Pc, the probability that a child has two parents, from
	// the fitness of the fitter. Nil means Adaptive(0.9, 0.6), or Adaptive(1, 0.9) in the memetic form.
	CrossoverRate Rate `json:",omitzero"`

	// MutationRate gives Pm from the fitness of a child's first parent. Pm is the
	// probability that a gene mutates, in a chromosome of up to 20 genes that can
	// vary. A longer one would be destroyed by such a rate, so it gets the same
	// number of mutations on average: 20·Pm, or 3·Pm in a permutation, or Pm in the memetic
	// form. Unless Pm is 0, a child that would equal a parent gets one mutation.
	// Nil means Adaptive(0.1, 0.001).
	MutationRate Rate `json:",omitzero"`
}

const (
	defaultPopulation = 50
	maxPopulation     = 1_000_000
)

// Validate returns an error that matches [metasched.ErrInvalid] if a setting is
// out of range. Solve calls it.
func (s Solver) Validate() error {
	s = s.withDefaults(metasched.Problem{})
	switch {
	case s.Population < 2:
		return metasched.Invalidf("ga: Population is %d, want at least 2", s.Population)
	case s.Population > maxPopulation:
		return metasched.Invalidf("ga: Population is %d, want at most %d", s.Population, maxPopulation)
	case *s.Survivors < 0 || *s.Survivors >= s.Population:
		return metasched.Invalidf("ga: Survivors is %d, want 0 to %d", *s.Survivors, s.Population-1)
	}
	return nil
}

// ValidateFor is Validate, and also returns an error if Crossover or Mutate is an operator of this package that does
// not suit the problem's shape. It evaluates nothing.
func (s Solver) ValidateFor(problem metasched.Problem, _ metasched.Options) error {
	if err := cmp.Or(s.Validate(), problem.Validate()); err != nil {
		return err
	}
	return tryOperators(s, problem)
}

func (s Solver) withDefaults(problem metasched.Problem) Solver {
	s.Population = cmp.Or(s.Population, defaultPopulation)
	s.Survivors = cmp.Or(s.Survivors, new(1))
	if s.Select == nil {
		s.Select = Tournament(4)
	}
	crossover, mutation := operatorsFor(problem)
	if neighbor := problem.Neighbor; neighbor != nil {
		mutation = func(rng *rand.Rand, x, _ []int, _ int) { neighbor(rng, x) }
	}
	if problem.Crossover != nil {
		crossover = problem.Crossover
	}
	if s.Crossover == nil {
		s.Crossover = crossover
	}
	if s.Mutate == nil {
		s.Mutate = mutation
	}
	if s.CrossoverRate == nil {
		s.CrossoverRate = Adaptive(0.9, 0.6)
	}
	if s.MutationRate == nil {
		s.MutationRate = Adaptive(0.1, 0.001)
	}
	return s
}

// forRounds makes the children of a generation fill a round of a costly run.
func (s Solver) forRounds(batch int) Solver {
	if batch > 0 && s.Population == 0 {
		s.Population = batch + *cmp.Or(s.Survivors, new(1))
	}
	return s
}

func operatorsFor(problem metasched.Problem) (Crossover, Mutation) {
	if slices.Contains(problem.Ordered, true) {
		return blend(problem.Sizes, problem.Ordered), mutationFor(problem.Ordered)
	}
	switch problem.Shape {
	case metasched.ShapePosition:
		return Cycle, Swap
	case metasched.ShapeOrder:
		return Order, Insert
	case metasched.ShapeAdjacency:
		return Edge, Reverse
	default:
		return TwoPoint, Reset
	}
}

// Solve evolves a population that begins with the best warm starts and is filled up with random vectors.
//
// In the generational form an iteration is one generation, and a population that has long found nothing better is
// replaced by a new one. In the memetic form it is a round of children, and at most a hundredth of the budget. With
// Options.Time each worker improves children of its own. Otherwise two are improved at once, since the result must
// not depend on the workers.
func (s Solver) Solve(ctx context.Context, p metasched.Problem, options metasched.Options) (metasched.Result, error) {
	if err := s.ValidateFor(p, options); err != nil {
		return metasched.Result{}, err
	}
	return metasched.Search(ctx, p, options, func(run *metasched.Run) error {
		population, err := NewPopulation(run, s)
		for err == nil && run.Next() {
			err = population.Evolve()
		}
		return err
	})
}
