package temporal

import (
	"context"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/contrib/temporal/internal/testserver"
)

func TestAWorkerThatStopsCausesNoFailure(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	var calls tally
	stop := startWorker(t, s, testID, 1, func(ctx context.Context, x []int) (float64, error) {
		calls.add(x)
		<-ctx.Done()
		return -1, nil
	})
	wait := background(t.Context(), newEvaluator(t, s, testID, Options{Attempts: 1}), []int{7})
	testserver.Await(t, "the cost", func() bool { return calls.total() == 1 })
	stop()
	startWorker(t, s, testID, 1, first)
	costs, err := wait()
	require.NoError(t, err)
	assert.Equal(t, []float64{7}, costs)
}

// The one slot is taken for longer than either time-out.
func TestABusyWorkerIsNotTakenForLost(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	var calls tally
	startWorker(t, s, testID, 1, func(ctx context.Context, x []int) (float64, error) {
		if calls.add(x); calls.total() == 1 {
			time.Sleep(5500 * time.Millisecond)
		}
		return first(ctx, x)
	})
	e := newEvaluator(t, s, testID, Options{HeartbeatTimeout: 3 * time.Second, WorkerTimeout: 4 * time.Second})
	costs, err := e.Evaluate(t.Context(), [][]int{{1}, {2}})
	require.NoError(t, err)
	assert.Equal(t, []float64{1, 2}, costs)
	assert.Equal(t, 2, calls.total())
}

func TestAbsenceIsReported(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	startWorker(t, s, ID{Name: "test", Version: "2"}, 1, first)
	gone := ID{Name: "gone", Version: "1"}
	var calls tally
	stop := startWorker(t, s, gone, 1, func(ctx context.Context, x []int) (float64, error) {
		calls.add(x)
		<-ctx.Done()
		return 0, ctx.Err()
	})
	left := background(t.Context(), newEvaluator(t, s, gone, Options{WorkerTimeout: 3 * time.Second}), []int{1})
	testserver.Await(t, "the cost", func() bool { return calls.total() == 1 })
	stop()

	e := newEvaluator(t, s, testID, Options{WorkerTimeout: time.Second})
	_, err := e.Evaluate(t.Context(), [][]int{{1}, {2}})
	assert.ErrorIs(t, err, metasched.ErrUnavailable)
	assert.NotErrorIs(t, err, context.DeadlineExceeded)
	assert.ErrorContains(t, err, `no answer in 1s from a worker on task queue "metasched/test/1"`)
	_, err = left()
	assert.ErrorContains(t, err, `no answer in 3s from a worker on task queue "metasched/gone/1"`)

	options := testserver.Options(s.Address)
	options.Namespace = "misspelt"
	c, err := client.Dial(options)
	require.NoError(t, err)
	defer c.Close()
	e, err = NewEvaluator(c, testID, Options{WorkerTimeout: time.Hour})
	require.NoError(t, err)
	_, err = e.Evaluate(t.Context(), [][]int{{1}})
	assert.ErrorIs(t, err, metasched.ErrUnavailable)
	assert.ErrorContains(t, err, "misspelt")
}

func TestAServerThatRestartsLosesNothing(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t, "--db-filename", filepath.Join(t.TempDir(), "db"))
	var calls tally
	restarted := make(chan struct{})
	startWorker(t, s, testID, 1, func(ctx context.Context, x []int) (float64, error) {
		calls.add(x)
		<-restarted
		return first(ctx, x)
	})
	e := newEvaluator(t, s, testID, Options{})
	before := background(t.Context(), e, []int{7})
	testserver.Await(t, "the cost", func() bool { return calls.total() == 1 })
	s.Kill()
	during := background(t.Context(), e, []int{8})
	s.Run(t)
	close(restarted)
	for k, wait := range []func() ([]float64, error){before, during} {
		costs, err := wait()
		require.NoError(t, err)
		assert.Equal(t, []float64{float64(7 + k)}, costs)
	}
}

// The clock is synctest's. The server times an evaluation out when it has had no heartbeat for the time-out.
func TestDefaultHeartbeatsAreFewAndOutlastAnOutage(t *testing.T) {
	options, err := Options{}.resolve()
	require.NoError(t, err)
	const outage = 55 * time.Second
	for from := time.Second; from < 3*time.Minute; from += 7 * time.Second {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
			defer cancel()
			began := time.Now()
			last := began
			received := 0
			heartbeat(ctx, options.HeartbeatTimeout, func() error {
				if now := time.Since(began); now >= from && now < from+outage {
					return serviceerror.NewUnavailable("connection refused")
				}
				assert.Less(t, time.Since(last), options.HeartbeatTimeout)
				last = time.Now()
				received++
				return nil
			})
			assert.InDelta(t, 59, received, 1)
		})
	}
}

// A downClient has lost its server.
type downClient struct {
	client.Client
	starts atomic.Int64
}

func (c *downClient) ExecuteWorkflow(context.Context, client.StartWorkflowOptions, any, ...any) (client.WorkflowRun, error) {
	c.starts.Add(1)
	return nil, serviceerror.NewUnavailable("connection refused")
}

func (c *downClient) CancelWorkflow(context.Context, string, string) error {
	return serviceerror.NewUnavailable("connection refused")
}

func TestAServerThatStaysDownIsReported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, began := &downClient{}, time.Now()
		e, err := NewEvaluator(c, testID, Options{})
		require.NoError(t, err)
		_, err = e.Evaluate(t.Context(), [][]int{{1}})
		assert.ErrorIs(t, err, metasched.ErrUnavailable)
		assert.ErrorContains(t, err, "no answer in 2m0s from the server (connection refused)")
		assert.Equal(t, 2*time.Minute, time.Since(began))
		assert.EqualValues(t, 4, c.starts.Load())
	})
}
