package dispatch

import (
	"fmt"
	"slices"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/dispatch/internal/stored"
)

// Join adds a node. One that left or expired within four times [Settings.HalfLife] gets back what was learnt about
// it. A node that restarts before it has expired must Leave first.
func (d *Dispatcher) Join(now time.Time, spec Node) error {
	if err := spec.validate(); err != nil {
		return err
	}
	return d.update(func() error {
		if n := d.cluster.byName[spec.Name]; n != nil && n.presence != gone {
			return fmt.Errorf("%w: node %q", ErrDuplicate, spec.Name)
		}
		d.advance(now)
		d.fleet.join(spec.clone())
		return nil
	})
}

// onNode does something to a present node, at a time. It needs the lock.
func (d *Dispatcher) onNode(now time.Time, name string, do func(*node)) error {
	n, err := d.cluster.present(name)
	if err != nil {
		return err
	}
	d.advance(now)
	do(n)
	return nil
}

func (d *Dispatcher) updateNode(now time.Time, name string, do func(*node)) error {
	return d.update(func() error { return d.onNode(now, name, do) })
}

// Heartbeat records that a node is alive, and replaces its [Node.Hardware] unless
// hardware is zero. Pulls and reports are signs of life too.
func (d *Dispatcher) Heartbeat(now time.Time, name string, hardware Hardware) error {
	if err := hardware.Validate(); err != nil {
		return metasched.Invalidf("dispatch: node %q: %w", name, err)
	}
	return d.updateNode(now, name, func(n *node) { d.fleet.heartbeat(n, hardware) })
}

// Drain gives a node no more work. Its attempts run on and are reported as usual.
func (d *Dispatcher) Drain(now time.Time, name string) error {
	return d.updateNode(now, name, d.fleet.drain)
}

// Undrain lets a node take work again. It does nothing to one that is not draining.
func (d *Dispatcher) Undrain(now time.Time, name string) error {
	return d.updateNode(now, name, d.fleet.undrain)
}

// Leave removes a node, and returns the attempts that it was running. Their tasks are queued again, and the node is
// not blamed. Unless it was draining, it is taken to have crashed, which counts toward [Settings.MaxLosses].
func (d *Dispatcher) Leave(now time.Time, name string) (lost []Attempt, err error) {
	err = d.updateNode(now, name, func(n *node) { lost = d.reports.removeNodes([]*node{n}, stored.Left) })
	return lost, err
}

// Expire removes the nodes that have been silent for longer than [Settings.Expiry], and returns their names and the
// attempts that they were running, whose tasks are queued again. An expiry counts as one failure of the node, and
// toward [Settings.MaxLosses]. After a restart of the master, all nodes have that time anew.
//
// Call it about as often as a node sends a heartbeat. It looks at every node.
func (d *Dispatcher) Expire(now time.Time) (nodes []string, lost []Attempt) {
	_ = d.update(func() error { // the next call that returns an error returns the log's
		d.advance(now)
		silent := d.fleet.silent()
		for _, n := range silent {
			nodes = append(nodes, n.spec.Name)
		}
		lost = d.reports.removeNodes(silent, stored.Expired)
		d.cluster.forget(d.clock.now - d.config.memory())
		d.fleet.review()
		return nil
	})
	return nodes, lost
}

// Reconcile takes the attempts that a node says it runs, or has yet to report. Call it after a restart of the master,
// and whenever the answer to a pull may have been lost, but not during one of the node's pulls.
//
// It returns the attempts that the node does not have, whose tasks are queued again with no blame, and the IDs that
// the node should stop. It need not report those.
func (d *Dispatcher) Reconcile(
	now time.Time, name string, running []AttemptID,
) (lost []Attempt, stop []AttemptID, err error) {
	has := make(map[AttemptID]bool, len(running))
	err = d.updateNode(now, name, func(n *node) {
		for _, id := range running {
			a := d.tracker.attempts[id]
			if unknown := a == nil || a.node != n; unknown && !has[id] {
				stop = append(stop, id)
			}
			has[id] = true
		}
		n.heard = d.clock.now
		missing := slices.DeleteFunc(slices.Clone(n.running), func(a *attempt) bool { return a.id == 0 || has[a.id] })
		lost = d.reports.takeBack(missing, false)
	})
	return lost, stop, err
}
