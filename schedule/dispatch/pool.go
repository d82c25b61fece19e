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
	users int // groups and active jobs

	groups []*slotGroup // of the open nodes
	slots  int          // in those groups
	cursor int          // where the next sample of groups begins

	queued, running int

	// lines holds the jobs with queued tasks, by demand, so that all those that do not
	// fit a node are passed over at once.
	lines    []*line
	byDemand map[string]*line
	heads    []*job // reused by front

	// Serving the least work first minimises the mean completion time, but would
	// starve a large job. So the one that has waited longest goes first once passed
	// reaches patience.
	passed  int
	tickets uint64
}

// A line is the waiting jobs of one demand.
type line struct {
	demand demand

	// order has the next job to be served last: nearly all changes happen at that end,
	// where they move little memory.
	order    []*job
	arrivals list.List // the same jobs by ticket
}

// patience is how many tasks may start ahead of the job that has waited longest.
const patience = 9

func (d *Dispatcher) holdPool(name string) *pool {
	p := d.pools[name]
	if p == nil {
		p = &pool{name: name, byDemand: map[string]*line{}}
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

func (p *pool) open(b *slotGroup) {
	p.groups = append(p.groups, b)
	p.slots += b.slots
}

func (p *pool) close(b *slotGroup) {
	p.groups = without(p.groups, b)
	p.slots -= b.slots
}

// servedLater orders jobs from the last to be served to the first.
func servedLater(a, b *job) int {
	return cmp.Or(cmp.Compare(a.priority, b.priority), cmp.Compare(b.rank, a.rank), cmp.Compare(b.serial, a.serial))
}

// reorder moves j to the place that its backlog now earns, or out of the queue.
func (p *pool) reorder(j *job) {
	if j.line != nil {
		at, _ := slices.BinarySearchFunc(j.line.order, j, servedLater)
		j.line.order = slices.Delete(j.line.order, at, at+1)
		if j.queued == 0 {
			p.leave(j)
		}
	}
	if j.queued == 0 {
		return
	}
	if j.line == nil {
		p.enter(j)
	}
	j.rank = j.backlog * j.kind.pace
	at, _ := slices.BinarySearchFunc(j.line.order, j, servedLater)
	j.line.order = slices.Insert(j.line.order, at, j)
}

func (p *pool) enter(j *job) {
	if j.line = p.byDemand[j.demandKey]; j.line == nil {
		j.line = &line{demand: j.demand}
		p.lines, p.byDemand[j.demandKey] = append(p.lines, j.line), j.line
	}
	p.tickets++
	j.ticket, j.arrival = p.tickets, j.line.arrivals.PushBack(j)
}

func (p *pool) leave(j *job) {
	if j.line.arrivals.Remove(j.arrival); j.line.arrivals.Len() == 0 {
		p.lines = without(p.lines, j.line)
		delete(p.byDemand, j.demandKey)
	}
	j.line, j.arrival, j.backlog = nil, nil, 0
}

// front returns, in the order in which they are served, as many of each line's first
// jobs as depth asks for. The result is valid until the next call.
func (p *pool) front(depth func(demand) int) []*job {
	clear(p.heads)
	p.heads = p.heads[:0]
	for _, l := range p.lines {
		p.heads = append(p.heads, l.order[max(len(l.order)-depth(l.demand), 0):]...)
	}
	slices.SortFunc(p.heads, servedLater)
	slices.Reverse(p.heads)
	return p.heads
}

// oldest returns the job that has waited longest of those that b could run, or nil.
func (p *pool) oldest(b *slotGroup) (oldest *job) {
	for _, l := range p.lines {
		if j := l.arrivals.Front().Value.(*job); (oldest == nil || j.ticket < oldest.ticket) && l.demand.width(b) > 0 {
			oldest = j
		}
	}
	return oldest
}

// without removes an element that is in the slice, and keeps the order of the rest.
func without[T comparable](s []T, element T) []T {
	at := slices.Index(s, element)
	return slices.Delete(s, at, at+1)
}
