package loadmodel

// This file sizes a pool by the paper's high and low marks.

// saturation is the use from which nodes may be hiding more demand than they show.
const saturation = 0.95

// onlyWhenSaturated is true of processors and memory. They are part of the blended load, and need no more
// nodes of their own unless they are nearly full.
func (p *pool) onlyWhenSaturated() bool { return p.kind == processors || p.kind == memory }

// marks returns the loads at which a pool's nodes may sleep, and at which more wake.
func (p *pool) marks(settings *Settings) (low, high float64) {
	if p.onlyWhenSaturated() && settings.High < saturation {
		return saturation - (settings.High - settings.Low), saturation
	}
	return settings.Low, settings.High
}

// wantedByMarks returns the capacity that a pool's load calls for more than. If that is 0
// although the load is high, the reason says why.
func (s *step) wantedByMarks(p *pool) (float64, Reason) {
	_, high := p.marks(&s.settings)
	load := min(p.raw, p.filtered)
	outgrown := false
	if p.raw >= saturation {
		load = p.raw // work is being turned away, which no filter should sit out
		outgrown = p.surge.update(s.lastStep, s.now, p.active)
	}
	brief := p.active > 0 && p.bursts.update(s.now, load*p.active, p.expected(), &s.settings)
	switch {
	case load < high:
		return 0, 0
	case load*p.active < high*p.expected():
		return 0, InTransition
	case brief && p.raw*p.active < saturation*p.expected():
		return 0, BriefBurst
	case outgrown && !s.queueKnown:
		return surgeGrowth * p.active, 0
	}
	return max(p.raw*p.active/s.settings.High, p.expected()), 0
}

// enoughByMarks is the check that the published controller lacks. A sleep must leave the remaining capacity short
// of the high mark by half the gap between the marks, or noise would undo it. A peak must stay below the mark too.
func (s *step) enoughByMarks(p *pool, remaining, peak float64) bool {
	if last := remaining < roundoff*p.active; last {
		return peak == 0 && s.queueKnown
	}
	low, high := p.marks(&s.settings)
	return p.load() <= low && p.present/remaining < (low+high)/2 && peak/remaining < high
}
