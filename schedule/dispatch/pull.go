package dispatch

import (
	"time"
)

// Pull starts a task in a free slot of a node, in any of its pools. Call it until it returns false.
//
// False does not mean that nothing is queued: a task may wait for its retry or for a node that would finish it sooner,
// and room may be kept for a larger task. [Dispatcher.NextPull] says when to ask again, and [Dispatcher.Why] explains
// a wait.
//
// A pull looks at only so many jobs. In reserved room it tries four for backfilling by time. Of one tenant's jobs with
// like demands, it passes 32 that a cap, a quarantine or their own failures hold back. In a pool of over 32 nodes, it
// compares the node with a sample of 8. Until a kind has three run times, only [Task.Duration] predicts it, and a task
// without one is not backfilled by time.
func (d *Dispatcher) Pull(now time.Time, name string) (attempt Attempt, ok bool, err error) {
	// A power cut may lose the start of an attempt, which costs no more than the loss of its node.
	_, err = d.updateUnsynced(func() error {
		return d.onNode(now, name, func(n *node) {
			n.heard = d.clock.now
			before := d.history.version // the pull itself may move reservations after it has asked a job
			a := d.offer.choose(n)
			if a == nil {
				n.lastPull = emptyPull{version: before, retryAt: d.offer.retryAt}
				return
			}
			d.tracker.issue(a, d.counts.lastID+1)
			attempt, ok = a.public(), true
		})
	})
	if err != nil {
		return Attempt{}, false, err
	}
	return attempt, ok, nil
}

// An emptyPull is a node's last pull that gave nothing.
type emptyPull struct {
	version uint64  // of the history at the time
	retryAt float64 // when time alone may change the answer
}

// NextPull tells a node whose last [Dispatcher.Pull] gave nothing when to pull again: at a time, or as soon as the
// channel is closed, which any later call does that may change the answer.
//
// The time is at most a quarter of [Settings.Expiry] after the node was last heard, so an idle node needs no other
// heartbeat. It has come already if something has changed since that pull, or if the node is not present.
func (d *Dispatcher) NextPull(name string) (at time.Time, changed <-chan struct{}) {
	d.mu.Lock()
	defer d.mu.Unlock()
	changed = d.changed.channel(d.history.version)
	n, err := d.cluster.present(name)
	if err != nil || n.lastPull.version != d.history.version {
		return d.clock.latest, changed
	}
	seconds := min(n.heard+d.config.heartbeat(), n.lastPull.retryAt, d.retries.nextDue())
	return d.clock.time(seconds), changed
}

// A changeSignal wakes the callers that wait for the history to change.
type changeSignal struct {
	waiting chan struct{} // or nil
	version uint64
}

func (s *changeSignal) channel(version uint64) <-chan struct{} {
	if s.waiting == nil {
		s.waiting = make(chan struct{})
		s.version = version
	}
	return s.waiting
}

func (s *changeSignal) notify(version uint64) {
	if s.waiting != nil && version != s.version {
		close(s.waiting)
		s.waiting = nil
	}
}
