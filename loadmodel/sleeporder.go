package loadmodel

import (
	"cmp"
	"slices"
)

// idleUse is the most that a node which counts as idle uses of its processors and further resources.
const idleUse = 0.05

// The levels of activity, in the order in which nodes sleep. Nodes that state neither capacity nor
// power are all busy, which leaves their order to the policy.
const (
	empty = iota // its processors do nothing at all, so it sleeps at once
	idle
	busy
	furtherBusy // its further resources are at work
)

func (m *member) isEmpty() bool { return m.measured && m.usage.CPU == 0 && m.furtherUse() == 0 }

func (m *member) activity() int {
	furtherUse := m.furtherUse()
	switch {
	case !m.described:
		return busy
	case furtherUse > idleUse:
		return furtherBusy
	case m.isEmpty():
		return empty
	case m.usage.CPU <= idleUse:
		return idle
	}
	return busy
}

// A candidate is a node with what ranks it for sleep.
type candidate struct {
	*member
	failures int // or one bad node would be chosen for ever
	activity int
	rank     float64
}

// sleepOrder returns the nodes that may sleep, the best first.
func (s *step) sleepOrder() []*member {
	var candidates []candidate
	for _, m := range s.members.all {
		if !s.maySleep(m) {
			continue
		}
		c := candidate{member: m, failures: m.failedSleeps, activity: m.activity(), rank: s.rank(m)}
		if c.activity != empty { // or the work that held up its drains is gone
			c.failures += m.stuckDrains
		}
		candidates = append(candidates, c)
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(
			cmp.Compare(a.failures, b.failures),
			cmp.Compare(a.activity, b.activity),
			cmp.Compare(b.watts, a.watts),
			cmp.Compare(len(b.further), len(a.further)), // an awake node keeps them powered
			cmp.Compare(s.listRank(b.member), s.listRank(a.member)),
			cmp.Compare(a.rank, b.rank),
			cmp.Compare(a.name, b.name),
		)
	})
	members := make([]*member, len(candidates))
	for i, c := range candidates {
		members[i] = c.member
	}
	return members
}
