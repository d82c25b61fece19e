package dispatch

import (
	"fmt"
	"maps"
	"slices"

	"github.com/metasched/metasched/schedule/dispatch/internal/resource"
)

// A cluster is the nodes, and the pools of their slots.
type cluster struct {
	nodes    []*node // present, or gone and still remembered, by serial
	byName   map[string]*node
	pools    map[string]*pool
	capacity resource.Totals // of the present nodes
}

// A pool is the slots of one name.
type pool struct {
	poolState
	id    resource.ID
	users int // nodes and jobs

	nodes       []*node // the open ones
	slots, free int     // on those
	changes     uint64  // to nodes

	jobs            int // that are waiting
	queued, running int // tasks
	jumped          int // attempts that have passed a higher priority

	// The nodes on which the latest attempts, of any pool, have ended, in a ring.
	released [64]*node
	releases uint64
}

type poolState struct {
	Name   string
	Cursor int // where the next sample of nodes begins
}

func newCluster() cluster {
	return cluster{byName: map[string]*node{}, pools: map[string]*pool{}, capacity: resource.Totals{}}
}

func (c *cluster) holdPool(name string) *pool {
	p := c.pools[name]
	if p == nil {
		p = &pool{poolState: poolState{Name: name}, id: resource.Slots(name), changes: 1}
		c.pools[name] = p
	}
	p.users++
	return p
}

func (c *cluster) dropPool(p *pool) {
	if p.users--; p.users == 0 {
		delete(c.pools, p.Name)
	}
}

func (c *cluster) present(name string) (*node, error) {
	if n := c.byName[name]; n != nil && n.Presence != gone {
		return n, nil
	}
	return nil, fmt.Errorf("%w %q", ErrUnknownNode, name)
}

func (c *cluster) remember(n *node) {
	c.nodes, c.byName[n.Spec.Name] = append(c.nodes, n), n
}

// forget drops the nodes that have been gone since before a time.
func (c *cluster) forget(before float64) {
	c.nodes = slices.DeleteFunc(c.nodes, func(n *node) bool {
		old := n.Presence == gone && n.Heard < before
		if old {
			n.estimates = nil
			delete(c.byName, n.Spec.Name)
		}
		return old
	})
}

// add makes an idle node present as its Spec describes it, and leaves it draining.
func (c *cluster) add(n *node) {
	slots := n.Spec.slots()
	for _, name := range slices.Sorted(maps.Keys(slots)) {
		p := c.holdPool(name)
		n.pools, n.capacity = append(n.pools, p), append(n.capacity, resource.Amount{ID: p.id, Value: int64(slots[name])})
	}
	n.capacity = n.capacity.With(n.Spec.Capacity)
	n.free, n.Presence = slices.Clone(n.capacity), draining
	c.capacity.Add(n.capacity)
}

// remove undoes add.
func (c *cluster) remove(n *node) {
	for _, p := range n.pools {
		c.dropPool(p)
	}
	c.capacity.Remove(n.capacity)
	n.Presence, n.pools, n.capacity, n.free = gone, nil, nil, nil
}

// open lets a draining node take work.
func (c *cluster) open(n *node) {
	n.Presence = open
	for _, p := range n.pools {
		at, _ := slices.BinarySearchFunc(p.nodes, n, bySerial)
		p.nodes = slices.Insert(p.nodes, at, n)
		p.count(n, +1)
	}
}

// drain undoes open.
func (c *cluster) drain(n *node) {
	n.Presence = draining
	for _, p := range n.pools {
		at, _ := slices.BinarySearchFunc(p.nodes, n, bySerial)
		p.nodes = slices.Delete(p.nodes, at, at+1)
		p.count(n, -1)
	}
}

func bySerial(a, b *node) int { return int(a.Serial - b.Serial) }

func (p *pool) count(n *node, sign int) {
	p.slots, p.free, p.changes = p.slots+sign*int(n.capacity.Of(p.id)), p.free+sign*int(n.free.Of(p.id)), p.changes+1
}

// occupy has a job's task take its room on a node (+1), or give it back (-1).
func (c *cluster) occupy(n *node, j *job, sign int) {
	n.free.Add(j.demand, -sign)
	if j.pool.running += sign; n.Presence == open {
		j.pool.free -= sign
	}
	if sign < 0 {
		for _, p := range n.pools {
			p.released[p.releases%uint64(len(p.released))], p.releases = n, p.releases+1
		}
	}
}
