package dispatch

import (
	"fmt"
	"slices"
	"time"
)

// Succeed reports that an attempt has finished its task. The time since the pull is
// taken as its run time.
//
// Of an attempt and its speculative copy, only the first is accepted. The other gives
// [ErrStaleAttempt], and frees its slot all the same.
func (d *Dispatcher) Succeed(now time.Time, id AttemptID) (Receipt, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	a, err := d.reported(now, id)
	if err != nil {
		return Receipt{}, err
	}
	if j := a.task.job; j.State == Active && !a.Superseded {
		return d.succeeded(a), nil
	}
	if receipt := d.dismiss(a); !a.Superseded {
		return receipt, nil
	}
	return Receipt{}, fmt.Errorf("%w %d: its twin has finished the task", ErrStaleAttempt, id)
}

// Fail reports that an attempt has failed. The task is queued again, and fails its job at [Settings.MaxFailures].
// An attempt that you were told to stop counts against neither its task nor its node.
func (d *Dispatcher) Fail(now time.Time, id AttemptID) (Receipt, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	a, err := d.reported(now, id)
	if err != nil {
		return Receipt{}, err
	}
	if a.Stopped {
		return d.dismiss(a), nil
	}
	return d.failed(a), nil
}

// reported releases an attempt.
func (d *Dispatcher) reported(now time.Time, id AttemptID) (*attempt, error) {
	a := d.attempts[id]
	if id == 0 || id > d.counts.LastID {
		return nil, fmt.Errorf("%w %d", ErrUnknownAttempt, id)
	} else if a == nil {
		return nil, fmt.Errorf("%w %d", ErrStaleAttempt, id)
	}
	d.advance(now)
	a.node.Heard = d.clock.Now
	d.release(a)
	return a, nil
}

// dismiss passes no verdict on an attempt that was stopped.
func (d *Dispatcher) dismiss(a *attempt) Receipt {
	a.node.Health.Release(d.clock.Now - a.Began)
	d.counts.Stopped++
	d.requeue(a)
	return Receipt{Job: a.task.job.status()}
}

func (d *Dispatcher) succeeded(a *attempt) (receipt Receipt) {
	t, j := a.task, a.task.job
	d.counts.Succeeded++
	d.health.Succeed(&a.node.Health, d.clock.Now-a.Began)
	for _, f := range t.failures {
		d.health.Convict(&f.node.Health, f.record)
	}
	if t.failures, a.node.estimate(j.kind).Failures = nil, 0; a.Began >= d.clock.Resumed {
		d.predictor.learn(a, d.clock.Now)
	}
	d.reviewIfDue()

	twin := t.attempts
	if len(twin) > 0 {
		twin[0].Superseded, t.attempts, j.Running = true, nil, j.Running-1
	}
	if j.Succeeded++; j.Succeeded == len(j.tasks) {
		receipt, twin = d.end(j, Succeeded), j.attempts
	} else if j.Gang {
		d.queue.update(j) // it may have been the last to stop
	}
	receipt.Job, receipt.Stop = j.status(), d.stop(twin, receipt.Ended)
	return receipt
}

func (d *Dispatcher) failed(a *attempt) Receipt {
	t, record := a.task, &a.node.Health
	d.counts.Failed++
	record.Release(d.clock.Now - a.Began)
	quarantined := record.Quarantined()
	t.failures, t.FailedAt = append(t.failures, failure{a.node, d.health.Fail(record, d.clock.Now, t.failedOn(a.node))}), d.clock.Now
	a.node.estimate(t.job.kind).Failures++
	if t.job.Gang {
		t.job.spoil(a)
	}
	if !quarantined && record.Quarantined() {
		d.counts.Quarantines++
		d.reservations.dropNode(a.node)
	}
	d.reviewIfDue()
	return d.retry(a, len(t.failures) >= d.config.maxFailures)
}

// retry queues the task of an active job again, with all of its gang, unless it has had its last chance.
func (d *Dispatcher) retry(a *attempt, last bool) (receipt Receipt) {
	j := a.task.job
	if last && len(a.task.attempts) == 0 {
		return d.end(j, Failed)
	}
	if d.requeue(a); j.Gang && !a.Stopped {
		receipt.Stop = d.stop(j.attempts, false)
	}
	receipt.Job = j.status()
	return receipt
}

// takeBack releases attempts that one node no longer runs, perhaps because it crashed, and returns those that it knew of.
func (d *Dispatcher) takeBack(attempts []*attempt, crashed bool) (lost []Attempt) {
	// First all of them, so that no receipt asks to stop one.
	for _, a := range attempts {
		d.release(a)
		if a.node.Health.Release(max(a.node.Heard-a.Began, 0)); a.ID != 0 {
			lost, d.counts.Lost = append(lost, a.public()), d.counts.Lost+1
		}
	}
	for _, a := range attempts {
		if a.task.job.State != Active {
			continue
		}
		counts := crashed && d.config.maxLosses > 0 && a.ID != 0 && !a.Stopped
		if counts {
			a.task.Losses, a.task.LostAt = a.task.Losses+1, d.clock.Now
		}
		if receipt := d.retry(a, counts && a.task.Losses >= d.config.maxLosses); receipt.Ended || len(receipt.Stop) > 0 {
			d.receipts = append(d.receipts, receipt)
		}
	}
	slices.SortFunc(lost, byID)
	return lost
}
