package dispatch

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"
)

// Plan chooses nodes for the tasks of the jobs at the head of each pool's queue, as
// many as fit in [Settings.Batch], and returns how many it planned. Each job is one
// batch for the solver, which looks for its earliest end in the slots that the jobs
// ahead of it leave. A job is planned once; a larger one, when what is left of it fits.
// A lone task, a retry and a gang need no plan.
//
// Call it after a submission and now and then, from any goroutine. No lock is held
// while it solves, and a call made during another returns 0 at once. Tasks do not
// wait for it: [Dispatcher.Pull] places those without a plan one at a time.
//
// If ctx ends, it returns within milliseconds. Then, or if the solver fails, what was solved is kept.
func (d *Dispatcher) Plan(ctx context.Context, now time.Time) (planned int, err error) {
	rounds := d.beginPlan(now)
	if len(rounds) == 0 {
		return 0, nil
	}
	defer func() { planned = d.endPlan(rounds) }() // also if the solver panics
	for _, r := range rounds {
		for _, b := range r.batches {
			if err = ctx.Err(); err == nil {
				d.prepare(r, b)
				err = r.solve(ctx, &d.config, b)
			}
			if err != nil {
				return 0, fmt.Errorf("dispatch: planning job %q: %w", b.job.Name, err)
			}
		}
	}
	return 0, nil
}

// beginPlan lists what there is to plan. If that is anything, endPlan must follow.
func (d *Dispatcher) beginPlan(now time.Time) (rounds []*round) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.planning {
		return nil
	}
	d.advance(now)
	for _, name := range slices.Sorted(maps.Keys(d.cluster.pools)) {
		if r := d.newRound(d.cluster.pools[name]); r != nil {
			rounds = append(rounds, r)
		}
	}
	d.planning = len(rounds) > 0
	return rounds
}

// plannedJobs bounds the jobs in a round.
const plannedJobs = 16

// newRound returns the round for the head of p's queue, or nil if it is all planned.
func (d *Dispatcher) newRound(p *pool) *round {
	effort := 200_000 // looks at nodes, which bounds the time for which jobs that fit none hold the lock
	runnable := func(j *job) bool {
		if j.pool != p || j.Gang || effort <= 0 {
			return false
		}
		return slices.ContainsFunc(p.nodes, func(n *node) bool { effort--; return n.capacity.Holds(j.demand) > 0 })
	}
	var jobs []*job
	for _, t := range d.queue.byShare() {
		if len(jobs) < plannedJobs {
			jobs = append(jobs, t.front(plannedJobs-len(jobs), runnable)...)
		}
	}

	r := &round{now: d.clock.Now, busy: map[*node][]float64{}}
	room, needed := d.config.batch, 0
	for _, j := range jobs {
		if room -= j.queued; room < 0 {
			break
		}
		b := &batch{job: j, tasks: j.unplanned(), booked: slices.Clone(j.planned)}
		if r.batches = append(r.batches, b); len(b.tasks) > 0 {
			needed = len(r.batches)
		}
	}
	if needed == 0 {
		return nil
	}
	r.batches = r.batches[:needed]
	return r
}

// unplanned returns the tasks of j that have never started, unless they have a plan
// or are too few to need one.
func (j *job) unplanned() (tasks []*task) {
	if len(j.planned) > 0 || j.queued-len(j.retries) < 2 {
		return nil
	}
	for k := j.fresh; len(tasks) < j.queued-len(j.retries); k++ {
		if t := &j.tasks[k]; !t.Started {
			tasks = append(tasks, t)
		}
	}
	return tasks
}

// prepare copies what the solver needs to know of the nodes for one batch.
func (d *Dispatcher) prepare(r *round, b *batch) {
	d.mu.Lock()
	defer d.mu.Unlock()
	j := b.job
	for _, old := range b.booked {
		if old.stands() {
			r.survey(old.node, j.pool)
			r.occupy(old.node, int(old.node.capacity.Of(j.pool.id)), old.Time)
		}
	}
	if len(b.tasks) == 0 || j.State != Active {
		return
	}
	d.counts.Batches++
	b.seed = d.config.seed + d.counts.Batches*0x9e3779b97f4a7c15 // far apart, so that seeds 1 and 2 share no streams

	// In a large pool, a batch gets the nodes that hold its input and a sample of the others.
	p, seen := j.pool, map[*node]bool{}
	consider := func(n *node) {
		if n == nil || seen[n] || n.Presence != open || n.Health.Quarantined() || n.capacity.Holds(j.demand) == 0 {
			return
		}
		seen[n] = true
		r.survey(n, p)
		b.terms = append(b.terms, terms{d.quote(j, n), n, n.Joins, int(n.capacity.Of(p.id)), n.capacity.Holds(j.demand), n.Spec.Hardware})
	}
	if len(p.nodes) > mostQuoted {
		for _, t := range b.tasks {
			for k := 0; k < len(t.Holders) && len(b.terms) < mostQuoted/2; k++ {
				consider(d.cluster.byName[t.Holders[k]])
			}
		}
	}
	for k := 0; k < len(p.nodes) && len(b.terms) < mostQuoted; k++ {
		consider(p.nodes[(p.Cursor+k)%len(p.nodes)])
	}
}

const mostQuoted = 4096

// endPlan books the tasks that are still queued, and returns their number.
func (d *Dispatcher) endPlan(rounds []*round) (planned int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.planning = false
	for _, r := range rounds {
		for _, batch := range r.batches {
			j := batch.job
			for _, b := range batch.result {
				if j.State == Active && !b.task.Started && b.stands() {
					b.task.Booked = true
					j.planned = append(j.planned, b)
					planned++
				}
			}
			slices.SortStableFunc(j.planned, func(a, b booking) int { return cmp.Compare(a.Start+a.Time, b.Start+b.Time) })
		}
	}
	return planned
}
