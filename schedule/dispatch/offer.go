package dispatch

import (
	"cmp"
	"slices"

	"github.com/metasched/metasched/schedule/dispatch/internal/fittree"
	"github.com/metasched/metasched/schedule/dispatch/internal/resource"
)

// An offer is a node's free room on its way down the queue.
type offer struct {
	d    *Dispatcher
	node *node

	turns   []turn          // for each of the node's pools
	blocked []*job          // jobs that it has passed because they do not fit yet, and that may reserve the node
	vetoes  int             // by reservations
	room    resource.Vector // what is free, and after a few vetoes, what reservations leave of that
	seats   []*node         // for each task of a gang that has been chosen

	// For the current tenant:
	cursors []cursor
	limits  []int64 // their memory
	capped  resource.Vector
}

// A turn is how far the offer has come in one pool.
type turn struct {
	refusals int
	queued   int // the tasks of the jobs that it has reached
}

// A cursor goes down a line. At first it meets all jobs that the idle node could run, and after a few that are
// blocked, only those that fit the offer's room.
type cursor struct {
	line            *line
	turn            *turn
	head            *job // nil at the end
	limits          []int64
	blocked, passed int
}

// These bound the cost of a pull.
const (
	mostBlocked = 3  // jobs of a line that may reserve the node
	mostClaims  = 9  // the same in all
	mostVetoes  = 4  // jobs that may try to backfill by time
	mostPassed  = 32 // jobs of a line that turn the node down for any cause but its speed
)

// make returns the job that takes the room and its task, or nil. For a gang it sets the seats instead.
func (o *offer) make(d *Dispatcher, n *node) (*job, *task) {
	clear(o.blocked)
	o.d, o.node, o.blocked, o.vetoes = d, n, o.blocked[:0], 0
	o.turns, o.room = append(o.turns[:0], make([]turn, len(n.pools))...), append(o.room[:0], n.free...)
	for _, t := range d.queue.byShare() {
		if j, task := o.toTenant(t); j != nil {
			d.queue.served(j, n)
			return j, task
		}
	}
	return nil, nil
}

func (o *offer) toTenant(t *tenant) (*job, *task) {
	overdue := o.begin(t)
	for _, j := range overdue {
		if task, ok := o.toJob(j, &cursor{turn: &o.turns[slices.Index(o.node.pools, j.pool)]}); ok {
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
		o.advance(t, c, &j.place.order.Key)
	}
	return nil, nil
}

// begin sets a cursor on each of a tenant's lines, and returns the overdue jobs that go first.
func (o *offer) begin(t *tenant) (overdue []*job) {
	clear(o.cursors)
	o.cursors, o.limits, o.capped = o.cursors[:0], o.limits[:0], o.capped[:0]
	for _, b := range t.backlog {
		k := slices.Index(o.node.pools, b.pool)
		if k < 0 {
			continue
		}
		for _, l := range b.lines {
			first := len(o.limits)
			o.limits = append(o.limits, make([]int64, len(l.resources))...)
			c := cursor{line: l, turn: &o.turns[k], limits: o.limits[first:]}
			if o.advance(t, &c, nil); c.head != nil {
				o.cursors = append(o.cursors, c)
			}
		}
		if b.overdue > 0 {
			if j := t.oldest(b, o.node); j != nil && j.Overdue {
				overdue = append(overdue, j)
			}
		}
	}
	slices.SortFunc(overdue, func(a, b *job) int { return cmp.Compare(a.Ticket, b.Ticket) })
	return overdue
}

// advance moves a cursor to its next job after a key.
func (o *offer) advance(t *tenant, c *cursor, after *fittree.Key) {
	l, room := c.line, o.node.capacity
	if c.blocked >= mostBlocked || len(o.blocked) >= mostClaims || o.vetoes >= mostVetoes || len(l.resources) == 0 && !l.gangs {
		room = o.room
	}
	if c.head = nil; c.passed < mostPassed && room.Of(l.backlog.pool.id) > 0 && (!l.gangs || c.blocked < mostBlocked) {
		c.head = l.order.Next(after, t.limits(c.limits[:0], l, room))
	}
}

// first returns the cursor whose job is next, or nil.
func (o *offer) first() (first *cursor) {
	for k := range o.cursors {
		c := &o.cursors[k]
		lookahead, _ := c.line.backlog.pool.effort()
		if c.head == nil || !c.line.gangs && c.turn.refusals > lookahead || o.capped.Overlaps(c.head.demand) {
			continue
		}
		if first == nil || inOrder(c.head, first.head) < 0 {
			first = c
		}
	}
	return first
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
	switch {
	case j.Gang && o.seat(j):
		return nil, true
	case j.Gang || n.free.Holds(j.demand) == 0:
		if c.blocked++; len(o.blocked) < mostClaims {
			o.blocked = append(o.blocked, j)
		}
		return nil, false
	case !d.wants(j, n) || d.crowdsOut(j, n):
		d.reservations.drop(j, n)
		c.passed++
		return nil, false
	}

	q := d.quote(j, n)
	length := q.atMost(j.longestQueued())
	if veto := o.veto(j, length); veto != nil {
		c.passed++
		// A job that is overdue may be bound by a reservation that the jobs after it are not.
		if o.vetoes++; o.vetoes >= mostVetoes && !j.Overdue {
			_, spare := d.reservations.leaves(*veto, j, length, d.clock.Now)
			o.room.Limit(spare)
		}
		return nil, false
	}
	t := o.pick(j, c.turn, &q)
	return t, t != nil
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
