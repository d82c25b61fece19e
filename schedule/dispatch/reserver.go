package dispatch

import (
	"cmp"
	"slices"
)

// A reserver is the part of admission that chooses the nodes that a job reserves.
type reserver struct {
	*shared
	retries  *retries
	forecast forecast
}

const (
	// mostHolders is how many jobs may reserve one node, and how many gangs the nodes of one pool. It bounds the cost
	// of a pull. Promoted jobs do not count.
	mostHolders = 4

	// leastSample is how many nodes of a large pool are compared, at least, when all of a job's are chosen at once.
	leastSample = 64
)

// reserve gives a job that is no gang a reservation on a node, and reports whether it did. A job that has so many
// already gives up one of them for it, if the room comes sooner here.
func (rs *reserver) reserve(j *job, n *node, most int) bool {
	var holders []*job
	for _, h := range n.holds[reservation] {
		if !h.job.gang && !h.job.promoted() {
			holders = append(holders, h.job)
		}
	}
	displaced, possible := displace(holders, j)
	if !possible {
		return false
	}

	if list := j.standing.holds[reservation]; len(list) >= most {
		other := list[0]
		if rs.wait(j, other.node) <= rs.wait(j, n) {
			j.standing.holds[reservation] = append(list[1:], other) // the next node is compared with another
			return false
		}
		dropHold(reservation, other)
	}
	if displaced != nil {
		rs.release(displaced, n)
	}
	addHold(reservation, j, n)
	rs.history.version++
	return true
}

// release ends a job's reservation on a node, if it has one.
func (rs *reserver) release(j *job, n *node) {
	if h := findHold(reservation, j, n); h != nil {
		dropHold(reservation, h)
		rs.history.version++
	}
}

func (rs *reserver) wait(j *job, n *node) float64 {
	return rs.forecast.ofNode(n, rs.clock.now).wait(j, 1)
}

// displace reports whether a job may join some holders, and returns the one that has to give way, if any.
func displace(holders []*job, j *job) (displaced *job, possible bool) {
	if len(holders) < mostHolders {
		return nil, true
	}
	last := slices.MaxFunc(holders, inOrder)
	return last, precedes(j, last)
}

// reserveForGang gives a gang the room that comes free soonest. It chooses anew only after the nodes have pulled
// often enough to pay for that.
func (rs *reserver) reserveForGang(j *job) {
	s, p := &j.standing, j.pool
	reserving := len(s.holds[reservation]) > 0
	if reserving && s.pulls > 0 {
		s.pulls--
		return
	}
	p.reservingGangs = slices.DeleteFunc(p.reservingGangs, func(other *job) bool {
		return other == j || len(other.standing.holds[reservation]) == 0 || other.promoted()
	})
	displaced, possible := displace(p.reservingGangs, j)
	if !possible || !rs.reserveSoonest(j) {
		return
	}
	if displaced != nil {
		dropHolds(reservation, displaced)
	}
	p.reservingGangs = append(p.reservingGangs, j)
	s.pulls = len(p.nodes) / 2
}

// reserveSoonest replaces a job's reservations by the room that comes soonest for the tasks that start together. It
// reports whether there is such room.
func (rs *reserver) reserveSoonest(j *job) bool {
	openings := rs.soonest(j)
	s := &j.standing
	before, dueBefore := convertAll(s.holds[reservation], func(h *hold) hold { return *h }), s.due
	dropHolds(reservation, j)
	for _, o := range openings {
		addHold(reservation, j, o.node)
		s.due = rs.clock.now + o.wait
	}
	same := slices.EqualFunc(before, s.holds[reservation], func(a hold, b *hold) bool { return a == *b })
	if !same || s.due != dueBefore {
		rs.history.version++
	}
	return len(openings) > 0
}

// An opening is room for one task.
type opening struct {
	node *node
	wait float64
}

// soonest returns the first openings for the tasks of a job that start together, or nil if the nodes that it accepts
// could not hold them.
func (rs *reserver) soonest(j *job) (openings []opening) {
	need, accepts := j.together(), rs.retries.acceptance(j)
	seen := map[*node]bool{}
	var waits []float64
	look := func(n *node) {
		if seen[n] || !n.couldHold(j) || !accepts(n) {
			return
		}
		seen[n] = true
		waits = rs.forecast.ofNode(n, rs.clock.now).appendWaits(waits[:0], j, need)
		closed := 0.0
		if n.failsAt(j) {
			closed = rs.retries.health.Resumes(&n.health) - rs.clock.now
		}
		for _, wait := range waits {
			openings = append(openings, opening{n, max(wait, closed)})
		}
	}

	for _, h := range j.standing.holds[reservation] {
		look(h.node)
	}
	sample := max(leastSample, 4*need)
	if j.gang {
		for k := range j.position.line.class.freeRoom().Holding(j.demand) {
			if len(seen) >= sample {
				break
			}
			look(j.pool.nodes[k])
		}
	}
	for k := 0; k < len(j.pool.nodes) && (len(seen) < sample || len(openings) < need); k++ {
		look(j.pool.nextNode())
	}
	if len(openings) < need {
		return nil
	}
	slices.SortStableFunc(openings, func(a, b opening) int { return cmp.Compare(a.wait, b.wait) })
	return openings[:need]
}
