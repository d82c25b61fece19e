package dispatch

import (
	"maps"
	"slices"

	"github.com/metasched/metasched/schedule/dispatch/internal/resource"
)

// A future is the cluster as it will be once all attempts that are to stop have done so, and all claims have been
// used. A preemption changes it step by step, and can undo its steps.
type future struct {
	capacity resource.Totals
	free     map[*node]resource.Vector
	tenants  map[*tenant]*futureTenant

	victims []*attempt // in order
	evicted map[*attempt]bool
	claims  []hold // in order, for one task each
	looks   int    // at nodes and attempts
}

type futureTenant struct {
	used     resource.Totals
	headroom resource.Vector // the caps, less that
}

func newFuture(capacity resource.Totals) *future {
	return &future{
		capacity: capacity,
		free:     map[*node]resource.Vector{},
		tenants:  map[*tenant]*futureTenant{},
		evicted:  map[*attempt]bool{},
	}
}

// freeOn returns what will be free on a node.
func (f *future) freeOn(n *node) resource.Vector {
	free := f.free[n]
	if free == nil {
		free = n.unclaimed(nil)
		addStopping(free, n.running)
		f.free[n] = free
	}
	return free
}

// addStopping adds to some room what the attempts that are to stop will give back.
func addStopping(room resource.Vector, attempts []*attempt) {
	for _, a := range attempts {
		if a.stopping {
			room.Add(a.task.job.demand, +1)
		}
	}
}

func (f *future) of(t *tenant) *futureTenant {
	ft := f.tenants[t]
	if ft != nil {
		return ft
	}
	ft = &futureTenant{used: maps.Clone(t.used), headroom: slices.Clone(t.caps)}
	for _, a := range t.attempts {
		if a.stopping {
			ft.used.Remove(a.task.job.demand)
		}
	}
	for _, j := range t.claimants {
		for range j.standing.claimed {
			ft.used.Add(j.demand)
		}
	}
	ft.headroom.Subtract(ft.used)
	f.tenants[t] = ft
	return ft
}

func (f *future) fitsNode(j *job, n *node) bool {
	f.looks++
	return f.freeOn(n).Holds(j.demand) > 0
}

func (f *future) fitsCaps(j *job) bool { return f.of(j.tenant).headroom.Allows(j.demand) > 0 }

func (f *future) share(t *tenant) float64 { return t.shareOf(f.of(t).used, f.capacity) }

// shareOnceServed returns the share of a job's tenant with one more task, or with all of a gang.
func (f *future) shareOnceServed(j *job) float64 {
	tasks := 1
	if j.gang {
		tasks = j.queued - j.standing.claimed
	}
	return f.of(j.tenant).used.DominantShareWith(j.demand, tasks, f.capacity) / j.tenant.weight()
}

// occupy has a job's task take its room (+1), or give it back (-1).
func (f *future) occupy(j *job, n *node, sign int) {
	ft := f.of(j.tenant)
	f.freeOn(n).Add(j.demand, -sign)
	ft.headroom.Add(j.demand, -sign)
	if sign > 0 {
		ft.used.Add(j.demand)
	} else {
		ft.used.Remove(j.demand)
	}
}

func (f *future) claim(j *job, n *node) {
	f.occupy(j, n, +1)
	addHold(claim, j, n)
	f.claims = append(f.claims, hold{job: j, node: n})
}

// stoppedWith returns the attempts that stop with one, which is all of a gang.
func stoppedWith(a *attempt) []*attempt {
	j := a.task.job
	if j.gang {
		return j.attempts
	}
	return j.attempts[a.at : a.at+1]
}

// evict makes an attempt a victim, with the rest of its gang.
func (f *future) evict(victim *attempt) {
	f.setEvicted(victim, true)
	f.victims = append(f.victims, slices.SortedFunc(slices.Values(stoppedWith(victim)), byStart)...)
}

// setEvicted takes an attempt and the rest of its gang out of the future, or puts them back, and records no step.
func (f *future) setEvicted(victim *attempt, evicted bool) {
	const cost = 4 // in looks
	if f.evicted[victim] == evicted {
		return
	}
	sign := +1
	if evicted {
		sign = -1
	}
	for _, a := range stoppedWith(victim) {
		f.looks += cost
		f.evicted[a] = evicted
		f.occupy(a.task.job, a.node, sign)
	}
}

// A mark is how many steps have been taken.
type mark struct{ victims, claims int }

func (f *future) mark() mark { return mark{len(f.victims), len(f.claims)} }

func (f *future) undo(to mark) {
	for _, h := range slices.Backward(f.claims[to.claims:]) {
		shrinkHold(claim, findHold(claim, h.job, h.node))
		f.occupy(h.job, h.node, -1)
	}
	for _, a := range f.victims[to.victims:] {
		f.setEvicted(a, false)
	}
	f.victims = f.victims[:to.victims]
	f.claims = f.claims[:to.claims]
}
