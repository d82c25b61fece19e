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
	var rounds []*round
	err = d.update(func() error {
		d.advance(now)
		d.workflows.refresh()
		rounds = d.planner.begin()
		return nil
	})
	if len(rounds) == 0 {
		return 0, err
	}
	defer func() { // also if the solver panics
		d.mu.Lock()
		defer d.mu.Unlock()
		planned = d.planner.end(rounds)
		d.changed.notify(d.history.version)
	}()
	for _, r := range rounds {
		for _, b := range r.batches {
			if err := d.solveBatch(ctx, r, b); err != nil {
				return 0, fmt.Errorf("dispatch: planning job %q: %w", b.job.name, err)
			}
		}
	}
	return 0, nil
}

func (d *Dispatcher) solveBatch(ctx context.Context, r *round, b *batch) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	d.mu.Lock()
	d.planner.prepare(r, b)
	d.mu.Unlock()
	return r.solve(ctx, &d.config, b)
}

// A planner does the steps of a plan that need the lock.
type planner struct {
	*shared
	cluster   *cluster
	estimator *estimator
	queue     *queue
	planning  bool
}

// begin lists what there is to plan. If that is anything, end must follow.
func (pl *planner) begin() (rounds []*round) {
	if pl.planning {
		return nil
	}
	pl.queue.refresh()
	for _, name := range slices.Sorted(maps.Keys(pl.cluster.pools)) {
		if r := pl.newRound(pl.cluster.pools[name]); r != nil {
			rounds = append(rounds, r)
		}
	}
	pl.planning = len(rounds) > 0
	return rounds
}

// plannedJobs bounds the jobs in a round.
const plannedJobs = 16

// firstJobs returns the first jobs of a pool that could be planned.
func (p *pool) firstJobs() (jobs []*job) {
	for _, c := range p.classes {
		if c.gangs {
			continue
		}
		var first []*job
		for l := range c.lines.All() {
			first = l.appendFront(first, plannedJobs-len(first))
			if len(first) == plannedJobs {
				break
			}
		}
		jobs = append(jobs, first...)
	}
	slices.SortFunc(jobs, inOrder)
	return jobs[:min(len(jobs), plannedJobs)]
}

// newRound returns the round for the head of p's queue, or nil if it is all planned.
func (pl *planner) newRound(p *pool) *round {
	r := &round{now: pl.clock.now, busy: map[*node][]float64{}}
	room, needed := pl.config.batch, 0
	for _, j := range p.firstJobs() {
		room -= j.queued
		if room < 0 {
			break
		}
		b := &batch{job: j, tasks: j.unplanned(), booked: slices.Clone(j.planned)}
		r.batches = append(r.batches, b)
		if len(b.tasks) > 0 {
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
		if t := &j.tasks[k]; !t.started {
			tasks = append(tasks, t)
		}
	}
	return tasks
}

// mostCandidates is how many nodes a batch may choose from.
const mostCandidates = 4096

// prepare copies what the solver needs to know of the nodes for one batch.
func (pl *planner) prepare(r *round, b *batch) {
	j, p := b.job, b.job.pool
	for _, old := range b.booked {
		if old.stands() {
			r.survey(old.node, p)
			r.occupy(old.node, int(old.node.capacity.Of(p.id)), old.time)
		}
	}
	if len(b.tasks) == 0 || j.state != Active {
		return
	}
	pl.counts.batches++
	b.seed = pl.config.seed + pl.counts.batches*0x9e3779b97f4a7c15 // far apart, so that seeds 1 and 2 share no streams

	// In a large pool, a batch gets the nodes that hold its input and a sample of the others.
	seen := map[*node]bool{}
	consider := func(n *node) {
		if n == nil || seen[n] || n.presence != open || n.failsAt(j) || !n.couldHold(j) {
			return
		}
		seen[n] = true
		r.survey(n, p)
		b.candidates = append(b.candidates, candidate{
			estimate: pl.estimator.estimate(j, n),
			host:     n,
			joins:    n.joins,
			slots:    int(n.capacity.Of(p.id)),
			width:    n.capacity.Holds(j.demand),
			hardware: n.spec.Hardware,
		})
	}
	if len(p.nodes) > mostCandidates {
		for _, t := range b.tasks {
			for k := 0; k < len(t.holders) && len(b.candidates) < mostCandidates/2; k++ {
				consider(pl.cluster.byName[t.holders[k]])
			}
		}
	}
	for k := 0; k < len(p.nodes) && len(b.candidates) < mostCandidates; k++ {
		consider(p.nodes[(p.cursor+k)%len(p.nodes)])
	}
}

// end books the tasks that are still queued, and returns their number.
func (pl *planner) end(rounds []*round) (planned int) {
	pl.planning = false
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
	if planned > 0 {
		pl.history.version++
	}
	return planned
}
