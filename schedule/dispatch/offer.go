package dispatch

import (
	"cmp"
	"slices"

	"github.com/metasched/metasched/schedule/dispatch/internal/resource"
)

// An offer is a node's free room on its way down the queue.
type offer struct {
	d    *Dispatcher
	node *node

	turns   []turn   // for each of the node's pools
	cursors []cursor // for each line of the current tenant that the node could serve
	limits  []int64  // their memory
	capped  resource.Vector
	blocked []*job  // jobs that it has passed because they do not fit yet, and that may reserve the node
	seats   []*node // for each task of a gang that has been chosen
}

// A turn is how far the offer has come in one pool.
type turn struct {
	refusals int
	queued   int  // the tasks of the jobs that it has reached
	oldest   *job // of the current tenant's that the node could run
}

// A cursor goes down a line. It meets the jobs within its limits, which narrow from what the idle node has to what is
// free, and then to what reservations leave.
type cursor struct {
	line            *line
	turn            *turn
	head            *job // nil at the end
	limits          []int64
	blocked, passed int
}

// These bound the cost of a pull.
const (
	mostBlocked = 4  // jobs of a line that may reserve the node
	mostVetoes  = 4  // jobs of a line that may try to backfill by time
	mostPassed  = 32 // jobs of a line that turn the node down for any cause but its speed
	mostClaims  = 16 // blocked jobs in all
)

// make returns the job that takes the room and its task, or nil. For a gang it sets the seats instead.
func (o *offer) make(d *Dispatcher, n *node) (*job, *task) {
	clear(o.blocked)
	o.d, o.node, o.blocked, o.turns = d, n, o.blocked[:0], append(o.turns[:0], make([]turn, len(n.pools))...)
	for _, t := range d.queue.byShare() {
		if j, task := o.toTenant(t); j != nil {
			d.queue.served(j, o.turns[slices.Index(n.pools, j.pool)].oldest)
			return j, task
		}
	}
	return nil, nil
}

func (o *offer) toTenant(t *tenant) (*job, *task) {
	o.begin(t)
	var overdue []*job
	for _, turn := range o.turns {
		if turn.oldest != nil && turn.oldest.Overdue {
			overdue = append(overdue, turn.oldest)
		}
	}
	slices.SortFunc(overdue, func(a, b *job) int { return cmp.Compare(a.Ticket, b.Ticket) })
	for _, j := range overdue {
		if task, ok := o.toJob(j, &o.cursors[slices.IndexFunc(o.cursors, func(c cursor) bool { return c.line == j.place.line })]); ok {
			return j, task
		}
	}

	for c := o.first(); c != nil; c = o.first() {
		j := c.head
		if !slices.Contains(overdue, j) {
			if task, ok := o.toJob(j, c); ok {
				return j, task
			}
		}
		c.head = c.line.order.Next(&j.place.order.Key, c.limits)
	}
	return nil, nil
}

// begin sets the cursors, and finds the jobs that have waited longest.
func (o *offer) begin(t *tenant) {
	n := o.node
	clear(o.cursors)
	o.cursors, o.limits, o.capped = o.cursors[:0], o.limits[:0], o.capped[:0]
	for k := range o.turns {
		o.turns[k].oldest = nil
	}
	for _, b := range t.backlog {
		k := slices.Index(n.pools, b.pool)
		if k < 0 {
			continue
		}
		for _, l := range b.lines {
			if len(l.resources) == 0 && !l.gangs && n.free.Of(b.pool.id) == 0 {
				continue // these compete for nothing but the slot
			}
			c, first := cursor{line: l, turn: &o.turns[k]}, len(o.limits)
			for _, r := range l.resources {
				o.limits = append(o.limits, min(n.capacity.Of(r.ID), t.cap(r.ID)))
			}
			if c.limits = o.limits[first:]; o.findOldest(&c) {
				c.head = l.order.Next(nil, c.limits)
				o.cursors = append(o.cursors, c)
			}
		}
	}
}

// findOldest notes the job of a line that has waited longest, and reports whether the node could run any.
func (o *offer) findOldest(c *cursor) bool {
	j := c.line.arrivals.Next(nil, c.limits)
	for j != nil && !feasible(j) {
		j = c.line.arrivals.Next(&j.place.arrival.Key, c.limits)
	}
	if j != nil && (c.turn.oldest == nil || j.Ticket < c.turn.oldest.Ticket) {
		c.turn.oldest = j
	}
	return j != nil
}

// first returns the cursor whose job is next, or nil.
func (o *offer) first() (first *cursor) {
	for k := range o.cursors {
		c := &o.cursors[k]
		lookahead, _ := c.line.backlog.pool.effort()
		if c.head == nil || c.passed >= mostPassed || !c.line.gangs && c.turn.refusals > lookahead || o.capped.Overlaps(c.head.demand) {
			continue
		}
		if first == nil || inOrder(c.head, first.head) < 0 {
			first = c
		}
	}
	return first
}

func (c *cursor) narrow(room resource.Vector) {
	for k, r := range c.line.resources {
		c.limits[k] = min(c.limits[k], room.Of(r.ID))
	}
	if room.Of(c.line.backlog.pool.id) == 0 {
		c.passed = mostPassed
	}
}

// toJob reports whether a job takes the room, and with which task.
func (o *offer) toJob(j *job, c *cursor) (*task, bool) {
	d, n := o.d, o.node
	if !feasible(j) {
		return nil, false
	}
	if id, over := j.tenant.overCap(j, j.tenant.used); over {
		// The tenant's later jobs wait too, or small ones would keep it at its cap for ever.
		o.capped = append(o.capped, resource.Amount{ID: id})
		return nil, false
	}
	if j.Gang {
		return nil, o.toGang(j, c)
	}
	if n.free.Holds(j.demand) == 0 {
		if o.block(j); c.blocked+1 >= mostBlocked {
			c.narrow(n.free)
		}
		c.blocked++
		return nil, false
	}

	if d.crowdsOut(j, n) {
		c.passed++
		return nil, false
	}
	q := d.quote(j, n)
	t, refused := o.pick(j, c.turn, &q)
	if t == nil {
		if d.reservations.drop(j, n); !refused {
			c.passed++
		}
		return nil, false
	}
	if veto := o.veto(j, q.atMost(t)); veto != nil {
		if c.passed++; c.passed >= mostVetoes {
			_, spare := d.reservations.leaves(*veto, j, q.atMost(t), d.clock.Now)
			c.narrow(spare)
		}
		return nil, false
	}
	return t, true
}

func (o *offer) block(j *job) {
	if len(o.blocked) < mostClaims {
		o.blocked = append(o.blocked, j)
	}
}

// veto returns a reservation that a task of a job and some length would delay, or nil. Reservations are made here, when
// a job that is blocked is about to be passed.
func (o *offer) veto(j *job, length float64) *reservation {
	r, n, now := &o.d.reservations, o.node, o.d.clock.Now
	o.reserveGangs(j)
	if tasks, strictest := r.allows(j, n, length, now); tasks == 0 {
		return strictest
	}
	for _, ahead := range o.blocked {
		if ahead.Gang || n.Health.Quarantined() || r.find(ahead, n) != nil || ahead.Overdue && o.reservedAgainst(ahead) {
			continue
		}
		if tasks, _ := r.leaves(reservation{ahead, n, 1}, j, length, now); tasks > 0 {
			continue
		}
		// Idling many nodes is worth it for a better right, not for a shorter job.
		most := 1
		if ahead.tenant != j.tenant || ahead.Priority > j.Priority {
			most = ahead.queued
		}
		if o.d.wants(ahead, n) && r.reserve(ahead, n, most, now) {
			return r.find(ahead, n)
		}
	}
	return nil
}

func (o *offer) reservedAgainst(j *job) bool {
	return slices.ContainsFunc(o.d.reservations.byNode[o.node], func(held *reservation) bool {
		return o.d.reservations.binds(held, j) && held.job.demand.Overlaps(j.demand)
	})
}
