package dispatch

import (
	"fmt"

	"github.com/metasched/metasched/schedule/dispatch/internal/stored"
)

// The tracker keeps the jobs and their attempts, and tells the other parts of each change. It decides nothing. Its
// steps are the events of the log, so a replay calls the same methods as the original did.
type tracker struct {
	*shared
	fleet     *fleet
	cluster   *cluster
	estimator *estimator
	queue     *queue
	workflows *workflows
	retries   *retries
	admission *admission

	jobs     map[string]*job // the active ones
	attempts map[AttemptID]*attempt
	outcomes outcomes
}

func newTracker(f *fleet, e *estimator, w *workflows, r *retries, ad *admission) *tracker {
	return &tracker{
		shared:    f.shared,
		fleet:     f,
		cluster:   f.cluster,
		estimator: e,
		queue:     f.queue,
		workflows: w,
		retries:   r,
		admission: ad,
		jobs:      map[string]*job{},
		attempts:  map[AttemptID]*attempt{},
	}
}

func (tr *tracker) setTenant(spec Tenant) {
	tr.history.add(stored.Event{Kind: stored.TenantSet, TenantSpec: new(storeTenantSpec(spec))})
	t := tr.queue.useTenant(spec.Name)
	tr.queue.configure(t, spec)
	dropClaimsPastCap(t)
	tr.queue.releaseTenant(t)
}

// checkNames returns an error unless a job's name is free, and each of its parents may yet succeed or has.
func (tr *tracker) checkNames(spec *Job) error {
	if tr.jobs[spec.Name] != nil {
		return fmt.Errorf("%w: job %q", ErrDuplicate, spec.Name)
	}
	for _, name := range spec.After {
		ended := tr.outcomes.byName[name]
		switch {
		case tr.jobs[name] != nil:
		case ended == nil:
			return fmt.Errorf("%w %q, which job %q comes after", ErrUnknownJob, name, spec.Name)
		case ended.state != Succeeded:
			return fmt.Errorf("%w: job %q comes after %q, which ended as %v", ErrParentFailed, spec.Name, name, ended.state)
		}
	}
	return nil
}

// submit adds a new job, which was made from the spec.
func (tr *tracker) submit(j *job, spec *Job) {
	event := stored.Event{Kind: stored.Submitted}
	if tr.history.keeping {
		event.JobSpec = storeJobSpec(spec)
	}
	tr.history.add(event)

	tr.counts.submissions++
	j.serial = tr.counts.submissions
	j.readyAt = tr.clock.now
	j.pool = tr.cluster.usePool(spec.Pool)
	j.tenant = tr.queue.useTenant(spec.Tenant)
	j.kind = tr.estimator.predictor.useKind(spec.Kind, j, tr.cluster.nodes)
	var parents []*job
	for _, name := range spec.After {
		if parent := tr.jobs[name]; parent != nil {
			parent.children = append(parent.children, j)
			parents = append(parents, parent)
		}
	}
	j.parents = len(parents)
	tr.workflows.add(j, parents)
	tr.jobs[j.name] = j
	tr.queue.update(j)
}

// close ends a job, after which only its attempts still refer to it. If it has succeeded, its children no longer wait
// for it.
func (tr *tracker) close(j *job, state State) {
	tr.history.add(stored.Event{Kind: stored.Ended, Job: j.name, State: int(state)})
	j.state = state
	j.queued = 0
	tr.retries.forget(j)
	tr.moved(j)
	tr.fleet.dismissFailures(j)
	for _, child := range j.children {
		if state == Succeeded && child.state == Active {
			child.parents--
			child.readyAt = tr.clock.now
			tr.queue.update(child)
		}
	}
	j.children, j.workflow = nil, nil
	j.local, j.planned, j.retries = nil, nil, nil

	delete(tr.jobs, j.name)
	tr.outcomes.add(outcome{j.name, state, tr.clock.now}, tr.clock.now-tr.config.memory())
	tr.counts.ended[state-Succeeded]++
	tr.retireIfDone(j)
}

// retireIfDone lets go of what a job refers to, once it has ended and its attempts have too.
func (tr *tracker) retireIfDone(j *job) {
	if j.state != Active && len(j.attempts) == 0 {
		tr.cluster.releasePool(j.pool)
		tr.queue.releaseTenant(j.tenant)
		j.kind.jobs--
	}
}

// moved must follow each change to what a job has queued.
func (tr *tracker) moved(j *job) {
	tr.queue.update(j)
	tr.admission.trim(j)
	tr.workflows.touch(j.workflow)
}

// start gives a task room on a node. The task is queued, or else running and to be copied.
func (tr *tracker) start(t *task, n *node, p protection) *attempt {
	j, now := t.job, tr.clock.now
	tr.history.add(stored.Event{
		Kind: stored.Started, Job: j.name, Task: t.index, Node: n.spec.Name,
		Protected: p.always, ClaimedAfter: p.claimedAfter,
	})
	e := tr.estimator.estimate(j, n)
	tr.counts.starts++
	a := &attempt{
		task:        t,
		node:        n,
		serial:      tr.counts.starts,
		speculative: len(t.attempts) > 0,
		protection:  p,
		began:       now,
		predicted:   e.time(t),
		transfer:    e.transfer(t),
	}
	n.countCrowding(now)
	n.health.Start()
	tr.enter(a)
	if a.speculative {
		tr.counts.copies++
		return a
	}

	a.waited = max(now-t.waitingSince(), 0)
	tr.queue.served(j)
	tr.dequeue(t)
	tr.admission.started(j, n)
	tr.moved(j)
	return a
}

// dequeue counts a queued task as running.
func (tr *tracker) dequeue(t *task) {
	j := t.job
	if t.started {
		j.retries = without(j.retries, t)
	} else if t.booked {
		j.unbook(t)
	}
	t.started = true
	j.refused = false
	j.running++
	j.queued--
	j.backlog -= t.work
	if j.queued == 0 {
		j.backlog = 0 // without the errors of rounding
	}
}

// enter adds an attempt to its task, job, tenant and node.
func (tr *tracker) enter(a *attempt) {
	t, j, n := a.task, a.task.job, a.node
	if !a.superseded {
		t.attempts = append(t.attempts, a)
	}
	if a.speculative {
		j.copies++
	}
	a.at = len(j.attempts)
	j.attempts = append(j.attempts, a)
	n.running = append(n.running, a)
	if a.id == 0 {
		n.unissued++
	} else {
		tr.attempts[a.id] = a
	}
	tr.cluster.occupy(n, j, +1)
	tr.queue.charge(a)
}

// issue hands an attempt to its node.
func (tr *tracker) issue(a *attempt, id AttemptID) {
	tr.history.add(stored.Event{Kind: stored.Issued, Attempt: a.serial, ID: uint64(id)})
	a.node.countCrowding(tr.clock.now)
	a.node.unissued--
	a.id = id
	a.began = tr.clock.now
	a.crowded = a.node.crowded
	tr.attempts[id] = a
	tr.counts.lastID = id
	tr.counts.waited += a.waited
}

// markStopping records that the user is told to stop an attempt.
func (tr *tracker) markStopping(a *attempt) {
	tr.history.add(stored.Event{Kind: stored.Stopping, Attempt: a.serial})
	a.stopping = true
	a.task.job.tenant.changes++
}

// finish ends an attempt in one of the ways that package stored lists. If its task is not done, it is queued again.
func (tr *tracker) finish(a *attempt, how stored.EventKind) {
	tr.history.add(stored.Event{Kind: how, Attempt: a.serial})
	tr.release(a)
	t, n := a.task, a.node
	switch how {
	case stored.Succeeded:
		tr.counts.succeeded++
		tr.fleet.learnSuccess(a)
		tr.complete(t)
	case stored.Failed:
		tr.counts.failed++
		tr.fleet.learnFailure(a)
		tr.requeue(a, tr.retries.delayAfterFailure(t))
	case stored.Stopped:
		tr.counts.stopped++
		n.health.Release(tr.clock.now - a.began)
		tr.requeue(a, 0)
	default:
		if a.id != 0 {
			tr.counts.lost++
		}
		n.health.Release(max(n.heard-a.began, 0))
		delay := 0.0
		if how == stored.Crashed {
			t.losses++
			t.lostOn = append(t.lostOn, n.serial)
			delay = tr.retries.delayAfterLoss(t)
		}
		tr.requeue(a, delay)
	}
	tr.retireIfDone(t.job)
}

// release undoes enter and issue.
func (tr *tracker) release(a *attempt) {
	t, j, n := a.task, a.task.job, a.node
	if !a.superseded {
		t.attempts = without(t.attempts, a)
		if len(t.attempts) == 0 {
			j.running--
		}
	}
	if a.speculative {
		j.copies--
	}
	j.attempts[len(j.attempts)-1].at = a.at
	j.attempts = replaceByLast(j.attempts, a.at)
	a.at = released

	n.countCrowding(tr.clock.now)
	n.running = without(n.running, a)
	if a.id == 0 {
		n.unissued--
	}
	delete(tr.attempts, a.id)
	tr.cluster.occupy(n, j, -1)
	tr.queue.discharge(a)
}

// complete counts a task as done, which supersedes a twin that is still at it.
func (tr *tracker) complete(t *task) {
	j := t.job
	if len(t.attempts) > 0 {
		t.attempts[0].superseded = true
		t.attempts = nil
		j.running--
	}
	j.succeeded++
	if j.gang {
		tr.moved(j) // it may have been the last of a failed run to end
	}
}

// requeue takes back the task of an attempt that came to nothing, after a delay, unless a twin is still at it.
func (tr *tracker) requeue(a *attempt, delay float64) {
	t := a.task
	if t.job.state != Active || a.superseded || len(t.attempts) > 0 {
		return
	}
	t.readyAt = tr.clock.now + delay
	if delay > 0 {
		tr.retries.delay(t)
	} else {
		tr.enqueue(t)
	}
}

func (tr *tracker) enqueue(t *task) {
	j := t.job
	j.retries = append(j.retries, t)
	j.queued++
	j.backlog += t.work
	tr.moved(j)
}

// releaseDelayed queues the tasks whose delay is over.
func (tr *tracker) releaseDelayed() {
	for tr.retries.nextDue() <= tr.clock.now {
		t := tr.retries.delayed.First()
		tr.retries.endDelay(t)
		tr.enqueue(t)
		tr.history.version++
	}
}
