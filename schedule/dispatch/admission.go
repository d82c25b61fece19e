package dispatch

import (
	"math"

	"github.com/metasched/metasched/schedule/dispatch/internal/resource"
)

// admission decides who may start where, and for whom room is held. Pull, Preempt and Why all ask it.
//
// A reservation or a tenant's cap holds back only jobs that come later in the one order of [inOrder], and a claim is
// for room that is sure to come. So the first job in that order never waits for another, and there is no deadlock.
// Whether a holder can still use its room is checked whenever it would hold a job back.
type admission struct {
	*shared
	estimator *estimator
	retries   *retries
	caps      *caps
	reserver  *reserver
	aging     *aging

	forecast forecast
	buffer   resource.Vector
}

func newAdmission(s *shared, e *estimator, q *queue, r *retries) *admission {
	ad := &admission{shared: s, estimator: e, retries: r, caps: &caps{shared: s}}
	ad.reserver = &reserver{shared: s, retries: r}
	ad.aging = &aging{shared: s, queue: q, caps: ad.caps, reserver: ad.reserver}
	return ad
}

// A request asks to start tasks of a job on a node.
type request struct {
	job         *job
	node        *node
	length      float64 // seconds that a task seldom exceeds
	speculative bool    // a copy, which comes after all waiting jobs
}

// yieldsTo reports whether the request has to respect what is kept for a waiting job.
func (r request) yieldsTo(holder *job) bool {
	if holder.standing.claimed >= holder.queued {
		return false // it has all the room that it needs
	}
	return r.speculative || precedes(holder, r.job)
}

// request returns a request for any of a job's queued tasks.
func (ad *admission) request(j *job, n *node) request {
	e := ad.estimator.estimate(j, n)
	return request{job: j, node: n, length: e.atMost(j.longestQueued())}
}

// An allowance says how many tasks may start, and what keeps it from being more.
type allowance struct {
	tasks  int
	reason Reason // WaitCap, WaitRoom or WaitReserved
	holder *job   // for whom the room is kept, or nil
}

// limit lowers the allowance. Of equal limits it names the earliest job's, whatever their order.
func (a *allowance) limit(tasks int, reason Reason, holder *job) {
	earlier := a.holder != nil && holder != nil && holder.serial < a.holder.serial
	if tasks < a.tasks || tasks == a.tasks && earlier {
		*a = allowance{tasks, reason, holder}
	}
}

// withClaims adds a job's claimed tasks to an allowance for its others, within the room that is there now.
func (a allowance) withClaims(claimed, room int, shortage Reason) allowance {
	if a.tasks >= room-claimed {
		return allowance{tasks: room, reason: shortage}
	}
	a.tasks += claimed
	return a
}

// allows answers a request. A gang gets nothing unless its tenant's caps have room for all of it.
func (ad *admission) allows(r request) allowance {
	underCaps := ad.caps.allow(r)
	if underCaps.tasks < r.job.together() {
		underCaps.tasks = 0
		return underCaps
	}
	allowed := ad.allowsOnNode(r)
	allowed.limit(underCaps.tasks, underCaps.reason, underCaps.holder)
	return allowed
}

// allowsOnNode is allows without the caps.
func (ad *admission) allowsOnNode(r request) allowance {
	j, n := r.job, r.node
	allowed := ad.besideReservations(r)
	claimed := 0
	if len(n.holds[claim]) > 0 {
		ad.buffer = n.unclaimed(ad.buffer)
	}
	for _, h := range n.holds[claim] {
		allowed.limit(ad.buffer.Holds(j.demand), WaitReserved, h.job)
		if h.job == j && !r.speculative {
			claimed = h.tasks
		}
	}
	return allowed.withClaims(claimed, n.free.Holds(j.demand), WaitRoom)
}

// allowsOnceFree reports whether a request would delay no job ahead of it, if room were made for it.
func (ad *admission) allowsOnceFree(r request) bool {
	return ad.caps.besideHolders(r).tasks > 0 && ad.besideReservations(r).tasks > 0
}

// besideReservations returns how many tasks of a request delay no reservation on its node.
func (ad *admission) besideReservations(r request) allowance {
	allowed := allowance{tasks: math.MaxInt}
	for _, h := range r.node.holds[reservation] {
		allowed.limit(ad.besideReservation(r, *h), WaitReserved, h.job)
	}
	return allowed
}

func (ad *admission) besideReservation(r request, h hold) int {
	if !r.yieldsTo(h.job) || !h.job.demand.Overlaps(r.job.demand) {
		return math.MaxInt
	}
	f := ad.forecast.ofNode(h.node, ad.clock.now)
	wait := h.job.startsIn(f.wait(h.job, h.tasks), ad.clock.now)
	tasks := f.backfill(r, h.job, h.tasks, wait)
	if tasks < math.MaxInt && !ad.canUse(h, wait) {
		return math.MaxInt
	}
	return tasks
}

// startsIn returns the seconds until a job should start in reserved room, part of which comes in so many. For a
// promoted job that time is never put off, so that wrong predictions cannot delay it for ever.
func (j *job) startsIn(wait, now float64) float64 {
	switch {
	case j.promoted():
		return max(j.standing.due-now, 0)
	case j.gang:
		return max(j.standing.due-now, wait)
	}
	return wait
}

// canUse reports whether a job could start in its reserved room, when that comes in so many seconds.
func (ad *admission) canUse(h hold, wait float64) bool {
	j := h.job
	switch {
	case !j.feasible():
		return false
	case len(j.tenant.caps) == 0 || j.promoted():
		return true
	case !ad.caps.haveRoom(j):
		return ad.caps.wait(j) <= wait
	}
	return ad.caps.allow(ad.request(j, h.node)).tasks >= j.together()
}

// spareBeside returns what a node has for long tasks beside a job's reservation, or nil if the job has none there.
func (ad *admission) spareBeside(j *job, n *node) resource.Vector {
	h := findHold(reservation, j, n)
	if h == nil {
		return nil
	}
	f := ad.forecast.ofNode(n, ad.clock.now)
	return f.spareBeside(j, h.tasks, j.startsIn(f.wait(j, h.tasks), ad.clock.now))
}

// admit is allows for a request that is about to pass jobs that do not fit yet. Reservations are made here, for the
// jobs that it would delay.
func (ad *admission) admit(r request, blocked []*job) allowance {
	for _, ahead := range blocked {
		if ahead.gang && ahead.demand.Overlaps(r.job.demand) && r.yieldsTo(ahead) {
			ad.reserver.reserveForGang(ahead)
			break
		}
	}
	allowed := ad.allows(r)
	if allowed.tasks == 0 {
		return allowed
	}
	for _, ahead := range blocked {
		n := r.node
		if ahead.gang || n.failsAt(ahead) || holdsRoom(ahead, n) || ad.besideReservation(r, hold{ahead, n, 1}) > 0 {
			continue
		}
		// Idling many nodes is worth it for a better right, not for a shorter job.
		most := 1
		if ahead.tenant != r.job.tenant || ahead.priority > r.job.priority {
			most = ahead.queued - ahead.standing.claimed
		}
		if ad.retries.accepts(ahead, n) && ad.reserver.reserve(ahead, n, most) {
			return ad.allows(r)
		}
	}
	return allowed
}

// protection returns the protection of the attempt that a task is about to start, and of the rest of its gang.
func (ad *admission) protection(j *job, t *task) protection {
	p := protection{always: ad.aging.wasStarved(j) || ad.aging.preemptedTooOften(t)}
	if j.standing.claimed > 0 {
		p.claimedAfter = ad.counts.submissions
	}
	return p
}

// started takes a task that has just started off its job's holds.
func (ad *admission) started(j *job, n *node) {
	ad.aging.dismiss(j)
	if h := findHold(reservation, j, n); h != nil {
		shrinkHold(reservation, h)
	}
	if j.standing.claimed == 0 {
		return
	}
	if h := findHold(claim, j, n); h != nil {
		shrinkHold(claim, h)
		return
	}
	ad.buffer = j.tenant.unclaimedHeadroom(ad.buffer)
	if ad.buffer.Overdrawn(j.demand) { // it has used a claim's part of the caps elsewhere
		shrinkHold(claim, j.standing.holds[claim][0])
	}
}

// trim leaves a job no more holds than it has tasks to start.
func (ad *admission) trim(j *job) {
	s := &j.standing
	tasks := j.queued
	if !j.waiting() {
		tasks = 0
		ad.aging.dismiss(j)
	}
	for s.claimed > tasks {
		shrinkHold(claim, s.holds[claim][0])
	}
	for len(s.holds[reservation]) > tasks-s.claimed {
		dropHold(reservation, s.holds[reservation][0])
	}
}
