package dispatch

import (
	"github.com/metasched/metasched/schedule/dispatch/internal/health"
	"github.com/metasched/metasched/schedule/dispatch/internal/stored"
)

// The fleet changes the membership of nodes, and what is known about them.
type fleet struct {
	*shared
	cluster   *cluster
	predictor *predictor
	queue     *queue

	noExpiryUntil float64
}

// join adds a node that is not present.
func (f *fleet) join(spec Node) {
	f.history.add(stored.Event{Kind: stored.Joined, NodeSpec: new(storeNodeSpec(spec))})
	f.counts.joins++
	n := f.cluster.byName[spec.Name]
	if n == nil {
		n = &node{spec: spec, serial: f.counts.joins, health: f.cluster.health.NewRecord()}
		f.cluster.remember(n)
	}
	n.spec = spec
	n.heard = f.clock.now
	n.joins++
	if n.crashes == 0 { // if it left in quarantine, it may have been mended
		n.health.Until = min(n.health.Until, f.clock.now)
	}
	f.cluster.add(n)
	f.cluster.open(n)
	f.queue.resized = true
	f.predictor.noteHardware(spec.Hardware)
}

func (f *fleet) drain(n *node) {
	if n.presence == open {
		f.history.add(stored.Event{Kind: stored.Drained, Node: n.spec.Name})
		f.cluster.drain(n)
		dropHoldsOn(n, func(*job) bool { return true })
	}
}

func (f *fleet) undrain(n *node) {
	if n.presence == draining {
		f.history.add(stored.Event{Kind: stored.Undrained, Node: n.spec.Name})
		f.cluster.open(n)
	}
}

// remove takes out a node that has no attempts, and that has Left or Expired.
func (f *fleet) remove(n *node, how stored.EventKind) {
	f.drain(n)
	f.history.add(stored.Event{Kind: how, Node: n.spec.Name})
	if n.crashing {
		n.crashing = false
		n.crashes++
		f.cluster.health.Crash(&n.health, f.clock.now)
	}
	f.cluster.remove(n)
	f.queue.resized = true
	n.heard = f.clock.now
	if how == stored.Expired {
		n.health.RecordFailure()
		f.counts.expiries++
	}
}

func (f *fleet) heartbeat(n *node, hardware Hardware) {
	n.heard = f.clock.now
	if !undescribed(hardware) {
		n.spec.Hardware = hardware
		f.predictor.noteHardware(hardware)
	}
	f.cluster.health.Events++
	f.reviewIfDue()
}

// silent returns the nodes that have not been heard for too long.
func (f *fleet) silent() (nodes []*node) {
	if f.clock.now <= f.noExpiryUntil {
		return nil
	}
	for _, n := range f.cluster.nodes {
		if n.presence != gone && f.clock.now-n.heard > f.config.expiry {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// resumeAfterRestore gives the nodes a whole Expiry to find the master again, after it was away for so many seconds.
func (f *fleet) resumeAfterRestore(absence float64) {
	f.noExpiryUntil = f.clock.now + f.config.expiry
	if absence > f.config.heartbeat() || f.config.maxPause > 0 && absence > f.config.maxPause {
		f.resumeAfterPause(absence)
	}
}

// resumeAfterPause discounts so many seconds in which the master stood still.
func (f *fleet) resumeAfterPause(pause float64) {
	f.clock.resumed = f.clock.now
	f.counts.pauses++
	for _, n := range f.cluster.nodes {
		n.heard = min(n.heard+pause, f.clock.now)
	}
}

// learnSuccess takes an attempt that has succeeded and been released. The earlier failures of its task were then the
// fault of their nodes.
func (f *fleet) learnSuccess(a *attempt) {
	t, monitor := a.task, f.cluster.health
	monitor.Succeed(&a.node.health, a.began, f.clock.now)
	for _, failure := range t.failures {
		monitor.Confirm(&failure.node.health, failure.record)
	}
	t.failures = nil
	a.node.crashes = 0
	a.node.estimate(t.job.kind).Failures = 0
	if a.began >= f.clock.resumed {
		f.predictor.learn(a, f.clock.now)
	}
	f.reviewIfDue()
}

// learnFailure takes an attempt that has failed and been released.
func (f *fleet) learnFailure(a *attempt) {
	t, j, n := a.task, a.task.job, a.node
	j.noteFailure(a)
	n.health.Release(f.clock.now - a.began)
	n.estimate(j.kind).Failures++

	n.noteFailedWorkload(j)
	wasFailing := n.health.Failing()
	taskIsSuspect := t.failedOn(n) || j.failsWidely && j.succeeded == 0
	record := f.cluster.health.Fail(&n.health, f.clock.now, taskIsSuspect)
	t.failures = append(t.failures, failure{n, record})
	if count := len(t.failures); count > 1 { // the earlier ones have been set aside
		for k := count - 2; k < count; k++ {
			t.failures[k].node.health.SetAside(&t.failures[k].record)
		}
	}
	if !wasFailing && n.health.Failing() {
		f.counts.quarantines++
	}
	if f.cluster.health.Quarantined(&n.health) {
		dropHoldsOn(n, func(holder *job) bool { return !holder.gang && n.failsAt(holder) })
	}
	f.reviewIfDue()
}

// dismissFailures clears the nodes of the failures of a job that has ended.
func (f *fleet) dismissFailures(j *job) {
	for i := range j.tasks {
		t := &j.tasks[i]
		for _, failure := range t.failures {
			n := failure.node
			f.cluster.health.Dismiss(&n.health, failure.record, n.presence != gone)
			if e := n.estimates[j.kind]; e != nil {
				e.Failures = max(e.Failures-1, 0)
			}
		}
		t.failures = nil
	}
}

func (f *fleet) reviewIfDue() {
	if f.cluster.health.ReviewDue(len(f.cluster.nodes)) {
		f.review()
	}
}

// review brings the figures of the whole fleet up to date.
func (f *fleet) review() {
	f.predictor.best = Hardware{}
	f.cluster.health.Review(f.clock.now, func(yield func(*health.Record, bool) bool) {
		for _, n := range f.cluster.nodes {
			present := n.presence != gone
			if present {
				f.predictor.noteHardware(n.spec.Hardware)
			}
			if !yield(&n.health, present) {
				return
			}
		}
	})
}
