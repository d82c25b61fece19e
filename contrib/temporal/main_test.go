package temporal

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"github.com/metasched/metasched/contrib/temporal/internal/testserver"
)

var testID = ID{Name: "test", Version: "1"}

// children are what the test binary can run in place of the tests, as a process to kill.
var children = map[string]func(c client.Client, args []string) error{
	"worker": stallingWorker,
	"search": journalledSearch,
}

const childVariable = "METASCHED_TEST_CHILD"

func TestMain(m *testing.M) {
	child, ok := children[os.Getenv(childVariable)]
	if !ok {
		os.Exit(m.Run())
	}
	c, err := client.Dial(testserver.Options(os.Args[1]))
	if err == nil {
		err = child(c, os.Args[2:])
	}
	fmt.Fprintln(os.Stderr, "the child ended before it was killed:", err)
	os.Exit(1)
}

func startChild(t *testing.T, s *testserver.Server, name string, args ...string) (kill func()) {
	t.Helper()
	command := exec.Command(os.Args[0], append([]string{s.Address}, args...)...)
	command.Env, command.Stderr = append(os.Environ(), childVariable+"="+name), os.Stderr
	return testserver.Process(t, command)
}

func startWorker[V float64 | []float64](tb testing.TB, s *testserver.Server, id ID, slots int, cost func(context.Context, []int) (V, error)) (stop func()) {
	tb.Helper()
	w, err := NewWorker(s.Client, id, cost, worker.Options{MaxConcurrentActivityExecutionSize: slots})
	require.NoError(tb, err)
	require.NoError(tb, w.Start())
	stop = sync.OnceFunc(w.Stop)
	tb.Cleanup(stop)
	return stop
}

func newEvaluator(tb testing.TB, s *testserver.Server, id ID, options Options) *Evaluator {
	tb.Helper()
	// An overloaded server can lose a task that it hands out, which then waits for this long.
	options.HeartbeatTimeout = cmp.Or(options.HeartbeatTimeout, 20*time.Second)
	e, err := NewEvaluator(s.Client, id, options)
	require.NoError(tb, err)
	return e
}

// background starts a call of Evaluate, and returns the func that waits for it.
func background(ctx context.Context, e *Evaluator, xs ...[]int) (wait func() ([]float64, error)) {
	wait = sync.OnceValues(func() ([]float64, error) { return e.Evaluate(ctx, xs) })
	go wait() //nolint:errcheck // the caller's wait returns it
	return wait
}

// first is a cost that is easy to check.
func first(_ context.Context, x []int) (float64, error) { return float64(x[0]), nil }

// A tally counts the calls of a cost for each vector.
type tally struct {
	mu    sync.Mutex
	calls map[string]int
}

// add counts a call, and returns its number, from 1.
func (t *tally) add(x []int) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.calls == nil {
		t.calls = map[string]int{}
	}
	t.calls[fmt.Sprint(x)]++
	return t.calls[fmt.Sprint(x)]
}

func (t *tally) of(x ...int) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.calls[fmt.Sprint(x)]
}

func (t *tally) total() (calls int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, n := range t.calls {
		calls += n
	}
	return calls
}

func workflowOf(tb testing.TB, id ID, xs ...[]int) string {
	tb.Helper()
	vectors := make([][]byte, len(xs))
	for k, x := range xs {
		var err error
		vectors[k], err = encodeVector(x)
		require.NoError(tb, err)
	}
	return id.workflowID(vectors)
}

// exists reports whether the server has the workflow of xs.
func exists(t *testing.T, s *testserver.Server, xs ...[]int) bool {
	t.Helper()
	_, err := s.Client.DescribeWorkflow(t.Context(), workflowOf(t, testID, xs...), "")
	return err == nil
}
