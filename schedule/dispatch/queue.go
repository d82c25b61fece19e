package dispatch

import (
	"slices"

	"github.com/metasched/metasched/schedule/dispatch/internal/fittree"
	"github.com/metasched/metasched/schedule/dispatch/internal/resource"
)

// A queue holds the waiting jobs in the order in which they are served: by their tenants' shares, then by priority, and
// then by least work.
type queue struct {
	tenants  map[string]*tenant // those that have jobs or settings
	waiting  []*tenant          // those that have waiting jobs, by share
	capacity resource.Totals    // the cluster's
	stale    bool               // whether that has changed since the shares were worked out
	tickets  uint64
	strict   bool // whether the user pre-empts, and so would stop a task that passed a higher priority
}

// A backlog is the waiting jobs of one tenant in one pool.
type backlog struct {
	pool  *pool
	lines []*line

	// Serving the least work first minimises the mean completion time, but would starve a large job.
	// So once passed reaches patience, the job that has waited longest becomes overdue, and goes first. Since its tasks
	// may be long, those that have passed a higher priority hold little more than a tenth of the slots.
	passed, overdue int
}

const patience = 9

// A line is those jobs of a backlog that demand the same resources, in any amounts. Gangs have their own, and
// so have jobs with nothing but retries, which may turn many nodes down.
type line struct {
	backlog         *backlog
	resources       resource.Vector // a job's demand, without the slot; only the IDs count
	gangs, retries  bool
	order, arrivals fittree.Tree[*job]
}

// A place is where a job stands in the queue.
type place struct {
	line           *line // nil unless it is waiting
	order, arrival fittree.Entry[*job]
	counted        int // its part of pool.queued
}

func newQueue(capacity resource.Totals) queue {
	return queue{tenants: map[string]*tenant{}, capacity: capacity}
}

func (q *queue) holdTenant(name string) *tenant {
	t := q.tenants[name]
	if t == nil {
		t = &tenant{tenantState: tenantState{Spec: Tenant{Name: name}}, used: resource.Totals{}}
		q.tenants[name] = t
	}
	t.jobs++
	return t
}

func (q *queue) dropTenant(t *tenant) {
	if t.jobs--; t.jobs == 0 && t.weight() == 1 && len(t.caps) == 0 {
		delete(q.tenants, t.Spec.Name)
	}
}

func (q *queue) configure(spec Tenant) {
	t := q.holdTenant(spec.Name)
	t.configure(spec)
	q.dropTenant(t)
	q.resized()
}

// resized must follow each change to the cluster's capacity.
func (q *queue) resized() { q.stale = true }

// byShare returns the tenants that have waiting jobs, in the order in which they are served.
func (q *queue) byShare() []*tenant {
	if q.stale {
		for _, t := range q.tenants {
			q.measure(t)
		}
		slices.SortFunc(q.waiting, byShare)
		q.stale = false
	}
	return q.waiting
}

func (q *queue) measure(t *tenant) { t.share = t.used.DominantShare(q.capacity) / t.weight() }

func (q *queue) list(t *tenant) {
	at, _ := slices.BinarySearchFunc(q.waiting, t, byShare)
	q.waiting = slices.Insert(q.waiting, at, t)
}

func (q *queue) unlist(t *tenant) {
	at, _ := slices.BinarySearchFunc(q.waiting, t, byShare)
	q.waiting = slices.Delete(q.waiting, at, at+1)
}

// charge counts a task of a job toward its tenant's share (+1), or no longer (-1).
func (q *queue) charge(j *job, sign int) {
	t := j.tenant
	if len(t.backlog) > 0 {
		q.unlist(t)
		defer q.list(t)
	}
	if sign > 0 {
		q.tickets++
		t.Served = q.tickets
		t.used.Add(j.demand)
	} else {
		t.used.Remove(j.demand)
	}
	q.measure(t)
}

// update moves a job to the place that it now earns, or out of the queue.
func (q *queue) update(j *job) {
	p := &j.place
	j.pool.queued, p.counted = j.pool.queued-p.counted, 0
	if p.line != nil {
		if p.line.order.Delete(&p.order); !j.waiting() {
			q.leave(j)
		} else if old := p.line; old.retries != j.onlyRetries() {
			old.arrivals.Delete(&p.arrival)
			p.line = q.lineFor(j)
			p.line.arrivals.Insert(&p.arrival)
			q.prune(j.tenant, old)
		}
	}
	if !j.waiting() {
		return
	}
	if p.line == nil {
		q.tickets++
		j.Ticket = q.tickets
	}
	j.Rank = j.Backlog * j.kind.Pace
	q.insert(j)
}

// insert puts a waiting job where its Ticket and Rank say.
func (q *queue) insert(j *job) {
	p := &j.place
	if p.line == nil {
		amounts := make([]int64, 0, 8)
		for _, need := range j.demand[1:] {
			amounts = append(amounts, need.Value)
		}
		p.order.Init(j, amounts)
		p.arrival.Init(j, amounts)
		if p.line, p.arrival.Key.Serial = q.lineFor(j), j.Ticket; j.Overdue {
			p.line.backlog.overdue++
		}
		p.line.arrivals.Insert(&p.arrival)
		j.pool.jobs++
	}
	p.order.Key = fittree.Key{Class: ^j.Priority, Rank: j.Rank, Serial: j.Serial} // unlike -, ^ cannot overflow
	p.line.order.Insert(&p.order)
	j.pool.queued, p.counted = j.pool.queued+j.queued, j.queued
}

func (q *queue) lineFor(j *job) *line {
	t := j.tenant
	if len(t.backlog) == 0 {
		q.list(t)
	}
	at := slices.IndexFunc(t.backlog, func(b *backlog) bool { return b.pool == j.pool })
	if at < 0 {
		at, t.backlog = len(t.backlog), append(t.backlog, &backlog{pool: j.pool})
	}
	b := t.backlog[at]
	for _, l := range b.lines {
		if l.gangs == j.Gang && l.retries == j.onlyRetries() && slices.EqualFunc(l.resources, j.demand[1:], func(a, b resource.Amount) bool { return a.ID == b.ID }) {
			return l
		}
	}
	b.lines = append(b.lines, &line{backlog: b, resources: j.demand[1:], gangs: j.Gang, retries: j.onlyRetries()})
	return b.lines[len(b.lines)-1]
}

func (q *queue) leave(j *job) {
	l, t := j.place.line, j.tenant
	if j.Overdue {
		l.backlog.overdue--
	}
	j.place.line, j.Overdue, j.pool.jobs = nil, false, j.pool.jobs-1
	l.arrivals.Delete(&j.place.arrival)
	q.prune(t, l)
}

// prune drops a line if it is empty, and then likewise its backlog.
func (q *queue) prune(t *tenant, l *line) {
	if !l.arrivals.Empty() {
		return
	}
	if l.backlog.lines = without(l.backlog.lines, l); len(l.backlog.lines) > 0 {
		return
	}
	if t.backlog = without(t.backlog, l.backlog); len(t.backlog) == 0 {
		q.unlist(t)
	}
}

// served records that a job has been chosen on a node.
func (q *queue) served(j *job, n *node) {
	b := j.place.line.backlog
	if j.Overdue {
		j.Overdue, b.overdue = false, b.overdue-1
		return
	}
	switch oldest := j.tenant.oldest(b, n); {
	case j == oldest || oldest.Overdue:
	case oldest.Priority < j.Priority && (q.strict || b.pool.jumped > b.pool.slots/10):
	case b.passed+1 < patience:
		b.passed++
	default:
		b.passed, b.overdue = 0, b.overdue+1
		oldest.Overdue, oldest.Jumps = true, oldest.Priority < j.Priority
	}
}

// oldest returns the job of a backlog that has waited longest of those that a node could run, or nil.
func (t *tenant) oldest(b *backlog, n *node) (oldest *job) {
	for _, l := range b.lines {
		limits := t.limits(make([]int64, 0, 8), l, n.capacity)
		j := l.arrivals.Next(nil, limits)
		for j != nil && !feasible(j) {
			j = l.arrivals.Next(&j.place.arrival.Key, limits)
		}
		if j != nil && (oldest == nil || j.Ticket < oldest.Ticket) {
			oldest = j
		}
	}
	return oldest
}

// limits appends the most that a job of one of the tenant's lines may demand, in some room.
func (t *tenant) limits(limits []int64, l *line, room resource.Vector) []int64 {
	for _, r := range l.resources {
		limits = append(limits, min(room.Of(r.ID), t.cap(r.ID)))
	}
	return limits
}

// inOrder compares two waiting jobs of one tenant, whether overdue or not.
func inOrder(a, b *job) int { return a.place.order.Key.Compare(b.place.order.Key) }

// front returns the first waiting jobs of a tenant for which keep is true, up to so many, from among
// the first 1,024 of each line.
func (t *tenant) front(most int, keep func(*job) bool) (jobs []*job) {
	for _, b := range t.backlog {
		for _, l := range b.lines {
			found, looked := 0, 0
			for j := l.order.Next(nil, nil); j != nil && found < most && looked < 1024; j = l.order.Next(&j.place.order.Key, nil) {
				if looked++; keep(j) {
					jobs, found = append(jobs, j), found+1
				}
			}
		}
	}
	slices.SortFunc(jobs, inOrder)
	return jobs[:min(len(jobs), most)]
}
