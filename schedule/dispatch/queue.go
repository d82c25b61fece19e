package dispatch

import (
	"cmp"
	"math"

	"github.com/metasched/metasched/schedule/dispatch/internal/fittree"
	"github.com/metasched/metasched/schedule/dispatch/internal/resource"
)

// A queue keeps the waiting jobs in order: by their tenants' shares, then by priority, and then by least work.
//
// It finds the first job that fits some room without looking at the others. To that end each pool's jobs are split
// into classes, and each class into a line for each tenant.
type queue struct {
	*shared
	tenants  map[string]*tenant   // that have jobs or settings
	busy     map[*tenant]struct{} // that have attempts
	capacity resource.Totals      // the cluster's
	resized  bool                 // whether that has changed since the shares were measured
	moved    []*tenant            // whose lines have to be listed anew
	tickets  uint64

	turns      fittree.Tree[*tenant] // the tenants that have waiting jobs, in rotation
	turnsGiven uint64
}

// A position is where a job stands in the queue.
type position struct {
	line           *line // nil unless it is waiting
	order, arrival fittree.Entry[*job]
	counted        int // its part of pool.queued

	rank, tie float64 // within its priority, least first
	overdue   bool    // whether it goes first in its priority all the same

	ticket uint64 // taken when it entered the queue

	// The job has waited since it entered the queue or last started a task without a promotion. It takes a ticket at
	// each start.
	since      float64
	waitTicket uint64
}

// patience is how many starts may pass a job before it moves ahead.
const patience = 9

func newQueue(s *shared, capacity resource.Totals) *queue {
	return &queue{shared: s, tenants: map[string]*tenant{}, busy: map[*tenant]struct{}{}, capacity: capacity}
}

// inOrder compares two waiting jobs. A promoted job comes before all others.
func inOrder(a, b *job) int {
	if first, second := a.standing.promoted, b.standing.promoted; first != second {
		return cmp.Compare(cmp.Or(first, math.MaxUint64), cmp.Or(second, math.MaxUint64))
	}
	if a.tenant != b.tenant {
		return a.tenant.key().Compare(b.tenant.key())
	}
	return a.position.order.Key.Compare(b.position.order.Key)
}

func precedes(a, b *job) bool { return inOrder(a, b) < 0 }

func (q *queue) nextTicket() uint64 {
	q.tickets++
	return q.tickets
}

// useTenant returns a tenant, which is kept until each use has been released and it has no settings.
func (q *queue) useTenant(name string) *tenant {
	t := q.tenants[name]
	if t == nil {
		t = newTenant(name, q.nextTicket())
		q.tenants[name] = t
	}
	t.jobs++
	return t
}

func (q *queue) releaseTenant(t *tenant) {
	t.jobs--
	if t.jobs == 0 && t.weight() == 1 && len(t.caps) == 0 {
		delete(q.tenants, t.spec.Name)
	}
}

func (q *queue) configure(t *tenant, spec Tenant) {
	t.configure(spec)
	q.measure(t)
}

// charge counts an attempt toward its tenant's share.
func (q *queue) charge(a *attempt) {
	j := a.task.job
	t := j.tenant
	if len(t.attempts) == 0 {
		q.busy[t] = struct{}{}
	}
	a.atTenant = len(t.attempts)
	t.attempts = append(t.attempts, a)
	t.served = q.nextTicket()
	t.used.Add(j.demand)
	if a.protection.always {
		t.protected.Add(j.demand)
	}
	q.measure(t)
}

// discharge undoes charge.
func (q *queue) discharge(a *attempt) {
	j := a.task.job
	t := j.tenant
	t.attempts[len(t.attempts)-1].atTenant = a.atTenant
	t.attempts = replaceByLast(t.attempts, a.atTenant)
	if len(t.attempts) == 0 {
		delete(q.busy, t)
	}
	t.used.Remove(j.demand)
	if a.protection.always {
		t.protected.Remove(j.demand)
	}
	q.measure(t)
}

func (q *queue) measure(t *tenant) {
	t.changes++
	t.measure(q.capacity)
	q.markMoved(t)
}

func (q *queue) markMoved(t *tenant) {
	if !t.moved && len(t.lines) > 0 {
		t.moved = true
		q.moved = append(q.moved, t)
	}
	if len(q.moved) > 2*len(q.tenants) { // tenants come and go, and no node pulls
		q.relist()
	}
}

// refresh must precede a look at the order of tenants.
func (q *queue) refresh() {
	if q.resized {
		q.resized = false
		for t := range q.busy {
			q.measure(t)
		}
	}
	q.relist()
}

func (q *queue) relist() {
	for _, t := range q.moved {
		t.moved = false
		for _, l := range t.lines {
			l.relist()
		}
	}
	clear(q.moved)
	q.moved = q.moved[:0]
}

// update moves a job to the position that it now earns, or out of the queue.
func (q *queue) update(j *job) {
	p := &j.position
	if !j.waiting() {
		p.overdue = false
		q.remove(j)
		return
	}
	if p.line == nil {
		p.ticket = q.nextTicket()
		p.waitTicket = p.ticket
		p.since = q.clock.now
	}
	if j.workflow == nil {
		p.rank, p.tie = j.workQueued(), 0
	}
	q.place(j)
}

// place puts a waiting job where its position says.
func (q *queue) place(j *job) {
	p := &j.position
	old := p.line
	if old != nil {
		old.delete(j)
	}
	if old == nil || !old.class.takes(j) {
		p.line = q.lineFor(j)
	}
	p.line.insert(j)
	if old != nil {
		q.prune(old)
	}
	q.markMoved(j.tenant)
}

func (q *queue) remove(j *job) {
	if l := j.position.line; l != nil {
		l.delete(j)
		j.position.line = nil
		q.prune(l)
		q.markMoved(j.tenant)
	}
}

func (q *queue) lineFor(j *job) *line {
	t := j.tenant
	for _, l := range t.lines {
		if l.class.takes(j) {
			return l
		}
	}
	if len(t.lines) == 0 {
		q.giveTurn(t)
	}
	l := newLine(j)
	t.lines = append(t.lines, l)
	return l
}

// prune drops a line if it is empty.
func (q *queue) prune(l *line) {
	if !l.order.Empty() {
		return
	}
	l.close()
	t := l.tenant
	t.lines = without(t.lines, l)
	if len(t.lines) == 0 {
		q.turns.Delete(&t.turn)
	}
}

// giveTurn adds a tenant to the end of the rotation.
func (q *queue) giveTurn(t *tenant) {
	q.turnsGiven++
	t.turn.Init(t, nil)
	t.turn.Key = fittree.Key{Serial: q.turnsGiven}
	q.turns.Insert(&t.turn)
}

// nextTurn returns the tenants that have waiting jobs in rotation, or nil.
func (q *queue) nextTurn() *tenant {
	t := q.turns.First()
	if t != nil {
		q.turns.Delete(&t.turn)
		q.giveTurn(t)
	}
	return t
}

// served begins a job's wait anew, as it starts a task. An update must follow.
func (q *queue) served(j *job) {
	p := &j.position
	p.waitTicket = q.nextTicket()
	p.overdue = false
	if !j.promoted() { // or it is still starving, and may soon have another turn
		p.since = q.clock.now
	}
}
