package loadmodel

import "time"

const (
	// burstMemory is how long one short burst marks a load as bursty.
	burstMemory = 6 * time.Hour
	// refillTime is the longest pause in saturation that is part of the same surge: woken nodes take time to fill.
	refillTime = 2 * time.Minute
	// A surge that saturates outgrowth times the capacity at which it began gets surgeGrowth times as much again.
	outgrowth, surgeGrowth = 1.15, 4
)

// bursts follows the times when a pool's load is at or above the high mark.
type bursts struct {
	open      bool
	since     time.Time
	capacity  float64   // that was expected when this one began
	lastBrief time.Time // when a burst last passed by itself
}

// update reports whether the present burst may yet pass by itself: it is shorter than
// the limit, and so was another lately. Nodes woken for a burst do not end it.
func (b *bursts) update(now time.Time, work, capacity float64, settings *Settings) (brief bool) {
	young := b.open && within(*settings.Burst, b.since, now)
	if ended := b.open && work < settings.High*b.capacity; ended {
		b.open = false
		if young {
			b.lastBrief = now
		}
	}
	if began := work >= settings.High*capacity && (!b.open || capacity > b.capacity); began {
		b.open = true
		b.since = now
		b.capacity = capacity
		young = *settings.Burst > 0
	}
	return young && within(burstMemory, b.lastBrief, now)
}

// A surge follows a pool that is saturated, so that its demand cannot be measured.
type surge struct {
	capacity float64 // that was active when it began, or was last outgrown
	lastSeen time.Time
}

// update is called in each step that finds the pool saturated, with the time of the step before.
// It reports whether the nodes woken for the surge have arrived and were not enough.
func (s *surge) update(previous, now time.Time, active float64) (outgrown bool) {
	ongoing := within(refillTime, s.lastSeen, previous)
	outgrown = ongoing && active >= outgrowth*s.capacity
	if outgrown || !ongoing {
		s.capacity = active
	}
	s.lastSeen = now
	return outgrown
}
