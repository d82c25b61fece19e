package loadmodel

import (
	"cmp"
	"slices"
)

// recordFailures rests the nodes on which the last step's actions had no effect. Nothing is queued
// for a retry: the need is judged afresh at every step, so a retried sleep passes every check again.
func (s *step) recordFailures() {
	for _, o := range s.lastOrders {
		m := o.member
		switch {
		case o.action == Sleep && m.state == Active:
			m.failedSleeps++
			m.failedAt = s.now
		case o.action == Wake && (m.state == Asleep || m.state == Draining):
			m.failedWakes++
			s.members.sendToBack(m)
			m.failedAt = s.now
		}
	}
}

// withdraw tells the controller that its last decisions were not attempted, so
// that the unchanged states are not held against the nodes.
func (c *Controller) withdraw() { c.lastOrders = nil }

// orderRepairs wakes the nodes that should be woken whatever the load, longest in their state first.
func (s *step) orderRepairs() {
	var faulty []*member
	for _, m := range s.members.all {
		if s.fault(m) != 0 && s.mayOrder(m) {
			faulty = append(faulty, m)
		}
	}
	slices.SortFunc(faulty, func(a, b *member) int { return cmp.Compare(a.turn, b.turn) })
	for _, m := range faulty {
		if s.full() {
			return
		}
		reason := s.fault(m)
		switch reason {
		case WakeStuck:
			m.since = s.now
		case DrainStuck:
			m.stuckDrains++
		}
		s.give(order{member: m, action: Wake, reason: reason})
	}
}

// fault returns 0 for a node that needs no repair.
func (s *step) fault(m *member) Reason {
	switch {
	case (m.state == Asleep || m.state == Draining) && s.protected[m.name]:
		return NodeProtected
	case m.state == Draining && !s.within(s.settings.DrainTimeout, m.since):
		return DrainStuck
	case m.state == Waking && !s.within(s.settings.WakeTimeout, m.since):
		return WakeStuck
	}
	return 0
}
