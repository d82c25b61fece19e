package dispatch

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"
)

// A booking is a plan's choice of a node for a task. It is advice: the order of the
// jobs still decides when the task starts, and another node may take it over.
type booking struct {
	task        *task
	group       *slotGroup
	start, time float64
	declined    bool // the node was not valid for it when the time came
}

// stands reports whether the node still takes work in that slot group. A node that has
// joined anew has new groups.
func (b *booking) stands() bool {
	return b.group.node.presence == open && slices.Contains(b.group.node.groups, b.group)
}

// bookedFor returns the booking of the longest task that is planned for n, or nil.
func (j *job) bookedFor(n *node) *booking {
	var longest *booking
	for i := range j.planned {
		if b := &j.planned[i]; b.group.node == n && (longest == nil || b.task.work > longest.task.work) {
			longest = b
		}
	}
	return longest
}

func (j *job) unbook(t *task) {
	at := slices.IndexFunc(j.planned, func(b booking) bool { return b.task == t })
	j.planned = slices.Delete(j.planned, at, at+1)
}

// Plan chooses nodes for the tasks of the jobs at the head of each pool's queue, as
// many as fit in [Settings.Batch], and returns how many it planned. Each job is one
// batch for the solver, which looks for its earliest end in the slots that the jobs
// ahead of it leave. A job is planned once; a larger one, when what is left of it fits.
// A lone task and a retry need no plan.
//
// Call it after a submission and now and then, from any goroutine. No lock is held
// while it solves, and a call made during another returns 0 at once. Tasks do not
// wait for it: [Dispatcher.Pull] places those without a plan one at a time.
//
// If ctx ends or the solver fails, the batches that were solved are kept.
func (d *Dispatcher) Plan(ctx context.Context, now time.Time) (planned int, err error) {
	rounds := d.beginPlan(now)
	if len(rounds) == 0 {
		return 0, nil
	}
	defer func() { planned = d.endPlan(rounds) }() // also if the solver panics
	for _, r := range rounds {
		for _, b := range r.batches {
			if err := r.solve(ctx, &d.config, b); err != nil {
				return 0, fmt.Errorf("dispatch: planning job %q: %w", b.job.name, err)
			}
		}
	}
	return 0, nil
}

// beginPlan copies what there is to plan. If that is anything, endPlan must follow.
func (d *Dispatcher) beginPlan(now time.Time) []*round {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.planning {
		return nil
	}
	d.advance(now)
	var rounds []*round
	for _, name := range slices.Sorted(maps.Keys(d.pools)) {
		if r := d.newRound(d.pools[name]); r != nil {
			rounds = append(rounds, r)
		}
	}
	d.planning = len(rounds) > 0
	return rounds
}

// plannedJobs bounds the jobs in a round, and so the time for which the lock is held.
const plannedJobs = 16

// newRound returns the round for the head of p's queue, or nil if it is all planned.
func (d *Dispatcher) newRound(p *pool) *round {
	var batches []*batch
	room, needed := d.batch, 0
	depth := func(m demand) int {
		if slices.ContainsFunc(p.groups, func(b *slotGroup) bool { return m.width(b) > 0 }) {
			return plannedJobs
		}
		return 0
	}
	for _, j := range p.front(depth) {
		if room -= j.queued; room < 0 || len(batches) == plannedJobs {
			break
		}
		b := &batch{job: j, tasks: j.unplanned(), booked: slices.Clone(j.planned)}
		if batches = append(batches, b); len(b.tasks) > 0 {
			needed = len(batches)
		}
	}
	if needed == 0 {
		return nil
	}

	r := &round{now: d.now, groups: slices.Clone(p.groups), batches: batches[:needed]}
	for _, b := range r.groups {
		var busy []float64
		for _, a := range b.running {
			busy = append(busy, a.remaining(d.now))
		}
		slices.Sort(busy)
		r.busy = append(r.busy, busy)
	}
	for _, b := range r.batches {
		if len(b.tasks) == 0 {
			continue
		}
		d.batches++
		b.seed = d.seed + d.batches*0x9e3779b97f4a7c15 // far apart, so that seeds 1 and 2 share no streams
		for _, slotGroup := range r.groups {
			b.terms = append(b.terms, terms{d.quote(b.job, slotGroup), b.job.demand.width(slotGroup), slotGroup.node.hardware})
		}
	}
	return r
}

// unplanned returns the tasks of j that have never started, unless they have a plan
// or are too few to need one.
func (j *job) unplanned() []*task {
	if len(j.planned) > 0 || j.queued-len(j.retries) < 2 {
		return nil
	}
	j.fresh = slices.DeleteFunc(j.fresh, func(t *task) bool { return t.started })
	return slices.Clone(j.fresh)
}

// endPlan books the tasks that are still queued, and returns their number.
func (d *Dispatcher) endPlan(rounds []*round) (planned int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.planning = false
	for _, r := range rounds {
		for _, batch := range r.batches {
			j := batch.job
			for _, b := range batch.result {
				if j.state == Active && !b.task.started && b.stands() {
					b.task.booked = true
					j.planned = append(j.planned, b)
					planned++
				}
			}
			slices.SortStableFunc(j.planned, func(a, b booking) int { return cmp.Compare(a.start+a.time, b.start+b.time) })
		}
	}
	return planned
}
