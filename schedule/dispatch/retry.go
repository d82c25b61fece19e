package dispatch

import "slices"

// mostRetries is how far down a job's retries a pull looks.
const mostRetries = 8

// wants reports whether a job has a task that may run on a node.
func (d *Dispatcher) wants(j *job, n *node) bool {
	return !j.onlyRetries() || d.retryFor(j, n) != nil
}

// retryFor returns a task to run again that may run on a node, or nil.
func (d *Dispatcher) retryFor(j *job, n *node) *task {
	for _, t := range j.retries[:min(len(j.retries), mostRetries)] {
		if !d.mixes(t, n) && !d.shuns(t, n) {
			return t
		}
	}
	return nil
}

// mixes reports whether a task that may not be lost again would share a node with another such, and so could take it along. After an
// outage that is true of many, so they are kept apart only for a while.
func (d *Dispatcher) mixes(t *task, n *node) bool {
	atRisk := func(t *task) bool { return t.Losses > 0 && t.Losses >= d.config.maxLosses-1 }
	return atRisk(t) && d.clock.Now-t.LostAt < 10*d.health.Backoff() && slices.ContainsFunc(n.running, func(a *attempt) bool { return atRisk(a.task) })
}

// streak returns how many tasks a node has failed since its last success, at anything or at a kind, and whether it has had one at that.
func (n *node) streak(k *kind) (failures int, proven bool) {
	if e := n.estimates[k]; e != nil {
		return max(n.Health.Streak, e.Failures), e.Samples > 0
	}
	return n.Health.Streak, false
}

// doubt ranks the nodes for a task that has failed. The lower, the likelier it is to succeed there.
func doubt(t *task, n *node) (rank int) {
	if len(t.failures) == 0 {
		return 0
	}
	streak, proven := n.streak(t.job.kind)
	if t.failedOn(n) {
		rank += 2
	}
	if !proven && len(t.failures) > 1 {
		rank++
	}
	return rank + 4*min(streak, 2)
}

// shuns reports whether a task should wait for a node in less doubt than this one. After a back-off, which is longer before its
// last attempt, it waits only for one that will soon have room, unless this node is failing other tasks too.
func (d *Dispatcher) shuns(t *task, n *node) bool {
	own := doubt(t, n)
	if own == 0 {
		return false
	}
	j, now, backoff := t.job, d.clock.Now, d.health.Backoff()*float64(len(t.failures))
	streak, _ := n.streak(j.kind)
	if streak > 0 && len(t.failures) > 1 && len(t.failures) >= d.config.maxFailures-1 {
		backoff = 20 * d.health.Backoff()
	}
	for _, f := range t.failures {
		if f.node == n {
			streak--
		}
	}
	patient := now-t.FailedAt < backoff || streak > 0 && (streak > 1 || t.failedOn(n))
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
