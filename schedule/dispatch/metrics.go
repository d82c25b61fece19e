package dispatch

import (
	"maps"
	"slices"
)

// counts holds the serial numbers and the counters.
type counts struct {
	lastID                              AttemptID
	joins, submissions, starts, batches uint64

	succeeded, failed, stopped, lost uint64 // attempts
	copies, preempted, promotions    uint64
	ended                            [4]uint64 // jobs, by state from Succeeded on
	expiries, quarantines, pauses    uint64
	waited                           float64 // the seconds before the attempts' starts
}

// A Metric is one sample in Prometheus's data model. Names, labels and meanings stay in later releases, which may add
// others.
type Metric struct {
	_ [0]func()

	// Name begins with "dispatch_", and a counter's ends in "_total".
	Name, Help string

	// Counter is true for a value that only grows, also across [Restore], and false for a gauge.
	Counter bool

	Labels map[string]string
	Value  float64
}

// Metrics returns the counters and gauges, with the samples of one name next to each other. It changes nothing,
// and looks at every node and job.
//
// The samples suit prometheus.MustNewConstMetric. Without "dispatch_" and "_total", their names and labels are:
//   - the counters jobs_submitted, attempts_started, wait_seconds, speculative_copies, preemptions, promotions,
//     node_expiries, node_quarantines, master_pauses, jobs_ended by state, and attempts_ended by outcome;
//   - the gauges reserved_nodes, nodes by state, and slots and free_slots by pool;
//   - the gauges active_jobs, queued_tasks, running_tasks, queue_age_seconds and dominant_share_ratio, by tenant.
//
// [Attempt.Waited] has each task's own wait, for a histogram.
func (d *Dispatcher) Metrics() []Metric {
	d.mu.Lock()
	defer d.mu.Unlock()
	var m metrics
	m.addCounters(&d.counts, len(d.tracker.attempts))
	m.addNodes(d.cluster)
	m.addTenants(d.queue, d.tracker.jobs)
	return m.samples
}

// metrics collects samples, each of the family that was last begun.
type metrics struct {
	family  Metric
	samples []Metric
}

func (m *metrics) counter(name, help string) *metrics {
	m.family = Metric{Name: "dispatch_" + name + "_total", Help: help, Counter: true}
	return m
}

func (m *metrics) gauge(name, help string) *metrics {
	m.family = Metric{Name: "dispatch_" + name, Help: help}
	return m
}

func (m *metrics) add(value float64) {
	sample := m.family
	sample.Value = value
	m.samples = append(m.samples, sample)
}

// addEach adds a sample for each value of a label.
func (m *metrics) addEach(label string, names []string, value func(k int) float64) {
	for k, name := range names {
		m.add(value(k))
		m.samples[len(m.samples)-1].Labels = map[string]string{label: name}
	}
}

func (m *metrics) addCounters(c *counts, running int) {
	ended := []uint64{c.succeeded, c.failed, c.stopped, c.lost}
	started := c.succeeded + c.failed + c.stopped + c.lost + uint64(running)
	m.counter("jobs_submitted", "Jobs that were submitted.").add(float64(c.submissions))
	m.counter("speculative_copies", "Speculative copies that were started.").add(float64(c.copies))
	m.counter("preemptions", "Attempts that were named for pre-emption.").add(float64(c.preempted))
	m.counter("promotions", "Times that a starving job was promoted.").add(float64(c.promotions))
	m.counter("node_expiries", "Nodes that were silent for too long.").add(float64(c.expiries))
	m.counter("node_quarantines", "Times that a node went into quarantine, or paused.").add(float64(c.quarantines))
	m.counter("master_pauses", "Times that the master was down, or silent for MaxPause.").add(float64(c.pauses))
	m.counter("attempts_started", "Attempts that nodes pulled.").add(float64(started))
	m.counter("wait_seconds", "How long those attempts had waited, in all.").add(c.waited)
	m.counter("attempts_ended", "Attempts that ended, by outcome.").addEach(
		"outcome", []string{"succeeded", "failed", "stopped", "lost"}, func(k int) float64 { return float64(ended[k]) })
	m.counter("jobs_ended", "Jobs that ended, by state.").addEach(
		"state", stateNames[Succeeded-Active:], func(k int) float64 { return float64(c.ended[k]) })
}

func (m *metrics) addNodes(c *cluster) {
	states := []string{"open", "draining", "quarantined", "paused"}
	nodes, reserved := map[string]float64{}, 0.0
	for _, n := range c.nodes {
		switch {
		case n.presence == gone:
		case n.presence == draining:
			nodes["draining"]++
		case c.health.Quarantined(&n.health):
			nodes["quarantined"]++
		case c.resting(n):
			nodes["paused"]++
		default:
			nodes["open"]++
		}
		if !n.holds.empty() {
			reserved++
		}
	}
	m.gauge("nodes", "Present nodes, by state.").addEach("state", states, func(k int) float64 { return nodes[states[k]] })
	m.gauge("reserved_nodes", "Nodes on which room is kept for a job.").add(reserved)

	pools := slices.Sorted(maps.Keys(c.pools))
	m.gauge("slots", "Slots of the nodes that are not draining.").addEach(
		"pool", pools, func(k int) float64 { return float64(c.pools[pools[k]].slots) })
	m.gauge("free_slots", "Free slots of the nodes that are not draining.").addEach(
		"pool", pools, func(k int) float64 { return float64(c.pools[pools[k]].free) })
}

func (m *metrics) addTenants(q *queue, jobs map[string]*job) {
	type load struct{ jobs, queued, running, age, share float64 }
	names := slices.Sorted(maps.Keys(q.tenants))
	loads, byTenant := make([]load, len(names)), map[*tenant]*load{}
	for k, name := range names {
		t := q.tenants[name]
		loads[k].share = t.used.DominantShare(q.capacity)
		byTenant[t] = &loads[k]
	}
	for _, j := range jobs {
		l := byTenant[j.tenant]
		l.jobs++
		l.queued += float64(j.queued + j.delayed)
		l.running += float64(j.running)
		if j.waiting() {
			l.age = max(l.age, q.clock.now-j.waitingSince())
		}
	}

	m.gauge("active_jobs", "Jobs that have not ended.").addEach(
		"tenant", names, func(k int) float64 { return loads[k].jobs })
	m.gauge("queued_tasks", "Tasks that have yet to start.").addEach(
		"tenant", names, func(k int) float64 { return loads[k].queued })
	m.gauge("running_tasks", "Tasks of active jobs that are running.").addEach(
		"tenant", names, func(k int) float64 { return loads[k].running })
	m.gauge("queue_age_seconds", "How long the oldest ready task has waited.").addEach(
		"tenant", names, func(k int) float64 { return loads[k].age })
	m.gauge("dominant_share_ratio", "The largest share held of any resource or pool.").addEach(
		"tenant", names, func(k int) float64 { return loads[k].share })
}
