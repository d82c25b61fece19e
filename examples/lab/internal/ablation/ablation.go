// Package ablation has the hybrids with one part taken out each, to show what that part adds.
package ablation

import (
	"context"
	"math"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/hybrid"
)

// A Variant is a solver with its name on the command line.
type Variant struct {
	Name   string
	Solver metasched.Solver
}

// Variants returns them all. ACOSA without its annealing is package aco's solver.
func Variants() []Variant {
	blind := aco.Solver{Alpha: new(0.0)}
	return []Variant{
		{"ga-no-crossover", ga.Solver{CrossoverRate: ga.Fixed(0)}},
		{"mag-no-pheromone", hybrid.MAG{ACO: blind}},
		{"mag-no-ga", hybrid.MAG{GAShare: math.SmallestNonzeroFloat64}},
		{"mag-no-annealing", hybrid.MAG{Mutation: unchanged{}}},
		{"acosa-no-pheromone", hybrid.ACOSA{ACO: blind}},
	}
}

// unchanged is a solver that returns its warm start.
type unchanged struct{}

func (unchanged) Solve(ctx context.Context, problem metasched.Problem, options metasched.Options) (metasched.Result, error) {
	return metasched.Search(ctx, problem, options, func(*metasched.Run) error { return nil })
}
