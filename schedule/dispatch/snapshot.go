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
	Failed                     // a task failed Settings.MaxFailures times
	Canceled                   // the caller ended it
)

// String returns the state in a word.
func (s State) String() string {
	if s < Active || s > Canceled {
		return fmt.Sprintf("State(%d)", int(s))
	}
	return [...]string{"active", "succeeded", "failed", "canceled"}[s-Active]
}

// JobStatus describes a job. While it is active, the three counts add up to its tasks.
type JobStatus struct {
	_ [0]func()

	Name, Pool                 string
	State                      State
	Queued, Running, Succeeded int
}

func (j *job) status() JobStatus {
	return JobStatus{Name: j.name, Pool: j.pool.name, State: j.state, Queued: j.queued, Running: j.running, Succeeded: j.succeeded}
}

// NodeStatus describes a node and what has been learnt about it.
type NodeStatus struct {
	_ [0]func()

	Name     string
	Draining bool

	// Running holds the node's attempts, oldest first.
	Running []Attempt

	// Planned counts the queued tasks that are planned for the node.
	Planned int

	// Pheromone is τ for a job that weighs all resources equally.
	Pheromone float64

	// FailureRate is the estimated number of failures per second of an attempt.
	FailureRate float64

	// Pace holds, for each kind that has succeeded on any node, the predicted run time
	// over [Task.Duration], for a task that runs alone and needs no transfer.
	Pace map[string]float64
}

// A Snapshot is a copy of a dispatcher's state.
type Snapshot struct {
	_ [0]func()

	// Nodes holds the present nodes, by name.
	Nodes []NodeStatus

	// Jobs holds the active jobs by pool, and within a pool in the order in which
	// they are served. Those with nothing queued come last.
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
				planned[b.group.node]++
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.nodes)) {
		if n := d.nodes[name]; n.presence != gone {
			s.Nodes = append(s.Nodes, d.nodeStatus(n, planned[n]))
		}
	}
	return s
}

func listedEarlier(a, b *job) int {
	return cmp.Or(cmp.Compare(a.pool.name, b.pool.name), min(b.queued, 1)-min(a.queued, 1), servedLater(b, a))
}

func (d *Dispatcher) nodeStatus(n *node, planned int) NodeStatus {
	status := NodeStatus{
		Name:        n.name,
		Draining:    n.presence == draining,
		Planned:     planned,
		Pheromone:   n.level * d.fitness(n, aco.Resources{}),
		FailureRate: d.failureRate(n),
		Pace:        map[string]float64{},
	}
	for _, b := range n.groups {
		for _, a := range b.running {
			status.Running = append(status.Running, a.Attempt)
		}
	}
	slices.SortFunc(status.Running, byID)
	for name, k := range d.kinds {
		if k.samples > 0 {
			status.Pace[name] = d.pace(k, n, d.fitness(n, k.weights))
		}
	}
	return status
}
