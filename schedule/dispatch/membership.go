package dispatch

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/schedule/dispatch/internal/health"
)

// Join adds a node. One that left or expired within four times [Settings.HalfLife]
// gets back what was learnt about it. A node that restarts before it has expired
// must Leave first.
func (d *Dispatcher) Join(now time.Time, spec Node) error {
	if err := spec.validate(); err != nil {
		return err
	}
	spec.Pools, spec.Capacity = maps.Clone(spec.Pools), maps.Clone(spec.Capacity)

	d.mu.Lock()
	defer d.mu.Unlock()
	n := d.cluster.byName[spec.Name]
	if n != nil && n.Presence != gone {
		return fmt.Errorf("%w: node %q", ErrDuplicate, spec.Name)
	}
	d.advance(now)
	if d.counts.Joins++; n == nil {
		n = &node{nodeState: nodeState{Spec: spec, Serial: d.counts.Joins, Health: d.health.NewRecord()}}
		d.cluster.remember(n)
	}
	n.Spec, n.Heard, n.Joins = spec, d.clock.Now, n.Joins+1
	d.cluster.add(n)
	d.cluster.open(n)
	d.queue.resized()
	d.health.Join(&n.Health, d.clock.Now)
	d.predictor.noteHardware(spec.Hardware)
	return nil
}

// onNode does something to a present node, under the lock and at a time.
func (d *Dispatcher) onNode(now time.Time, name string, do func(*node)) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	n, err := d.cluster.present(name)
	if err == nil {
		d.advance(now)
		do(n)
	}
	return err
}

// Heartbeat records that a node is alive, and replaces its [Node.Hardware] unless
// hardware is zero. Pulls and reports are signs of life too.
func (d *Dispatcher) Heartbeat(now time.Time, name string, hardware aco.Resources) error {
	if err := hardware.Validate(); err != nil {
		return metasched.Invalidf("dispatch: node %q: %w", name, err)
	}
	return d.onNode(now, name, func(n *node) {
		if n.Heard = d.clock.Now; !undescribed(hardware) {
			n.Spec.Hardware = hardware
			d.predictor.noteHardware(hardware)
		}
		d.health.Events++
		d.reviewIfDue()
	})
}

// Drain gives a node no more work. Its attempts run on and are reported as usual.
func (d *Dispatcher) Drain(now time.Time, name string) error { return d.onNode(now, name, d.drain) }

func (d *Dispatcher) drain(n *node) {
	if n.Presence == open {
		d.cluster.drain(n)
		d.reservations.dropNode(n)
	}
}

// Undrain lets a node take work again. It does nothing to one that is not draining.
func (d *Dispatcher) Undrain(now time.Time, name string) error {
	return d.onNode(now, name, func(n *node) {
		if n.Presence == draining {
			d.cluster.open(n)
		}
	})
}

// Leave removes a node, and returns the attempts that it was running. Their tasks
// are queued again, and the node is not blamed.
func (d *Dispatcher) Leave(now time.Time, name string) (lost []Attempt, err error) {
	err = d.onNode(now, name, func(n *node) { lost = d.remove(n) })
	return lost, err
}

// Expire removes the nodes that have been silent for longer than [Settings.Expiry],
// and returns their names and the attempts that they were running, whose tasks are
// queued again. An expiry counts as one failure of the node.
//
// Call it about as often as a node sends a heartbeat. It looks at every node.
func (d *Dispatcher) Expire(now time.Time) (nodes []string, lost []Attempt) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.advance(now)
	for _, n := range d.cluster.nodes {
		if n.Presence != gone && d.clock.Now-n.Heard > d.config.expiry {
			nodes, lost = append(nodes, n.Spec.Name), append(lost, d.remove(n)...)
			n.Health.Convict()
			d.counts.Expiries++
		}
	}
	d.cluster.forget(d.clock.Now - d.config.memory())
	d.review()
	return nodes, lost
}

func (d *Dispatcher) remove(n *node) []Attempt {
	crashed := n.Presence == open
	d.drain(n)
	lost := d.takeBack(slices.Clone(n.running), crashed)
	d.cluster.remove(n)
	d.queue.resized()
	d.health.Leave(&n.Health)
	n.Heard = d.clock.Now
	return lost
}

// Reconcile squares the books with the attempts that a node says it runs, or has yet to report. Call it after
// [Restore], and whenever the answer to a pull may have been lost, but not during one of the node's pulls.
//
// It returns the attempts that the node does not have, whose tasks are queued again with no blame, and the IDs that
// the node should stop. It need not report those.
func (d *Dispatcher) Reconcile(now time.Time, name string, running []AttemptID) (lost []Attempt, stop []AttemptID, err error) {
	has := make(map[AttemptID]bool, len(running))
	err = d.onNode(now, name, func(n *node) {
		for _, id := range running {
			if a := d.attempts[id]; !has[id] && (a == nil || a.node != n) {
				stop = append(stop, id)
			}
			has[id] = true
		}
		n.Heard = d.clock.Now
		lost = d.takeBack(slices.DeleteFunc(slices.Clone(n.running), func(a *attempt) bool { return a.ID == 0 || has[a.ID] }), false)
	})
	return lost, stop, err
}

func (d *Dispatcher) reviewIfDue() {
	if d.health.ReviewDue(len(d.cluster.nodes)) {
		d.review()
	}
}

// review brings the figures of the whole fleet up to date.
func (d *Dispatcher) review() {
	d.predictor.best = aco.Resources{}
	d.health.Review(d.clock.Now, func(yield func(*health.Record, bool) bool) {
		for _, n := range d.cluster.nodes {
			if n.Presence != gone {
				d.predictor.noteHardware(n.Spec.Hardware)
			}
			if !yield(&n.Health, n.Presence != gone) {
				return
			}
		}
	})
}
