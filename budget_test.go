package metasched_test

import (
	"context"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
)

// A random search for the number whose square is nearest to 2.
func ExampleSpend() {
	var best float64
	stats, err := metasched.Spend(context.Background(), metasched.Options{Target: new(0.001)}, func(b *metasched.Budget) error {
		for b.Next() {
			x := 2 * b.Rand().Float64()
			b.Count(1, 0)
			if b.Record(math.Abs(x*x-2), 0) {
				best = x
			}
		}
		return nil
	})
	fmt.Printf("%.3f, %v, %v\n", best, stats.Stop, err)
	// Output: 1.414, target reached, <nil>
}

// spend records one score in each iteration, and then the last one again and again.
func spend(t *testing.T, options metasched.Options, scores ...[2]float64) (metasched.Stats, error) {
	t.Helper()
	return metasched.Spend(t.Context(), options, func(b *metasched.Budget) error {
		for k := 0; b.Next(); k++ {
			s := scores[min(k, len(scores)-1)]
			b.Count(1, 0)
			b.Record(s[0], s[1])
		}
		return nil
	})
}

func TestABudgetEndsAtEachLimit(t *testing.T) {
	falling := [][2]float64{{1, 9}, {1, 8}, {7, 0}, {0, 1}, {6, 0}}
	for _, c := range []struct {
		options     metasched.Options
		stop        metasched.Stop
		evaluations int64
	}{
		{metasched.Options{}, metasched.StopEvaluations, 20_000},
		{metasched.Options{Evaluations: 9}, metasched.StopEvaluations, 9},
		{metasched.Options{Target: new(6.0)}, metasched.StopTarget, 5},
		{metasched.Options{Stall: 2}, metasched.StopStall, 7},
	} {
		stats, err := spend(t, c.options, falling...)
		require.NoError(t, err)
		assert.Equal(t, c.stop, stats.Stop)
		assert.Equal(t, c.evaluations, stats.Evaluations, c.stop)
		assert.Equal(t, 6.0, stats.Cost)
		assert.Zero(t, stats.Violation)
	}
}

func TestABudgetSaysWhatWentWrong(t *testing.T) {
	_, err := spend(t, metasched.Options{Evaluations: 5}, [2]float64{1, 3}, [2]float64{1, 4})
	assert.ErrorIs(t, err, metasched.ErrInfeasible)
	assert.ErrorContains(t, err, "a violation of 3 is left")

	for _, bad := range [][2]float64{{math.NaN(), 0}, {math.Inf(-1), 0}, {1, -1}, {1, math.NaN()}} {
		stats, err := spend(t, metasched.Options{}, [2]float64{2, 0}, bad)
		assert.ErrorIs(t, err, metasched.ErrCost)
		assert.Equal(t, 2.0, stats.Cost)
	}

	_, err = spend(t, metasched.Options{Workers: -1})
	assert.ErrorIs(t, err, metasched.ErrInvalid)
}

func TestTheCostOfARunIsAlwaysItsBestVectors(t *testing.T) {
	result, err := search(t, identity, metasched.Options{}, func(run *metasched.Run) {
		run.Evaluate([]int{7})
		run.Record(1, 0)
	})
	require.NoError(t, err)
	assert.Equal(t, 7.0, result.Cost)
}
