package loadmodel

import "slices"

// orderSleeps returns the reason to hold, which counts if the step has no order.
func (s *step) orderSleeps() Reason {
	settings := &s.settings
	noneSpare := s.whyNoneIsSpare()
	switch {
	case noneSpare != 0:
		s.spareSince = never
	case s.spareSince.Equal(never):
		s.spareSince = s.now
	}
	// Gaps and changes in the cluster are worth waiting out, but in a large one, or with
	// one faulty node, they never end. The checks on capacity are safe without the wait.
	patient := noneSpare != 0 || s.now.Sub(s.spareSince)-settings.WakeTimeout < *settings.WakeCooldown
	awaitsWakes := patient && !s.byHeadroom

	batch := s.largestBatch()
	switch {
	case s.allowed.noSleeps || patient && s.counts.missing > 0:
		return SamplesMissing
	case noneSpare != 0:
		return noneSpare
	case batch <= 0 || awaitsWakes && s.counts.waking > 0:
		return InTransition
	case s.within(*settings.SleepCooldown, s.sleptAt):
		return CoolingDown
	case awaitsWakes && s.within(*settings.WakeCooldown, s.arrivedAt):
		return CoolingDown
	}
	return s.sleepBatch(batch)
}

// whyNoneIsSpare returns 0 if the present load leaves some node to spare.
func (s *step) whyNoneIsSpare() Reason {
	loadIsLow := func(p *pool) bool { return p.kind == blendedLoad && p.active > 0 && p.load() <= s.settings.Low }
	isSpare := func(m *member) bool { return m.state == Active && s.spareNow(m) }
	switch {
	case !s.byHeadroom && s.counts.active > 0 && !slices.ContainsFunc(s.poolOrder, loadIsLow):
		return LoadInBand
	case s.counts.active <= s.settings.MinAwake:
		return AtMinimum
	case slices.ContainsFunc(s.members.all, isSpare):
		return 0
	case s.byHeadroom:
		return KeepingHeadroom
	}
	return WouldOverload
}

// largestBatch returns how many nodes the step may put to sleep, whatever the load.
func (s *step) largestBatch() int {
	working := s.counts.active + s.counts.draining
	mayDrain := max(s.settings.MaxDraining, int(*s.settings.DrainShare*float64(working)))
	return min(mayDrain-s.counts.draining, s.counts.active-s.settings.MinAwake, s.allowed.orders-len(s.orders))
}

// spareNow reports whether the other nodes can do without a member under the present work.
func (s *step) spareNow(m *member) bool {
	return !slices.ContainsFunc(m.shares, func(own share) bool { return s.needs(m, own, own.pool.present) })
}

// spareAtPeak reports whether they can under recent and recurring peaks as well.
func (s *step) spareAtPeak(m *member) bool {
	return !slices.ContainsFunc(m.shares, func(own share) bool { return s.needs(m, own, own.pool.peak) })
}

// needs reports whether a pool needs a member's share, if it must hold so much work. The marks always apply to a node
// that has work, which has to fit in the gaps on the others.
func (s *step) needs(m *member, own share, work float64) bool {
	p := own.pool
	remaining := p.active - p.leaving - own.capacity
	if s.byHeadroom && !s.enoughByHeadroom(p, own.capacity, remaining, work) {
		return true
	}
	marksApply := !s.byHeadroom || !m.isEmpty()
	return marksApply && !s.enoughByMarks(p, remaining, work)
}

// sleepBatch orders up to so many sleeps, and returns why there may be none.
func (s *step) sleepBatch(batch int) Reason {
	// A node that has just arrived may be one that comes and goes, so the others must do without it.
	for _, m := range s.members.all {
		if s.justArrived(m) {
			m.markLeaving()
		}
	}
	// Each sleep leaves less room for the next, so a smaller node may have to take the place of a larger.
	for _, m := range s.sleepOrder() {
		if batch > 0 && s.spareAtPeak(m) {
			m.markLeaving()
			s.give(order{member: m, action: Sleep, reason: LoadLow})
			s.lastSlept = m.name
			s.sleptAt = s.now
			batch--
		}
	}
	keptForPeak := func(m *member) bool { return s.maySleep(m) && s.spareNow(m) }
	if s.within(*s.settings.WakeCooldown, s.arrivedAt) || slices.ContainsFunc(s.members.all, keptForPeak) {
		return CoolingDown
	}
	return NoneToSleep
}

func (s *step) justArrived(m *member) bool {
	return m.state == Active && s.within(*s.settings.WakeCooldown, m.since)
}

// maySleep leaves the load aside.
func (s *step) maySleep(m *member) bool {
	exempt := m.keepAwake || s.protected[m.name]
	needed := m.neededAt.Equal(s.now) || s.within(*s.settings.Patience, m.neededAt)
	return m.state == Active && m.measured && !exempt && !needed && !s.justArrived(m) && s.mayOrder(m)
}

func (m *member) markLeaving() {
	for _, share := range m.shares {
		share.pool.leaving += share.capacity
	}
}
