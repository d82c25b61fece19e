package dispatch

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A model keeps its own books from what the API returns, and holds the dispatcher to them. It makes every call on a
// twin too, which is saved and restored at random, and has to give the same results.
type model struct {
	t        *testing.T
	rng      *rand.Rand
	settings Settings
	d, twin  *Dispatcher
	path     string // of the log of d, or ""
	clock    time.Time
	latest   time.Time // that a call has given
	size     int       // the number of names for nodes

	nodes   map[string]*modelNode
	tenants map[string]Tenant
	jobs    map[string]*modelJob // the active ones
	ends    map[string]State     // of the latest job of each name
	running map[AttemptID]*modelAttempt
	last    AttemptID
	calls   int
}

type modelNode struct {
	Node
	heard    time.Time
	draining bool
}

type modelJob struct {
	Job
	parents          []*modelJob
	state            State
	done             map[int]bool
	failures, losses map[int]int
}

type modelAttempt struct {
	Attempt
	job     *modelJob
	stopped bool
}

// An result is what any call returns.
type result struct {
	attempt  Attempt
	ok       bool
	attempts []Attempt
	ids      []AttemptID
	names    []string
	receipts []Receipt
	count    int
	snapshot Snapshot
	metrics  []Metric
	wait     Wait
	err      error
}

// must is quicker than package require, for the long run.
func (m *model) must(holds bool, what string) {
	if !holds {
		m.t.Helper()
		m.t.Fatalf("call %d: want that %s", m.calls, what)
	}
}

// ask makes a call on both dispatchers.
func (m *model) ask(call func(*Dispatcher) result) result {
	m.calls++
	got, twins := call(m.d), call(m.twin)
	if !reflect.DeepEqual(got, twins) {
		require.Equal(m.t, fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", twins), "call %d: the twin differs", m.calls)
	}
	return got
}

// call is ask for a call that has a time and succeeds.
func (m *model) call(call func(*Dispatcher, time.Time) result) result {
	if pause := m.clock.Sub(m.latest); m.settings.MaxPause > 0 && pause > m.settings.MaxPause {
		for _, n := range m.nodes {
			n.heard = n.heard.Add(pause)
		}
	}
	m.latest = m.clock
	return m.ask(func(d *Dispatcher) result { return call(d, m.clock) })
}

// refused checks that a call gives an error. The twin does not get it, so it must change nothing, the clock included.
func (m *model) refusedCall(want error, call func(*Dispatcher, time.Time) result) {
	m.calls++
	require.ErrorIs(m.t, call(m.d, m.clock.Add(time.Hour)).err, want, "call %d", m.calls)
}

func (m *model) restore() {
	var stored bytes.Buffer
	require.NoError(m.t, m.twin.Save(&stored))
	var err error
	m.twin, err = Restore(&stored, m.settings)
	require.NoError(m.t, err)
	m.twin.clock.restored = false // the master was never away
}

// replay checks that the log, under other settings, gives the same jobs, attempts and counters.
func (m *model) replay() {
	if m.path == "" {
		return
	}
	data, err := os.ReadFile(m.path)
	require.NoError(m.t, err)
	other := Settings{MaxFailures: pick(m.rng, 1, 99), MaxLosses: pick(m.rng, 1, 99), RetryDelay: pick(m.rng, 1, time.Hour)}
	replayed, err := Restore(bytes.NewReader(data), other)
	require.NoError(m.t, err)
	require.Equal(m.t, books(m.d), books(replayed), "call %d", m.calls)
}

// books lists what a log has to keep.
func books(d *Dispatcher) (lines []string) {
	snapshot := d.Snapshot()
	for _, j := range snapshot.Jobs {
		lines = append(lines, fmt.Sprintf("%+v", j))
	}
	for _, n := range snapshot.Nodes {
		lines = append(lines, fmt.Sprint(n.Name, n.Draining))
		for _, a := range n.Running {
			lines = append(lines, fmt.Sprint(a.ID, a.Node, a.Job, a.Task, a.Payload, a.Speculative, d.tracker.attempts[a.ID].stopping))
		}
	}
	for _, metric := range d.Metrics() {
		if name := metric.Name; strings.Contains(name, "_ended") || strings.Contains(name, "_share") || strings.Contains(name, "_preempt") {
			lines = append(lines, fmt.Sprint(metric.Name, metric.Labels, metric.Value))
		}
	}
	slices.Sort(lines)
	return append(lines, fmt.Sprint(d.reports.kept))
}

func (m *model) attempts(keep func(*modelAttempt) bool) (attempts []Attempt) {
	for _, a := range m.running {
		if keep(a) {
			attempts = append(attempts, a.Attempt)
		}
	}
	slices.SortFunc(attempts, byID)
	return attempts
}

func (m *model) sameAttempts(want, got []Attempt) {
	if !reflect.DeepEqual(want, got) {
		m.t.Helper()
		require.Equal(m.t, want, got, "call %d", m.calls)
	}
}

func (m *model) rivals(a *modelAttempt) []Attempt {
	return m.attempts(func(other *modelAttempt) bool { return other != a && other.job == a.job && other.Task == a.Task })
}

// started checks a new attempt against every rule.
func (m *model) started(n *modelNode, a Attempt) {
	j := m.jobs[a.Job]
	m.must(j != nil && !j.done[a.Task] && a.ID == m.last+1 && a.Node == n.Name, "the attempt is of an unfinished task")
	m.must(a.Payload == j.Tasks[a.Task].Payload, "the payload comes back")
	m.must(!n.draining || j.Gang, "a draining node gets no work")
	m.must(!slices.ContainsFunc(j.parents, func(p *modelJob) bool { return p.state != Succeeded }), "parents go first")
	started := &modelAttempt{Attempt: a, job: j}
	if m.running[a.ID], m.last = started, a.ID; a.Speculative {
		rivals := m.rivals(started)
		m.must(m.settings.Speculation > 0 && !j.Gang && len(rivals) == 1 && rivals[0].Node != a.Node, "a copy is of one attempt elsewhere")
	} else {
		m.must(len(m.rivals(started)) == 0, "a task runs once at a time")
	}
	if j.Gang {
		wait, _ := m.d.Why(j.Name)
		m.must(wait.Reason == NotWaiting, "a gang starts whole")
	}

	slots, room := map[string]int{"": n.Slots, "x": n.Pools["x"]}, map[string]int64{}
	maps.Copy(room, n.Capacity)
	tenant, tenantSlots, tenantRAM := m.tenants[j.Tenant], 0, int64(0)
	for _, other := range m.running {
		if other.job.Tenant == j.Tenant {
			if tenantRAM += other.job.Demand["ram"]; other.job.Pool == "" {
				tenantSlots++
			}
		}
		if other.Node != n.Name {
			continue
		}
		slots[other.job.Pool]--
		m.must(slots[other.job.Pool] >= 0, "there is a slot")
		for resource, amount := range other.job.Demand {
			room[resource] -= amount
			m.must(room[resource] >= 0, "there is room")
		}
	}
	// A gang's attempt may have been given its room before the cap was set.
	m.must(j.Gang || tenant.Cap == nil || j.Demand["ram"] == 0 || tenantRAM <= tenant.Cap["ram"], "the tenant is within its cap")
	m.must(j.Gang || tenant.SlotCap == nil || j.Pool != "" || tenantSlots <= tenant.SlotCap[""], "the tenant is within its slots")
}

// ended checks the receipt of a job's end.
func (m *model) ended(j *modelJob, want State, receipt Receipt) {
	m.must(receipt.Ended && receipt.Job.State == want && receipt.Job.Name == j.Name, "the job has ended as "+want.String())
	m.stopped(m.attempts(func(a *modelAttempt) bool { return a.job == j }), receipt.Stop)
	var skipped []string
	for ending := []*modelJob{j}; len(ending) > 0; ending, want = ending[1:], Skipped {
		ending[0].state, m.ends[ending[0].Name] = want, want
		delete(m.jobs, ending[0].Name)
		for _, child := range m.jobs {
			if want != Succeeded && slices.Contains(child.parents, ending[0]) && !slices.Contains(skipped, child.Name) {
				ending, skipped = append(ending, child), append(skipped, child.Name)
			}
		}
	}
	m.must(len(skipped) == len(receipt.Skipped), "all that depends on it is skipped")
	for _, status := range receipt.Skipped {
		m.must(status.State == Skipped && slices.Contains(skipped, status.Name), "nothing else is skipped")
	}
}

func (m *model) stopped(want, got []Attempt) {
	m.sameAttempts(want, got)
	for _, a := range got {
		m.running[a.ID].stopped = true
	}
}

// restOfGang returns what has to stop when an attempt comes to nothing.
func (m *model) restOfGang(a *modelAttempt) []Attempt {
	return m.attempts(func(other *modelAttempt) bool {
		return a.job.Gang && !a.stopped && other.job == a.job && !other.stopped
	})
}

// finish reports an attempt.
func (m *model) finish(a *modelAttempt, succeeds, permanent bool) {
	got := m.call(func(d *Dispatcher, now time.Time) result {
		report := d.Fail
		if succeeds {
			report = d.Succeed
		} else if permanent {
			report = d.FailPermanently
		}
		receipt, err := report(now, a.ID)
		return result{receipts: []Receipt{receipt}, err: err}
	})
	j, receipt := a.job, got.receipts[0]
	delete(m.running, a.ID)
	m.nodes[a.Node].heard = m.clock
	m.must((got.err != nil) == (succeeds && j.done[a.Task]), "exactly one attempt at a task succeeds")
	switch {
	case j.state != Active || j.done[a.Task] || a.stopped && !succeeds:
		m.must(!receipt.Ended && receipt.Stop == nil, "nothing follows")
	case succeeds:
		if j.done[a.Task] = true; len(j.done) == len(j.Tasks) {
			m.ended(j, Succeeded, receipt)
			return
		}
		m.stopped(slices.Clip(m.attempts(func(twin *modelAttempt) bool { return twin.job == j && twin.Task == a.Task && !twin.stopped })), receipt.Stop)
		m.must(!receipt.Ended, "the job goes on")
	default:
		j.failures[a.Task]++
		mayEnd := j.failures[a.Task] >= cmp.Or(m.settings.MaxFailures, 4) && len(m.rivals(a)) == 0
		excused := m.settings.MaxFailures == 0 && !receipt.Ended
		if permanent || mayEnd && !excused {
			m.ended(j, Failed, receipt)
			return
		}
		m.stopped(m.restOfGang(a), receipt.Stop)
		m.must(!receipt.Ended, "the job goes on")
	}
}

// lose checks the attempts that a call has taken back from nodes, and the receipts that follow.
func (m *model) lose(want, got []Attempt, crashed func(node string) bool) {
	slices.SortFunc(got, byID)
	m.sameAttempts(want, got)
	doomed, broken := map[*modelJob]bool{}, map[*modelJob]bool{}
	for _, lost := range got {
		a := m.running[lost.ID]
		delete(m.running, lost.ID)
		broken[a.job] = broken[a.job] || !a.stopped
		if crashed(a.Node) && !a.job.done[a.Task] {
			a.job.losses[a.Task]++
			doomed[a.job] = doomed[a.job] || a.job.losses[a.Task] >= m.settings.MaxLosses
		}
	}
	for _, receipt := range m.ask(func(d *Dispatcher) result { return result{receipts: d.Receipts()} }).receipts {
		j := m.jobs[receipt.Job.Name]
		if receipt.Stop = slices.DeleteFunc(receipt.Stop, func(a Attempt) bool { return m.running[a.ID] == nil }); len(receipt.Stop) == 0 {
			receipt.Stop = nil // they were on another node of the same expiry
		}
		if receipt.Ended {
			m.must(doomed[j], "only a task that was lost too often fails its job")
			m.ended(j, Failed, receipt)
		} else {
			m.stopped(m.restOfGang(&modelAttempt{job: j}), receipt.Stop)
		}
	}
	for j := range broken {
		m.must(!broken[j] || len(m.restOfGang(&modelAttempt{job: j})) == 0, "a gang stops whole")
		for task, losses := range j.losses {
			twin := m.rivals(&modelAttempt{Attempt: Attempt{Task: task}, job: j})
			m.must(j.state != Active || m.settings.MaxLosses == 0 || losses <= m.settings.MaxLosses || m.settings.Speculation > 0 || len(twin) > 0, "losses are limited")
		}
	}
}

// check compares all that can be seen.
func (m *model) check() {
	got := m.ask(func(d *Dispatcher) result { return result{snapshot: d.Snapshot(), metrics: d.Metrics()} })
	m.must(len(got.snapshot.Jobs) == len(m.jobs) && len(got.snapshot.Nodes) == len(m.nodes), "jobs and nodes are listed")
	for _, status := range got.snapshot.Jobs {
		j, running := m.jobs[status.Name], map[int]bool{}
		for _, a := range m.running {
			if a.job == j && !j.done[a.Task] {
				running[a.Task] = true
			}
		}
		m.must(status.Succeeded == len(j.done) && status.Queued+status.Running+status.Succeeded == len(j.Tasks), "no task is lost")
		m.must(status.Running == len(running) || j.Gang && status.Running > len(running), "running tasks are counted")
		wait := m.ask(func(d *Dispatcher) result { wait, err := d.Why(j.Name); return result{wait: wait, err: err} }).wait
		m.must((wait.Reason == NotWaiting) == (status.Queued == 0) && wait.Detail != "", "a wait has a reason")
	}
	for _, status := range got.snapshot.Nodes {
		m.sameAttempts(m.attempts(func(a *modelAttempt) bool { return a.Node == status.Name }), status.Running)
		m.must(status.Draining == m.nodes[status.Name].draining && status.Pheromone > 0 && status.Pheromone <= 2 && status.FailureRate >= 0, "a node's figures are in range")
	}
	sums := map[string]int{}
	for _, metric := range got.metrics {
		sums[metric.Name] += int(metric.Value)
	}
	m.must(sums["dispatch_attempts_started_total"] == int(m.last) && sums["dispatch_attempts_ended_total"] == int(m.last)-len(m.running), "attempts are counted")
	m.must(sums["dispatch_jobs_submitted_total"]-sums["dispatch_jobs_ended_total"] == len(m.jobs) && sums["dispatch_nodes"] == len(m.nodes), "jobs and nodes are counted")
}
