package metasched_test

import (
	"flag"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/testproblem"
)

var fullTable = flag.Bool("table", false, "measure the whole tables of costly searches in docs/benchmarks.md")

// A gap is 100 for the best of 100 random vectors, and 0 for the optimum or the lowest cost known.
func TestQualityAtSmallBudgets(t *testing.T) {
	seeds, budgets, batches := uint64(4), []int64{1000}, []int{32}
	if *fullTable {
		seeds, budgets, batches = 20, []int64{300, 1000, 5000}, []int{32, 8}
	}
	meanCost := func(solver metasched.Solver, problem metasched.Problem, evaluations int64) (mean float64) {
		for seed := range seeds {
			mean += solve(t, solver, problem, metasched.Options{Seed: seed, Evaluations: evaluations}).Cost / float64(seeds)
		}
		return mean
	}
	problems := []struct {
		metasched.Problem
		lowest float64
	}{
		{testproblem.Makespan(60, 6, 2), 136}, {testproblem.Knapsack(100, 2), -1880}, {testproblem.Queens(24), 0}, {testproblem.Valley(10), 0},
		{testproblem.Grid(6), 0}, {testproblem.Sorting(30), 0}, {testproblem.Seating(30), 0},
	}
	var randomCosts []float64
	for _, p := range problems {
		randomCosts = append(randomCosts, meanCost(testproblem.RandomSearch{}, p.Problem, 100))
	}
	gap := func(solver metasched.Solver, settings *metasched.Costly, evaluations int64) (mean float64) {
		for k, p := range problems {
			p.Costly = settings
			mean += 100 * (meanCost(solver, p.Problem, evaluations) - p.lowest) / (randomCosts[k] - p.lowest) / float64(len(problems))
		}
		return mean
	}
	for _, budget := range budgets {
		random := gap(testproblem.RandomSearch{}, nil, budget)
		t.Logf("%d evaluations: random search %.1f", budget, random)
		for _, solver := range fiveSolvers {
			plain, line := gap(solver, nil, budget), ""
			for _, batch := range batches {
				costly := gap(solver, &metasched.Costly{Batch: batch}, budget)
				if line += fmt.Sprintf(", in rounds of %d %.1f", batch, costly); budget >= 1000 {
					assert.Less(t, costly, min(plain+2, 0.7*random), solver.name)
				}
			}
			t.Logf("%s with Cost %.1f%s", solver.name, plain, line)
		}
	}
}
