package dispatch

import (
	"cmp"
	"slices"
)

// gangSeats remembers for how many of a gang's tasks its pool has room, to spare looks at every node.
type gangSeats struct {
	changes uint64 // the pool's, when the figures were worked out
	idle    int    // if the nodes were idle

	// Now there is room for at most free, as of so many of the pool's releases.
	free     int
	releases uint64
}

// feasible reports whether a job could ever start, with the open nodes and its tenant's caps. Of one that is no gang, it
// checks only the caps.
func feasible(j *job) bool {
	if _, over := j.tenant.overCap(j, nil); over || !j.Gang {
		return !over
	}
	if s := &j.seats; s.changes != j.pool.changes {
		*s = gangSeats{changes: j.pool.changes, free: len(j.tasks)}
		for k := 0; k < len(j.pool.nodes) && s.idle < len(j.tasks); k++ {
			s.idle += j.pool.nodes[k].capacity.Holds(j.demand)
		}
	}
	return j.seats.idle >= j.queued
}

// mayFit is false only if the pool has no room for a whole gang now. Only nodes that have released a task can have gained any.
func mayFit(j *job) bool {
	p, s := j.pool, &j.seats
	if p.releases-s.releases > uint64(len(p.released)) {
		s.free = len(j.tasks)
	}
	for ; s.releases < p.releases && s.free < len(j.tasks); s.releases++ {
		s.free += p.released[s.releases%uint64(len(p.released))].free.Holds(j.demand)
	}
	return min(p.free, s.free) >= j.queued
}

// seat reports whether a whole gang can start now. It sets the seats to the best nodes that have room, since a gang is as
// slow as its slowest task.
func (o *offer) seat(j *job) bool {
	if !mayFit(j) {
		return false
	}
	d, now, t := o.d, o.d.clock.Now, j.next()
	type room struct {
		node  *node
		tasks int
		cost  float64
	}
	var rooms []room
	total := 0
	j.seats.free, j.seats.releases = 0, j.pool.releases
	for _, n := range j.pool.nodes {
		tasks := min(n.free.Holds(j.demand), len(j.tasks))
		if j.seats.free += tasks; tasks > 0 && n.available(now) {
			rooms, total = append(rooms, room{node: n, tasks: tasks}), total+tasks
		}
	}
	if o.seats = o.seats[:0]; total < j.queued {
		return false
	}
	if o.reserveGangs(j); o.node.free.Holds(j.demand) > 0 {
		q := d.quote(j, o.node)
		o.veto(j, q.atMost(&j.tasks[0])) // for the reservation that it makes
	}
	for k, r := range rooms {
		q := d.quote(j, r.node)
		allowed, _ := d.reservations.allows(j, r.node, q.atMost(&j.tasks[0]), now)
		rooms[k].tasks, rooms[k].cost = min(r.tasks, allowed), q.cost(t)
	}
	// Nodes that have just failed come last, and those that may have died unseen after the others.
	rank := func(n *node) int {
		switch {
		case n.Health.Suspect():
			return 1 + n.Health.Streak
		case now-n.Heard > d.config.expiry/2:
			return 1
		}
		return 0
	}
	slices.SortStableFunc(rooms, func(a, b room) int { return cmp.Or(rank(a.node)-rank(b.node), cmp.Compare(a.cost, b.cost)) })
	for _, r := range rooms {
		for range min(r.tasks, j.queued-len(o.seats)) {
			o.seats = append(o.seats, r.node)
		}
	}
	return len(o.seats) == j.queued
}

// reserveGangs lets the first blocked gang that competes with a job reserve its seats, before the job passes it.
func (o *offer) reserveGangs(j *job) {
	if k := slices.IndexFunc(o.blocked, func(ahead *job) bool { return ahead.Gang && ahead.demand.Overlaps(j.demand) }); k >= 0 {
		o.d.reservations.reserveGang(o.blocked[k], o.d.clock.Now)
	}
}

// startGang starts all of a gang's queued tasks, each on its seat.
func (d *Dispatcher) startGang(j *job, seats []*node) {
	for _, n := range seats {
		d.start(cmp.Or(j.localTo(n), j.next()), n)
	}
}
