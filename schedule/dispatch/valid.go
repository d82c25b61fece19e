package dispatch

import (
	"cmp"
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/dispatch/internal/resource"
)

// effort bounds the cost of a pull: it returns how many jobs may refuse a node for its
// speed, and with how many nodes it is compared. A small pool compares with all.
// In a large one, even the best of a few is a good node, and another slot is soon free.
func (p *pool) effort() (lookahead, rivals int) {
	if len(p.nodes) <= 32 {
		return 6, len(p.nodes)
	}
	return 2, 8
}

// pick returns the task of a job for which the node, whose quote is q, is valid, or nil.
func (o *offer) pick(j *job, turn *turn, q *quote) *task {
	d, n := o.d, o.node
	lookahead, _ := j.pool.effort()
	if turn.queued += j.queued; turn.refusals >= lookahead {
		turn.queued = j.pool.queued // the last job speaks for all that are behind it
	}
	// A node has stood idle for a reservation, and a probe is not there to be quick.
	forced := d.reservations.find(j, n) != nil || n.Health.Quarantined()
	valid := func(t *task) bool { return t != nil && (forced || d.valid(t, n, q, turn.queued)) }

	if t := d.retryFor(j, n); valid(t) {
		return t
	}
	if b := j.bookedFor(n); b != nil && (!j.alike() || q.transfer(b.task) == 0) {
		if valid(b.task) {
			return b.task
		}
		b.Declined = true
	}
	if t := j.freshFor(n); valid(t) {
		return t
	}
	if t := d.takeover(j, n, q, turn.refusals >= lookahead); !j.alike() && valid(t) {
		return t
	}
	if turn.refusals++; !j.Refused {
		j.Refused, j.RefusedAt = true, d.clock.Now
	}
	return nil
}

// freshFor returns the longest task that is not taken, of those whose input n holds if there are any.
func (j *job) freshFor(n *node) *task {
	if t := j.localTo(n); t != nil {
		return t
	}
	return j.longestFresh()
}

// valid reports whether a node, whose quote is q, lies in the valid-node interval of one of so many queued tasks: whether
// the other nodes could not finish all of them clearly sooner than it would this one. The interval widens by the time for which
// the job has been refusing, in case the better node never comes.
func (d *Dispatcher) valid(t *task, n *node, q *quote, queued int) bool {
	j, p, now := t.job, t.job.pool, d.clock.Now
	own := q.cost(t)
	if j.Refused {
		own -= now - j.RefusedAt
	}
	deadline := own / (1 + d.config.tolerance)
	_, rivals := p.effort()
	sooner, enough := 0.0, float64(queued)*float64(rivals)/float64(len(p.nodes))
	slots := float64(n.capacity.Of(p.id)) // a sample would be too rough to tell this
	belowShare := (slots-float64(n.free.Of(p.id))+1)/slots <= float64(queued+p.running)/float64(p.slots)
	for range rivals {
		p.Cursor = (p.Cursor + 1) % len(p.nodes)
		rival := p.nodes[p.Cursor]
		if rival.Health.Quarantined() || rival.capacity.Holds(j.demand) == 0 || doubt(t, rival) > doubt(t, n) {
			continue
		}
		terms := d.quote(j, rival)
		cost := terms.cost(t)
		if local := j.localTo(rival); local != nil && j.queued > 1 && !t.Started {
			cost = min(cost, terms.cost(local)*t.Work/local.Work)
		}
		free := rival.free.Holds(j.demand)
		// Pheromone falls with each task that a node takes. A rival that is better only for that stays so until it has as many.
		if free > 0 && cost < deadline && len(rival.running) < len(n.running) && cost*d.loadBias(n)/d.loadBias(rival) >= deadline {
			if free = min(free, len(n.running)-len(rival.running)); belowShare {
				free = 0
			}
		}
		count := completions(j, rival, free, cost, deadline, now)
		switch {
		case cost <= spareFactor*own && plainer(rival, n):
			count = max(count, float64(rival.free.Holds(j.demand)))
		case own <= spareFactor*cost && plainer(n, rival):
			count = 0 // it leaves the task to this node
		}
		if sooner += count; sooner >= enough {
			return false
		}
	}
	return true
}

// completions returns how many of a job's tasks, each of some cost, a node could finish within so many seconds, in
// so much of its free room and in what comes free.
func completions(j *job, n *node, usable int, cost, within, now float64) float64 {
	if cost >= within {
		return 0
	}
	free := n.free.Holds(j.demand)
	count, busy := float64(usable)*math.Floor(within/cost), n.capacity.Holds(j.demand)-free
	for _, a := range n.running {
		times := math.Floor((within - a.remaining(now)) / cost)
		if busy == 0 || times <= 0 {
			continue
		}
		if other := a.task.job; other.pool == j.pool || n.free.Of(j.pool.id) > int64(free) && other.demand.Overlaps(j.demand) {
			count, busy = count+times, busy-1
		}
	}
	return count
}

// spareFactor is how many times as long a task may take on an idle node, to leave alone one with a resource that it does not need.
const spareFactor = 2

// plainer reports whether a rival has only some of a node's resources, and one that it lacks is free on the node.
func plainer(rival, n *node) bool {
	lacks := func(other *node) func(resource.Amount) bool {
		return func(a resource.Amount) bool { return a.Value > 0 && other.capacity.Index(a.ID) < 0 }
	}
	return slices.ContainsFunc(n.free[len(n.pools):], lacks(rival)) && !slices.ContainsFunc(rival.capacity[len(rival.pools):], lacks(n))
}

// crowdsOut reports whether a large job should leave a slot free. With more tasks than cores a node gets little more done,
// so another task would mostly slow those of jobs that are ahead. That little counts when many jobs wait, and
// at least half of the slots are always used.
func (d *Dispatcher) crowdsOut(j *job, n *node) bool {
	const large, few = 10, 6 // queued tasks; waiting jobs
	if n.Spec.Cores == 0 || j.queued < large || j.pool.jobs > few || j.Overdue {
		return false
	}
	slots := int64(0)
	for _, pool := range n.capacity[:len(n.pools)] {
		slots += pool.Value
	}
	if len(n.running) < max(n.Spec.Cores, int(slots/2)) || d.reservations.find(j, n) != nil {
		return false
	}
	return slices.ContainsFunc(n.running, func(a *attempt) bool {
		other := a.task.job
		return other != j && other.tenant == j.tenant && !a.Stopped &&
			cmp.Or(cmp.Compare(j.Priority, other.Priority), cmp.Compare(other.Backlog*other.kind.Pace, j.Rank)) < 0
	})
}
