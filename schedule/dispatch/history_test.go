package dispatch

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/schedule"
)

// A randomHistory runs a random cluster second by second, with every feature on. It keeps books of its own from what
// the calls return, against which progress_test.go checks the dispatcher's promises.
type randomHistory struct {
	t        *testing.T
	rng      *rand.Rand
	settings Settings
	d        *Dispatcher
	now      time.Time

	nodes   []*historyNode
	tenants map[string]Tenant
	streams []Job         // each is submitted again when one of its jobs ends
	jobs    []*historyJob // the active ones
	running []*historyAttempt

	waits     map[string]Wait // the answers of Why during one check
	submitted int
	failing   bool          // whether attempts may fail
	longest   time.Duration // that an attempt has run or was predicted to
}

type historyNode struct {
	Node
	draining bool
}

type historyJob struct {
	Job
	stream        int // or -1
	parents       []*historyJob
	ended         bool
	done          map[int]bool
	running       int // attempts
	starts        int
	setBack       bool      // whether a task has failed or was lost
	waitingSince  time.Time // or zero
	longerWaiting int       // how many jobs of its tenant had waited longer then
}

type historyAttempt struct {
	Attempt
	job           *historyJob
	began, ends   time.Time
	stopping      bool
	reportedAfter time.Time // if it is stopping
}

const longestTask = 8 // seconds

func newHistory(t *testing.T, seed uint64) *randomHistory {
	t.Helper()
	rng := rand.New(rand.NewPCG(seed, 2))
	h := &randomHistory{t: t, rng: rng, now: time.Unix(1e9, 0), tenants: map[string]Tenant{}}
	h.settings = Settings{
		MaxFailures: pick(rng, 0, math.MaxInt), MaxLosses: pick(rng, 0, 50), RetryDelay: 10 * time.Millisecond, HalfLife: 2 * time.Minute,
		PromoteAfter: pick(rng, 5*time.Second, time.Minute), MinRunTime: new(pick(rng, 0, 2*time.Second)),
		Speculation: pick(rng, 0, 1.5), Evaluations: 3, Batch: 8, Expiry: 24 * time.Hour, Seed: seed, FirstID: 1,
	}
	h.d = newRig(t, h.settings).Dispatcher

	size := 1 + rng.IntN(5)
	if h.oneIn(100) {
		size = 70
	}
	for k := range size {
		n := &historyNode{Node: h.anyNode(fmt.Sprint("n", k))}
		h.nodes = append(h.nodes, n)
		require.NoError(t, h.d.Join(h.now, n.Node))
	}
	for k := range pick(rng, 1, 1, 2, 2, 3, 10) {
		h.setTenant(fmt.Sprint("t", k))
	}
	for range 1 + rng.IntN(3) {
		h.streams = append(h.streams, h.anyJob(2))
		for range 2 + rng.IntN(3*size) {
			h.submit(h.streams[len(h.streams)-1], len(h.streams)-1)
		}
	}
	return h
}

func (h *randomHistory) oneIn(n int) bool { return h.rng.IntN(n) == 0 }

// must is quicker than package require, for the long run.
func (h *randomHistory) must(holds bool, format string, about ...string) {
	if !holds {
		h.t.Helper()
		h.t.Fatalf("at %v: want that %s %q", h.now.Unix()-1e9, format, about)
	}
}

func (h *randomHistory) check(err error) {
	if err != nil {
		h.t.Helper()
		h.t.Fatal(err)
	}
}

func (h *randomHistory) anyNode(name string) Node {
	return Node{
		Name: name, Slots: 1 + h.rng.IntN(4), Pools: map[string]int{"x": h.rng.IntN(3)}, Cores: pick(h.rng, 0, 0, 0, 2),
		Capacity: map[string]int64{"ram": pick[int64](h.rng, 4, 8, 8), "gpu": pick[int64](h.rng, 0, 2, 2)},
		Hardware: Hardware{CPU: pick(h.rng, 1.0, 1, 2), Bandwidth: 10},
	}
}

func (h *randomHistory) setTenant(name string) {
	t := Tenant{Name: name, Weight: pick(h.rng, 1, 1, 0.2, 5)}
	if h.oneIn(3) {
		t.Cap = map[string]int64{"ram": 2 + h.rng.Int64N(6*int64(len(h.nodes)))}
	}
	if h.oneIn(5) {
		t.SlotCap = map[string]int{"": 1 + h.rng.IntN(2*len(h.nodes))}
	}
	h.check(h.d.SetTenant(h.now, t))
	h.tenants[name] = t
}

func (h *randomHistory) anyTenant() string { return fmt.Sprint("t", h.rng.IntN(len(h.tenants))) }

// anyJob returns a job of up to so many tasks, whose guesses have nothing to do with their run times.
func (h *randomHistory) anyJob(tasks int) Job {
	j := Job{
		Kind: fmt.Sprint(h.rng.IntN(3)), Tenant: h.anyTenant(), Priority: h.rng.IntN(3), Gang: h.oneIn(4),
		Weights: cpu(1), Demand: map[string]int64{"ram": pick[int64](h.rng, 0, 1, 1, 2, 3, 8), "gpu": pick[int64](h.rng, 0, 0, 0, 1, 2)},
	}
	if h.oneIn(4) {
		j.Pool = "x"
	}
	for range 1 + h.rng.IntN(tasks) {
		input := schedule.Data{Size: h.rng.Int64N(3), Nodes: []string{h.nodes[h.rng.IntN(len(h.nodes))].Name}}
		j.Tasks = append(j.Tasks, Task{Duration: pick(h.rng, 0, 2*time.Second, 4*time.Second), Input: input})
	}
	return j
}

func (h *randomHistory) submit(spec Job, stream int) {
	h.submitted++
	j := &historyJob{Job: spec, stream: stream, done: map[int]bool{}}
	j.Name = fmt.Sprint("j", h.submitted)
	if stream < 0 && h.oneIn(4) && len(h.jobs) > 0 {
		j.parents = append(j.parents, h.jobs[h.rng.IntN(len(h.jobs))])
		j.After = []string{j.parents[0].Name}
	}
	h.check(h.d.Submit(h.now, j.Job))
	h.jobs = append(h.jobs, j)
}

func (h *randomHistory) job(name string) *historyJob {
	if at := slices.IndexFunc(h.jobs, func(j *historyJob) bool { return j.Name == name }); at >= 0 {
		return h.jobs[at]
	}
	return nil
}

func (h *randomHistory) attempt(id AttemptID) *historyAttempt {
	if at := slices.IndexFunc(h.running, func(a *historyAttempt) bool { return a.ID == id }); at >= 0 {
		return h.running[at]
	}
	return nil
}

func (h *randomHistory) forget(a *historyAttempt) {
	h.running = without(h.running, a)
	a.job.running--
}

// take applies a receipt.
func (h *randomHistory) take(receipt Receipt) {
	h.stop(receipt.Stop)
	if !receipt.Ended {
		return
	}
	for _, status := range append(receipt.Skipped, receipt.Job) {
		j := h.job(status.Name)
		j.ended = true
		h.jobs = without(h.jobs, j)
		if j.stream >= 0 && h.streams != nil {
			h.submit(h.streams[j.stream], j.stream)
		}
	}
}

// stop has attempts reported within a few seconds.
func (h *randomHistory) stop(attempts []Attempt) {
	for _, stopped := range attempts {
		if a := h.attempt(stopped.ID); a != nil && !a.stopping {
			a.stopping = true
			a.reportedAfter = h.now.Add(time.Duration(h.rng.IntN(3)) * time.Second)
		}
	}
}

func (h *randomHistory) report(a *historyAttempt, succeeds bool) {
	h.forget(a)
	report := h.d.Fail
	if succeeds {
		report = h.d.Succeed
		a.job.done[a.Task] = true
	}
	a.job.setBack = a.job.setBack || !succeeds && !a.stopping
	receipt, err := report(h.now, a.ID)
	h.check(err)
	h.take(receipt)
}

// reportDue reports the attempts that have ended. While things fail, the first node fails everything.
func (h *randomHistory) reportDue() {
	for _, a := range slices.Clone(h.running) {
		switch {
		case a.stopping && (!h.now.Before(a.reportedAfter) || !h.now.Before(a.ends)):
			h.report(a, false)
		case !h.now.Before(a.ends):
			h.report(a, !h.failing || a.Node != "n0" && !h.oneIn(8))
		}
	}
}

// pull lets every node pull, and again for as long as NextPull says so.
func (h *randomHistory) pull() {
	for round, asked := 0, true; asked; round++ {
		h.must(round < 100, "pulls come to rest")
		asked = false
		for _, n := range h.nodes {
			if at, _ := h.d.NextPull(n.Name); round == 0 || !at.After(h.now) {
				asked = true
				h.fill(n)
			}
		}
	}
}

func (h *randomHistory) fill(n *historyNode) {
	for {
		a, ok, err := h.d.Pull(h.now, n.Name)
		h.check(err)
		if !ok {
			return
		}
		j := h.job(a.Job)
		j.running++
		if !a.Speculative {
			j.starts++
			j.waitingSince = time.Time{}
		}
		takes := time.Duration(1+h.rng.IntN(longestTask)) * time.Second
		h.running = append(h.running, &historyAttempt{Attempt: a, job: j, began: h.now, ends: h.now.Add(takes)})
		h.longest = max(h.longest, takes, a.Predicted)
	}
}

// disturb does one of the things that happen to a cluster, or nothing.
func (h *randomHistory) disturb() {
	n := h.nodes[h.rng.IntN(len(h.nodes))]
	switch h.rng.IntN(24) {
	case 0:
		h.crash(n)
	case 1, 2:
		n.draining = !n.draining
		if n.draining {
			h.check(h.d.Drain(h.now, n.Name))
		} else {
			h.check(h.d.Undrain(h.now, n.Name))
		}
	case 3:
		h.setTenant(h.anyTenant())
	case 4:
		receipt, err := h.d.Cancel(h.now, h.jobs[h.rng.IntN(len(h.jobs))].Name)
		h.check(err)
		h.take(receipt)
	case 5, 6, 7, 8, 9, 10:
		h.submit(h.anyJob(min(2*len(h.nodes)+2, 20)), -1)
	}
}

// crash has a node come back as another.
func (h *randomHistory) crash(n *historyNode) {
	lost, err := h.d.Leave(h.now, n.Name)
	h.check(err)
	for _, a := range lost {
		h.attempt(a.ID).job.setBack = true
		h.forget(h.attempt(a.ID))
	}
	for _, receipt := range h.d.Receipts() {
		h.take(receipt)
	}
	*n = historyNode{Node: h.anyNode(n.Name)}
	h.check(h.d.Join(h.now, n.Node))
}

// maintain does what a master does now and then.
func (h *randomHistory) maintain() {
	if h.oneIn(30) {
		_, err := h.d.Plan(h.t.Context(), h.now)
		h.check(err)
	}
	if h.oneIn(200) {
		var stored bytes.Buffer
		h.check(h.d.Save(&stored))
		d, err := Restore(&stored, h.settings)
		h.check(err)
		h.d = d
	}
}

// queued returns how many tasks of a job are neither done nor running.
func (h *randomHistory) queued(j *historyJob) int {
	taken := maps.Clone(j.done)
	for k := 0; j.running > 0 && k < len(h.running); k++ {
		if a := h.running[k]; a.job == j {
			taken[a.Task] = true
		}
	}
	return len(j.Tasks) - len(taken)
}

// together returns how many tasks of a job would have to start at once, or 0 if none is ready.
func (h *randomHistory) together(j *historyJob) int {
	queued := h.queued(j)
	switch {
	case j.Gang && j.running > 0, len(j.parents) > 0 && !j.parents[0].ended:
		return 0
	case j.Gang:
		return queued
	}
	return min(queued, 1)
}

// A usage is an amount of each thing that a history has: slots, slots of pool x, ram and gpu.
type usage [4]int64

func (j *historyJob) usage() usage {
	if j.Pool == "x" {
		return usage{0, 1, j.Demand["ram"], j.Demand["gpu"]}
	}
	return usage{1, 0, j.Demand["ram"], j.Demand["gpu"]}
}

func (n *historyNode) capacity() usage {
	return usage{int64(n.Slots), int64(n.Pools["x"]), n.Capacity["ram"], n.Capacity["gpu"]}
}

func (h *randomHistory) caps(tenant string) usage {
	const none = 1 << 30
	t, caps := h.tenants[tenant], usage{none, none, none, none}
	if t.SlotCap != nil {
		caps[0] = int64(t.SlotCap[""])
	}
	if t.Cap != nil {
		caps[2] = t.Cap["ram"]
	}
	return caps
}

func (u usage) less(other usage, times int) usage {
	for k := range u {
		u[k] -= int64(times) * other[k]
	}
	return u
}

func (u usage) holds(demand usage) int {
	times := int64(math.MaxInt32)
	for k, need := range demand {
		if need > 0 {
			times = min(times, max(u[k], 0)/need)
		}
	}
	return int(times)
}

// room returns what is left of each node and of each tenant's caps, by name, beside the attempts that count.
func (h *randomHistory) room(counts func(*historyAttempt) bool) map[string]usage {
	room := map[string]usage{}
	for _, n := range h.nodes {
		room[n.Name] = n.capacity()
	}
	for name := range h.tenants {
		room[name] = h.caps(name)
	}
	for _, a := range h.running {
		if counts(a) {
			room[a.Node] = room[a.Node].less(a.job.usage(), 1)
			room[a.job.Tenant] = room[a.job.Tenant].less(a.job.usage(), 1)
		}
	}
	return room
}

// fits reports whether a job is ready, and could start in some room.
func (h *randomHistory) fits(j *historyJob, room map[string]usage) bool {
	need, demand, tasks := h.together(j), j.usage(), 0
	for _, n := range h.nodes {
		if !n.draining {
			tasks += room[n.Name].holds(demand)
		}
	}
	return need > 0 && tasks >= need && room[j.Tenant].holds(demand) >= need
}

func (h *randomHistory) idleRoom() map[string]usage {
	return h.room(func(*historyAttempt) bool { return false })
}
