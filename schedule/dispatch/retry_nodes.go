package dispatch

import "slices"

// mostRetries is how far down a job's retries a pull looks.
const mostRetries = 8

// accepts reports whether a job that is no gang has a queued task that may run on a node.
func (r *retries) accepts(j *job, n *node) bool {
	return !r.heldOnProbation(j, n) && (!j.onlyRetries() || r.retryFor(j, n) != nil)
}

// retryFor returns a task to run again that may run on a node, or nil.
func (r *retries) retryFor(j *job, n *node) *task {
	for _, t := range j.retries[:min(len(j.retries), mostRetries)] {
		if !r.keptApart(t, n) && !r.avoids(t, n) {
			return t
		}
	}
	return nil
}

// acceptance returns whether a waiting job of any type accepts a node.
func (r *retries) acceptance(j *job) func(*node) bool {
	if !j.gang {
		return func(n *node) bool { return r.accepts(j, n) }
	}
	anyNode := func(*node) bool { return true }
	if !j.gangAvoidsNodes() {
		return anyNode
	}
	// It waits for sound nodes, if those could hold it.
	unsafe := map[uint64]bool{}
	for _, t := range j.retries {
		for _, serial := range t.lostOn {
			unsafe[serial] = unsafe[serial] || t.oftenLost()
		}
	}
	sound := func(n *node) bool {
		streak, _ := n.streak(j.kind)
		return streak == 0 && !unsafe[n.serial]
	}
	room := 0
	for _, n := range j.pool.nodes {
		if sound(n) {
			room += n.capacity.Holds(j.demand)
		}
		if room >= j.queued {
			return sound
		}
	}
	return anyNode
}

// gangAvoidsNodes reports whether a gang has failed or was often lost.
func (j *job) gangAvoidsNodes() bool {
	return len(j.failedRuns) > 0 || slices.ContainsFunc(j.retries, (*task).oftenLost)
}

// oftenLost reports whether a task keeps off the nodes that have lost it, in case one of them keeps crashing.
func (t *task) oftenLost() bool { return len(t.lostOn) > 1 }

// failureRank ranks the nodes for a task that has failed or was often lost. The lower, the likelier it is to succeed
// there.
func failureRank(t *task, n *node) (rank int) {
	if len(t.failures) == 0 && !t.oftenLost() {
		return 0
	}
	streak, proven := n.streak(t.job.kind)
	if t.failedOn(n) {
		rank += 2
	}
	if t.oftenLost() {
		rank += 4 * t.timesLostOn(n)
	}
	if !proven && len(t.failures) > 1 {
		rank++
	}
	return rank + 4*min(streak, 2)
}

// avoids reports whether a task should leave a node for one of a lower failure rank.
func (r *retries) avoids(t *task, n *node) bool {
	own := failureRank(t, n)
	if own == 0 {
		return false
	}
	j := t.job
	waits := r.clock.now-t.readyAt < r.patience(t, n)
	return slices.ContainsFunc(j.pool.nodes, func(other *node) bool {
		if failureRank(t, other) >= own || other.failsAt(j) && !r.suspect(t) || !other.couldHold(j) {
			return false
		}
		return waits || other.offersRoom(j)
	})
}

// offersRoom reports whether a node has room for a job's task now, which is kept for nobody.
func (n *node) offersRoom(j *job) bool { return n.free.Holds(j.demand) > 0 && n.holds.empty() }

// patience returns how long a task waits for a busy node of a lower failure rank, before it runs on this one. That
// node may be better only in that it has not been tried, so the wait ends, unless a setback here would be its last.
func (r *retries) patience(t *task, n *node) float64 {
	const most = 20
	streak, _ := n.streak(t.job.kind)
	lastAttempt := t.countedFailures() > 1 && t.countedFailures() >= r.config.maxFailures-1
	switch {
	case r.suspect(t) && slices.Contains(t.lostOn, n.serial):
		return never
	case !r.config.excusesFailures && lastAttempt && t.otherFailures(n) > 0:
		return never
	case lastAttempt && streak > 0:
		return most * r.health.FirstBackoff()
	}
	return float64(min(len(t.failures)+len(t.lostOn), most)) * r.health.FirstBackoff()
}

// noteFailure records where a job has failed. All nodes of a gang's run are noted, since others may have failed too,
// unseen behind the call to stop.
func (j *job) noteFailure(failed *attempt) {
	if j.firstFailed == 0 {
		j.firstFailed = failed.node.serial
	}
	j.failsWidely = j.failsWidely || j.firstFailed != failed.node.serial
	if !j.gang {
		return
	}
	if j.failedRuns == nil {
		j.failedRuns = map[uint64]int{}
	}
	j.failedRuns[failed.node.serial]++
	for _, a := range j.attempts {
		j.failedRuns[a.node.serial]++
	}
}

// suspect reports whether a task has been lost before, and is on its last chance.
func (r *retries) suspect(t *task) bool { return t.losses > 0 && t.losses >= r.config.maxLosses-1 }

// runsOtherSuspect reports whether a node runs a suspect of another job than a task's.
func (r *retries) runsOtherSuspect(n *node, t *task) bool {
	return slices.ContainsFunc(n.running, func(a *attempt) bool { return a.task.job != t.job && r.suspect(a.task) })
}

// keptApart reports whether a suspect has to keep off a node, so that the task that crashes nodes takes no other with
// it. After several outages there are many suspects, so at first they are kept apart only for a while.
func (r *retries) keptApart(t *task, n *node) bool {
	if !r.suspect(t) {
		return false
	}
	extraChance := t.losses >= r.config.maxLosses
	recent := r.clock.now-t.readyAt < 10*r.health.FirstBackoff()
	return (extraChance || recent) && r.runsOtherSuspect(n, t)
}
