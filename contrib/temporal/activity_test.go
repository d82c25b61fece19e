package temporal

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/temporal"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/contrib/temporal/internal/testserver"
)

func TestFailures(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	tests := []struct {
		want  string
		calls int
		cost  func(ctx context.Context) ([]float64, error)
	}{
		{"[0]: diverged", 2, func(context.Context) ([]float64, error) { return nil, errors.New("diverged") }},
		{"panic: out of range\ngoroutine", 2, func(context.Context) ([]float64, error) { panic("out of range") }},
		{"hopeless", 1, func(context.Context) ([]float64, error) {
			return nil, temporal.NewNonRetryableApplicationError("hopeless", "", nil)
		}},
		{"?long output", 2, func(context.Context) ([]float64, error) {
			return nil, errors.New(strings.Repeat("\xfflong output", 1<<20))
		}},
		{"the cost has 0 values", 2, func(context.Context) ([]float64, error) { return nil, nil }},
		{"the cost has 129 values", 2, func(context.Context) ([]float64, error) { return make([]float64, 129), nil }},
	}
	var calls tally
	startWorker(t, s, testID, 16, func(ctx context.Context, x []int) ([]float64, error) {
		calls.add(x)
		return tests[x[0]].cost(ctx)
	})
	e := newEvaluator(t, s, testID, Options{Attempts: 2})
	var waits []func() ([]float64, error)
	for k := range tests {
		waits = append(waits, background(t.Context(), e, []int{k}))
	}
	for k, test := range tests {
		_, err := waits[k]()
		assert.ErrorContains(t, err, test.want)
		assert.ErrorContains(t, err, workflowOf(t, testID, []int{k}))
		assert.NotErrorIs(t, err, metasched.ErrUnavailable)
		assert.Equal(t, test.calls, calls.of(k), test.want)
	}
	assertNoLimitWarning(t, s)
}

func TestOnlyTheFailedVectorIsEvaluatedAgain(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	var calls tally
	startWorker(t, s, testID, 4, func(ctx context.Context, x []int) (float64, error) {
		switch call := calls.add(x); {
		case x[0] == 1 && call <= 5:
			return 0, errors.New("licence in use")
		case x[0] == 2:
			testserver.Await(t, "the failure", func() bool { return calls.of(1) >= 2 })
			time.Sleep(500 * time.Millisecond)
		}
		return first(ctx, x)
	})
	e, xs := newEvaluator(t, s, testID, Options{Attempts: 2}), [][]int{{0}, {1}, {2}}
	_, err := e.Evaluate(t.Context(), xs)
	require.ErrorContains(t, err, "licence in use")

	// One by one, as a search tries them.
	for k, x := range xs {
		costs, err := e.Evaluate(t.Context(), [][]int{x})
		if k == 1 {
			require.ErrorContains(t, err, "[1]: licence in use")
		} else {
			require.Equal(t, []float64{float64(k)}, costs)
		}
	}
	assert.Equal(t, []int{1, 4, 1}, []int{calls.of(0), calls.of(1), calls.of(2)})
	for vector := range e.kept.Range {
		t.Errorf("%q is still kept", vector)
	}

	// Together, as a search that is run again does.
	costs, err := newEvaluator(t, s, testID, Options{Attempts: 2}).Evaluate(t.Context(), xs)
	require.NoError(t, err)
	assert.Equal(t, []float64{0, 1, 2}, costs)
	assert.Equal(t, []int{2, 6, 1}, []int{calls.of(0), calls.of(1), calls.of(2)}, "the first is verified")
}

func TestTimeout(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	var calls tally
	startWorker(t, s, testID, 4, func(ctx context.Context, x []int) (float64, error) {
		if calls.add(x); x[0] == 1 {
			ctx = t.Context()
		}
		<-ctx.Done()
		return 0, nil
	})
	e := newEvaluator(t, s, testID, Options{Attempts: 2, Timeout: 100 * time.Millisecond, HeartbeatTimeout: 2 * time.Second})
	heeds, ignores := background(t.Context(), e, []int{0}), background(t.Context(), e, []int{1})
	_, err := heeds()
	assert.ErrorContains(t, err, "no result within the Timeout of 100ms")
	_, err = ignores()
	assert.ErrorContains(t, err, "StartToClose")
	assert.Equal(t, []int{2, 1}, []int{calls.of(0), calls.of(1)})
}
