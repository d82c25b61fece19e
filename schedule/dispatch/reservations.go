package dispatch

import (
	"cmp"
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/dispatch/internal/resource"
)

// reservations keeps room for jobs whose demand does not fit yet, or small tasks would refill every gap. This is EASY
// backfilling (Lifka, 1995): a later job may still use a reserved node if it ends before the room is due, or fits beside it.
//
// A reservation holds nothing. It only vetoes jobs that come later in one order, so reservations cannot deadlock.
type reservations struct {
	byJob  map[*job]*claim
	byNode map[*node][]*reservation

	ends  []ending // scratch
	spare resource.Vector
}

// A claim is a job's reservations.
type claim struct {
	claimState
	list []*reservation
}

type claimState struct {
	// For a gang: when all of its room should be there, and the pulls until it is worked out anew.
	Due   float64
	Pulls int
}

type reservation struct {
	job   *job
	node  *node
	tasks int
}

type ending struct {
	in     float64
	demand resource.Vector
}

func newReservations() reservations {
	return reservations{byJob: map[*job]*claim{}, byNode: map[*node][]*reservation{}}
}

// find returns a job's reservation on a node, or nil.
func (r *reservations) find(j *job, n *node) *reservation {
	for _, held := range r.byNode[n] {
		if held.job == j {
			return held
		}
	}
	return nil
}

func (r *reservations) add(j *job, n *node, tasks int) {
	if r.byJob[j] == nil {
		r.byJob[j] = new(claim)
	}
	held, c := &reservation{j, n, tasks}, r.byJob[j]
	c.list, r.byNode[n] = append(c.list, held), append(r.byNode[n], held)
}

// drop ends a job's reservation on a node, if it has one.
func (r *reservations) drop(j *job, n *node) {
	held := r.find(j, n)
	if held == nil {
		return
	}
	if r.byNode[n] = without(r.byNode[n], held); len(r.byNode[n]) == 0 {
		delete(r.byNode, n)
	}
	c := r.byJob[j]
	if c.list, c.Pulls = without(c.list, held), 0; len(c.list) == 0 {
		delete(r.byJob, j)
	}
}

// use takes one task off a job's reservation on a node, if it has one.
func (r *reservations) use(j *job, n *node) {
	if held := r.find(j, n); held != nil && held.tasks > 1 {
		held.tasks--
	} else {
		r.drop(j, n)
	}
}

func (r *reservations) dropNode(n *node) {
	for len(r.byNode[n]) > 0 {
		r.drop(r.byNode[n][0].job, n)
	}
}

// keep leaves a job at most so many reservations.
func (r *reservations) keep(j *job, most int) {
	for c := r.byJob[j]; c != nil && len(c.list) > most; {
		r.drop(j, c.list[0].node)
	}
}

// trim leaves a job no more reservations than it has tasks to start.
func (r *reservations) trim(j *job) {
	if j.waiting() {
		r.keep(j, j.queued)
	} else {
		r.keep(j, 0)
	}
}

// outlook returns the seconds, at least so many, until a node has room for some tasks of a job, and what else is free
// then. That is valid until the next call. The idle node must have room for them.
func (r *reservations) outlook(j *job, n *node, tasks int, now, least float64) (wait float64, spare resource.Vector) {
	r.spare, wait = append(r.spare[:0], n.free...), least
	for _, end := range r.endings(n, now) {
		if end.in > wait && r.spare.Holds(j.demand) >= tasks {
			break
		}
		r.spare.Add(end.demand, +1)
		wait = max(wait, end.in)
	}
	r.spare.Add(j.demand, -tasks)
	return wait, r.spare
}

// endings returns when a node's attempts should end, soonest first. It is valid until the next call.
func (r *reservations) endings(n *node, now float64) []ending {
	r.ends = r.ends[:0]
	for _, a := range n.running {
		r.ends = append(r.ends, ending{a.remaining(now), a.task.job.demand})
	}
	slices.SortFunc(r.ends, func(a, b ending) int { return cmp.Compare(a.in, b.in) })
	return r.ends
}

// leaves returns how many tasks of another job, each of at most some length, cannot delay a reservation. It also
// returns what is spare, as outlook does.
func (r *reservations) leaves(held reservation, other *job, length, now float64) (tasks int, spare resource.Vector) {
	if !held.job.demand.Overlaps(other.demand) {
		return math.MaxInt, nil
	}
	least := 0.0
	if c := r.byJob[held.job]; c != nil {
		least = max(c.Due-now, 0)
	}
	wait, spare := r.outlook(held.job, held.node, held.tasks, now, least)
	if length <= wait {
		return math.MaxInt, nil
	}
	return spare.Holds(other.demand), spare
}

// allows is leaves for all the reservations on a node that bind a job. It returns the strictest of them too, or nil.
func (r *reservations) allows(j *job, n *node, length, now float64) (tasks int, strictest *reservation) {
	tasks = math.MaxInt
	for _, held := range r.byNode[n] {
		if !r.binds(held, j) {
			continue
		}
		if left, _ := r.leaves(*held, j, length, now); left < tasks || left == tasks && strictest != nil && held.job.Serial < strictest.job.Serial {
			tasks, strictest = left, held
		}
	}
	return tasks, strictest
}

// binds reports whether a job has to respect a reservation. One that is overdue goes first, but not into
// room that is being made for a job ahead of it, or that would never be ready.
func (r *reservations) binds(held *reservation, j *job) bool {
	switch holder := held.job; {
	case holder == j || !holder.tenant.admits(holder):
		return false
	case j.place.line == nil: // a speculative copy
		return true
	case holder.tenant != j.tenant:
		return byShare(holder.tenant, j.tenant) < 0
	case holder.Overdue:
		return !j.Overdue || holder.Ticket < j.Ticket || r.find(j, held.node) == nil
	default:
		return inOrder(holder, j) < 0 && (!j.Overdue || r.find(j, held.node) == nil)
	}
}

// reserve gives a job that is no gang a reservation on a node, and reports whether it did. A job that has so
// many already gives up one of them for it, if the room comes sooner here.
func (r *reservations) reserve(j *job, n *node, most int, now float64) bool {
	if c := r.byJob[j]; c != nil && len(c.list) >= most {
		other := c.list[0]
		here, _ := r.outlook(j, n, 1, now, 0)
		if there, _ := r.outlook(j, other.node, 1, now, 0); there <= here {
			c.list = append(c.list[1:], other) // the next node meets another
			return false
		}
		r.drop(j, other.node)
	}
	r.add(j, n, 1)
	return true
}

// reserveGang gives a gang that the idle pool could hold the seats that come free soonest. Looking at every node is
// put off until each has had the chance to pay for a few.
func (r *reservations) reserveGang(j *job, now float64) {
	if c := r.byJob[j]; c != nil && c.Pulls > 0 {
		c.Pulls--
		return
	}
	type seat struct {
		node *node
		in   float64
	}
	var seats []seat
	avoids := avoided(j)
	for _, n := range j.pool.nodes {
		if avoids(n) {
			continue
		}
		closed, found := 0.0, 0
		if n.Health.Quarantined() {
			closed = max(n.Health.Until-now, 0)
		}
		r.spare = append(r.spare[:0], n.free...)
		note := func(in float64) {
			for room := min(r.spare.Holds(j.demand), j.queued); found < room; found++ {
				seats = append(seats, seat{n, max(in, closed)})
			}
		}
		note(0)
		for _, end := range r.endings(n, now) {
			r.spare.Add(end.demand, +1)
			note(end.in)
		}
	}
	slices.SortStableFunc(seats, func(a, b seat) int { return cmp.Compare(a.in, b.in) })

	r.keep(j, 0)
	for _, s := range seats[:j.queued] {
		if held := r.find(j, s.node); held != nil {
			held.tasks++
		} else {
			r.add(j, s.node, 1)
		}
	}
	r.byJob[j].claimState = claimState{Due: now + seats[j.queued-1].in, Pulls: len(j.pool.nodes) / 2}
}
