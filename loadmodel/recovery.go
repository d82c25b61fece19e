package loadmodel

import "time"

// noteFailures finds the wakes that are overdue, and rests the node of the last
// action if that action had no effect. Nothing is queued for a retry: the need
// is judged afresh at every step, so a retried sleep passes every check again.
func (c *Controller) noteFailures(now time.Time) {
	for _, m := range c.roster.members {
		if m.state == Waking && now.Sub(m.since) >= c.settings.WakeTimeout {
			m.late = true
		}
	}
	m := c.roster.byName[c.last.Node]
	switch {
	case m == nil:
		return
	case c.last.Action == Sleep && m.state == Active:
		m.failedSleeps++
	case c.last.Action == Wake && (m.state == Asleep || m.state == Draining):
		c.roster.sendToBack(m)
	default:
		return
	}
	m.restUntil = now.Add(c.settings.RetryAfter)
}

// nextToRepair returns a node that should be woken whatever the load, or nil.
func (c *Controller) nextToRepair(now time.Time) (*member, Reason) {
	m := c.roster.longest(now, func(m *member) bool { return m.state != Active && c.fault(now, m) != 0 })
	if m == nil {
		return nil, 0
	}
	return m, c.fault(now, m)
}

// fault returns 0 for a node that needs no repair.
func (c *Controller) fault(now time.Time, m *member) Reason {
	switch {
	case m.protected && (m.state == Asleep || m.state == Draining):
		return NodeProtected
	case m.state == Draining && now.Sub(m.since) >= c.settings.DrainTimeout:
		return DrainStuck
	case m.state == Waking && now.Sub(m.since) >= c.settings.WakeTimeout:
		return WakeStuck
	}
	return 0
}

// withdraw tells the controller that its last decision was not attempted, so
// that the unchanged state is not held against the node.
func (c *Controller) withdraw() { c.last = Decision{} }
