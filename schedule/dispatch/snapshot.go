package dispatch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/metasched/metasched/aco"
)

// State is where a job stands. Later releases may add states.
type State int

// The states of a job.
const (
	Active    State = iota + 1 // some tasks have yet to succeed
	Succeeded                  // every task succeeded
	Failed                     // a task failed Settings.MaxFailures times, or was lost MaxLosses times
	Canceled                   // the caller ended it
	Skipped                    // a job that it came after ended without success
)

// String returns the state in a word.
func (s State) String() string {
	if s < Active || s > Skipped {
		return fmt.Sprintf("State(%d)", int(s))
	}
	return [...]string{"active", "succeeded", "failed", "canceled", "skipped"}[s-Active]
}

// JobStatus describes a job. While it is active, the three counts add up to its tasks.
type JobStatus struct {
	_ [0]func()

	Name, Pool                 string
	State                      State
	Queued, Running, Succeeded int
	Tenant                     string
}

func (j *job) status() JobStatus {
	return JobStatus{Name: j.Name, Pool: j.pool.Name, Tenant: j.tenant.Spec.Name, State: j.State, Queued: j.queued, Running: j.Running, Succeeded: j.Succeeded}
}

// NodeStatus describes a node and what has been learnt about it.
type NodeStatus struct {
	_ [0]func()

	Name     string
	Draining bool

	// Quarantined is true for a node that has failed several tasks in a row, and gets only a probe now and then.
	Quarantined bool

	// Running holds the node's attempts, oldest first.
	Running []Attempt

	// Planned counts the queued tasks that are planned for the node.
	Planned int

	// Pheromone is τ for a job that weighs all resources equally.
	Pheromone float64

	// FailureRate is the estimated number of failures per second of an attempt.
	FailureRate float64

	// Pace holds, for each kind that has succeeded on any node, the predicted run time
	// over [Task.Duration], for a task that runs alone and needs no transfer. If the snapshot
	// would have over a million of these, it has only the kinds that succeeded on this node.
	Pace map[string]float64
}

// A Snapshot is a copy of a dispatcher's state.
type Snapshot struct {
	_ [0]func()

	// Nodes holds the present nodes, by name.
	Nodes []NodeStatus

	// Jobs holds the active jobs by pool and tenant, and then in the order in which
	// they are served. Those with nothing to start come last.
	Jobs []JobStatus
}

// Snapshot returns the state as of the latest time that the dispatcher was given. It
// changes nothing, and looks at every node, job and kind.
func (d *Dispatcher) Snapshot() Snapshot {
	d.mu.Lock()
	defer d.mu.Unlock()
	var s Snapshot
	planned := map[*node]int{}
	for _, j := range slices.SortedFunc(maps.Values(d.jobs), listedEarlier) {
		s.Jobs = append(s.Jobs, j.status())
		for _, b := range j.planned {
			if b.stands() {
				planned[b.node]++
			}
		}
	}
	learnt := slices.DeleteFunc(slices.Collect(maps.Values(d.predictor.kinds)), func(k *kind) bool { return k.Samples == 0 })
	for _, name := range slices.Sorted(maps.Keys(d.cluster.byName)) {
		n, kinds := d.cluster.byName[name], learnt
		if n.Presence == gone {
			continue
		}
		if len(learnt) > mostPaces/d.health.Present {
			kinds = slices.DeleteFunc(slices.Collect(maps.Keys(n.estimates)), func(k *kind) bool { return n.estimates[k].Samples == 0 })
		}
		s.Nodes = append(s.Nodes, d.nodeStatus(n, planned[n], kinds))
	}
	return s
}

const mostPaces = 1_000_000

func listedEarlier(a, b *job) int {
	if order := cmp.Or(cmp.Compare(a.pool.Name, b.pool.Name), cmp.Compare(a.tenant.Spec.Name, b.tenant.Spec.Name)); order != 0 {
		return order
	}
	switch {
	case a.waiting() && b.waiting():
		return inOrder(a, b)
	case a.waiting():
		return -1
	case b.waiting():
		return +1
	}
	return cmp.Or(cmp.Compare(b.Priority, a.Priority), cmp.Compare(a.Serial, b.Serial))
}

func (d *Dispatcher) nodeStatus(n *node, planned int, kinds []*kind) NodeStatus {
	status := NodeStatus{
		Name:        n.Spec.Name,
		Draining:    n.Presence == draining,
		Quarantined: n.Health.Quarantined(),
		Planned:     planned,
		Pheromone:   n.Health.Level() * d.predictor.fitness(n, aco.Resources{}),
		FailureRate: d.health.FailureRate(&n.Health),
		Pace:        make(map[string]float64, len(kinds)),
	}
	for _, a := range n.running {
		if a.ID != 0 {
			status.Running = append(status.Running, a.public())
		}
	}
	slices.SortFunc(status.Running, byID)
	for _, k := range kinds {
		status.Pace[k.Name] = d.predictor.pace(k, n, d.predictor.fitness(n, k.Weights), d.clock.Now)
	}
	return status
}
