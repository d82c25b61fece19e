package dispatch

import (
	"fmt"
	"maps"
	"slices"

	"github.com/metasched/metasched/schedule/dispatch/internal/health"
	"github.com/metasched/metasched/schedule/dispatch/internal/resource"
)

// A cluster is the nodes, and the pools of their slots.
type cluster struct {
	*shared
	nodes    []*node // present, or gone and still remembered, by serial
	byName   map[string]*node
	pools    map[string]*pool
	capacity resource.Totals // of the present nodes
	health   *health.Monitor
}

func newCluster(s *shared) *cluster {
	rules := health.Rules{HalfLife: s.config.halfLife, FirstPause: s.config.retryDelay, Trail: s.config.trail}
	return &cluster{
		shared:   s,
		byName:   map[string]*node{},
		pools:    map[string]*pool{},
		capacity: resource.Totals{},
		health:   health.NewMonitor(rules),
	}
}

// usePool returns a pool, which is kept until each use has been released.
func (c *cluster) usePool(name string) *pool {
	p := c.pools[name]
	if p == nil {
		p = &pool{name: name, id: resource.Slots(name), changes: 1}
		c.pools[name] = p
	}
	p.users++
	return p
}

func (c *cluster) releasePool(p *pool) {
	p.users--
	if p.users == 0 {
		delete(c.pools, p.name)
	}
}

func (c *cluster) present(name string) (*node, error) {
	if n := c.byName[name]; n != nil && n.presence != gone {
		return n, nil
	}
	return nil, fmt.Errorf("%w %q", ErrUnknownNode, name)
}

// availableTo reports whether an open node takes a job's tasks now.
func (c *cluster) availableTo(n *node, j *job) bool { return !c.resting(n) || !n.failsAt(j) }

// resting reports whether a node takes no task now of the workloads that it fails.
func (c *cluster) resting(n *node) bool { return c.clock.now < c.availableFrom(n) }

// availableFrom returns when a node takes any work. After a back-off in quarantine it takes one probe, and more once
// that has run for as long as the back-off, since a long task may take hours to succeed.
func (c *cluster) availableFrom(n *node) float64 {
	if !n.health.Failing() {
		return 0
	}
	resumes := c.health.Resumes(&n.health)
	probe := slices.IndexFunc(n.running, func(a *attempt) bool { return a.began >= resumes })
	if probe >= 0 && c.health.Quarantined(&n.health) {
		return n.running[probe].began + n.health.Backoff
	}
	return resumes
}

func (c *cluster) remember(n *node) {
	c.nodes = append(c.nodes, n)
	c.byName[n.spec.Name] = n
}

// forget drops the nodes that have been gone since before a time.
func (c *cluster) forget(before float64) {
	c.nodes = slices.DeleteFunc(c.nodes, func(n *node) bool {
		old := n.presence == gone && n.heard < before
		if old {
			n.estimates = nil
			delete(c.byName, n.spec.Name)
		}
		return old
	})
}

// add makes an idle node present as its spec describes it, and leaves it draining.
func (c *cluster) add(n *node) {
	slots := n.spec.slots()
	for _, name := range slices.Sorted(maps.Keys(slots)) {
		p := c.usePool(name)
		n.pools = append(n.pools, p)
		n.capacity = append(n.capacity, resource.Amount{ID: p.id, Value: int64(slots[name])})
	}
	capacity := n.capacity.With(n.spec.Capacity)
	both := slices.Concat(capacity, capacity) // they are read together
	n.capacity, n.free = both[:len(capacity)], both[len(capacity):]
	n.presence = draining
	c.capacity.Add(n.capacity)
	c.health.Join(&n.health)
}

// remove undoes add.
func (c *cluster) remove(n *node) {
	for _, p := range n.pools {
		c.releasePool(p)
	}
	c.capacity.Remove(n.capacity)
	c.health.Leave(&n.health)
	n.presence = gone
	n.pools, n.capacity, n.free = nil, nil, nil
}

// open lets a draining node take work.
func (c *cluster) open(n *node) {
	n.presence = open
	for _, p := range n.pools {
		p.nodes = slices.Insert(p.nodes, p.indexOf(n), n)
		p.count(n, +1)
	}
}

// drain undoes open.
func (c *cluster) drain(n *node) {
	n.presence = draining
	for _, p := range n.pools {
		at := p.indexOf(n)
		p.nodes = slices.Delete(p.nodes, at, at+1)
		p.count(n, -1)
	}
}

// occupy has a job's task take its room on a node (+1), or give it back (-1).
func (c *cluster) occupy(n *node, j *job, sign int) {
	n.free.Add(j.demand, -sign)
	j.pool.running += sign
	if n.presence != open {
		return
	}
	j.pool.free -= sign
	for _, p := range n.pools {
		for _, class := range p.classes {
			class.updateRoom(n)
		}
	}
}
