package dispatch

import "slices"

// mostRetries is how far down a job's retries a pull looks.
const mostRetries = 8

// wants reports whether a job has a task that may run on a node.
func (d *Dispatcher) wants(j *job, n *node) bool {
	return j.queued > len(j.retries) || d.retryFor(j, n) != nil
}

// retryFor returns a task to run again that may run on a node, or nil.
func (d *Dispatcher) retryFor(j *job, n *node) *task {
	for _, t := range j.retries[:min(len(j.retries), mostRetries)] {
		mixes := t.Losses > 0 && slices.ContainsFunc(n.running, func(a *attempt) bool { return a.task.Losses > 0 })
		if !mixes && !d.shuns(t, n) {
			return t
		}
	}
	return nil
}

// doubt ranks the nodes for a task that has failed. The lower, the likelier it is to succeed there.
func doubt(t *task, n *node) (rank int) {
	if len(t.failures) == 0 {
		return 0
	}
	if t.failedOn(n) {
		rank++
	}
	return rank + 2*min(n.Health.Streak, 2)
}

// shuns reports whether a task should wait for a node in less doubt than this one. After a back-off it waits only for one that
// will soon have room, unless that risks its job: on its last attempt, or on a node that is failing other tasks too.
func (d *Dispatcher) shuns(t *task, n *node) bool {
	own := doubt(t, n)
	if own == 0 {
		return false
	}
	j, now, backoff := t.job, d.clock.Now, d.health.Backoff()*float64(len(t.failures))
	lastAttempt := len(t.failures) > 1 && len(t.failures) >= d.config.maxFailures-1
	patient := now-t.FailedAt < backoff || lastAttempt || n.Health.Streak > 1
	return slices.ContainsFunc(j.pool.nodes, func(other *node) bool {
		if doubt(t, other) >= own || other.Health.Quarantined() || other.capacity.Holds(j.demand) == 0 {
			return false
		}
		if patient {
			return true
		}
		wait, _ := d.reservations.outlook(j, other, 1, now, 0)
		return wait <= backoff
	})
}
