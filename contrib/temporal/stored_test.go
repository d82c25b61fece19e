package temporal

import (
	"context"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/contrib/temporal/internal/testserver"
	"github.com/metasched/metasched/sa"
)

func TestStoredResultsAreVerifiedOnceAndNotUsedAfterAChange(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	var offset, calls atomic.Int32
	startWorker(t, s, testID, 0, func(_ context.Context, x []int) (float64, error) {
		calls.Add(1)
		return float64(x[0] + int(offset.Load())), nil
	})
	evaluate := func() (costs []float64) {
		calls.Store(0)
		e := newEvaluator(t, s, testID, Options{})
		for _, round := range [][][]int{{{1}, {2}, {3}}, {{4}, {5}}} {
			more, err := e.Evaluate(t.Context(), round)
			require.NoError(t, err)
			costs = append(costs, more...)
		}
		return costs
	}

	require.Equal(t, []float64{1, 2, 3, 4, 5}, evaluate())
	assert.Equal(t, []float64{1, 2, 3, 4, 5}, evaluate())
	assert.EqualValues(t, 1, calls.Load())

	offset.Store(10)
	assert.Equal(t, []float64{11, 12, 13, 14, 15}, evaluate())
	assert.EqualValues(t, 5, calls.Load())
}

func TestAJournalIsCheckedAgainstTheWorkersAndNotTheServer(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	var offset atomic.Int32
	startWorker(t, s, testID, 0, func(_ context.Context, x []int) (float64, error) {
		return float64(x[0] + int(offset.Load())), nil
	})
	search := func(journal string) (metasched.Result, error) {
		problem := metasched.Problem{
			Sizes:    []int{4},
			Evaluate: newEvaluator(t, s, testID, Options{}).Evaluate,
			Costly:   &metasched.Costly{Journal: journal, Batch: 1},
		}
		return sa.Solver{}.Solve(t.Context(), problem, metasched.Options{Evaluations: 4})
	}
	journal := filepath.Join(t.TempDir(), "first")
	_, err := search(journal)
	require.NoError(t, err)

	offset.Store(10)
	_, err = search(journal)
	require.ErrorIs(t, err, metasched.ErrJournal)

	result, err := search(filepath.Join(t.TempDir(), "second"))
	require.NoError(t, err)
	assert.Equal(t, float64(result.Best[0]+10), result.Cost)
}
