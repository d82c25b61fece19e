package dispatch

import (
	"maps"
	"slices"
)

// counts holds the serial numbers and the counters.
type counts struct {
	LastID                              AttemptID
	Joins, Submissions, Starts, Batches uint64

	Succeeded, Failed, Stopped, Lost uint64 // attempts
	Copies, Preempted                uint64
	Ended                            [4]uint64 // jobs, by state from Succeeded on
	Expiries, Quarantines, Pauses    uint64
}

// A Metric is one sample in Prometheus's data model. Names, labels and meanings stay in later releases, which may add others.
type Metric struct {
	_ [0]func()

	// Name begins with "dispatch_", and that of a counter ends in "_total".
	Name, Help string

	// Counter is true for a value that only grows, also across [Restore], and false for a gauge.
	Counter bool

	Labels map[string]string
	Value  float64
}

// Metrics returns the counters and gauges, with the samples of one name next to each other. It changes nothing,
// and looks at every node and job.
func (d *Dispatcher) Metrics() (metrics []Metric) {
	d.mu.Lock()
	defer d.mu.Unlock()
	var family Metric
	counter := func(name, help string) {
		family = Metric{Name: "dispatch_" + name + "_total", Help: help, Counter: true}
	}
	gauge := func(name, help string) { family = Metric{Name: "dispatch_" + name, Help: help} }
	sample := func(value float64, label ...string) {
		m := family
		if m.Value = value; len(label) > 0 {
			m.Labels = map[string]string{label[0]: label[1]}
		}
		metrics = append(metrics, m)
	}

	c := &d.counts
	for _, plain := range []struct {
		name, help string
		count      uint64
	}{
		{"jobs_submitted", "Jobs that were submitted.", c.Submissions},
		{"speculative_copies", "Speculative copies that were started.", c.Copies},
		{"preemptions", "Attempts that were named for pre-emption.", c.Preempted},
		{"node_expiries", "Nodes that were silent for too long.", c.Expiries},
		{"node_quarantines", "Times that a node went into quarantine.", c.Quarantines},
		{"master_pauses", "Times that no call came for longer than MaxPause.", c.Pauses},
		{"attempts_started", "Attempts that nodes pulled.", c.Succeeded + c.Failed + c.Stopped + c.Lost + uint64(len(d.attempts))},
	} {
		counter(plain.name, plain.help)
		sample(float64(plain.count))
	}
	counter("attempts_ended", "Attempts that ended, by outcome.")
	for k, count := range []uint64{c.Succeeded, c.Failed, c.Stopped, c.Lost} {
		sample(float64(count), "outcome", []string{"succeeded", "failed", "stopped", "lost"}[k])
	}
	counter("jobs_ended", "Jobs that ended, by state.")
	for k, count := range c.Ended {
		sample(float64(count), "state", (Succeeded + State(k)).String())
	}

	gauge("nodes", "Present nodes, by state.")
	nodes := map[string]float64{}
	for _, n := range d.cluster.nodes {
		switch {
		case n.Presence == gone:
		case n.Presence == draining:
			nodes["draining"]++
		case n.Health.Quarantined():
			nodes["quarantined"]++
		default:
			nodes["open"]++
		}
	}
	for _, state := range []string{"open", "draining", "quarantined"} {
		sample(nodes[state], "state", state)
	}
	gauge("reserved_nodes", "Nodes on which room is kept for a job.")
	sample(float64(len(d.reservations.byNode)))

	pools := slices.Sorted(maps.Keys(d.cluster.pools))
	for _, g := range []struct {
		name, help string
		value      func(*pool) int
	}{
		{"slots", "Slots of the nodes that are not draining.", func(p *pool) int { return p.slots }},
		{"free_slots", "Free slots of the nodes that are not draining.", func(p *pool) int { return p.free }},
	} {
		gauge(g.name, g.help)
		for _, name := range pools {
			sample(float64(g.value(d.cluster.pools[name])), "pool", name)
		}
	}

	type load struct{ jobs, queued, running int }
	loads := map[*tenant]load{}
	for _, j := range d.jobs {
		l := loads[j.tenant]
		loads[j.tenant] = load{l.jobs + 1, l.queued + j.queued, l.running + j.Running}
	}
	tenants := slices.Sorted(maps.Keys(d.queue.tenants))
	for _, g := range []struct {
		name, help string
		value      func(*tenant) float64
	}{
		{"active_jobs", "Jobs that have not ended.", func(t *tenant) float64 { return float64(loads[t].jobs) }},
		{"queued_tasks", "Tasks that have yet to start.", func(t *tenant) float64 { return float64(loads[t].queued) }},
		{"running_tasks", "Tasks of active jobs that are running.", func(t *tenant) float64 { return float64(loads[t].running) }},
		{"dominant_share_ratio", "The largest share held of any resource or pool.", func(t *tenant) float64 { return t.used.DominantShare(d.cluster.capacity) }},
	} {
		gauge(g.name, g.help)
		for _, name := range tenants {
			sample(g.value(d.queue.tenants[name]), "tenant", name)
		}
	}
	return metrics
}
