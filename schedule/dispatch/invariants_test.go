package dispatch

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/internal/longtest"
	"github.com/metasched/metasched/schedule"
)

var events = flag.Int("events", longtest.Count(50_000, 150_000), "how many calls the test of random events makes")

func (m *model) oneIn(n int) bool { return m.rng.IntN(n) == 0 }
func (m *model) anyNode() string  { return fmt.Sprint("n", m.rng.IntN(m.size)) }
func (m *model) anyJob() string   { return fmt.Sprint("j\xff", m.rng.IntN(6+m.size)) }
func (m *model) anyTenant() string {
	return []string{"", "", "red", "blue"}[m.rng.IntN(4)]
}

func (m *model) anyAmounts(most int64) map[string]int64 {
	return map[string]int64{"ram": m.rng.Int64N(most + 1), "gpu": m.rng.Int64N(3) * m.rng.Int64N(2)}
}

func (m *model) anyResources() Hardware {
	if m.oneIn(200) {
		return Hardware{CPU: pick(m.rng, 1e-300, 1e300), Bandwidth: pick(m.rng, 1e-300, 1e300)}
	}
	return Hardware{CPU: pick(m.rng, 0.0, 1, 2), Bandwidth: pick(m.rng, 0.0, 1, 2)}
}

// onNode makes a call about a node, and returns the node if it is present.
func (m *model) onNode(name string, call func(d *Dispatcher, now time.Time) result) (*modelNode, result) {
	if m.nodes[name] == nil {
		m.refusedCall(ErrUnknownNode, call)
		return nil, result{}
	}
	got := m.call(call)
	m.must(got.err == nil, "the node is known")
	return m.nodes[name], got
}

func (m *model) joinAs(n Node) {
	join := func(d *Dispatcher, now time.Time) result { return result{err: d.Join(now, n)} }
	if m.nodes[n.Name] != nil {
		m.refusedCall(ErrDuplicate, join)
		return
	}
	m.must(m.call(join).err == nil, "the node joins")
	m.nodes[n.Name] = &modelNode{Node: n, heard: m.clock}
}

func (m *model) join() {
	m.joinAs(Node{
		Name: m.anyNode(), Slots: 1 + m.rng.IntN(4), Cores: m.rng.IntN(3), Pools: map[string]int{"x": m.rng.IntN(3)},
		Capacity: m.anyAmounts(8), Hardware: m.anyResources(),
	})
}

func (m *model) heartbeat() {
	name, hardware := m.anyNode(), m.anyResources()
	if n, _ := m.onNode(name, func(d *Dispatcher, now time.Time) result { return result{err: d.Heartbeat(now, name, hardware)} }); n != nil {
		n.heard = m.clock
	}
}

func (m *model) drain() {
	name, call, draining := m.anyNode(), (*Dispatcher).Undrain, m.oneIn(4)
	if draining {
		call = (*Dispatcher).Drain
	}
	if n, _ := m.onNode(name, func(d *Dispatcher, now time.Time) result { return result{err: call(d, now, name)} }); n != nil {
		n.draining = draining
	}
}

func (m *model) remove(names []string, lost []Attempt) {
	m.lose(m.attempts(func(a *modelAttempt) bool { return slices.Contains(names, a.Node) }), lost, func(name string) bool { return !m.nodes[name].draining })
	for _, name := range names {
		delete(m.nodes, name)
	}
}

func (m *model) leave() {
	name := m.anyNode()
	if n, got := m.onNode(name, func(d *Dispatcher, now time.Time) (a result) { a.attempts, a.err = d.Leave(now, name); return a }); n != nil {
		m.remove([]string{name}, got.attempts)
	}
}

func (m *model) expire() {
	got := m.call(func(d *Dispatcher, now time.Time) (a result) { a.names, a.attempts = d.Expire(now); return a })
	for name, n := range m.nodes {
		m.must(slices.Contains(got.names, name) == (m.clock.Sub(n.heard) > m.settings.Expiry), "just the silent nodes expire")
	}
	m.remove(got.names, got.attempts)
}

func (m *model) reconcile() {
	name, has := m.anyNode(), []AttemptID{m.last + 1}
	var forgotten []Attempt
	for _, a := range m.attempts(func(a *modelAttempt) bool { return a.Node == name }) {
		if m.oneIn(3) {
			forgotten = append(forgotten, a)
		} else {
			has = append(has, a.ID)
		}
	}
	n, got := m.onNode(name, func(d *Dispatcher, now time.Time) (a result) {
		a.attempts, a.ids, a.err = d.Reconcile(now, name, has)
		return a
	})
	if n != nil {
		n.heard = m.clock
		m.must(slices.Equal(got.ids, has[:1]), "the node stops what is not on the books")
		m.lose(forgotten, got.attempts, func(string) bool { return false })
	}
}

func (m *model) setTenantAs(t Tenant) {
	m.must(m.call(func(d *Dispatcher, now time.Time) result { return result{err: d.SetTenant(now, t)} }).err == nil, "the tenant is set")
	m.tenants[t.Name] = t
}

func (m *model) setTenant() {
	t := Tenant{Name: m.anyTenant(), Weight: pick(m.rng, 0, 0.5, 3)}
	if m.oneIn(3) {
		t.Cap, t.SlotCap = map[string]int64{"ram": m.rng.Int64N(12)}, map[string]int{"": m.rng.IntN(2 * m.size)}
	}
	m.setTenantAs(t)
}

func (m *model) submit() {
	j := &modelJob{state: Active, done: map[int]bool{}, failures: map[int]int{}, losses: map[int]int{}, Job: Job{
		Name: m.anyJob(), Kind: m.anyTenant(), Pool: []string{"", "", "x"}[m.rng.IntN(3)], Tenant: m.anyTenant(),
		Priority: m.rng.IntN(3), Weights: m.anyResources(), Gang: m.oneIn(5),
	}}
	if !m.oneIn(3) {
		j.Demand = m.anyAmounts(5)
	}
	for range 1 + m.rng.IntN(2+m.size) {
		task := Task{
			Payload:  m.anyJob(),
			Duration: pick(m.rng, 0, time.Second, 5*time.Second, time.Minute),
			Input:    schedule.Data{Size: m.rng.Int64N(9), Nodes: []string{m.anyNode()}},
		}
		if m.oneIn(300) {
			task.Duration = pick(m.rng, 1, forever)
		}
		j.Tasks = append(j.Tasks, task)
	}
	var want error
	for want == nil && m.oneIn(4) {
		name := m.anyJob()
		switch _, remembered := m.d.tracker.outcomes.byName[name]; {
		case m.jobs[name] != nil:
			j.parents = append(j.parents, m.jobs[name])
		case !remembered:
			want = ErrUnknownJob
		case m.ends[name] != Succeeded:
			want = ErrParentFailed
		}
		j.After = append(j.After, name)
	}
	if m.jobs[j.Name] != nil {
		want = ErrDuplicate
	}
	submit := func(d *Dispatcher, now time.Time) result { return result{err: d.Submit(now, j.Job)} }
	if want != nil {
		m.refusedCall(want, submit)
		return
	}
	m.must(m.call(submit).err == nil, "the job is taken")
	m.jobs[j.Name] = j
}

func (m *model) cancel() {
	name := m.anyJob()
	cancel := func(d *Dispatcher, now time.Time) result {
		receipt, err := d.Cancel(now, name)
		return result{receipts: []Receipt{receipt}, err: err}
	}
	if m.jobs[name] == nil {
		m.refusedCall(ErrUnknownJob, cancel)
		return
	}
	m.ended(m.jobs[name], Canceled, m.call(cancel).receipts[0])
}

func (m *model) pullFor(name string) bool {
	n, got := m.onNode(name, func(d *Dispatcher, now time.Time) (a result) { a.attempt, a.ok, a.err = d.Pull(now, name); return a })
	if n != nil {
		if n.heard = m.clock; got.ok {
			m.started(n, got.attempt)
		}
	}
	return got.ok
}

func (m *model) preempt() {
	for _, victim := range m.call(func(d *Dispatcher, now time.Time) result { return result{attempts: d.Preempt(now)} }).attempts {
		a := m.running[victim.ID]
		m.must(!a.stopped && slices.ContainsFunc(slices.Collect(maps.Values(m.jobs)), func(j *modelJob) bool {
			return j.Tenant != a.job.Tenant || j.Priority > a.job.Priority
		}), "some job has a better right than the victim")
		a.stopped = true
	}
	for _, a := range m.running {
		m.must(!a.stopped || len(m.restOfGang(&modelAttempt{job: a.job})) == 0, "a gang stops whole")
	}
}

// report fails everything on the node n0.
func (m *model) report() {
	if ids := slices.Sorted(maps.Keys(m.running)); len(ids) > 0 {
		a := m.running[ids[m.rng.IntN(len(ids))]]
		m.finish(a, a.Node != "n0" && !m.oneIn(5), m.oneIn(30))
	}
}

func (m *model) badReport() {
	id, want := AttemptID(m.rng.Uint64N(uint64(m.last)+2)), ErrStaleAttempt
	if id == 0 || id > m.last {
		want = ErrUnknownAttempt
	}
	if m.running[id] == nil {
		m.refusedCall(want, func(d *Dispatcher, now time.Time) result {
			_, succeedErr := d.Succeed(now, id)
			_, failErr := d.Fail(now, id)
			m.must(errors.Is(failErr, want), "Fail is refused too")
			return result{err: succeedErr}
		})
	}
}

func (m *model) plan() {
	got := m.call(func(d *Dispatcher, now time.Time) (a result) { a.count, a.err = d.Plan(m.t.Context(), now); return a })
	require.NoError(m.t, got.err)
}

func (m *model) wait() {
	m.clock = m.clock.Add(time.Duration(m.rng.IntN(2000)) * time.Millisecond)
	if m.oneIn(200) {
		m.clock = m.clock.Add(10 * time.Minute)
		if m.oneIn(2) {
			m.expire()
		}
	}
}

// finishAll shows that no task was lost and nothing is deadlocked: with one node that can run anything, and the
// others pulling too, every job ends and nothing is left behind.
func (m *model) finishAll() {
	m.joinAs(Node{Name: "z", Slots: 64, Pools: map[string]int{"x": 64}, Capacity: map[string]int64{"gpu": 128, "ram": 320}})
	for _, name := range slices.Sorted(maps.Keys(m.tenants)) {
		m.setTenantAs(Tenant{Name: name})
	}
	for round := 0; len(m.jobs)+len(m.running) > 0; round++ {
		require.Less(m.t, round, 200, "stuck")
		m.clock = m.clock.Add(time.Minute)
		for _, name := range slices.Sorted(maps.Keys(m.nodes)) {
			for m.pullFor(name) {
				continue
			}
		}
		for _, id := range slices.Sorted(maps.Keys(m.running)) {
			m.finish(m.running[id], true, false)
		}
	}
	m.check()
	for _, d := range []*Dispatcher{m.d, m.twin} {
		requireNothingLeft(m.t, d)
	}
}

// requireNothingLeft checks the books of a dispatcher whose jobs and attempts have all ended.
func requireNothingLeft(tb testing.TB, d *Dispatcher) {
	tb.Helper()
	for _, n := range d.cluster.nodes {
		require.Zero(tb, n.health.Open+len(n.running)+n.unissued+int(n.health.Trail().Running))
		require.Equal(tb, n.capacity, n.free)
		require.True(tb, n.holds.empty())
	}
	for _, p := range d.cluster.pools {
		require.Equal(tb, [5]int{0, 0, 0, 0, p.slots}, [5]int{len(p.classes), p.jobs, p.queued, p.running, p.free})
	}
	for _, tenant := range d.queue.tenants {
		require.Zero(tb, tenant.jobs+len(tenant.used)+len(tenant.protected)+len(tenant.claimed)+len(tenant.claimants))
		require.True(tb, tenant.weight() != 1 || len(tenant.caps) > 0, "a tenant without settings is forgotten")
	}
	require.Zero(tb, len(d.queue.busy)+len(d.tracker.attempts)+len(d.admission.aging.starving))
	require.True(tb, d.queue.turns.Empty() && d.retries.delayed.Empty())
}

func newModel(t *testing.T, seed uint64) *model {
	t.Helper()
	rng := rand.New(rand.NewPCG(seed, 1))
	m := &model{
		t: t, rng: rng, size: pick(rng, 2, 4, 4, 8, 45), clock: time.Unix(1e9, 0), latest: time.Unix(1e9, 0),
		nodes: map[string]*modelNode{}, tenants: map[string]Tenant{}, jobs: map[string]*modelJob{}, ends: map[string]State{}, running: map[AttemptID]*modelAttempt{},
		settings: Settings{
			MaxFailures: pick(rng, 2, 4, 9), MaxLosses: pick(rng, 1, 2, 5), RetryDelay: pick(rng, time.Millisecond, time.Second),
			PromoteAfter: pick(rng, time.Second, time.Minute), MinRunTime: new(pick(rng, 0, 5*time.Second)),
			Speculation: pick(rng, 0, 1.0), Evaluations: 5, Batch: 12, FirstID: 1, HalfLife: pick(rng, time.Minute, time.Hour),
			Expiry: time.Minute + time.Microsecond, MaxPause: pick(rng, 0, 30*time.Second+time.Microsecond),
		},
	}
	if m.oneIn(3) {
		m.settings.MaxFailures, m.settings.MaxLosses = 0, 0
	}
	m.d, m.twin = newRig(t, m.settings).Dispatcher, newRig(t, m.settings).Dispatcher
	if seed%4 == 0 {
		m.path = filepath.Join(t.TempDir(), "log")
		m.d = openRig(t, m.path, m.settings).Dispatcher
	}
	for range 2 * m.size {
		m.join()
	}
	return m
}

func TestRandomEvents(t *testing.T) {
	seen := map[string]float64{}
	for seed, calls := uint64(0), 0; calls < *events && !t.Failed(); seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := newModel(t, seed)
			var actions []func()
			for _, a := range []struct {
				weight int
				do     func()
			}{
				{120, func() { m.pullFor(m.anyNode()) }}, {45, m.report}, {20, m.submit}, {20, m.wait}, {10, m.heartbeat}, {10, m.join}, {4, m.drain},
				{3, m.preempt}, {3, m.cancel}, {3, m.check}, {2, m.expire}, {2, m.plan}, {1, m.leave}, {1, m.reconcile}, {1, m.setTenant}, {1, m.badReport}, {1, m.restore}, {1, m.replay},
			} {
				actions = append(actions, slices.Repeat([]func(){a.do}, a.weight)...)
			}
			for range 3000 {
				actions[m.rng.IntN(len(actions))]()
			}
			for _, metric := range m.d.Metrics() {
				seen[fmt.Sprint(metric.Name, metric.Labels)] += metric.Value
			}
			m.finishAll()
			calls += m.calls
		})
	}
	for name, sum := range seen {
		if strings.Contains(name, "state:paused") {
			continue // it takes an outage at the moment of the sample
		}
		require.Positive(t, sum, "the events never gave %s", name)
	}
}
