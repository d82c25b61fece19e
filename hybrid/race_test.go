package hybrid_test

import (
	"context"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/hybrid"
)

// A fixed is a solver that spends its budget on one vector, and notes its options.
type fixed struct {
	x     []int
	calls []metasched.Options
}

func (f *fixed) Solve(ctx context.Context, p metasched.Problem, o metasched.Options) (metasched.Result, error) {
	f.calls = append(f.calls, o)
	return metasched.Search(ctx, p, o, func(run *metasched.Run) error {
		for run.Next() {
			run.Evaluate(f.x)
		}
		return nil
	})
}

func value(x []int) float64 { return float64(x[0]) }

func TestTheBestOfARaceGetsTheRestOfTheBudget(t *testing.T) {
	worst, best, tie := &fixed{x: []int{7}}, &fixed{x: []int{3}}, &fixed{x: []int{3}}
	problem := metasched.Problem{Sizes: []int{10}, Cost: value}
	options := metasched.Options{Evaluations: 1001, Starts: [][]int{{9}}}
	result, err := hybrid.Race{worst, best, tie}.Solve(t.Context(), problem, options)
	require.NoError(t, err)
	assert.EqualValues(t, 1001, result.Evaluations)

	require.Equal(t, []int{1, 2, 1}, []int{len(worst.calls), len(best.calls), len(tie.calls)})
	for _, trial := range []metasched.Options{worst.calls[0], best.calls[0], tie.calls[0]} {
		assert.InDelta(t, 100, trial.Evaluations, 1)
		assert.Equal(t, [][]int{{9}}, trial.Starts)
	}
	assert.InDelta(t, 700, best.calls[1].Evaluations, 5)
	assert.Equal(t, [][]int{{3}, {7}, {9}}, best.calls[1].Starts)
}

func TestARaceWithNothingFeasibleGoesByViolation(t *testing.T) {
	far, near := &fixed{x: []int{7}}, &fixed{x: []int{3}}
	problem := metasched.Problem{Sizes: []int{10}, Cost: func(x []int) float64 { return -value(x) }, Violation: value}
	_, err := hybrid.Race{far, near}.Solve(t.Context(), problem, metasched.Options{Evaluations: 100})
	assert.ErrorIs(t, err, metasched.ErrInfeasible)
	assert.Len(t, near.calls, 2)
}

func TestTheWinnerOfALargeRaceGetsHalf(t *testing.T) {
	var race hybrid.Race
	for v := range 20 {
		race = append(race, &fixed{x: []int{v}})
	}
	problem := metasched.Problem{Sizes: []int{math.MaxInt8}, Cost: value}
	_, err := race.Solve(t.Context(), problem, metasched.Options{Evaluations: 4000})
	require.NoError(t, err)
	assert.InDelta(t, 2000, race[0].(*fixed).calls[1].Evaluations, 30)
}

// A fixedAnswer scores one vector, and counts its turns.
type fixedAnswer struct {
	x     []int
	turns *int
}

func (f fixedAnswer) Solve(ctx context.Context, p metasched.Problem, o metasched.Options) (metasched.Result, error) {
	*f.turns++
	return metasched.Search(ctx, p, o, func(run *metasched.Run) error {
		run.Evaluate(f.x)
		return nil
	})
}

func TestANearlyFeasibleTrialBeatsOneThatFoundNothing(t *testing.T) {
	problem := metasched.Problem{
		Sizes:     []int{2},
		Cost:      func(x []int) float64 { return []float64{math.Inf(1), 1}[x[0]] },
		Violation: func(x []int) float64 { return float64(x[0]) },
	}
	var lost, near int
	race := hybrid.Race{fixedAnswer{[]int{0}, &lost}, fixedAnswer{[]int{1}, &near}}
	_, err := race.Solve(t.Context(), problem, metasched.Options{})
	require.ErrorIs(t, err, metasched.ErrInfeasible)
	assert.Equal(t, []int{1, 2}, []int{lost, near})
}
