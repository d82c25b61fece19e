package loadmodel

import (
	"cmp"
	"slices"
)

// A shortage is a need for nodes that a step could not meet.
type shortage struct {
	reason Reason
	job    string
}

// orderWakes meets the needs of waiting jobs, of each pool, and of the minimum. Each wake counts at once towards the
// capacity that is expected, or one surge would wake nodes in every period until the first arrived.
func (s *step) orderWakes() shortage {
	// The pools are judged before any wake, which would hide that their load is high.
	wanted := map[*pool]float64{}
	var reason Reason
	if !s.byHeadroom {
		for _, p := range s.poolOrder {
			capacity, whyNot := s.wantedByMarks(p)
			wanted[p] = capacity
			reason = cmp.Or(reason, whyNot)
		}
	}

	unmet := s.wakeForJobs()
	for _, p := range s.poolOrder {
		if !s.queueKnown {
			s.wakeAbove(0, p, BelowMinimum)
		}
		if s.byHeadroom {
			s.wakeForHeadroom(p)
		}
		if wanted[p] > 0 && !s.wakeAbove(wanted[p], p, LoadHigh) {
			reason = NoneToWake
		}
	}
	if !s.wakeMinimum() {
		reason = NoneToWake
	}
	return cmp.Or(unmet, shortage{reason: reason})
}

// wakeAbove wakes a pool's nodes until more than a capacity is expected, and reports whether it is.
func (s *step) wakeAbove(capacity float64, p *pool, reason Reason) bool {
	if p.expected() > capacity {
		return true
	}
	for _, m := range s.wakeOrder() {
		if m.capacityIn(p) > 0 {
			s.wake(m, reason, "")
		}
		if p.expected() > capacity {
			return true
		}
	}
	return false
}

// wakeMinimum reports whether MinAwake nodes are, or will be, active.
func (s *step) wakeMinimum() bool {
	enough := func() bool { return s.counts.active+s.counts.waking >= s.settings.MinAwake }
	if enough() {
		return true
	}
	for _, m := range s.wakeOrder() {
		s.wake(m, BelowMinimum, "")
		if enough() {
			return true
		}
	}
	return false
}

// wake orders a wake, if the step may.
func (s *step) wake(m *member, reason Reason, job string) {
	if s.full() || !s.mayOrder(m) {
		return
	}
	s.give(order{m, Wake, reason, job})
	s.counts.waking++
	for _, share := range m.shares {
		share.pool.waking += share.capacity
	}
}

// wakeOrder returns the nodes that may be woken. Draining ones come first, since they are back at once. Then come those
// that draw least, those with no further resource to stand idle, and those that have been in their state longest.
// A node whose wakes have failed comes after all that have failed less often.
func (s *step) wakeOrder() []*member {
	if s.sleepers != nil {
		return s.sleepers
	}
	s.sleepers = []*member{}
	for _, m := range s.members.all {
		if (m.state == Draining || m.state == Asleep) && s.mayOrder(m) {
			s.sleepers = append(s.sleepers, m)
		}
	}
	slices.SortFunc(s.sleepers, func(a, b *member) int {
		return cmp.Or(
			cmp.Compare(a.failedWakes, b.failedWakes),
			cmp.Compare(a.state, b.state),
			cmp.Compare(a.watts, b.watts),
			cmp.Compare(len(a.further), len(b.further)),
			cmp.Compare(s.listRank(a), s.listRank(b)),
			cmp.Compare(a.turn, b.turn),
		)
	})
	return s.sleepers
}
