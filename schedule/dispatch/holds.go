package dispatch

import (
	"cmp"
	"slices"

	"github.com/metasched/metasched/schedule/dispatch/internal/resource"
)

// A hold is room on a node that is kept for some tasks of a waiting job.
type hold struct {
	job   *job
	node  *node
	tasks int
}

type holdKind int

const (
	// A reservation keeps room that comes free as attempts end. It binds only the jobs that come later in the queue,
	// which may still use the room if they cannot delay the holder. This is EASY backfilling (Lifka, 1995).
	reservation holdKind = iota

	// A claim keeps room that pre-emption has made. It binds all other jobs, under the tenant's caps too.
	claim
)

// holds lists the holds of a job or on a node, by kind.
type holds [2][]*hold

func (h *holds) empty() bool { return len(h[reservation])+len(h[claim]) == 0 }

// A standing is what a waiting job has been granted.
type standing struct {
	holds    holds
	claimed  int    // tasks
	promoted uint64 // a ticket, or 0

	// A gang's or a promoted job's reservations are chosen together, and all their room is due at one time.
	due   float64
	pulls int // until a gang's are chosen anew
}

// A protection says which jobs may not pre-empt an attempt.
type protection struct {
	// always is for a task that others would keep from starting, or from ever finishing.
	always bool

	// claimedAfter is above 0 if pre-emption made the room. It is the serial of the latest job at the time. No other
	// tenant wins the room back for such a job, so pre-emption ends.
	claimedAfter uint64
}

// findHold returns a job's hold on a node, or nil.
func findHold(kind holdKind, j *job, n *node) *hold {
	for _, h := range n.holds[kind] {
		if h.job == j {
			return h
		}
	}
	return nil
}

// holdsRoom reports whether a job has a hold of any kind on a node.
func holdsRoom(j *job, n *node) bool {
	return findHold(reservation, j, n) != nil || findHold(claim, j, n) != nil
}

// addHold keeps room on a node for one more task of a job.
func addHold(kind holdKind, j *job, n *node) {
	h := findHold(kind, j, n)
	if h == nil {
		h = &hold{job: j, node: n}
		j.standing.holds[kind] = append(j.standing.holds[kind], h)
		n.holds[kind] = append(n.holds[kind], h)
	}
	h.tasks++
	if kind == claim {
		if j.standing.claimed == 0 {
			j.tenant.claimants = append(j.tenant.claimants, j)
		}
		j.standing.claimed++
		j.tenant.claimed.Add(j.demand)
	}
}

// shrinkHold undoes addHold.
func shrinkHold(kind holdKind, h *hold) {
	j := h.job
	h.tasks--
	if h.tasks == 0 {
		j.standing.holds[kind] = without(j.standing.holds[kind], h)
		h.node.holds[kind] = without(h.node.holds[kind], h)
	}
	if kind == claim {
		j.standing.claimed--
		j.tenant.claimed.Remove(j.demand)
		if j.standing.claimed == 0 {
			j.tenant.claimants = without(j.tenant.claimants, j)
		}
	}
}

// dropHolds ends all of a job's holds of a kind.
func dropHolds(kind holdKind, j *job) {
	for len(j.standing.holds[kind]) > 0 {
		shrinkHold(kind, j.standing.holds[kind][0])
	}
}

// dropHold ends a hold. The rest are of no use to a gang, so it loses them too.
func dropHold(kind holdKind, h *hold) {
	if h.job.gang {
		dropHolds(kind, h.job)
	}
	for h.tasks > 0 {
		shrinkHold(kind, h)
	}
}

// dropHoldsOn ends the holds on a node of the jobs that it no longer serves.
func dropHoldsOn(n *node, unserved func(*job) bool) {
	for _, kind := range []holdKind{reservation, claim} {
		for _, h := range slices.Clone(n.holds[kind]) {
			if unserved(h.job) {
				dropHold(kind, h)
			}
		}
	}
}

// dropClaimsPastCap ends the claims that a tenant's new caps leave no room for, the latest jobs' first.
func dropClaimsPastCap(t *tenant) {
	claimants := slices.SortedFunc(slices.Values(t.claimants), func(a, b *job) int { return cmp.Compare(b.serial, a.serial) })
	for _, j := range claimants {
		room := t.unclaimedHeadroom(nil)
		addStopping(room, t.attempts)
		if room.Overdrawn(j.demand) {
			dropHolds(claim, j)
		}
	}
}

// unclaimed returns what is free on a node beside its claims, in the memory of a buffer. It may be below 0.
func (n *node) unclaimed(buffer resource.Vector) resource.Vector {
	buffer = append(buffer[:0], n.free...)
	for _, h := range n.holds[claim] {
		buffer.Add(h.job.demand, -h.tasks)
	}
	return buffer
}

// unclaimedHeadroom is the same for a tenant's caps.
func (t *tenant) unclaimedHeadroom(buffer resource.Vector) resource.Vector {
	buffer = append(buffer[:0], t.headroom...)
	if len(t.claimants) > 0 {
		buffer.Subtract(t.claimed)
	}
	return buffer
}
