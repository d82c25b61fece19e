package dispatch

import (
	"cmp"
	"container/list"
	"slices"
)

// A pool is the slots of one name, and the jobs that wait for them in the order in
// which they are served.
type pool struct {
	name  string
	users int // bays and active jobs

	bays   []*bay // of the open nodes
	slots  int    // in those bays
	cursor int    // where the next sample of bays begins

	queued, running int

	// order holds the jobs with queued tasks, the next to be served last: nearly all
	// changes happen at that end, where they move little memory.
	order []*job

	// Serving the least work first minimises the mean completion time, but would
	// starve a large job. So the oldest of arrivals goes first once passed reaches
	// patience.
	arrivals list.List
	passed   int
}

// patience is how many tasks may start ahead of the job that has waited longest.
const patience = 9

func (d *Dispatcher) holdPool(name string) *pool {
	p := d.pools[name]
	if p == nil {
		p = &pool{name: name}
		d.pools[name] = p
	}
	p.users++
	return p
}

func (d *Dispatcher) dropPool(p *pool) {
	if p.users--; p.users == 0 {
		delete(d.pools, p.name)
	}
}

func (p *pool) open(b *bay) {
	p.bays = append(p.bays, b)
	p.slots += b.slots
}

func (p *pool) close(b *bay) {
	p.bays = without(p.bays, b)
	p.slots -= b.slots
}

// servedLater orders jobs from the last to be served to the first.
func servedLater(a, b *job) int {
	return cmp.Or(cmp.Compare(a.priority, b.priority), cmp.Compare(b.rank, a.rank), cmp.Compare(b.serial, a.serial))
}

// reorder moves j to the place that its backlog now earns, or out of the queue.
func (p *pool) reorder(j *job) {
	if j.arrival != nil {
		at, _ := slices.BinarySearchFunc(p.order, j, servedLater)
		p.order = slices.Delete(p.order, at, at+1)
	}
	if j.queued == 0 {
		if j.arrival != nil {
			p.arrivals.Remove(j.arrival)
		}
		j.arrival, j.backlog = nil, 0
		return
	}
	if j.arrival == nil {
		j.arrival = p.arrivals.PushBack(j)
	}
	j.rank = j.backlog * j.kind.pace
	at, _ := slices.BinarySearchFunc(p.order, j, servedLater)
	p.order = slices.Insert(p.order, at, j)
}

// oldest returns the job that has waited longest of those that b could run, or nil.
func (p *pool) oldest(b *bay) *job {
	for e := p.arrivals.Front(); e != nil; e = e.Next() {
		if j := e.Value.(*job); j.demand.width(b) > 0 {
			return j
		}
	}
	return nil
}

// without removes an element that is in the slice, and keeps the order of the rest.
func without[T comparable](s []T, element T) []T {
	at := slices.Index(s, element)
	return slices.Delete(s, at, at+1)
}
