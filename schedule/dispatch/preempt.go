package dispatch

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/metasched/metasched/schedule/dispatch/internal/resource"
)

// Preempt names the attempts to stop so that waiting jobs with a better right can start, and reserves the room for those.
// Nothing is pre-empted unless you call it, such as after a submission or from a timer.
//
// A job may displace its own tenant's lower priorities, and the attempts of another tenant that would still have at least
// its share. Lower priorities go first, and then those that have run least. A gang goes whole. Nothing is stopped unless that makes enough
// room, and room that is free or being freed counts first.
//
// Each attempt keeps its slot until it is reported. Fail then queues its task again and blames nobody; Succeed
// is accepted too. A call serves the first 256 waiting jobs of each tenant, or fewer if that takes over a million looks.
func (d *Dispatcher) Preempt(now time.Time) (stop []Attempt) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.advance(now)
	d.queue.strict = true
	p := d.newPreemption()
	for _, t := range d.queue.byShare() {
		if p.effort <= 0 {
			break
		}
		for _, j := range t.front(256, feasible) {
			if p.effort > 0 {
				p.serve(j)
			}
		}
	}
	seats := map[reservation]int{}
	for _, s := range p.seats {
		if seats[s]++; p.cleared[s.node] {
			d.reservations.drop(s.job, s.node)
			d.reservations.add(s.job, s.node, seats[s])
		}
	}
	stop = d.stop(p.victims, false)
	d.counts.Preempted += uint64(len(stop))
	return stop
}

// A preemption is the cluster as it will be once the victims have stopped, and the jobs served so far have started.
type preemption struct {
	d       *Dispatcher
	free    map[*node]resource.Vector
	used    map[*tenant]resource.Totals
	chosen  map[*attempt]bool
	cleared map[*node]bool // those with a victim
	effort  int            // the looks at nodes and attempts that are left

	// The steps so far, in order, so that they can be undone.
	victims []*attempt
	seats   []reservation
}

func (d *Dispatcher) newPreemption() *preemption {
	p := &preemption{d: d, free: map[*node]resource.Vector{}, used: map[*tenant]resource.Totals{}, chosen: map[*attempt]bool{}, cleared: map[*node]bool{}, effort: 1_000_000}
	for _, t := range d.queue.tenants {
		p.used[t] = maps.Clone(t.used)
	}
	for _, n := range d.cluster.nodes {
		p.free[n] = slices.Clone(n.free)
		for _, a := range n.running {
			if a.Stopped {
				p.occupy(a.task.job, n, -1)
			}
		}
	}
	return p
}

func (p *preemption) occupy(j *job, n *node, sign int) {
	if p.free[n].Add(j.demand, -sign); sign > 0 {
		p.used[j.tenant].Add(j.demand)
	} else {
		p.used[j.tenant].Remove(j.demand)
	}
}

func (p *preemption) share(t *tenant) float64 {
	return p.used[t].DominantShare(p.d.cluster.capacity) / t.weight()
}

// undo goes back to when there were so many victims and seats.
func (p *preemption) undo(victims, seats int) {
	for _, s := range p.seats[seats:] {
		p.occupy(s.job, s.node, -1)
	}
	for _, a := range p.victims[victims:] {
		p.occupy(a.task.job, a.node, +1)
		delete(p.chosen, a)
	}
	p.victims, p.seats = p.victims[:victims], p.seats[:seats]
}

// serve seats as many of a job's tasks as it can, in rounds that each begin with the nodes where that does least harm.
func (p *preemption) serve(j *job) {
	type option struct {
		node *node
		harm harm
	}
	firstVictim, firstSeat := len(p.victims), len(p.seats)
	left := func() int { return j.queued - (len(p.seats) - firstSeat) }
	var options []option
	p.effort -= len(j.pool.nodes)
	for _, n := range j.pool.nodes {
		if !n.Health.Quarantined() && n.capacity.Holds(j.demand) > 0 && (j.Gang || p.d.wants(j, n)) {
			for left() > 0 && p.fits(j, n) {
				p.seat(j, n)
			}
			options = append(options, option{node: n})
		}
	}
	for len(options) > 0 && left() > 0 {
		// A large pool is looked at in parts.
		var possible []option
		for ; len(options) > 0 && len(possible) < 64+left(); options = options[1:] {
			if victims, seats, n := len(p.victims), len(p.seats), options[0].node; p.clear(j, n) {
				possible = append(possible, option{n, p.harmOf(p.victims[victims:])})
				p.undo(victims, seats)
			}
		}
		slices.SortStableFunc(possible, func(a, b option) int { return a.harm.compare(b.harm) })
		for k := 0; k < len(possible) && left() > 0 && possible[k].harm.priority == possible[0].harm.priority; k++ {
			p.clear(j, possible[k].node)
		}
		options = append(options, possible...)
	}
	if j.Gang && left() > 0 {
		p.undo(firstVictim, firstSeat)
	}
	for _, a := range p.victims[firstVictim:] {
		p.cleared[a.node] = true
	}
}

func (p *preemption) fits(j *job, n *node) bool {
	return p.free[n].Holds(j.demand) > 0 && !slices.ContainsFunc(j.demand, func(need resource.Amount) bool { return p.overCap(j, need) })
}

func (p *preemption) overCap(j *job, need resource.Amount) bool {
	return j.tenant.caps.Index(need.ID) >= 0 && j.tenant.cap(need.ID)-p.used[j.tenant].Of(need.ID) < need.Value
}

func (p *preemption) seat(j *job, n *node) {
	p.occupy(j, n, +1)
	p.seats = append(p.seats, reservation{j, n, 1})
}

// clear seats one task on a node, after choosing the victims that it needs. If it cannot, it changes nothing and returns false.
func (p *preemption) clear(j *job, n *node) bool {
	victims, seats := len(p.victims), len(p.seats)
	var candidates []*attempt
	p.effort -= len(n.running)
	for _, a := range n.running {
		if other := a.task.job; !a.Stopped && (other.tenant != j.tenant || other.Priority < j.Priority) {
			candidates = append(candidates, a)
		}
	}
	slices.SortFunc(candidates, func(a, b *attempt) int {
		return cmp.Or(cmp.Compare(a.task.job.Priority, b.task.job.Priority), byStart(b, a))
	})
	for _, a := range candidates {
		other := a.task.job
		helps := slices.ContainsFunc(j.demand, func(need resource.Amount) bool {
			return other.demand.Index(need.ID) >= 0 && (p.free[n].Of(need.ID) < need.Value || other.tenant == j.tenant && p.overCap(j, need))
		})
		if !helps || p.chosen[a] {
			continue
		}
		before := len(p.victims)
		if p.evict(a); other.tenant != j.tenant && !p.fair(j, other.tenant) {
			p.undo(before, seats)
		}
	}
	if !p.fits(j, n) {
		p.undo(victims, seats)
		return false
	}
	p.seat(j, n)
	return true
}

// fair reports whether a tenant would have at least the share of a job's, once that has another task. So no room is won back.
func (p *preemption) fair(j *job, other *tenant) bool {
	p.used[j.tenant].Add(j.demand)
	defer p.used[j.tenant].Remove(j.demand)
	return p.share(other) >= p.share(j.tenant)
}

func (p *preemption) evict(victim *attempt) {
	all := []*attempt{victim}
	if j := victim.task.job; j.Gang {
		all = j.attempts
	}
	for _, a := range all {
		p.occupy(a.task.job, a.node, -1)
		p.victims, p.chosen[a] = append(p.victims, a), true
	}
}

// harm is the highest priority among some victims, and how long they have run in all.
type harm struct {
	priority int
	lost     time.Duration // whole, so that the order of the sum does not matter
}

func (p *preemption) harmOf(victims []*attempt) harm {
	h := harm{priority: -1 << 31}
	for _, a := range victims {
		h = harm{max(h.priority, a.task.job.Priority), h.lost + duration(min(p.d.clock.Now-a.Began, 1e6))}
	}
	return h
}

func (h harm) compare(other harm) int {
	return cmp.Or(cmp.Compare(h.priority, other.priority), cmp.Compare(h.lost, other.lost))
}
