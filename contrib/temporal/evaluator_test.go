package temporal

import (
	"context"
	"math"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/contrib/temporal/internal/testserver"
)

func TestValuesComeBackBitForBit(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	want := []float64{math.Inf(1), math.Inf(-1), math.NaN(), math.Copysign(0, -1), math.SmallestNonzeroFloat64, math.MaxFloat64, math.Pi}
	startWorker(t, s, testID, 0, func(_ context.Context, x []int) (float64, error) { return want[x[0]], nil })
	costs, err := newEvaluator(t, s, testID, Options{}).Evaluate(t.Context(), [][]int{{0}, {1}, {2}, {3}, {4}, {5}, {6}})
	require.NoError(t, err)
	for k := range want {
		assert.Equal(t, math.Float64bits(want[k]), math.Float64bits(costs[k]), "%v", want[k])
	}

	echo := ID{Name: "echo", Version: "1"}
	startWorker(t, s, echo, 0, func(_ context.Context, x []int) ([]float64, error) {
		values := []float64{math.Inf(1)}
		for _, v := range x {
			values = append(values, float64(v))
		}
		return values, nil
	})
	e, xs := newEvaluator(t, s, echo, Options{}), [][]int{{0, 127, 128, math.MaxInt32, -1}, {}, {5}, {5}}
	values, err := e.EvaluateObjectives(t.Context(), xs)
	require.NoError(t, err)
	inf := math.Inf(1)
	assert.Equal(t, [][]float64{{inf, 0, 127, 128, math.MaxInt32, -1}, {inf}, {inf, 5}, {inf, 5}}, values)
	_, err = e.Evaluate(t.Context(), xs)
	assert.ErrorIs(t, err, metasched.ErrInvalid)
	assert.ErrorContains(t, err, "the cost has 6 values, want 1")
}

func TestResultsAreSharedOnlyWithinAnID(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	var calls tally
	ids := []ID{{Name: "a", Version: "11"}, {Name: "a", Version: "2"}, {Name: "b", Version: "2"}, {Name: "a1", Version: "1"}}
	for k, id := range ids {
		startWorker(t, s, id, 0, func(_ context.Context, x []int) (float64, error) {
			calls.add(x)
			return float64(10*k + x[0]), nil
		})
	}
	for range 2 {
		for k, id := range ids {
			costs, err := newEvaluator(t, s, id, Options{}).Evaluate(t.Context(), [][]int{{1}, {2}})
			require.NoError(t, err)
			assert.Equal(t, []float64{float64(10*k + 1), float64(10*k + 2)}, costs)
		}
	}
	assert.Equal(t, (2+1)*len(ids), calls.total(), "each vector once, and one stored result verified")
}

func TestWorkflowIDsTellVectorsApart(t *testing.T) {
	assert.NotEqual(t, workflowOf(t, testID, []int{1, 2}, []int{3}), workflowOf(t, testID, []int{1}, []int{2, 3}))
}

func TestCancellingReachesTheWorkerAndKeepsFinishedCosts(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	var started, ended atomic.Int32
	startWorker(t, s, testID, 2, func(ctx context.Context, x []int) (float64, error) {
		if call := started.Add(1); call != 3 && call != 4 {
			return first(ctx, x)
		}
		<-ctx.Done()
		ended.Add(1)
		return -1, nil
	})
	ctx, cancel := context.WithCancel(t.Context())
	xs := [][]int{{1}, {2}, {3}, {4}, {5}, {6}}
	wait := background(ctx, newEvaluator(t, s, testID, Options{HeartbeatTimeout: 5 * time.Second}), xs...)
	testserver.Await(t, "full slots", func() bool { return started.Load() == 4 })
	cancel()
	_, err := wait()
	require.ErrorIs(t, err, context.Canceled)
	testserver.Await(t, "the costs to end", func() bool { return ended.Load() == 2 })
	assert.EqualValues(t, 4, started.Load())

	costs, err := newEvaluator(t, s, testID, Options{}).Evaluate(t.Context(), xs)
	require.NoError(t, err)
	assert.Equal(t, []float64{1, 2, 3, 4, 5, 6}, costs)
	assert.EqualValues(t, 4+4+1, started.Load(), "the four that were left, and one that is verified")
}

func TestASearchOutlivesAnotherThatSharedItsVector(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	wait := background(t.Context(), newEvaluator(t, s, testID, Options{}), []int{7})
	testserver.Await(t, "the workflow", func() bool { return exists(t, s, []int{7}) })
	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	_, err := newEvaluator(t, s, testID, Options{}).Evaluate(ctx, [][]int{{7}})
	require.ErrorIs(t, err, context.DeadlineExceeded)
	startWorker(t, s, testID, 1, first)
	costs, err := wait()
	require.NoError(t, err)
	assert.Equal(t, []float64{7}, costs)
}

func TestBadSettings(t *testing.T) {
	c := struct{ client.Client }{} // never reached
	long := strings.Repeat("n", 81)
	for want, test := range map[string]struct {
		id      ID
		options Options
	}{
		`ID.Name is ""`:                     {id: ID{Version: "1"}},
		`ID.Version is ""`:                  {id: ID{Name: "a"}},
		`ID.Name is "a/b"`:                  {id: ID{Name: "a/b", Version: "1"}},
		`ID.Name is "é"`:                    {id: ID{Name: "é", Version: "1"}},
		`ID.Version is "` + long:            {id: ID{Name: "a", Version: long}},
		"Options.Attempts is -1":            {testID, Options{Attempts: -1}},
		"Options.Attempts is 1001":          {testID, Options{Attempts: 1001}},
		"Options.Timeout is -1s":            {testID, Options{Timeout: -time.Second}},
		"Options.HeartbeatTimeout is 999ms": {testID, Options{HeartbeatTimeout: 999 * time.Millisecond}},
		"Options.WorkerTimeout is 30ns":     {testID, Options{WorkerTimeout: 30}},
	} {
		_, err := NewEvaluator(c, test.id, test.options)
		assert.ErrorIs(t, err, metasched.ErrInvalid)
		assert.ErrorContains(t, err, want)
	}
	_, err := NewEvaluator(nil, testID, Options{})
	assert.ErrorContains(t, err, "the client is nil")
	_, err = NewWorker(nil, testID, first, worker.Options{})
	assert.ErrorContains(t, err, "the client is nil")
	_, err = NewWorker(c, ID{}, first, worker.Options{})
	assert.ErrorContains(t, err, "ID.Name")
	_, err = NewWorker[float64](c, testID, nil, worker.Options{})
	assert.ErrorContains(t, err, "the cost is nil")
	_, err = NewWorker(c, testID, first, worker.Options{MaxConcurrentActivityExecutionSize: -1})
	assert.ErrorContains(t, err, "MaxConcurrentActivityExecutionSize is -1")
}

func TestWorkerOptionsNeverPanic(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	_, err := NewWorker(s.Client, testID, first, worker.Options{MaxConcurrentWorkflowTaskPollers: 1})
	assert.ErrorIs(t, err, metasched.ErrInvalid)
	assert.ErrorContains(t, err, "MaxConcurrentWorkflowTaskPollers")
}

func TestAVersionedWorkerNeedsNoDefaultBehaviour(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	version := worker.WorkerDeploymentVersion{DeploymentName: "tuning", BuildID: "1"}
	deployment := worker.DeploymentOptions{UseVersioning: true, Version: version}
	w, err := NewWorker(s.Client, testID, first, worker.Options{DeploymentOptions: deployment})
	require.NoError(t, err)
	require.NoError(t, w.Start())
	t.Cleanup(w.Stop)

	handle := s.Client.WorkerDeploymentClient().GetHandle(version.DeploymentName)
	testserver.Await(t, "the deployment", func() bool {
		_, err := handle.SetCurrentVersion(t.Context(), client.WorkerDeploymentSetCurrentVersionOptions{BuildID: "1"})
		return err == nil
	})
	costs, err := newEvaluator(t, s, testID, Options{}).Evaluate(t.Context(), [][]int{{7}})
	require.NoError(t, err)
	assert.Equal(t, []float64{7}, costs)
}
