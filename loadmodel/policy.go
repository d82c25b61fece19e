package loadmodel

import (
	"cmp"
	"fmt"
	"time"
)

// Policy is a way to choose the node to sleep. Ties go to the first name.
type Policy int

// The paper's policy and its three baselines.
const (
	DANF       Policy = iota // the lowest [SleepScore]: lightly loaded and steady
	LeastLoad                // the lowest [NodeLoad]
	RoundRobin               // the next name after the last node slept
	Random                   // any node, with equal chances
)

func (p Policy) valid() bool { return p >= DANF && p <= Random }

// String returns the policy's name.
func (p Policy) String() string {
	if !p.valid() {
		return fmt.Sprintf("Policy(%d)", int(p))
	}
	return [...]string{DANF: "DANF", LeastLoad: "least load", RoundRobin: "round robin", Random: "random"}[p]
}

// nextToSleep returns nil if no node may sleep. Nodes that have failed to sleep
// come last; otherwise one bad node with a low load would be chosen for ever.
func (c *Controller) nextToSleep(now time.Time) *member {
	var best *member
	var bestRank float64
	for _, m := range c.roster.members {
		if m.state != Active || m.protected || m.resting(now) {
			continue
		}
		rank := c.rank(m)
		if best == nil || m.failedSleeps < best.failedSleeps ||
			m.failedSleeps == best.failedSleeps && (rank < bestRank || rank == bestRank && m.name < best.name) {
			best, bestRank = m, rank
		}
	}
	return best
}

// rank is lower for a node that the policy prefers.
func (c *Controller) rank(m *member) float64 {
	switch c.settings.Policy {
	case LeastLoad:
		return m.load
	case RoundRobin:
		if m.name > c.lastSlept {
			return 0
		}
		return 1
	case Random:
		return c.random.Float64()
	default:
		return sleepScore(m.previousLoad, m.load, *c.settings.JitterWeight)
	}
}

// nextToWake returns the node that has been asleep longest, failing that the
// one that has been draining longest, and failing that nil.
func (c *Controller) nextToWake(now time.Time) *member {
	return cmp.Or(
		c.roster.longest(now, func(m *member) bool { return m.state == Asleep }),
		c.roster.longest(now, func(m *member) bool { return m.state == Draining }),
	)
}
