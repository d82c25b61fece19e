package ga_test

import (
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/internal/testproblem"
)

func TestTheProblemsCrossoverJoinsWhatItsLocalSearchFinds(t *testing.T) {
	const evaluations = 300_000
	own, generic := testproblem.Traps(30), testproblem.Traps(30)
	generic.Crossover = nil
	withOwn := testproblem.MeanCost(t, ga.Solver{}, own, evaluations)
	assert.Less(t, withOwn, 0.5*testproblem.MeanCost(t, ga.Solver{}, generic, evaluations))
	assert.Less(t, withOwn, 0.5*testproblem.MeanCost(t, ga.Solver{CrossoverRate: ga.Fixed(0)}, own, evaluations))
}

// A distance that is the wrong way round has each child compete with the parent that it is less like.
func TestCrowdingKeepsThePopulationDiverse(t *testing.T) {
	diversity := func(problem metasched.Problem) (sum float64) {
		for _, stats := range testproblem.Reports(t, ga.Solver{Population: 20}, problem, 100_000) {
			sum += stats.Diversity
		}
		return sum
	}
	reversed := testproblem.Traps(30)
	reversed.Distance = func(a, b []int) (alike float64) {
		for i := range a {
			if a[i] == b[i] {
				alike++
			}
		}
		return alike
	}
	assert.Greater(t, diversity(testproblem.Traps(30)), 1.2*diversity(reversed))
}

func TestTheInitialPopulationGrowsWithTheBudget(t *testing.T) {
	drawn := func(solver ga.Solver, evaluations int64) int64 {
		var count atomic.Int64
		problem := testproblem.Traps(10)
		plain := problem
		problem.Init = func(rng *rand.Rand, x []int) {
			count.Add(1)
			plain.Draw(rng, x)
		}
		_, err := solver.Solve(t.Context(), problem, metasched.Options{Evaluations: evaluations})
		require.NoError(t, err)
		return count.Load()
	}
	assert.Less(t, drawn(ga.Solver{}, 5000), int64(12))
	assert.Greater(t, drawn(ga.Solver{}, 500_000), int64(35))
	assert.InDelta(t, 30, drawn(ga.Solver{Population: 25}, 5000), 6)
}

func TestSelectOrSurvivorsAskForTheGenerationalForm(t *testing.T) {
	for _, solver := range []ga.Solver{{Select: ga.Rank}, {Survivors: new(1)}} {
		result, err := solver.Solve(t.Context(), testproblem.Lock(20), metasched.Options{Evaluations: 2000})
		require.NoError(t, err)
		assert.Equal(t, 1.0, result.Cost)
	}
}

func TestTheGenerationalFormUsesTheProblemsCrossoverUnlessOneIsSet(t *testing.T) {
	calls := 0
	problem := metasched.Problem{
		Sizes:     slices.Repeat([]int{9}, 9),
		Cost:      func(x []int) float64 { return float64(x[0]) },
		Crossover: func(*rand.Rand, []int, []int) { calls++ },
	}
	_, err := ga.Solver{Crossover: ga.Uniform}.Solve(t.Context(), problem, metasched.Options{Evaluations: 500})
	require.NoError(t, err)
	assert.Zero(t, calls)
	_, err = ga.Solver{}.Solve(t.Context(), problem, metasched.Options{Evaluations: 500})
	require.NoError(t, err)
	assert.Greater(t, calls, 200)
}
