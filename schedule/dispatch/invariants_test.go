package dispatch

import (
	"context"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/internal/proptest"
	"github.com/metasched/metasched/schedule"
)

// A model keeps its own books from what the API returns, and holds the dispatcher to them.
type model struct {
	d       *Dispatcher
	clock   time.Time
	nodes   map[string]*modelNode
	jobs    map[string]*modelJob // the active ones
	running map[AttemptID]modelAttempt
	last    AttemptID
}

type modelNode struct {
	Node
	heard    time.Time
	draining bool
}

type modelJob struct {
	Job
	running, done map[int]bool
	failures      map[int]int
}

type modelAttempt struct {
	Attempt
	job *modelJob
}

const modelFailures = 3

var (
	nodeNames = []string{"a", "b", "c", "d"}
	anyNode   = rapid.SampledFrom(nodeNames)
	anyJob    = rapid.SampledFrom([]string{"j", "k", "l", "m", "n", "o", "p", "q", "r", "s"})
	anyAmount = rapid.MapOfN(rapid.SampledFrom([]string{"gpu", "ram"}), rapid.Int64Range(0, 4), 0, 2)
	anySpeed  = rapid.SampledFrom([]float64{0, 1e-300, 1, 2, 1e300})
)

func anyResources(t *rapid.T) aco.Resources {
	return aco.Resources{CPU: anySpeed.Draw(t, "cpu"), Bandwidth: anySpeed.Draw(t, "bandwidth")}
}

// refused checks that a call gives the error and changes nothing, the clock included.
func (m *model) refused(t *rapid.T, want error, call func(now time.Time) error) {
	before, now := m.d.Snapshot(), m.d.now
	require.ErrorIs(t, call(m.clock.Add(time.Hour)), want)
	require.Equal(t, before, m.d.Snapshot())
	require.Equal(t, now, m.d.now)
}

// onNode makes a call about a random node, and returns the node if it is present.
func (m *model) onNode(t *rapid.T, call func(now time.Time, name string) error) *modelNode {
	name := anyNode.Draw(t, "node")
	if m.nodes[name] == nil {
		m.refused(t, ErrUnknownNode, func(now time.Time) error { return call(now, name) })
		return nil
	}
	require.NoError(t, call(m.clock, name))
	return m.nodes[name]
}

func (m *model) join(t *rapid.T) {
	n := Node{
		Name: anyNode.Draw(t, "node"), Slots: rapid.IntRange(1, 3).Draw(t, "slots"), Cores: rapid.IntRange(0, 2).Draw(t, "cores"),
		Pools: map[string]int{"x": rapid.IntRange(0, 2).Draw(t, "x")}, Capacity: anyAmount.Draw(t, "capacity"), Hardware: anyResources(t),
	}
	if m.nodes[n.Name] != nil {
		m.refused(t, ErrDuplicate, func(now time.Time) error { return m.d.Join(now, n) })
		return
	}
	require.NoError(t, m.d.Join(m.clock, n))
	m.nodes[n.Name] = &modelNode{Node: n, heard: m.clock}
}

func (m *model) heartbeat(t *rapid.T) {
	resources := anyResources(t)
	if n := m.onNode(t, func(now time.Time, name string) error { return m.d.Heartbeat(now, name, resources) }); n != nil {
		n.heard = m.clock
	}
}

func (m *model) drain(t *rapid.T) {
	if n := m.onNode(t, m.d.Drain); n != nil {
		n.draining = true
	}
}

func (m *model) leave(t *rapid.T) {
	var lost []Attempt
	if n := m.onNode(t, func(now time.Time, name string) (err error) { lost, err = m.d.Leave(now, name); return err }); n != nil {
		m.remove(t, []string{n.Name}, lost)
	}
}

func (m *model) expire(t *rapid.T) {
	var silent []string
	for name, n := range m.nodes {
		if m.clock.Sub(n.heard) > time.Minute {
			silent = append(silent, name)
		}
	}
	names, lost := m.d.Expire(m.clock)
	require.ElementsMatch(t, silent, names)
	m.remove(t, names, lost)
}

func (m *model) remove(t *rapid.T, names []string, lost []Attempt) {
	require.ElementsMatch(t, m.attempts(func(a modelAttempt) bool { return slices.Contains(names, a.Node) }), lost)
	for _, a := range lost {
		delete(m.running[a.ID].job.running, a.Task)
		delete(m.running, a.ID)
	}
	for _, name := range names {
		delete(m.nodes, name)
	}
}

func (m *model) attempts(keep func(modelAttempt) bool) (attempts []Attempt) {
	for _, id := range slices.Sorted(maps.Keys(m.running)) {
		if a := m.running[id]; keep(a) {
			attempts = append(attempts, a.Attempt)
		}
	}
	return attempts
}

func (m *model) submit(t *rapid.T) {
	j := Job{
		Name: anyJob.Draw(t, "job"), Kind: anyNode.Draw(t, "kind"), Pool: rapid.SampledFrom([]string{"", "x"}).Draw(t, "pool"),
		Priority: rapid.IntRange(0, 1).Draw(t, "priority"), Weights: anyResources(t),
	}
	if rapid.Bool().Draw(t, "demands") {
		j.Demand = anyAmount.Draw(t, "demand")
	}
	for range rapid.IntRange(1, 6).Draw(t, "tasks") {
		j.Tasks = append(j.Tasks, Task{
			Duration: rapid.SampledFrom([]time.Duration{0, 1, time.Second, time.Minute, 1<<63 - 1}).Draw(t, "duration"),
			Input:    schedule.Data{Size: rapid.Int64Range(0, 9).Draw(t, "size"), Nodes: []string{anyNode.Draw(t, "holder")}},
		})
	}
	if m.jobs[j.Name] != nil {
		m.refused(t, ErrDuplicate, func(now time.Time) error { return m.d.Submit(now, j) })
		return
	}
	require.NoError(t, m.d.Submit(m.clock, j))
	m.jobs[j.Name] = &modelJob{j, map[int]bool{}, map[int]bool{}, map[int]int{}}
}

func (m *model) cancel(t *rapid.T) {
	name := anyJob.Draw(t, "job")
	if m.jobs[name] == nil {
		m.refused(t, ErrUnknownJob, func(now time.Time) error { _, err := m.d.Cancel(now, name); return err })
		return
	}
	receipt, err := m.d.Cancel(m.clock, name)
	require.NoError(t, err)
	m.ended(t, m.jobs[name], Canceled, receipt)
}

func (m *model) ended(t *rapid.T, j *modelJob, want State, receipt Receipt) {
	require.True(t, receipt.Ended)
	require.Equal(t, want, receipt.Job.State)
	require.Equal(t, m.attempts(func(a modelAttempt) bool { return a.job == j }), receipt.Stop)
	delete(m.jobs, j.Name)
}

func (m *model) pull(t *rapid.T) {
	var a Attempt
	var ok bool
	if n := m.onNode(t, func(now time.Time, name string) (err error) { a, ok, err = m.d.Pull(now, name); return err }); n != nil {
		if n.heard = m.clock; ok {
			m.started(t, n, a)
		}
	}
}

func (m *model) started(t *rapid.T, n *modelNode, a Attempt) {
	j := m.jobs[a.Job]
	require.NotNil(t, j, "a task of a job that has ended")
	require.False(t, n.draining || j.running[a.Task] || j.done[a.Task], "%+v", a)
	require.Greater(t, a.ID, m.last)
	require.Equal(t, n.Name, a.Node)
	j.running[a.Task], m.running[a.ID], m.last = true, modelAttempt{a, j}, a.ID

	slots, room := map[string]int{"": n.Slots, "x": n.Pools["x"]}, map[string]int64{}
	maps.Copy(room, n.Capacity)
	for _, other := range m.running {
		if other.Node == n.Name {
			slots[other.job.Pool]--
			require.GreaterOrEqual(t, slots[other.job.Pool], 0)
			for resource, amount := range other.job.Demand {
				room[resource] -= amount
				require.GreaterOrEqual(t, room[resource], int64(0))
			}
		}
	}
}

func (m *model) report(t *rapid.T) {
	if len(m.running) == 0 {
		t.Skip()
	}
	m.finish(t, rapid.SampledFrom(slices.Sorted(maps.Keys(m.running))).Draw(t, "attempt"), rapid.Bool().Draw(t, "succeeds"))
}

func (m *model) finish(t *rapid.T, id AttemptID, succeeds bool) {
	a, call := m.running[id], m.d.Fail
	if succeeds {
		call = m.d.Succeed
	}
	receipt, err := call(m.clock, id)
	require.NoError(t, err)
	j := a.job
	delete(m.running, id)
	delete(j.running, a.Task)
	m.nodes[a.Node].heard = m.clock
	if succeeds {
		j.done[a.Task] = true
	} else {
		j.failures[a.Task]++
	}
	switch active := m.jobs[j.Name] == j; {
	case active && len(j.done) == len(j.Tasks):
		m.ended(t, j, Succeeded, receipt)
	case active && j.failures[a.Task] == modelFailures:
		m.ended(t, j, Failed, receipt)
	default:
		require.False(t, receipt.Ended)
	}
}

func (m *model) badReport(t *rapid.T) {
	id, want := AttemptID(rapid.Uint64Range(0, uint64(m.last)+1).Draw(t, "id")), ErrStaleAttempt
	if _, ok := m.running[id]; ok {
		t.Skip()
	} else if id == 0 || id > m.last {
		want = ErrUnknownAttempt
	}
	m.refused(t, want, func(now time.Time) error { _, err := m.d.Succeed(now, id); return err })
	m.refused(t, want, func(now time.Time) error { _, err := m.d.Fail(now, id); return err })
}

func (m *model) check(t *rapid.T) {
	s := m.d.Snapshot()
	require.Len(t, s.Jobs, len(m.jobs))
	for _, got := range s.Jobs {
		j := m.jobs[got.Name]
		require.Equal(t, [...]int{len(j.Tasks) - len(j.running) - len(j.done), len(j.running), len(j.done)}, [...]int{got.Queued, got.Running, got.Succeeded})
	}
	require.Len(t, s.Nodes, len(m.nodes))
	for _, got := range s.Nodes {
		require.Equal(t, m.attempts(func(a modelAttempt) bool { return a.Node == got.Name }), got.Running)
		require.True(t, got.Pheromone > 0 && got.Pheromone <= 2 && got.FailureRate >= 0, "%+v", got)
	}
}

// finishAll shows that no task was lost: with one node that can run anything, and the
// others pulling too, every job ends and nothing is left behind.
func (m *model) finishAll(t *rapid.T) {
	n := Node{Name: "z", Slots: 1, Pools: map[string]int{"x": 1}, Capacity: map[string]int64{"gpu": 4, "ram": 4}}
	require.NoError(t, m.d.Join(m.clock, n))
	m.nodes["z"] = &modelNode{Node: n}
	for round := 0; len(m.jobs)+len(m.running) > 0; round++ {
		require.Less(t, round, 200, "stuck at %+v", m.d.Snapshot())
		m.clock = m.clock.Add(time.Minute)
		for _, name := range slices.Sorted(maps.Keys(m.nodes)) {
			if a, ok, _ := m.d.Pull(m.clock, name); ok {
				m.started(t, m.nodes[name], a)
			}
		}
		for _, id := range slices.Sorted(maps.Keys(m.running)) {
			m.finish(t, id, true)
		}
	}
	for _, n := range m.d.nodes {
		require.Zero(t, n.suspected+n.running+int(n.used["gpu"]+n.used["ram"]))
		require.Equal(t, 1.0, n.trail.LoadFactor())
	}
	for _, p := range m.d.pools {
		require.Zero(t, p.queued+p.running+len(p.lines)+len(p.byDemand))
	}
}

func TestRandomEvents(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		d, err := New(Settings{MaxFailures: modelFailures, Evaluations: 10, Batch: 12, HalfLife: time.Minute})
		require.NoError(t, err)
		m := &model{d: d, clock: time.Unix(0, 0), nodes: map[string]*modelNode{}, jobs: map[string]*modelJob{}, running: map[AttemptID]modelAttempt{}}
		actions := map[string]func(*rapid.T){
			"": m.check, "join": m.join, "heartbeat": m.heartbeat, "submit": m.submit, "report": m.report, "bad report": m.badReport,
			"end something": func(t *rapid.T) {
				rapid.SampledFrom([]func(*rapid.T){m.expire, m.cancel, m.leave, m.drain}).Draw(t, "ending")(t)
			},
			"pull": func(t *rapid.T) { m.pull(t); m.pull(t); m.pull(t) },
			"wait": func(t *rapid.T) {
				m.clock = m.clock.Add(time.Duration(rapid.IntRange(0, 90).Draw(t, "seconds")) * time.Second)
			},
			"plan": func(t *rapid.T) {
				_, err := d.Plan(context.Background(), m.clock)
				require.NoError(t, err)
			},
		}
		for range 4 {
			t.Repeat(actions)
		}
		m.finishAll(t)
	})
}
