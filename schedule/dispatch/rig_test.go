package dispatch

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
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

// openRig returns a rig that keeps its state in a file.
func openRig(tb testing.TB, path string, settings Settings) *rig {
	tb.Helper()
	d, err := Open(path, settings)
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, d.Close()) })
	return &rig{Dispatcher: d, t: tb, clock: time.Unix(0, 0)}
}

func cpu(speed float64) Hardware { return Hardware{CPU: speed} }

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

// failAndWait fails an attempt, and lets the delay of its retry pass.
func (r *rig) failAndWait(a Attempt) Receipt {
	receipt := r.fail(a)
	r.awaitRetries()
	return receipt
}

// awaitRetries lets time pass until no task is delayed.
func (r *rig) awaitRetries() {
	for r.retries.nextDue() < never {
		r.clock = r.Dispatcher.clock.time(r.retries.nextDue())
		require.NoError(r.t, r.update(func() error { r.advance(r.clock); return nil }))
	}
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

func ram(amount int64) map[string]int64 { return map[string]int64{"ram": amount} }

// demanding returns a job of its own kind.
func demanding(name string, tasks int, length time.Duration, demand map[string]int64) Job {
	j := uniform(name, tasks, length)
	j.Kind, j.Demand = name, demand
	return j
}

// nodes returns so many copies of a node, with numbered names.
func nodes(count int, like Node) (all []Node) {
	for i := range count {
		n := like
		n.Name = fmt.Sprint(like.Name, i)
		all = append(all, n)
	}
	return all
}

// fill pulls until a node gets nothing.
func (r *rig) fill(node string) (attempts []Attempt) {
	for a, ok := r.try(node); ok; a, ok = r.try(node) {
		attempts = append(attempts, a)
	}
	return attempts
}

func (r *rig) why(job string) Reason {
	wait, err := r.Why(job)
	require.NoError(r.t, err)
	return wait.Reason
}

// A world runs a rig second by second. Its nodes report what is due and then pull.
type world struct {
	*rig
	names   []string
	outcome func(Attempt) (takes time.Duration, succeeds bool)
	due     map[int64][]Attempt
	ended   map[string]State
	starts  map[string]int // by job, and by node
}

// newWorld lets each task take its Duration, to the second, and succeed.
func newWorld(t *testing.T, all ...Node) *world {
	t.Helper()
	return newWorldWith(t, Settings{}, all...)
}

func newWorldWith(t *testing.T, settings Settings, all ...Node) *world {
	t.Helper()
	w := &world{rig: newRig(t, settings, all...), due: map[int64][]Attempt{}, ended: map[string]State{}, starts: map[string]int{}}
	for _, n := range all {
		w.names = append(w.names, n.Name)
	}
	w.outcome = func(a Attempt) (time.Duration, bool) { return w.length(a), true }
	return w
}

func (w *world) length(a Attempt) time.Duration { return duration(w.tracker.attempts[a.ID].task.work) }

func (w *world) step() {
	for _, a := range w.due[w.clock.Unix()] {
		report := w.fail
		if _, succeeds := w.outcome(a); succeeds {
			report = w.succeed
		}
		if receipt := report(a); receipt.Ended {
			w.ended[a.Job] = receipt.Job.State
		}
	}
	delete(w.due, w.clock.Unix())
	for _, name := range w.names {
		for _, a := range w.fill(name) {
			takes, _ := w.outcome(a)
			at := w.clock.Add(takes).Unix()
			w.due[at] = append(w.due[at], a)
			w.starts[a.Job]++
			w.starts[a.Node]++
		}
	}
	w.pass(time.Second)
}

func (w *world) advanceBy(d time.Duration) {
	for range d / time.Second {
		w.step()
	}
}

// finish submits a job, and returns how long it takes to succeed, which has to be under two hours.
func (w *world) finish(j Job) time.Duration {
	w.t.Helper()
	began := w.clock
	for w.submit(j); w.ended[j.Name] == 0 && w.clock.Sub(began) < 2*time.Hour; {
		w.step()
	}
	require.Equal(w.t, Succeeded, w.ended[j.Name], j.Name)
	return w.clock.Sub(began) - time.Second
}
