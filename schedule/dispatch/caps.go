package dispatch

import (
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/dispatch/internal/resource"
)

// caps is the part of admission that keeps tenants within their caps.
//
// A cap is treated like a node that all the tenant's tasks run on. Room under it is kept for the first job of each of
// the tenant's lines, or small jobs would keep the tenant at its cap for ever, and later jobs backfill.
type caps struct {
	*shared
	forecast, nodeForecast forecast
	buffer                 resource.Vector
	first                  []*job
}

// haveRoom reports whether the caps have room for a waiting job now, whoever it is kept for.
func (c *caps) haveRoom(j *job) bool { return j.tenant.headroom.Allows(j.demand) >= j.together() }

// wait returns the seconds until they have.
func (c *caps) wait(j *job) float64 {
	if len(j.tenant.caps) == 0 {
		return 0
	}
	return c.forecast.ofCaps(j.tenant, c.clock.now).wait(j, j.together())
}

// allow returns how many tasks of a request may start under its tenant's caps.
func (c *caps) allow(r request) allowance {
	j, t := r.job, r.job.tenant
	room := t.headroom.Allows(j.demand)
	if room == 0 || room == math.MaxInt {
		return allowance{tasks: room, reason: WaitCap}
	}
	allowed := c.besideHolders(r)
	c.buffer = t.unclaimedHeadroom(c.buffer)
	for _, claimant := range t.claimants {
		allowed.limit(c.buffer.Allows(j.demand), WaitCap, claimant)
	}
	if r.speculative {
		return allowed.withClaims(0, room, WaitCap)
	}
	return allowed.withClaims(j.standing.claimed, room, WaitCap)
}

// besideHolders returns how many tasks of a request delay no job for which room under the caps is kept.
func (c *caps) besideHolders(r request) allowance {
	allowed := allowance{tasks: math.MaxInt}
	t := r.job.tenant
	if len(t.caps) == 0 {
		return allowed
	}
	c.first = c.first[:0]
	for _, l := range t.lines {
		c.first = l.appendFront(c.first, 1)
	}
	if t.starving != nil && t.starving.promoted() {
		c.first = append(c.first, t.starving)
	}
	for _, holder := range c.first {
		if !r.yieldsTo(holder) || !shareCap(holder, r.job) {
			continue
		}
		if wait, held := c.heldFor(holder); held {
			f := c.forecast.ofCaps(t, c.clock.now)
			allowed.limit(f.backfill(r, holder, holder.together(), wait), WaitCap, holder)
		}
	}
	return allowed
}

// shareCap reports whether two jobs of a tenant both demand something that it has a cap on.
func shareCap(a, b *job) bool {
	return slices.ContainsFunc(a.tenant.caps, func(limit resource.Amount) bool {
		return a.demand.Index(limit.ID) >= 0 && b.demand.Index(limit.ID) >= 0
	})
}

// heldFor reports whether room under the caps is kept for a job, and in how many seconds the job should start. That is
// so if it lacks that room, or has reserved nodes that it could not use without it.
func (c *caps) heldFor(j *job) (wait float64, held bool) {
	reserved := j.standing.holds[reservation]
	if len(reserved) == 0 && !j.promoted() {
		if c.haveRoom(j) {
			return 0, false
		}
		return c.wait(j), true
	}
	wait = c.wait(j)
	if len(reserved) > 0 {
		h := reserved[0]
		wait = max(wait, c.nodeForecast.ofNode(h.node, c.clock.now).wait(j, h.tasks))
	}
	return j.startsIn(wait, c.clock.now), true
}
