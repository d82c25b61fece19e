package dispatch

import "github.com/metasched/metasched/schedule/dispatch/internal/stored"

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
		tr.requeue(a, tr.retries.judgeFailure(a))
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
			n.crashing = true
			delay = tr.retries.judgeLoss(a)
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
	j.probation = probation{}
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
