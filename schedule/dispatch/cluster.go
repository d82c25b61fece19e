package dispatch

import (
	"cmp"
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

// available reports whether a node takes work now.
func (c *cluster) available(n *node) bool {
	return n.presence == open && c.clock.now >= c.availableFrom(n)
}

// availableFrom returns when an open node takes work. After a back-off in quarantine it takes one probe, and more once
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

// A pool is the slots of one name.
type pool struct {
	name  string
	id    resource.ID
	users int // nodes and jobs

	nodes       []*node // the open ones, by serial
	slots, free int     // on them
	changes     uint64  // to the list of nodes
	cursor      int     // where the last sample of nodes ended

	classes         []*class // of the waiting jobs
	jobs            int      // that are waiting
	queued, running int      // tasks
	reservingGangs  []*job   // some of which may no longer have reservations
}

// indexOf returns where a node is among the open ones, or would be.
func (p *pool) indexOf(n *node) int {
	at, _ := slices.BinarySearchFunc(p.nodes, n, func(a, b *node) int { return cmp.Compare(a.serial, b.serial) })
	return at
}

func (p *pool) count(n *node, sign int) {
	p.slots += sign * int(n.capacity.Of(p.id))
	p.free += sign * int(n.free.Of(p.id))
	p.changes++
}

// nextNode returns the open nodes in rotation.
func (p *pool) nextNode() *node {
	p.cursor = (p.cursor + 1) % len(p.nodes)
	return p.nodes[p.cursor]
}

// idleRoom remembers how many of a job's tasks its pool could hold if it were idle.
type idleRoom struct {
	changes uint64 // the pool's, at the time
	tasks   int    // counted only as far as the job needs
}

// roomIfIdle returns how many of a job's tasks the open nodes could hold, or at least as many as start together.
func (j *job) roomIfIdle() int {
	if j.idleRoom.changes == j.pool.changes {
		return j.idleRoom.tasks
	}
	enough := 1
	if j.gang {
		enough = len(j.tasks)
	}
	j.idleRoom = idleRoom{changes: j.pool.changes}
	for _, n := range j.pool.nodes {
		j.idleRoom.tasks += n.capacity.Holds(j.demand)
		if j.idleRoom.tasks >= enough {
			break
		}
	}
	return j.idleRoom.tasks
}

// feasible reports whether a waiting job could ever start, with the open nodes and its tenant's caps.
func (j *job) feasible() bool {
	return j.tenant.caps.Allows(j.demand) >= j.together() && j.roomIfIdle() >= j.together()
}
