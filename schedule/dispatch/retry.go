package dispatch

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched/schedule/dispatch/internal/fittree"
	"github.com/metasched/metasched/schedule/dispatch/internal/health"
)

// retries decides when and where a task runs again, after it has failed or was lost.
type retries struct {
	*shared
	health  *health.Monitor
	delayed fittree.Tree[*task] // soonest first
}

const (
	// delayGrowth is the longest delay over the first. By default that delay alone outlasts an outage of five minutes.
	delayGrowth = 360

	// mostRetries is how far down a job's retries a pull looks.
	mostRetries = 8
)

func (r *retries) delayAfterFailure(t *task) float64 {
	return r.delayAfter(t, len(t.failures), r.config.maxFailures)
}

// delayAfterLoss is 0 at first, since a node seldom goes for the sake of a task.
func (r *retries) delayAfterLoss(t *task) float64 {
	if t.losses == 1 {
		return 0
	}
	return r.delayAfter(t, t.losses-1, r.config.maxLosses-1)
}

// delayAfter returns the delay after so many setbacks, where a limit of them ends the task. Delays grow by one factor,
// of at least 2, that brings them to their longest before the last attempt.
func (r *retries) delayAfter(t *task, setbacks, limit int) float64 {
	factor := max(math.Pow(delayGrowth, 1/float64(max(limit-2, 1))), 2)
	growth := min(math.Pow(factor, float64(setbacks-1)), delayGrowth)
	random := rand.New(rand.NewPCG(r.config.seed+uint64(setbacks), t.key()))
	return r.config.retryDelay * growth * (1 + random.Float64()/4)
}

// key tells a task from all others.
func (t *task) key() uint64 { return t.job.serial<<32 + uint64(t.index) }

// delay keeps a task until it is ready.
func (r *retries) delay(t *task) {
	t.delay = new(fittree.Entry[*task])
	t.delay.Init(t, nil)
	t.delay.Key = fittree.Key{Rank: t.readyAt, Serial: t.key()}
	r.delayed.Insert(t.delay)
	t.job.delayed++
}

// endDelay undoes delay.
func (r *retries) endDelay(t *task) {
	r.delayed.Delete(t.delay)
	t.delay = nil
	t.job.delayed--
}

// forget drops the delayed tasks of a job.
func (r *retries) forget(j *job) {
	for k := 0; j.delayed > 0; k++ {
		if t := &j.tasks[k]; t.delay != nil {
			r.endDelay(t)
		}
	}
}

// nextDue returns when the next delay is over, or +Inf.
func (r *retries) nextDue() float64 {
	if r.delayed.Empty() {
		return math.Inf(1)
	}
	return r.delayed.First().readyAt
}

// accepts reports whether a job that is no gang has a queued task that may run on a node.
func (r *retries) accepts(j *job, n *node) bool { return !j.onlyRetries() || r.retryFor(j, n) != nil }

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
func (t *task) oftenLost() bool { return t.losses > 1 }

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
	for _, serial := range t.lostOn {
		if serial == n.serial && t.oftenLost() {
			rank += 4
		}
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
		if failureRank(t, other) >= own || other.health.Failing() && !r.suspect(t) || !other.couldHold(j) {
			return false
		}
		return waits || other.free.Holds(j.demand) > 0 && other.holds.empty()
	})
}

// patience returns how long a task waits for a busy node of a lower failure rank, before it runs on this one.
func (r *retries) patience(t *task, n *node) float64 {
	streak, _ := n.streak(t.job.kind)
	otherFailures := streak
	for _, f := range t.failures {
		if f.node == n {
			otherFailures--
		}
	}
	failsOthers := otherFailures > 1 || otherFailures > 0 && t.failedOn(n)
	lastAttempt := len(t.failures) > 1 && len(t.failures) >= r.config.maxFailures-1
	switch {
	case failsOthers || r.suspect(t) && slices.Contains(t.lostOn, n.serial):
		return never
	case lastAttempt && streak > 0:
		return 20 * r.health.FirstBackoff()
	}
	return float64(len(t.failures)+t.losses) * r.health.FirstBackoff()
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

// lossIsFinal reports whether a running attempt fails its job if its node has crashed. A suspect that shared the node
// with another gets one extra chance.
func (r *retries) lossIsFinal(a *attempt) bool {
	t := a.task
	switch {
	case t.losses+1 < r.config.maxLosses:
		return false
	case t.losses >= r.config.maxLosses:
		return true
	}
	return !r.runsOtherSuspect(a.node, t)
}
