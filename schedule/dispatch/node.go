package dispatch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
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
	// equation 7. 0 means that tasks never slow each other.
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
	if err := cmp.Or(n.checkCounts(), checkAmounts("Capacity", n.Capacity), n.Hardware.Validate()); err != nil {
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
	name     string
	seat     int // its index in Dispatcher.seats and in each kind's estimates
	presence presence
	heard    float64
	cores    int
	hardware aco.Resources

	capacity, used map[string]int64
	groups         []*slotGroup
	nextGroup      int // pools take turns, since they may compete for capacity
	running        int

	// crowded is the integral of the crowding up to crowdedAt. The difference between
	// two readings gives an attempt's mean crowding.
	crowded, crowdedAt float64

	standing
}

// A slotGroup is the slots that one node has in one pool.
type slotGroup struct {
	node    *node
	pool    *pool
	slots   int
	running []*attempt
}

// Join adds a node. One that left or expired within four times [Settings.HalfLife]
// gets back what was learnt about it. A node that restarts before it has expired
// must Leave first.
func (d *Dispatcher) Join(now time.Time, spec Node) error {
	if err := spec.validate(); err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	n := d.nodes[spec.Name]
	if n != nil && n.presence != gone {
		return fmt.Errorf("%w: node %q", ErrDuplicate, spec.Name)
	}
	d.advance(now)
	if n == nil {
		n = d.seatNode(spec.Name)
	}
	n.presence, n.heard, n.cores = open, d.now, spec.Cores
	n.capacity, n.used = maps.Clone(spec.Capacity), map[string]int64{}
	slots := spec.slots()
	for _, name := range slices.Sorted(maps.Keys(slots)) {
		b := &slotGroup{node: n, pool: d.holdPool(name), slots: slots[name]}
		b.pool.open(b)
		n.groups = append(n.groups, b)
	}
	d.setHardware(n, spec.Hardware)
	return nil
}

func (d *Dispatcher) seatNode(name string) *node {
	n := &node{name: name, seat: slices.Index(d.seats, nil), standing: newStanding(d.trail)}
	if n.seat < 0 {
		n.seat = len(d.seats)
		d.seats = append(d.seats, nil)
	}
	d.nodes[name], d.seats[n.seat] = n, n
	return n
}

func (d *Dispatcher) present(name string) (*node, error) {
	if n := d.nodes[name]; n != nil && n.presence != gone {
		return n, nil
	}
	return nil, fmt.Errorf("%w %q", ErrUnknownNode, name)
}

// Heartbeat records that a node is alive, and replaces its [Node.Hardware] unless
// hardware is zero. Pulls and reports are signs of life too.
func (d *Dispatcher) Heartbeat(now time.Time, node string, hardware aco.Resources) error {
	if err := hardware.Validate(); err != nil {
		return metasched.Invalidf("dispatch: node %q: %w", node, err)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	n, err := d.present(node)
	if err != nil {
		return err
	}
	d.advance(now)
	n.heard = d.now
	if !undescribed(hardware) {
		d.setHardware(n, hardware)
	}
	d.reviewIfDue(1)
	return nil
}

// Drain gives a node no more work. Its attempts run on and are reported as usual.
// To undo it, Leave and Join.
func (d *Dispatcher) Drain(now time.Time, node string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	n, err := d.present(node)
	if err != nil {
		return err
	}
	d.advance(now)
	n.drain()
	return nil
}

func (n *node) drain() {
	if n.presence == open {
		n.presence = draining
		for _, b := range n.groups {
			b.pool.close(b)
		}
	}
}

// Leave removes a node, and returns the attempts that it was running. Their tasks
// are queued again, and the node is not blamed.
func (d *Dispatcher) Leave(now time.Time, node string) ([]Attempt, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	n, err := d.present(node)
	if err != nil {
		return nil, err
	}
	d.advance(now)
	return d.remove(n), nil
}

// Expire removes the nodes that have been silent for longer than [Settings.Expiry],
// and returns their names and the attempts that they were running, whose tasks are
// queued again. An expiry counts as one failure of the node.
//
// Call it about as often as a node sends a heartbeat. It looks at every node.
func (d *Dispatcher) Expire(now time.Time) (nodes []string, lost []Attempt) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.advance(now)
	for _, n := range d.seats {
		switch {
		case n == nil:
		case n.presence != gone && d.now-n.heard > d.expiry:
			nodes, lost = append(nodes, n.name), append(lost, d.remove(n)...)
			n.convict()
		case n.presence == gone && d.now-n.heard > remembered*d.halfLife:
			d.forget(n)
		}
	}
	d.review()
	return nodes, lost
}

// remembered is how long a node that is gone keeps its record, in units of HalfLife.
const remembered = 4

func (d *Dispatcher) remove(n *node) (lost []Attempt) {
	n.drain()
	for _, b := range n.groups {
		for len(b.running) > 0 {
			a := b.running[0]
			lost = append(lost, a.Attempt)
			d.release(a, n.heard)
			n.trail.Release()
			d.requeue(a.task)
		}
		d.dropPool(b.pool)
	}
	n.presence, n.heard, n.groups = gone, d.now, nil
	n.refresh()
	return lost
}

func (d *Dispatcher) forget(n *node) {
	delete(d.nodes, n.name)
	d.seats[n.seat] = nil
	for _, k := range d.kinds {
		if n.seat < len(k.estimates) {
			k.estimates[n.seat] = estimate{}
		}
	}
}
