package dispatch

import (
	"slices"
	"time"
)

// Pull starts a task in a free slot of a node, in any of its pools. Call it until it
// returns false.
//
// False does not mean that nothing is queued: a task may be held for a node that
// would finish it sooner. So pull again after each submission and report, if you
// can, and in any case at each heartbeat. A task is held for no longer than it
// stands to gain, except that a retry waits for a node that has not failed it.
func (d *Dispatcher) Pull(now time.Time, node string) (attempt Attempt, ok bool, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	n, err := d.present(node)
	if err != nil {
		return Attempt{}, false, err
	}
	d.advance(now)
	n.heard = d.now
	if n.presence != open {
		return Attempt{}, false, nil
	}
	for range n.groups {
		n.nextGroup = (n.nextGroup + 1) % len(n.groups)
		if b := n.groups[n.nextGroup]; len(b.running) < b.slots {
			if t := d.choose(b); t != nil {
				return d.start(t, b), true, nil
			}
		}
	}
	return Attempt{}, false, nil
}

// effort bounds the cost of a pull: it returns how many jobs may refuse a slot on their
// own merits, and with how many nodes a node is compared. A small pool compares with all.
// In a large one, even the best of a few is a good node, and another slot is soon free.
func (p *pool) effort() (lookahead, rivals int) {
	if len(p.groups) <= 32 {
		return 6, len(p.groups)
	}
	return 2, 8
}

// choose offers a free slot to the pool's jobs in order, and returns the task that
// takes it, or nil.
func (d *Dispatcher) choose(b *slotGroup) *task {
	p := b.pool
	o := offer{Dispatcher: d, group: b}
	o.lookahead, o.rivals = p.effort()
	oldest := p.oldest(b)
	if oldest == nil {
		return nil
	}
	overdue := p.passed >= patience
	if overdue {
		if t := o.to(oldest); t != nil {
			p.passed = 0
			return t
		}
	}
	for _, j := range p.front(o.depth) {
		if overdue && j == oldest {
			continue
		}
		if t := o.to(j); t != nil {
			if p.passed = min(p.passed+1, patience); j == oldest {
				p.passed = 0
			}
			return t
		}
		if o.refusals > o.lookahead {
			break
		}
	}
	return nil
}

// An offer is one free slot on its way down the queue.
type offer struct {
	*Dispatcher
	group             *slotGroup
	lookahead, rivals int

	refusals int
	queued   int    // the tasks of the jobs that it has reached
	claimed  demand // what the node is making room for
}

// depth returns how many jobs of one demand the offer may reach. If they do not fit,
// the first alone may have the node make room.
func (o *offer) depth(m demand) int {
	if m.fits(o.group.node) {
		return o.lookahead + 2 // one may be the oldest, which has had its turn
	}
	return 1
}

// to returns the task of j that takes the slot, or nil.
func (o *offer) to(j *job) *task {
	n := o.group.node
	if j.demand.competes(o.claimed) {
		return nil
	}
	if !j.demand.fits(n) {
		// Small demands would refill every gap, so one node is kept from them.
		if o.claimed == nil && j.demand.width(o.group) > 0 && (j.claim == nil || j.claim == n || j.claim.presence != open) {
			j.claim, o.claimed = n, j.demand
		}
		return nil
	}
	if j.claim == n {
		j.claim = nil // it has made room; if j refuses it, another node must
	}
	retry := j.retryFor(o.group)
	if retry == nil && j.queued == len(j.retries) {
		return nil
	}
	o.queued += j.queued
	if o.refusals == o.lookahead {
		o.queued = j.pool.queued // the last job speaks for all that are behind it
	}
	q := o.quote(j, o.group)
	if retry != nil && o.valid(retry, &q) {
		return retry
	}
	if b := j.bookedFor(n); b != nil {
		if o.valid(b.task, &q) {
			return b.task
		}
		b.declined = true
	}
	if t := j.freshFor(n); t != nil && o.valid(t, &q) {
		return t
	}
	if t := o.takeover(j, &q); t != nil && o.valid(t, &q) {
		return t
	}
	if !j.refused {
		j.refused, j.refusedAt = true, o.now
	}
	o.refusals++
	return nil
}

// retryFor returns a task to run again that b's node has not failed, or that no
// other node is left for.
func (j *job) retryFor(b *slotGroup) *task {
	for _, t := range j.retries {
		untried := func(b *slotGroup) bool { return !slices.Contains(t.failedOn, b.node) && j.demand.width(b) > 0 }
		if untried(b) || !slices.ContainsFunc(j.pool.groups, untried) {
			return t
		}
	}
	return nil
}

// freshFor returns the longest task without a plan, of those whose input n holds if
// there are any.
func (j *job) freshFor(n *node) *task {
	if local, ok := j.local[n.name]; ok {
		if local = skipTaken(local); len(local) > 0 {
			j.local[n.name] = local
			return local[0]
		}
		delete(j.local, n.name)
	}
	if j.fresh = skipTaken(j.fresh); len(j.fresh) > 0 {
		return j.fresh[0]
	}
	return nil
}

// valid reports whether the offering node, whose quote is q, lies in t's valid-node
// interval. The interval widens by the time for which the job has been refusing, in
// case the better node never comes.
func (o *offer) valid(t *task, q *quote) bool {
	j, p := t.job, t.job.pool
	own := q.cost(t)
	if j.refused {
		own -= o.now - j.refusedAt
	}
	// Under a long queue the answer is plain from the last comparison, which saves most.
	if j.throughput > 0 && own < t.work*float64(o.queued-1)/j.throughput/2 {
		return true
	}
	var field field
	field.add(0, q.cost(t), j.demand.width(o.group))
	for range o.rivals {
		p.cursor = (p.cursor + 1) % len(p.groups)
		b := p.groups[p.cursor]
		if width := j.demand.width(b); width > 0 && b != o.group && !slices.Contains(t.failedOn, b.node) {
			rival := o.quote(j, b)
			field.add(o.wait(j, b), rival.cost(t), width)
		}
	}
	field.throughput *= float64(len(p.groups)) / float64(o.rivals)
	j.throughput = field.throughput * t.work
	return own <= field.limit(o.queued, o.tolerance)
}

// A field sums up the nodes that could run a task.
type field struct {
	earliest   float64 // the first that any of them would finish it
	throughput float64 // how many such tasks they finish in a second
}

func (f *field) add(wait, cost float64, slots int) {
	if f.throughput == 0 || wait+cost < f.earliest {
		f.earliest = wait + cost
	}
	f.throughput += float64(slots) / cost
}

// limit returns the end of the valid-node interval for one of so many queued tasks.
// The earliest node always lies within it, and a long queue makes slow nodes valid.
func (f *field) limit(queued int, tolerance float64) float64 {
	return (1 + tolerance) * (f.earliest + float64(queued-1)/f.throughput)
}

// takeover returns the task, planned for another node, that would finish last, of
// those whose input the offering node holds if there are any. It leaves a task to a
// node that is no slower and is about to start it, unless that would leave the slot idle
// with more jobs behind.
func (o *offer) takeover(j *job, q *quote) *task {
	var remote *task
	for _, b := range slices.Backward(j.planned) {
		local := q.transfer(b.task) == 0
		if b.group == o.group || !local && remote != nil {
			continue
		}
		ready := len(b.group.running) < b.group.slots && !b.declined && o.now <= b.start+o.tolerance*b.time
		if ready && o.refusals < o.lookahead && b.time <= q.time(b.task) && b.stands() && j.demand.fits(b.group.node) {
			continue
		}
		if local {
			return b.task
		}
		remote = b.task
	}
	return remote
}
