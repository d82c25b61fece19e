package metasched_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/proptest"
	"github.com/metasched/metasched/internal/testproblem"
)

// identity is the problem whose cost is its one value.
var identity = metasched.Problem{Sizes: []int{100}, Cost: func(x []int) float64 { return float64(x[0]) }}

func search(t *testing.T, problem metasched.Problem, options metasched.Options, body func(*metasched.Run)) (metasched.Result, error) {
	t.Helper()
	return metasched.Search(t.Context(), problem, options, func(run *metasched.Run) error {
		body(run)
		return nil
	})
}

func TestTheEliteIsTheBestDistinctVectors(t *testing.T) {
	proptest.Check(t, func(rt *rapid.T) {
		values := rapid.SliceOfN(rapid.IntRange(0, 20), 1, 40).Draw(rt, "values")
		size := rapid.IntRange(1, 6).Draw(rt, "size")
		result, err := search(t, identity, metasched.Options{Elite: size}, func(run *metasched.Run) {
			x := []int{0}
			for _, x[0] = range values {
				run.Evaluate(x)
			}
		})
		require.NoError(rt, err)
		want := slices.Compact(slices.Sorted(slices.Values(values)))
		require.Equal(rt, want[:min(size, len(want))], slices.Concat(result.Elite...))
		require.Equal(rt, metasched.StopFinished, result.Stop)
	})
}

func TestTheDefaultBudgetFitsTheProblem(t *testing.T) {
	for positions, want := range map[int]int64{3: 20_000, 100: 100_000, 1000: 50_000, 1_000_000: 200} {
		problem := metasched.Problem{Sizes: slices.Repeat([]int{2}, positions), Cost: identity.Cost}
		_, err := search(t, problem, metasched.Options{}, func(run *metasched.Run) {
			assert.Equal(t, want, run.EvaluationsLeft())
		})
		require.NoError(t, err)
	}
}

func TestMovesCountAgainstTheBudget(t *testing.T) {
	_, err := search(t, testproblem.Queens(10), metasched.Options{Evaluations: 100}, func(run *metasched.Run) {
		run.Evaluate(make([]int, 10))
		run.Count(4, 191)
		assert.EqualValues(t, 75, run.EvaluationsLeft())
		assert.Equal(t, 0.25, run.Used())
	})
	require.NoError(t, err)
}

func TestEvaluateAllStopsAtTheLimit(t *testing.T) {
	xs, costs := [][]int{{0}, {0}, {0}}, make([]float64, 3)
	result, err := search(t, identity, metasched.Options{Evaluations: 2, Workers: 2}, func(run *metasched.Run) {
		run.EvaluateAll(xs, costs, func(k int) { xs[k][0] = 9 - k })
		assert.Equal(t, math.Inf(1), run.Evaluate([]int{1}))
	})
	require.NoError(t, err)
	assert.Equal(t, []float64{9, 8, math.Inf(1)}, costs)
	assert.Equal(t, []int{8}, result.Best)
}

func TestAVectorOutOfRangeIsAnError(t *testing.T) {
	problem := identity
	problem.Init = func(_ *rand.Rand, x []int) { x[0] = 100 }
	_, err := testproblem.RandomSearch{}.Solve(t.Context(), problem, metasched.Options{})
	assert.ErrorIs(t, err, metasched.ErrInvalid)
	assert.ErrorContains(t, err, "has 100 at position 0, want 0 to 99")
}

func TestAnInfeasibleResultSaysWhy(t *testing.T) {
	problem := metasched.Problem{Sizes: []int{5}, Cost: func([]int) float64 { return math.Inf(1) }}
	result, err := testproblem.RandomSearch{}.Solve(t.Context(), problem, metasched.Options{Evaluations: 7})
	assert.ErrorIs(t, err, metasched.ErrInfeasible)
	assert.ErrorContains(t, err, "+Inf in all 7 evaluations")
	assert.Nil(t, result.Best)
}

func TestASolversErrorComesWithTheBestSoFar(t *testing.T) {
	failure := errors.New("out of ideas")
	result, err := metasched.Search(t.Context(), identity, metasched.Options{}, func(run *metasched.Run) error {
		run.Evaluate([]int{3})
		return failure
	})
	assert.ErrorIs(t, err, failure)
	assert.Equal(t, "[3]: cost 3 after 1 evaluations and 0 moves (error)", result.String())
}

func TestAPassedDeadlineEndsTheSearch(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	result, err := testproblem.RandomSearch{}.Solve(ctx, identity, metasched.Options{Time: time.Hour})
	assert.ErrorIs(t, err, context.DeadlineExceeded)
	assert.NotNil(t, result.Best)
}

func TestASmallShareIsOneEvaluationAndNotTheDefault(t *testing.T) {
	result, err := search(t, identity, metasched.Options{Evaluations: 1}, func(run *metasched.Run) {
		for range 2 {
			_, err := run.Sub(testproblem.RandomSearch{}, metasched.Phase{Share: 0.5})
			assert.NoError(t, err)
		}
	})
	require.NoError(t, err)
	assert.EqualValues(t, 1, result.Evaluations)
}

func TestAPhaseCanBeLimitedInEvaluationsUnderATimeLimit(t *testing.T) {
	result, err := search(t, identity, metasched.Options{Time: time.Hour}, func(run *metasched.Run) {
		_, err := run.Sub(testproblem.RandomSearch{}, metasched.Phase{Evaluations: 12})
		assert.NoError(t, err)
		_, err = run.Sub(testproblem.RandomSearch{}, metasched.Phase{Share: 2})
		assert.ErrorIs(t, err, metasched.ErrInvalid)
	})
	require.NoError(t, err)
	assert.EqualValues(t, 12, result.Evaluations)
}

// A change here changes the result of every seed for every user.
func TestSeededOutputIsPinned(t *testing.T) {
	result, err := testproblem.RandomSearch{}.Solve(t.Context(), testproblem.Queens(8), metasched.Options{Seed: 1, Evaluations: 50})
	require.NoError(t, err)
	assert.Equal(t, []int{2, 6, 3, 5, 0, 4, 1, 5}, result.Best)
}
