package dispatch

import (
	"fmt"
	"slices"
	"time"
)

// Submit queues a job. A job that no present node can run waits for one that can.
//
// A name in [Job.After] that is not known gives [ErrUnknownJob], and one that has ended without success [ErrParentFailed].
func (d *Dispatcher) Submit(now time.Time, spec Job) error {
	if err := spec.validate(); err != nil {
		return err
	}
	j := newJob(&spec)

	d.mu.Lock()
	defer d.mu.Unlock()
	if d.jobs[j.Name] != nil {
		return fmt.Errorf("%w: job %q", ErrDuplicate, j.Name)
	}
	for _, name := range spec.After {
		switch outcome, ended := d.outcomes.byName[name]; {
		case d.jobs[name] != nil:
		case !ended:
			return fmt.Errorf("%w %q, which job %q comes after", ErrUnknownJob, name, j.Name)
		case outcome.State != Succeeded:
			return fmt.Errorf("%w: job %q comes after %q, which ended as %v", ErrParentFailed, j.Name, name, outcome.State)
		}
	}
	d.advance(now)
	for _, name := range spec.After {
		if parent := d.jobs[name]; parent != nil {
			parent.children, j.Parents = append(parent.children, j), j.Parents+1
		}
	}
	d.counts.Submissions++
	j.Serial, j.pool, j.tenant = d.counts.Submissions, d.cluster.holdPool(spec.Pool), d.queue.holdTenant(spec.Tenant)
	j.kind = d.predictor.holdKind(spec.Kind, j, d.cluster.nodes)
	d.jobs[j.Name] = j
	d.queue.update(j)
	return nil
}

// Cancel ends a job and drops its queued tasks. The receipt lists the attempts to stop.
func (d *Dispatcher) Cancel(now time.Time, job string) (Receipt, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	j := d.jobs[job]
	if j == nil {
		return Receipt{}, fmt.Errorf("%w %q", ErrUnknownJob, job)
	}
	d.advance(now)
	return d.end(j, Canceled), nil
}

// end ends a job, and frees or skips those that wait for it.
func (d *Dispatcher) end(j *job, state State) Receipt {
	receipt := Receipt{Ended: true}
	if state != Succeeded {
		receipt.Stop = d.stop(j.attempts, true)
	}
	children := d.close(j, state)
	for k := 0; k < len(children); k++ {
		switch child := children[k]; {
		case child.State != Active:
		case state == Succeeded:
			child.Parents--
			d.queue.update(child)
		default:
			children = append(children, d.close(child, Skipped)...)
			receipt.Skipped = append(receipt.Skipped, child.status())
		}
	}
	receipt.Job = j.status()
	return receipt
}

// close forgets a job, and returns its children. Only its running attempts still refer to it.
func (d *Dispatcher) close(j *job, state State) (children []*job) {
	j.State, j.queued = state, 0
	d.queue.update(j)
	d.reservations.trim(j)
	for i := range j.tasks {
		t := &j.tasks[i]
		for _, f := range t.failures {
			d.health.Acquit(&f.node.Health, f.record, f.node.Presence != gone)
			if e := f.node.estimates[j.kind]; e != nil {
				e.Failures = max(e.Failures-1, 0)
			}
		}
		t.failures = nil
	}
	children, j.children, j.local, j.planned, j.retries = j.children, nil, nil, nil, nil
	delete(d.jobs, j.Name)
	d.outcomes.add(outcome{j.Name, state, d.clock.Now}, d.clock.Now-d.config.memory())
	d.counts.Ended[state-Succeeded]++
	d.retireIfDone(j)
	return children
}

// retireIfDone lets go of what a job refers to, once it has ended and its attempts have too.
func (d *Dispatcher) retireIfDone(j *job) {
	if j.State != Active && len(j.attempts) == 0 {
		d.cluster.dropPool(j.pool)
		d.queue.dropTenant(j.tenant)
		j.kind.jobs--
	}
}

// outcomes remembers how the latest jobs ended, for a job that is submitted just after its parent has.
type outcomes struct {
	log    []*outcome // oldest first
	byName map[string]*outcome
}

type outcome struct {
	Name  string
	State State
	At    float64
}

const mostOutcomes = 100_000

// add also forgets what ended before a time.
func (o *outcomes) add(latest outcome, before float64) {
	for len(o.log) >= mostOutcomes || len(o.log) > 0 && o.log[0].At < before {
		if old := o.log[0]; o.byName[old.Name] == old {
			delete(o.byName, old.Name)
		}
		o.log = without(o.log, o.log[0])
	}
	if o.byName == nil {
		o.byName = map[string]*outcome{}
	}
	o.log, o.byName[latest.Name] = append(o.log, &latest), &latest
}

// Receipts returns, once, the receipts that calls about nodes have no room for. When [Dispatcher.Expire], [Dispatcher.Leave] or
// [Dispatcher.Reconcile] takes back an attempt, that may stop the rest of a gang, or fail a job at [Settings.MaxLosses].
// If you use either, call this after each of the three.
func (d *Dispatcher) Receipts() []Receipt {
	d.mu.Lock()
	defer d.mu.Unlock()
	receipts := slices.Clip(d.receipts)
	d.receipts = nil
	return receipts
}
