package dispatch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/schedule/dispatch/internal/health"
	"github.com/metasched/metasched/schedule/dispatch/internal/predict"
	"github.com/metasched/metasched/schedule/dispatch/internal/resource"
)

// Hardware describes what a node offers, in CPU, Memory, Disk and Bandwidth, or how much a job cares for each.
type Hardware = aco.Resources

// A Node is a machine that runs tasks.
type Node struct {
	_ [0]func()

	// Name is unique among the present nodes, and not empty.
	Name string

	// Slots is how many tasks of jobs without a [Job.Pool] run at once, at most
	// 65,536. 0 means 1, or none if there are Pools.
	Slots int

	// Pools holds further slots, such as "map" and "reduce", that serve only the jobs
	// that name them. Nil means none.
	Pools map[string]int

	// Cores is how many tasks run at once before they slow each other down. With 1, a run time is proportional to
	// the number of running tasks, as in MAG's equation 7. Past that, and half of the slots, a large job may leave a
	// slot free rather than slow the jobs ahead of it. 0 means that tasks never slow each other.
	Cores int

	// Capacity is the amount of each resource that running tasks may demand in all.
	// A resource that it does not list is 0.
	Capacity map[string]int64

	// Hardware is what the node offers, until a heartbeat says otherwise. It sets the
	// pheromone by equation 4, and the predictions until there are run times. Bandwidth
	// is in bytes a second, where 0 makes transfers free; the rest is in any units that
	// all nodes share. The zero value counts as the best in the cluster.
	Hardware Hardware
}

const maxSlots = 1 << 16

func (n *Node) validate() error {
	if n.Name == "" {
		return metasched.Invalidf("dispatch: a node's Name is empty, want a unique one")
	}
	if err := cmp.Or(n.checkCounts(), resource.Check("Capacity", n.Capacity), n.Hardware.Validate()); err != nil {
		return metasched.Invalidf("dispatch: node %q: %w", n.Name, err)
	}
	return nil
}

func (n *Node) checkCounts() error {
	if n.Slots < 0 || n.Slots > maxSlots {
		return fmt.Errorf("its Slots is %d, want 0 to %d", n.Slots, maxSlots)
	}
	if n.Cores < 0 {
		return fmt.Errorf("its Cores is %d, want at least 0", n.Cores)
	}
	for _, name := range slices.Sorted(maps.Keys(n.Pools)) {
		if slots := n.Pools[name]; name == "" || slots < 0 || slots > maxSlots {
			return fmt.Errorf("its Pools[%q] is %d, want a name and 0 to %d slots", name, slots, maxSlots)
		}
	}
	return nil
}

// slots returns the number of slots in each pool, the unnamed one included.
func (n *Node) slots() map[string]int {
	slots := map[string]int{"": n.Slots}
	if len(n.Pools) == 0 {
		slots[""] = max(n.Slots, 1)
	}
	maps.Copy(slots, n.Pools)
	maps.DeleteFunc(slots, func(_ string, count int) bool { return count == 0 })
	return slots
}

// clone returns a copy that shares no memory with the node.
func (n Node) clone() Node {
	n.Pools, n.Capacity = maps.Clone(n.Pools), maps.Clone(n.Capacity)
	return n
}

// A presence says whether a node takes work. The numbers are stored.
type presence int

const (
	open presence = iota
	draining
	gone
)

type node struct {
	spec     Node // as it last joined, with its latest Hardware
	serial   uint64
	joins    int
	presence presence
	heard    float64

	pools          []*pool
	capacity, free resource.Vector // the slots of the pools, in their order, and then the other resources
	running        []*attempt      // oldest first
	unissued       int             // how many of them it has yet to pull
	holds          holds

	health    health.Record
	failed    []workload // in its streak
	crashes   int        // with attempts, since its last success
	crashing  bool       // whether it has lost attempts in a crash that has yet to be counted
	estimates map[*kind]*predict.Estimate

	// crowded is the integral of the crowding up to crowdedAt. The difference between
	// two readings gives an attempt's mean crowding.
	crowded, crowdedAt float64

	lastPull emptyPull
}

func (n *node) hasFreeSlot() bool {
	return slices.ContainsFunc(n.free[:len(n.pools)], func(slots resource.Amount) bool { return slots.Value > 0 })
}

// couldHold reports whether a task of a job would fit on the node if it were idle.
func (n *node) couldHold(j *job) bool { return n.capacity.Holds(j.demand) > 0 }

// crowding returns the factor by which so many running tasks slow each other.
func (n *node) crowding(running float64) float64 {
	if n.spec.Cores == 0 {
		return 1
	}
	return max(running/float64(n.spec.Cores), 1)
}

// countCrowding must precede each change to what the node runs.
func (n *node) countCrowding(now float64) {
	n.crowded += (now - n.crowdedAt) * n.crowding(float64(len(n.running)))
	n.crowdedAt = now
}

// estimate returns the node's estimate for a kind, which it adds if there is none.
func (n *node) estimate(k *kind) *predict.Estimate {
	if n.estimates == nil {
		n.estimates = map[*kind]*predict.Estimate{}
	}
	if n.estimates[k] == nil {
		n.estimates[k] = new(predict.Estimate)
	}
	return n.estimates[k]
}

// streak returns how many tasks the node has failed since its last success, at anything or at a kind, and whether it
// has ever succeeded at that kind.
func (n *node) streak(k *kind) (failures int, proven bool) {
	if e := n.estimates[k]; e != nil {
		return max(n.health.Streak, e.Failures), e.Samples > 0
	}
	return n.health.Streak, false
}
