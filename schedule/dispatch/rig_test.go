package dispatch

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/aco"
)

// A rig drives a dispatcher on a clock of its own, and fails the test on any error.
type rig struct {
	*Dispatcher
	t     testing.TB
	clock time.Time
}

func newRig(tb testing.TB, settings Settings, nodes ...Node) *rig {
	tb.Helper()
	d, err := New(settings)
	require.NoError(tb, err)
	r := &rig{Dispatcher: d, t: tb, clock: time.Unix(0, 0)}
	for _, n := range nodes {
		require.NoError(tb, d.Join(r.clock, n))
	}
	return r
}

func cpu(speed float64) aco.Resources { return aco.Resources{CPU: speed} }

// uniform returns a job of CPU-bound tasks of one length.
func uniform(name string, tasks int, length time.Duration) Job {
	return Job{Name: name, Weights: cpu(1), Tasks: slices.Repeat([]Task{{Duration: length}}, tasks)}
}

func (r *rig) pass(d time.Duration) { r.clock = r.clock.Add(d) }

func (r *rig) submit(j Job) { require.NoError(r.t, r.Submit(r.clock, j)) }

func (r *rig) plan() int {
	planned, err := r.Plan(r.t.Context(), r.clock)
	require.NoError(r.t, err)
	return planned
}

func (r *rig) try(node string) (Attempt, bool) {
	a, ok, err := r.Pull(r.clock, node)
	require.NoError(r.t, err)
	return a, ok
}

func (r *rig) pull(node string) Attempt {
	r.t.Helper()
	a, ok := r.try(node)
	require.True(r.t, ok, "%s got no task", node)
	return a
}

func (r *rig) idle(node string) {
	r.t.Helper()
	a, ok := r.try(node)
	require.False(r.t, ok, "%s got %+v", node, a)
}

func (r *rig) succeed(a Attempt) Receipt {
	receipt, err := r.Succeed(r.clock, a.ID)
	require.NoError(r.t, err)
	return receipt
}

func (r *rig) fail(a Attempt) Receipt {
	receipt, err := r.Fail(r.clock, a.ID)
	require.NoError(r.t, err)
	return receipt
}

// run has a node take its next task and finish it in the given time.
func (r *rig) run(node string, takes time.Duration) Attempt {
	r.t.Helper()
	a := r.pull(node)
	r.pass(takes)
	r.succeed(a)
	return a
}

func (r *rig) status(node string) NodeStatus {
	nodes := r.Snapshot().Nodes
	return nodes[slices.IndexFunc(nodes, func(n NodeStatus) bool { return n.Name == node })]
}

var nodeNames = []string{"a", "b", "c", "d"}
