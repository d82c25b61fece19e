package dispatch

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/metasched/metasched/schedule/dispatch/internal/resource"
)

// A victimChooser chooses the attempts to stop so that a task fits in the future.
type victimChooser struct {
	*shared
	future *future

	// The attempts that could make room under the caps for one job, least harm first.
	capsFor    *job
	capVictims []*attempt
}

// A harm is the highest priority among some victims, and the time that is lost with them.
type harm struct {
	priority int
	lost     time.Duration // whole, so that the order of a sum does not matter
}

func (h harm) compare(other harm) int {
	return cmp.Or(cmp.Compare(h.priority, other.priority), cmp.Compare(h.lost, other.lost))
}

// harmOf counts a minute more for each attempt than it has run, so that few victims are better than many.
func (c *victimChooser) harmOf(victims ...*attempt) harm {
	h := harm{priority: math.MinInt}
	for _, victim := range victims {
		h.priority = max(h.priority, victim.task.job.priority)
		for _, a := range stoppedWith(victim) {
			h.lost += duration(min(c.clock.now-a.began, 1e5)) + time.Minute
		}
	}
	return h
}

func (c *victimChooser) byHarm(a, b *attempt) int {
	return cmp.Or(c.harmOf(a).compare(c.harmOf(b)), byStart(b, a))
}

// displaceable reports whether a job could have a right to an attempt's room. Against another tenant that depends on
// the shares too.
func (c *victimChooser) displaceable(a *attempt, by *job) bool {
	victim := a.task.job
	switch {
	case a.stopping || a.protection.always || c.future.evicted[a]:
		return false
	case victim.tenant == by.tenant && victim.priority >= by.priority:
		return false
	case victim.tenant != by.tenant && by.serial <= a.protection.claimedAfter:
		return false
	}
	return !slices.ContainsFunc(stoppedWith(a), func(a *attempt) bool {
		return a.id != 0 && c.clock.now-a.began < c.config.minRunTime
	})
}

// choose returns victims that make room for a task of a job on a node, of which none can be spared. A gang is
// represented by one of its attempts. It leaves the future as it was.
func (c *victimChooser) choose(j *job, n *node) (victims []*attempt, h harm, possible bool) {
	c.future.looks += 1 + len(n.running)
	var candidates []*attempt
	for _, a := range n.running {
		if c.displaceable(a, j) {
			candidates = append(candidates, a)
		}
	}
	slices.SortFunc(candidates, c.byHarm)
	victims, possible = c.takeInOrder(j, n, candidates)
	h = c.harmOf(victims...)
	if possible && len(victims) <= 1 {
		return victims, h, true
	}

	// One large victim may do less harm than many small ones.
	slices.SortStableFunc(candidates, func(a, b *attempt) int {
		first, second := a.task.job, b.task.job
		return cmp.Or(cmp.Compare(first.priority, second.priority), cmp.Compare(coverage(second, j), coverage(first, j)))
	})
	large, enough := c.takeInOrder(j, n, candidates)
	largeHarm := c.harmOf(large...)
	if enough && (!possible || largeHarm.compare(h) < 0) {
		return large, largeHarm, true
	}
	return victims, h, possible
}

// coverage sums, over the resources that a job demands, the part of its demand that a task of another holds.
func coverage(other, j *job) (sum float64) {
	for _, need := range j.demand {
		sum += min(float64(other.demand.Of(need.ID))/float64(need.Value), 1)
	}
	return sum
}

// takeInOrder takes candidates until a task fits the node, and more of the tenant's own until it fits the caps. Then
// it spares each victim that the others make needless, the last taken first.
func (c *victimChooser) takeInOrder(j *job, n *node, candidates []*attempt) (victims []*attempt, enough bool) {
	f := c.future
	victims = c.take(nil, j, f.freeOn(n), candidates)
	if f.fitsNode(j, n) && !f.fitsCaps(j) {
		victims = c.take(victims, j, f.of(j.tenant).headroom, c.candidatesUnderCaps(j))
	}
	fits := func() bool { return f.fitsNode(j, n) && f.fitsCaps(j) }
	enough = fits()
	if enough {
		victims = c.spare(victims, func(*attempt) bool { return fits() })
	}
	for _, a := range victims {
		f.setEvicted(a, false)
	}
	return victims, enough
}

// take evicts each candidate that holds something that a job lacks in some room of the future, if that is fair.
func (c *victimChooser) take(victims []*attempt, j *job, room resource.Vector, candidates []*attempt) []*attempt {
	f := c.future
	for _, a := range candidates {
		if room.Allows(j.demand) > 0 {
			break
		}
		f.looks++
		victim := a.task.job
		helps := slices.ContainsFunc(j.demand, func(need resource.Amount) bool {
			return room.LimitOf(need.ID) < need.Value && victim.demand.Index(need.ID) >= 0
		})
		if !helps || f.evicted[a] {
			continue
		}
		own := victim.tenant == j.tenant
		if !own && f.share(victim.tenant) <= f.share(j.tenant) {
			continue
		}
		f.setEvicted(a, true)
		if own || f.share(victim.tenant) >= f.shareOnceServed(j) {
			victims = append(victims, a)
		} else {
			f.setEvicted(a, false)
		}
	}
	return victims
}

func (c *victimChooser) candidatesUnderCaps(j *job) []*attempt {
	if c.capsFor != j {
		c.capsFor, c.capVictims = j, nil
		c.future.looks += len(j.tenant.attempts)
		for _, a := range j.tenant.attempts {
			if c.displaceable(a, j) {
				c.capVictims = append(c.capVictims, a)
			}
		}
		slices.SortFunc(c.capVictims, c.byHarm)
	}
	return c.capVictims
}

// spare puts back each victim, the last first, with which all is still well. It returns the others.
func (c *victimChooser) spare(victims []*attempt, well func(spared *attempt) bool) []*attempt {
	for _, a := range slices.Backward(victims) {
		c.future.setEvicted(a, false)
		if !well(a) {
			c.future.setEvicted(a, true)
		}
	}
	return slices.DeleteFunc(victims, func(a *attempt) bool { return !c.future.evicted[a] })
}

// finalVictims returns the future's victims, without the ones that victims for later tasks have made needless.
func (c *victimChooser) finalVictims() []*attempt {
	f := c.future
	victims := slices.SortedFunc(slices.Values(f.victims), c.byHarm)
	return c.spare(victims, func(spared *attempt) bool {
		j := spared.task.job
		overfull := slices.ContainsFunc(stoppedWith(spared), func(a *attempt) bool {
			return f.freeOn(a.node).Overdrawn(j.demand)
		})
		overCap := slices.ContainsFunc(f.of(j.tenant).headroom, func(room resource.Amount) bool {
			return room.Value < 0 && j.demand.Index(room.ID) >= 0 && j.tenant.claimed.Of(room.ID) > 0
		})
		return !overfull && !overCap
	})
}
