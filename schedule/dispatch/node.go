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

	// Cores is how many tasks run at once before they slow each other down. With 1,
	// a run time is proportional to the number of running tasks, as in MAG's
	// equation 7. Past that, and half of the slots, a large job
	// may leave a slot free rather than slow the jobs ahead of it. 0 means that tasks never slow each other.
	Cores int

	// Capacity is the amount of each resource that running tasks may demand in all.
	// A resource that it does not list is 0.
	Capacity map[string]int64

	// Hardware is what the node offers, until a heartbeat says otherwise. It sets the
	// pheromone by equation 4, and the predictions until there are run times. Bandwidth
	// is in bytes a second, where 0 makes transfers free; the rest is in any units that
	// all nodes share. The zero value counts as the best in the cluster.
	Hardware aco.Resources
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

type presence int

const (
	open presence = iota
	draining
	gone
)

type node struct {
	nodeState
	capacity, free resource.Vector
	pools          []*pool
	running        []*attempt // oldest first
	estimates      map[*kind]*predict.Estimate
}

type nodeState struct {
	Spec     Node // as it last joined, with its latest Hardware
	Serial   uint64
	Joins    int
	Presence presence
	Heard    float64
	Health   health.Record

	// Crowded is the integral of the crowding up to CrowdedAt. The difference between
	// two readings gives an attempt's mean crowding.
	Crowded, CrowdedAt float64
}

// available reports whether the node takes work now. In quarantine it takes one probe at a time.
func (n *node) available(now float64) bool {
	return n.Presence == open && (!n.Health.Quarantined() || now >= n.Health.Until && len(n.running) == 0)
}

// crowding returns the factor by which so many running tasks slow each other.
func (n *node) crowding(running float64) float64 {
	if n.Spec.Cores == 0 {
		return 1
	}
	return max(running/float64(n.Spec.Cores), 1)
}

// countCrowding must precede each change to what the node runs.
func (n *node) countCrowding(now float64) {
	n.Crowded += (now - n.CrowdedAt) * n.crowding(float64(len(n.running)))
	n.CrowdedAt = now
}
