package dispatch

import "slices"

// This file decides whose fault a failure or a loss was.

// A workload is the jobs of one tenant and kind.
type workload struct{ tenant, kind string }

func (j *job) workload() workload { return workload{j.tenant.spec.Name, j.kind.name} }

// So many workloads have to fail on a node before it is closed to all of a tenant's, or to all.
const mostOfTenant, mostWorkloads = 3, 12

// noteFailedWorkload must precede the failure's entry in the node's health.
func (n *node) noteFailedWorkload(j *job) {
	if n.health.Streak == 0 {
		n.failed = nil
	}
	if w := j.workload(); len(n.failed) < mostWorkloads && !slices.Contains(n.failed, w) {
		n.failed = append(n.failed, w)
	}
}

// failsAtAll reports whether a node seems to fail any job.
func (n *node) failsAtAll() bool {
	return n.health.Failing() && (n.crashes > 0 || len(n.failed) == 0 || len(n.failed) == mostWorkloads)
}

// failsAt reports whether a node seems to fail jobs like this one. The fault may lie with the workloads that have
// failed there, so others are not held up for them.
func (n *node) failsAt(j *job) bool {
	if !n.health.Failing() {
		return false
	}
	own, ofTenant := j.workload(), 0
	for _, w := range n.failed {
		if w.tenant == own.tenant {
			ofTenant++
		}
	}
	return n.failsAtAll() || ofTenant >= mostOfTenant || slices.Contains(n.failed, own)
}

// outageLength is for how long a task's setbacks are put down to an outage of all nodes, in first retry delays.
const outageLength = 900

// excuses reports whether a setback on a node that does the same to other tasks is left out of a task's count. That is
// so while some node is sound, and otherwise for as long as an outage may last: all tasks may just as well be broken.
func (r *retries) excuses(t *task, sound func(*node) bool) bool {
	return r.clock.now-t.firstSetback < outageLength*r.config.retryDelay || t.job.hasNode(sound)
}

// hasNode reports whether one of the open nodes that could hold a job's task meets a condition.
func (j *job) hasNode(condition func(*node) bool) bool {
	return slices.ContainsFunc(j.pool.nodes, func(n *node) bool { return condition(n) && n.couldHold(j) })
}

// otherFailures returns how many failures of other tasks a node's streak has.
func (t *task) otherFailures(n *node) int {
	streak, _ := n.streak(t.job.kind)
	for _, f := range t.failures {
		if f.node == n {
			streak--
		}
	}
	return streak
}

// countedFailures returns the failures that count toward MaxFailures.
func (t *task) countedFailures() int { return len(t.failures) - t.excused }

// judgeFailure follows an attempt's failure, and returns the delay of its retry.
func (r *retries) judgeFailure(a *attempt) float64 {
	t := a.task
	if len(t.failures)+len(t.lostOn) == 1 {
		t.firstSetback = r.clock.now
	}
	sound := func(n *node) bool {
		streak, _ := n.streak(t.job.kind)
		return streak == 0
	}
	nodeIsSuspect := a.node.health.Unusual(t.otherFailures(a.node) + 1)
	if r.config.excusesFailures && nodeIsSuspect && r.excuses(t, sound) {
		t.excused++
	}
	return r.delayAfter(t, len(t.failures), t.countedFailures(), r.config.maxFailures)
}

// judgeLoss follows the loss of an attempt in a crash of its node, and returns the delay of its retry. There is none
// at first, since a node seldom goes for the sake of a task.
func (r *retries) judgeLoss(a *attempt) float64 {
	t := a.task
	if len(t.failures)+len(t.lostOn) == 0 {
		t.firstSetback = r.clock.now
	}
	if !r.config.excusesLosses || !r.excusesLoss(a) {
		t.losses++
	}
	t.lostOn = append(t.lostOn, a.node.serial)
	r.judgeJob(a)
	if len(t.lostOn) == 1 {
		return 0
	}
	return r.delayAfter(t, len(t.lostOn)-1, t.losses-1, r.config.maxLosses-1)
}

func neverCrashed(n *node) bool { return n.crashes == 0 }

// excusesLoss is true if the node crashes under other tasks too, or if a likelier cause has just started there. A loss
// after a long run says less about the task, so only every other one counts. A node's attempts are judged oldest first.
func (r *retries) excusesLoss(a *attempt) bool {
	t, n := a.task, a.node
	if n.crashes > t.timesLostOn(n) && r.excuses(t, neverCrashed) {
		return true
	}
	likelier := func(other *attempt) bool { return len(other.task.lostOn) > 0 && !r.survived(other) }
	if r.survived(a) && slices.ContainsFunc(n.running, likelier) {
		return true
	}
	longRun := n.heard-a.began > 5*r.config.expiry
	return longRun && len(t.lostOn)%2 == 1
}

func (t *task) timesLostOn(n *node) (times int) {
	for _, serial := range t.lostOn {
		if serial == n.serial {
			times++
		}
	}
	return times
}

// A probation keeps a job of many tasks from crashing many nodes at a time. Once a few have crashed under it, and none
// of its attempts has survived, it runs one at a time, with delays as if it were one task.
type probation struct {
	crashes   int    // of nodes, since an attempt last survived
	lastNode  uint64 // the serial of the last of them
	lastJoins int    // and how often it had joined

	probes, counted int     // lost attempts that ran alone, and how many of them count toward MaxLosses
	until           float64 // when the next may start
}

func (j *job) onProbation() bool { return j.probation.crashes >= 3 && len(j.tasks) > 1 && !j.gang }

// survived reports whether an attempt's node was still heard well after its start.
func (r *retries) survived(a *attempt) bool { return a.node.heard-a.began >= r.config.expiry }

// judgeJob brings a job's probation up to date, after an attempt was lost and released.
func (r *retries) judgeJob(a *attempt) {
	j, n := a.task.job, a.node
	p := &j.probation
	switch {
	case r.survived(a):
		*p = probation{}
	case j.onProbation() && len(j.attempts) == 0:
		p.probes++
		if r.config.excusesLosses && (neverCrashed(n) || !j.hasNode(neverCrashed)) {
			p.counted++
		}
		p.until = r.clock.now + r.delayAfter(a.task, p.probes, p.counted, r.config.maxLosses)
	case p.lastNode != n.serial || p.lastJoins != n.joins:
		p.crashes++
		p.lastNode, p.lastJoins = n.serial, n.joins
	}
}

// heldOnProbation reports whether a job may start no attempt on a node now. A probe tells most on a node that has not
// crashed.
func (r *retries) heldOnProbation(j *job, n *node) bool {
	switch {
	case !j.onProbation():
		return false
	case len(j.attempts) > 0:
		return !slices.ContainsFunc(j.attempts, r.survived)
	case r.clock.now < j.probation.until:
		return true
	}
	return !neverCrashed(n) && j.hasNode(func(other *node) bool { return neverCrashed(other) && other.offersRoom(j) })
}

// A lossVerdict holds what is known of an attempt before its node's crash is recorded.
type lossVerdict struct {
	losses      int
	withSuspect bool // whether a suspect of another job ran beside it
}

func (r *retries) beforeLoss(a *attempt) lossVerdict {
	t := a.task
	return lossVerdict{losses: t.losses, withSuspect: r.suspect(t) && r.runsOtherSuspect(a.node, t)}
}

// lossIsFinal reports whether the loss of an attempt has failed its job. A suspect that shared the node with another
// gets one extra chance.
func (r *retries) lossIsFinal(a *attempt, before lossVerdict) bool {
	t, limit := a.task, r.config.maxLosses
	counted := t.losses > before.losses
	return counted && (t.losses > limit || t.losses == limit && !before.withSuspect) || t.job.probation.counted >= limit
}
