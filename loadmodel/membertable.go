package loadmodel

import "time"

// A memberTable follows the cluster's membership, and the order in which states change.
type memberTable struct {
	all      []*member // in the order last listed
	byName   map[string]*member
	lastTurn uint64
}

// update makes the nodes the members, and reports whether one has just become active.
func (t *memberTable) update(nodes []Node, now time.Time, settings *Settings) (arrived bool) {
	known := t.byName
	t.all = make([]*member, len(nodes))
	t.byName = make(map[string]*member, len(nodes))
	for i := range nodes {
		node := &nodes[i]
		m := known[node.Name]
		if m == nil {
			m = &member{name: node.Name, failedAt: never, neededAt: never, sampledAt: never}
		}
		t.all[i] = m
		t.byName[m.name] = m

		m.position = i
		m.ordered = false
		m.describe(node, settings.midpoint())
		if node.State != m.state {
			t.changeState(m, node.State, now)
			arrived = arrived || m.state == Active
		}
		if m.state == Waking && !within(settings.WakeTimeout, m.since, now) {
			m.late = true
		}
	}
	return arrived
}

func (t *memberTable) changeState(m *member, state State, now time.Time) {
	if state == Asleep {
		m.failedSleeps = 0
		m.stuckDrains = 0
	}
	if state == Active {
		m.failedWakes = 0
	}
	if failedToBoot := m.state == Waking && state == Asleep; failedToBoot {
		m.failedWakes++
		m.failedAt = now
	}
	if state != Draining {
		m.sampledAt = never // an earlier sample says nothing of it now
	}
	m.state = state
	m.since = now
	m.late = false
	t.sendToBack(m)
}

func (t *memberTable) sendToBack(m *member) {
	t.lastTurn++
	m.turn = t.lastTurn
}
