package aco

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/localsearch"
	"github.com/metasched/metasched/sa"
)

// A Solver is a MAX-MIN Ant System: its trails are bounded, and reset when it stalls. Its zero value works well.
//
// An ant picks value v for a position with odds τ^α·η^β, where τ is the pheromone
// and η is the desirability that the problem's Builder gives. It also uses the
// problem's Shape, Violation, Prior, Labels and Repair. In a tour, it chooses among the
// most desirable successors of the last value while any is left.
//
// If the problem has a local search or a walker, every ant is improved by that search, or by a short annealing,
// before it lays pheromone. The defaults are then two Ants for each search that runs at once, an Evaporation of 0.5,
// and 15 Strays, but no more than a third of the positions.
type Solver struct {
	_ [0]func()

	// Ants is the number of vectors built in an iteration, from 1 to 1,000,000.
	// 0 means 16, or a round of a costly search.
	Ants int

	// Alpha is α, the weight of the pheromone, from 0 to 16. Nil means 1.
	Alpha *float64

	// Beta is β, the weight of the desirability, from 0 to 16. Nil means 2.
	// A desirability of 0 forbids a value whatever β is.
	Beta *float64

	// Evaporation is ρ, the share of the pheromone that [Colony.Evaporate]
	// removes and [Colony.Deposit] can add, above 0 and up to 1. 0 means 0.1, or 0.3 in a costly search.
	Evaporation float64

	// Floor is the lower bound of a pair's pheromone, above 0 and up to the upper
	// bound, which is 1. 0 means the floor that Strays asks for.
	Floor float64

	// Strays is about the number of positions in which an ant of a settled colony departs from
	// the trails. It has no effect if Floor is set. 0 means 1.
	Strays float64
}

const (
	maxAnts     = 1_000_000
	maxExponent = 16
)

// Validate returns an error that matches [metasched.ErrInvalid] if a setting is
// out of range. Solve calls it.
func (s Solver) Validate() error {
	s = s.withDefaults()
	switch {
	case s.Ants < 1 || s.Ants > maxAnts:
		return metasched.Invalidf("aco: Ants is %d, want 1 to %d", s.Ants, maxAnts)
	case !(*s.Alpha >= 0 && *s.Alpha <= maxExponent):
		return metasched.Invalidf("aco: Alpha is %v, want 0 to %d", *s.Alpha, maxExponent)
	case !(*s.Beta >= 0 && *s.Beta <= maxExponent):
		return metasched.Invalidf("aco: Beta is %v, want 0 to %d", *s.Beta, maxExponent)
	case !(s.Evaporation > 0 && s.Evaporation <= 1):
		return metasched.Invalidf("aco: Evaporation is %v, want above 0 and up to 1", s.Evaporation)
	case !(s.Floor >= 0 && s.Floor <= 1):
		return metasched.Invalidf("aco: Floor is %v, want 0 to 1", s.Floor)
	case !(s.Strays >= 0):
		return metasched.Invalidf("aco: Strays is %v, want at least 0", s.Strays)
	}
	return nil
}

// ValidateFor is Validate, and also returns an error if the problem would need more than 2²⁶ trails.
func (s Solver) ValidateFor(problem metasched.Problem, _ metasched.Options) error {
	if err := cmp.Or(s.Validate(), problem.Validate()); err != nil {
		return err
	}
	left := maxPairs
	for i := range problem.Sizes {
		left -= trailsOf(&problem, i)
		if left < 0 {
			return metasched.Invalidf("aco: Problem.Sizes sum to more than %d, want at most that", maxPairs)
		}
	}
	return nil
}

// forRounds fills in the defaults of a costly run, whose colony has few iterations in which to learn.
func (s Solver) forRounds(batch int) Solver {
	if batch > 0 {
		s.Ants = cmp.Or(s.Ants, batch)
		s.Evaporation = cmp.Or(s.Evaporation, 0.3)
	}
	return s
}

func (s Solver) withDefaults() Solver {
	s.Ants = cmp.Or(s.Ants, 16)
	s.Alpha = cmp.Or(s.Alpha, new(1.0))
	s.Beta = cmp.Or(s.Beta, new(2.0))
	s.Evaporation = cmp.Or(s.Evaporation, 0.1)
	return s
}

// forLocalSearch fills in the defaults of a colony whose ants are improved. It has few iterations, so it must learn
// fast, and its ants must stray far enough that the search does not just lead them back.
func (s Solver) forLocalSearch(positions, workers int) Solver {
	s.Ants = cmp.Or(s.Ants, 2*workers)
	s.Evaporation = cmp.Or(s.Evaporation, 0.5)
	s.Strays = cmp.Or(s.Strays, min(15, float64(positions)/3))
	return s
}

// Solve lets the ants build vectors, with pheromone seeded from the warm starts. After each iteration the trails
// evaporate, and its best vector and the best since the colony began lay half the pheromone each. A colony that has
// long found nothing better starts afresh.
func (s Solver) Solve(ctx context.Context, p metasched.Problem, options metasched.Options) (metasched.Result, error) {
	if err := s.ValidateFor(p, options); err != nil {
		return metasched.Result{}, err
	}
	return metasched.Search(ctx, p, options, s.search)
}

func (s Solver) search(run *metasched.Run) error {
	var pool *localsearch.Pool
	if localsearch.Offered(run.Problem()) {
		pool = localsearch.NewPool(run, sa.Solver{}.LocalSearch(run))
		s = s.forLocalSearch(len(run.Problem().Sizes), pool.Size())
	}
	colony, err := NewColony(run, s)
	if err != nil {
		return err
	}
	colony.Seed(run.Starts())
	for run.Next() {
		best, cost, err := colony.Construct()
		if err == nil && pool != nil && !run.Stopped() {
			best, cost, err = improve(run, pool, colony)
		}
		if err != nil {
			return err
		}
		colony.Evaporate()
		colony.Deposit(best, 0.5)
		colony.Deposit(colony.Lead(best, cost), 0.5)
	}
	return nil
}

// improve returns the best of the ants after a local search, or nil if no search has ended. If it is infeasible, its
// cost includes the penalty.
func improve(run *metasched.Run, pool *localsearch.Pool, colony *Colony) (best []int, cost float64, err error) {
	ants, _ := colony.Ants()
	results, err := pool.Improve(ants)
	if len(results) == 0 {
		return nil, math.Inf(1), err
	}
	result := slices.MinFunc(results, localsearch.Compare)
	switch {
	case result.Violation > 0:
		return result.X, run.Evaluate(result.X), err
	case result.Feasible():
		return result.X, result.Cost, err
	}
	return nil, math.Inf(1), err
}
