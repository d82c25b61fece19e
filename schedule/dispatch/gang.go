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
	avoids := avoided(j)
	for _, n := range j.pool.nodes {
		tasks := min(n.free.Holds(j.demand), len(j.tasks))
		if j.seats.free += tasks; tasks > 0 && n.available(now) && !avoids(n) {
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
	plainest := slices.MinFunc(rooms, func(a, b room) int { return len(a.node.capacity) - len(b.node.capacity) }).node
	for k, r := range rooms {
		q := d.quote(j, r.node)
		allowed, _ := d.reservations.allows(j, r.node, q.atMost(&j.tasks[0]), now)
		rooms[k].tasks, rooms[k].cost = min(r.tasks, allowed), q.cost(t)
		if plainer(plainest, r.node) {
			rooms[k].cost *= spareFactor
		}
	}
	// Nodes that have failed come last. Before them come those that may have, or may have died unseen.
	rank := func(n *node) int {
		switch streak, proven := n.streak(j.kind); {
		case streak > 0:
			return 1000 + streak
		case !proven && j.Spoilt[n.Serial] > 0:
			return 1 + j.Spoilt[n.Serial]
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

// avoided returns whether a gang keeps off a node. Once it has failed, it waits for nodes that have not, if those could hold it.
func avoided(j *job) func(*node) bool {
	failing := func(n *node) bool { streak, _ := n.streak(j.kind); return streak > 0 }
	for k, room := 0, 0; k < len(j.pool.nodes) && len(j.Spoilt) > 0; k++ {
		if n := j.pool.nodes[k]; !failing(n) {
			if room += n.capacity.Holds(j.demand); room >= j.queued {
				return failing
			}
		}
	}
	return func(*node) bool { return false }
}

// spoil notes the nodes of a gang's run in which an attempt has failed. Others may have failed too, unseen behind the call to stop.
func (j *job) spoil(failed *attempt) {
	if j.Spoilt == nil {
		j.Spoilt = map[uint64]int{}
	}
	j.Spoilt[failed.node.Serial]++
	for _, a := range j.attempts {
		j.Spoilt[a.node.Serial]++
	}
}

// startGang starts all of a gang's queued tasks, each on its seat.
func (d *Dispatcher) startGang(j *job, seats []*node) {
	for _, n := range seats {
		d.start(cmp.Or(j.localTo(n), j.next()), n)
	}
}
