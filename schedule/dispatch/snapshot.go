package dispatch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// State is where a job stands. Later releases may add states.
type State int

// The states of a job.
const (
	Active    State = iota + 1 // some tasks have yet to succeed
	Succeeded                  // every task succeeded
	Failed                     // a task failed permanently or MaxFailures times, or was lost MaxLosses times
	Canceled                   // the caller ended it
	Skipped                    // a job that it came after ended without success
)

// String returns the state in a word.
func (s State) String() string {
	if s < Active || s > Skipped {
		return fmt.Sprintf("State(%d)", int(s))
	}
	return stateNames[s-Active]
}

var stateNames = []string{"active", "succeeded", "failed", "canceled", "skipped"}

// JobStatus describes a job. While it is active, the three counts add up to its tasks.
type JobStatus struct {
	_ [0]func()

	Name, Pool                 string
	State                      State
	Queued, Running, Succeeded int
	Tenant                     string
}

func (j *job) status() JobStatus {
	return JobStatus{
		Name:      j.name,
		Pool:      j.pool.name,
		Tenant:    j.tenant.spec.Name,
		State:     j.state,
		Queued:    j.queued + j.delayed,
		Running:   j.running,
		Succeeded: j.succeeded,
	}
}

// Status returns where a job stands. Of one that has ended it has only the name and the state, and for as long as
// [Job.After] may name it. Any other name gives [ErrUnknownJob].
func (d *Dispatcher) Status(job string) (JobStatus, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if j := d.tracker.jobs[job]; j != nil {
		return j.status(), nil
	}
	if ended := d.tracker.outcomes.byName[job]; ended != nil {
		return JobStatus{Name: job, State: ended.state}, nil
	}
	return JobStatus{}, fmt.Errorf("%w %q", ErrUnknownJob, job)
}

// NodeStatus describes a node and what has been learnt about it.
type NodeStatus struct {
	_ [0]func()

	Name     string
	Draining bool

	// Quarantined is true for a node that has failed several tasks in a row, while most others have not. Of work like
	// that it gets only a probe now and then. It stays true until a success, or until those jobs have failed.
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
	// the last pull found them. Those with nothing to start come last.
	Jobs []JobStatus
}

// Snapshot returns the state as of the latest time that the dispatcher was given. It
// changes nothing, and looks at every node, job and kind.
func (d *Dispatcher) Snapshot() Snapshot {
	d.mu.Lock()
	defer d.mu.Unlock()
	var s Snapshot
	planned := map[*node]int{}
	for _, j := range slices.SortedFunc(maps.Values(d.tracker.jobs), listedEarlier) {
		s.Jobs = append(s.Jobs, j.status())
		for _, b := range j.planned {
			if b.stands() {
				planned[b.node]++
			}
		}
	}
	learnt := slices.Collect(maps.Values(d.estimator.predictor.kinds))
	learnt = slices.DeleteFunc(learnt, func(k *kind) bool { return k.Samples == 0 })
	for _, name := range slices.Sorted(maps.Keys(d.cluster.byName)) {
		n, kinds := d.cluster.byName[name], learnt
		if n.presence == gone {
			continue
		}
		if len(learnt) > mostPaces/d.cluster.health.Present() {
			kinds = slices.Collect(maps.Keys(n.estimates))
			kinds = slices.DeleteFunc(kinds, func(k *kind) bool { return n.estimates[k].Samples == 0 })
		}
		s.Nodes = append(s.Nodes, d.estimator.nodeStatus(n, planned[n], kinds))
	}
	return s
}

const mostPaces = 1_000_000

func listedEarlier(a, b *job) int {
	order := cmp.Or(cmp.Compare(a.pool.name, b.pool.name), cmp.Compare(a.tenant.spec.Name, b.tenant.spec.Name))
	switch {
	case order != 0:
		return order
	case a.waiting() && b.waiting():
		return a.position.order.Key.Compare(b.position.order.Key)
	case a.waiting():
		return -1
	case b.waiting():
		return +1
	}
	return cmp.Or(cmp.Compare(b.priority, a.priority), cmp.Compare(a.serial, b.serial))
}

func (es *estimator) nodeStatus(n *node, planned int, kinds []*kind) NodeStatus {
	status := NodeStatus{
		Name:        n.spec.Name,
		Draining:    n.presence == draining,
		Quarantined: es.health.Quarantined(&n.health),
		Planned:     planned,
		Pheromone:   n.health.Level() * es.predictor.fitness(n, Hardware{}),
		FailureRate: es.health.FailureRate(&n.health),
		Pace:        make(map[string]float64, len(kinds)),
	}
	for _, a := range n.running {
		if a.id != 0 {
			status.Running = append(status.Running, a.public())
		}
	}
	slices.SortFunc(status.Running, byID)
	for _, k := range kinds {
		status.Pace[k.name] = es.predictor.pace(k, n, es.predictor.fitness(n, k.weights), es.clock.now)
	}
	return status
}
