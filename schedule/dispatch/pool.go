package dispatch

import (
	"cmp"
	"slices"

	"github.com/metasched/metasched/schedule/dispatch/internal/resource"
)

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
