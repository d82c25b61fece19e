package dispatch

import (
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/dispatch/internal/fittree"
	"github.com/metasched/metasched/schedule/dispatch/internal/resource"
)

// A class is the waiting jobs of one pool that demand the same resources, in any amounts. Gangs have classes of their
// own, and so have jobs with nothing but retries, which may turn many nodes down.
//
// In its trees, a job's amounts are its demand without the slot, and for a gang its size as well.
type class struct {
	pool           *pool
	demand         resource.Vector // of one job; only the IDs count
	gangs, retries bool

	lines fittree.Tree[*line] // by their tenants' shares, without the lines that a cap holds back
	users int                 // all its lines

	room        *resource.Index // for gangs: what is free on each node of the pool
	roomChanges uint64          // the pool's, when that was built
}

func (c *class) takes(j *job) bool {
	return c.gangs == j.gang && c.retries == j.onlyRetries() && c.demand.SameResources(j.demand)
}

// amounts appends a job's amounts, if it had so many tasks to start together.
func (c *class) amounts(to []int64, j *job, tasks int) []int64 {
	for _, need := range j.demand[1:] {
		to = append(to, need.Value)
	}
	if c.gangs {
		to = append(to, int64(tasks))
	}
	return to
}

// limits appends the largest amounts that fit in one node's room, in so many slots of the pool, and under some caps.
func (c *class) limits(to []int64, room resource.Vector, slots int, caps resource.Vector) []int64 {
	for _, r := range c.demand[1:] {
		to = append(to, min(room.Of(r.ID), caps.LimitOf(r.ID)))
	}
	if c.gangs {
		to = append(to, min(int64(slots), caps.LimitOf(c.pool.id)))
	}
	return to
}

// freeRoom returns the index of the pool's nodes by what is free.
func (c *class) freeRoom() *resource.Index {
	if c.roomChanges != c.pool.changes {
		c.roomChanges = c.pool.changes
		c.room = resource.NewIndex(c.demand, len(c.pool.nodes))
		for k, n := range c.pool.nodes {
			c.room.Set(k, n.free)
		}
	}
	return c.room
}

// updateRoom must follow each change to what is free on an open node.
func (c *class) updateRoom(n *node) {
	if c.roomChanges == c.pool.changes {
		c.room.Set(c.pool.indexOf(n), n.free)
	}
}

// A line is one tenant's jobs of a class. It is never empty.
type line struct {
	class  *class
	tenant *tenant

	order    fittree.Tree[*job] // as they are served
	arrivals fittree.Tree[*job] // by priority and ticket, with the ticket of the wait as the amount

	entry  fittree.Entry[*line] // in its class, with the least amounts of its jobs
	listed bool
}

func newLine(j *job) *line {
	p := j.pool
	at := slices.IndexFunc(p.classes, func(c *class) bool { return c.takes(j) })
	if at < 0 {
		at = len(p.classes)
		p.classes = append(p.classes, &class{pool: p, demand: j.demand, gangs: j.gang, retries: j.onlyRetries()})
	}
	c := p.classes[at]
	c.users++
	return &line{class: c, tenant: j.tenant}
}

// close undoes newLine.
func (l *line) close() {
	l.unlist()
	c := l.class
	c.users--
	if c.users == 0 {
		c.pool.classes = without(c.pool.classes, c)
	}
}

// priorityKey orders priorities, highest first. Unlike negation it cannot overflow.
func priorityKey(priority int) int { return ^priority }

func (l *line) insert(j *job) {
	p := &j.position
	p.order.Init(j, l.class.amounts(make([]int64, 0, 8), j, j.queued))
	p.order.Key = fittree.Key{Class: priorityKey(j.priority), Rank: p.rank, Tie: p.tie, Serial: j.serial}
	if p.overdue {
		p.order.Key.Rank, p.order.Key.Tie = math.Inf(-1), float64(p.ticket)
	}
	l.order.Insert(&p.order)

	p.arrival.Init(j, []int64{int64(p.waitTicket)})
	p.arrival.Key = fittree.Key{Class: priorityKey(j.priority), Serial: p.ticket}
	l.arrivals.Insert(&p.arrival)

	p.counted = j.queued
	j.pool.queued += p.counted
	j.pool.jobs++
}

func (l *line) delete(j *job) {
	p := &j.position
	l.order.Delete(&p.order)
	l.arrivals.Delete(&p.arrival)
	j.pool.queued -= p.counted
	j.pool.jobs--
}

// relist brings the line's entry in its class up to date.
func (l *line) relist() {
	l.unlist()
	if l.mayFitCaps() {
		l.entry.Init(l, l.order.Least())
		l.entry.Key = l.tenant.key()
		l.class.lines.Insert(&l.entry)
		l.listed = true
	}
}

func (l *line) unlist() {
	if l.listed {
		l.class.lines.Delete(&l.entry)
		l.listed = false
	}
}

// mayFitCaps is false only if the tenant's caps let no job of the line start.
func (l *line) mayFitCaps() bool {
	headroom := l.tenant.headroom
	if len(headroom) == 0 {
		return true
	}
	least, tasks := l.order.Least(), int64(1)
	if l.class.gangs {
		tasks = least[len(least)-1]
	}
	for k, r := range l.class.demand[1:] {
		if headroom.LimitOf(r.ID)/least[k] < tasks {
			return false
		}
	}
	return headroom.LimitOf(l.class.pool.id) >= tasks
}

// longestWaiting returns the job that has gone longest without a start.
func (l *line) longestWaiting() *job { return l.arrivals.Next(nil, l.arrivals.Least()) }

// oldestWith returns the job of a priority that has been queued longest, or nil.
func (l *line) oldestWith(priority int) *job {
	j := l.arrivals.Next(&fittree.Key{Class: priorityKey(priority)}, nil)
	if j == nil || j.priority != priority {
		return nil
	}
	return j
}

// appendFront appends the first feasible jobs, up to so many. It gives up after some that no node could hold.
func (l *line) appendFront(jobs []*job, most int) []*job {
	limits := make([]int64, 0, 8)
	for _, r := range l.class.demand[1:] {
		limits = append(limits, l.tenant.caps.LimitOf(r.ID))
	}
	infeasible := 0
	for j := l.order.Next(nil, limits); j != nil; j = l.order.Next(&j.position.order.Key, limits) {
		if j.feasible() {
			jobs = append(jobs, j)
			most--
		} else {
			infeasible++
		}
		if most == 0 || infeasible == mostInfeasible {
			break
		}
	}
	return jobs
}

const mostInfeasible = 1024
