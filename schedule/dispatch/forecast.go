package dispatch

import (
	"cmp"
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/dispatch/internal/resource"
)

// A forecast predicts how room comes free as attempts end, on a node or under a tenant's caps. Its methods reuse its
// memory, so a vector that one returns is valid until the next call.
type forecast struct {
	free    resource.Vector // a resource that is not listed has no limit
	endings []ending        // soonest first
	spare   resource.Vector

	// Whose endings these are, if a tenant's, since it may have thousands.
	tenant  *tenant
	changes uint64
	at      float64
}

type ending struct {
	in     float64 // seconds
	demand resource.Vector
}

func (f *forecast) ofNode(n *node, now float64) *forecast {
	f.free = n.unclaimed(f.free)
	f.setEndings(n.running, now)
	return f
}

func (f *forecast) ofCaps(t *tenant, now float64) *forecast {
	f.free = t.unclaimedHeadroom(f.free)
	if f.tenant == t && f.changes == t.changes && f.at == now {
		return f
	}
	f.tenant, f.changes, f.at = t, t.changes, now
	f.setEndings(t.attempts, now)
	return f
}

func (f *forecast) setEndings(attempts []*attempt, now float64) {
	f.endings = f.endings[:0]
	for _, a := range attempts {
		f.endings = append(f.endings, ending{a.remaining(now), a.task.job.demand})
	}
	slices.SortFunc(f.endings, func(a, b ending) int { return cmp.Compare(a.in, b.in) })
}

// wait returns the seconds until there is room for some tasks of a job, or until all attempts have ended.
func (f *forecast) wait(j *job, tasks int) (seconds float64) {
	f.spare = append(f.spare[:0], f.free...)
	for _, end := range f.endings {
		if f.spare.Allows(j.demand) >= tasks {
			break
		}
		f.spare.Add(end.demand, +1)
		seconds = end.in
	}
	return seconds
}

// appendWaits appends the seconds until there is room for each further task of a job, up to so many.
func (f *forecast) appendWaits(waits []float64, j *job, tasks int) []float64 {
	f.spare = append(f.spare[:0], f.free...)
	found := 0
	note := func(seconds float64) {
		for room := min(f.spare.Allows(j.demand), tasks); found < room; found++ {
			waits = append(waits, seconds)
		}
	}
	note(0)
	for _, end := range f.endings {
		f.spare.Add(end.demand, +1)
		note(end.in)
	}
	return waits
}

// spareBeside returns what is left if some tasks of a job start in so many seconds.
func (f *forecast) spareBeside(j *job, tasks int, seconds float64) resource.Vector {
	f.spare = append(f.spare[:0], f.free...)
	for _, end := range f.endings {
		if end.in > seconds {
			break
		}
		f.spare.Add(end.demand, +1)
	}
	f.spare.Add(j.demand, -tasks)
	return f.spare
}

// backfill returns how many tasks of a request cannot delay some tasks of a job that start in so many seconds. They
// either end before that, or fit beside them.
func (f *forecast) backfill(r request, holder *job, tasks int, seconds float64) int {
	if r.length <= seconds {
		return math.MaxInt
	}
	return f.spareBeside(holder, tasks, seconds).Allows(r.job.demand)
}
