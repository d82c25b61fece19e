package metasched_test

import (
	"context"
	"math"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/hybrid"
	"github.com/metasched/metasched/internal/testproblem"
	"github.com/metasched/metasched/sa"
)

// overbooked returns a problem that is never feasible. Its violation is least, at 2, when all values are 0, and its
// cost leads away from there.
func overbooked() metasched.Problem {
	return metasched.Problem{
		Sizes:     slices.Repeat([]int{4}, 12),
		Cost:      func(x []int) float64 { return -sum(x) },
		Violation: func(x []int) float64 { return 2 + sum(x) },
	}
}

func TestEverySolverReturnsTheLeastViolatingVector(t *testing.T) {
	for _, solver := range zeroValues {
		result, err := solver.Solve(t.Context(), overbooked(), metasched.Options{Evaluations: 20_000})
		require.ErrorIs(t, err, metasched.ErrInfeasible, solver.name)
		assert.Nil(t, result.Best, solver.name)
		assert.Equal(t, make([]int, 12), result.LeastViolating, solver.name)
		assert.Equal(t, 2.0, result.Violation, solver.name)
	}
}

// A violatingWalker is never feasible, and never nearer to it.
type violatingWalker struct{ *sumWalker }

func (violatingWalker) Violation() (current, proposed float64) { return 1, 1 }

func TestTheCheapestOfEquallyViolatingVectorsIsReturned(t *testing.T) {
	problem := metasched.Problem{
		Sizes:     slices.Repeat([]int{8}, 50),
		Cost:      sum,
		Violation: func([]int) float64 { return 1 },
		NewWalker: func(x []int) metasched.Walker { return violatingWalker{&sumWalker{x: x, cost: sum(x)}} },
	}
	for _, solver := range zeroValues {
		result, err := solver.Solve(t.Context(), problem, metasched.Options{Evaluations: 3000})
		require.ErrorIs(t, err, metasched.ErrInfeasible, solver.name)
		assert.Zero(t, sum(result.LeastViolating), solver.name)
	}
}

func TestAFeasibleResultHasNoLeastViolatingVector(t *testing.T) {
	for _, solver := range zeroValues {
		assert.Nil(t, solve(t, solver, testproblem.Quotas(), metasched.Options{Evaluations: 20_000}).LeastViolating)
	}
}

// A startWatcher notes the warm starts that it is given.
type startWatcher struct{ starts *[][]int }

func (w startWatcher) Solve(ctx context.Context, p metasched.Problem, o metasched.Options) (metasched.Result, error) {
	*w.starts = o.Starts
	return testproblem.RandomSearch{}.Solve(ctx, p, o)
}

func TestTheNextPhaseStartsFromTheLeastViolatingVector(t *testing.T) {
	var starts [][]int
	result, err := hybrid.Then(sa.Solver{}, startWatcher{&starts}).Solve(t.Context(), overbooked(), metasched.Options{})
	require.ErrorIs(t, err, metasched.ErrInfeasible)
	assert.Equal(t, [][]int{make([]int, 12)}, starts)
	assert.Equal(t, make([]int, 12), result.LeastViolating, "a worse phase must not replace it")
}

func TestAnnealingIsAsGoodWhateverTheUnitsOfCostAndViolation(t *testing.T) {
	for _, costUnit := range []float64{1e-6, 1e6} {
		for _, violationUnit := range []float64{1e-6, 1e6} {
			plain, scaled := testproblem.Quotas(), testproblem.Quotas()
			scaled.Cost = func(x []int) float64 { return costUnit * plain.Cost(x) }
			scaled.Violation = func(x []int) float64 { return violationUnit * plain.Violation(x) }
			assert.Less(t, testproblem.MeanCost(t, sa.Solver{}, scaled, 20_000)/costUnit, 0.02)
		}
	}
}

func TestASolverThatCannotTakeAProblemEvaluatesNothing(t *testing.T) {
	var calls atomic.Int64
	counted := func(x []int) float64 {
		calls.Add(1)
		return sum(x)
	}
	wide := metasched.Problem{Sizes: slices.Repeat([]int{1 << 24}, 8), Cost: counted}
	free := metasched.Problem{Sizes: slices.Repeat([]int{9}, 9), Cost: counted}
	permutation := metasched.Problem{Sizes: free.Sizes, Shape: metasched.ShapeOrder, Cost: counted}
	cases := []struct {
		solver  metasched.Solver
		problem metasched.Problem
		cause   string
	}{
		{aco.Solver{}, wide, "Sizes sum to more"},
		{hybrid.MAG{}, wide, "Sizes sum to more"},
		{hybrid.ACOSA{}, wide, "Sizes sum to more"},
		{hybrid.Then(sa.Solver{}, aco.Solver{}), wide, "Sizes sum to more"},
		{hybrid.Race{sa.Solver{}, aco.Solver{}}, wide, "Sizes sum to more"},
		{ga.Solver{Crossover: ga.Order}, free, "no permutation"},
		{ga.Solver{Crossover: ga.Cycle}, free, "no permutation"},
		{hybrid.MAG{GA: ga.Solver{Crossover: ga.Edge}}, free, "no permutation"},
		{ga.Solver{Crossover: ga.Uniform}, permutation, "does not suit"},
		{hybrid.Then(sa.Solver{}, ga.Solver{Mutate: ga.Reset}), permutation, "does not suit"},
	}
	for k, c := range cases {
		options := metasched.Options{Starts: [][]int{[]int{0, 1, 2, 3, 4, 5, 6, 7, 8}[:len(c.problem.Sizes)]}}
		_, err := c.solver.Solve(t.Context(), c.problem, options)
		require.ErrorIs(t, err, metasched.ErrInvalid, "case %d", k)
		require.ErrorContains(t, err, c.cause, "case %d", k)
		require.Zero(t, calls.Load(), "case %d", k)
	}
}

func TestProgressShowsTheBestVector(t *testing.T) {
	problem := testproblem.Quotas()
	for _, solver := range zeroValues {
		shown := 0
		solve(t, solver, problem, metasched.Options{Evaluations: 20_000, Progress: func(stats metasched.Stats) {
			if math.IsInf(stats.Cost, 1) {
				require.Nil(t, stats.BestSoFar, solver.name)
				return
			}
			require.InDelta(t, stats.Cost, problem.Cost(stats.BestSoFar), 1e-12, solver.name)
			require.Zero(t, problem.Violation(stats.BestSoFar), solver.name)
			clear(stats.BestSoFar) // which must be a copy
			shown++
		}})
		assert.Positive(t, shown, solver.name)
	}
}
