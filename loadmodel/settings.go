package loadmodel

import (
	"cmp"
	"slices"
	"time"
)

// Settings configure a [Controller]. The zero value works well. Defaults may
// improve from one version to the next; set what you depend on.
type Settings struct {
	_ [0]func()

	// High is the paper's Wh: at or above this load nodes are woken, but see Burst.
	// It is at most 1. 0 means 0.8.
	High float64
	// Low is the paper's Wl: at or below this load a node may sleep. It is
	// above 0 and below High. 0 means 7/8 of High, so 0.7 by default.
	Low float64
	// CPUWeight is p in [NodeLoad]. Below High², busy processors with empty memory wake
	// nodes only once they are 95% full. Nil means 0.8, or High if that is more.
	CPUWeight *float64
	// FilterScale is the Scale of the [Filter] on the cluster's load. 0 means 0.05.
	FilterScale float64

	// Headroom takes the place of the marks when the queue is known. It is the capacity to keep spare, as a multiple
	// of how much the work has typically risen within WakeTimeout. More means less waiting, and less saving.
	// 0 goes by the marks. Nil means 1.5, or 0 if High or Low is set.
	Headroom *float64

	// Policy chooses the node to sleep. The zero value is DANF.
	Policy Policy
	// JitterWeight is γ in [SleepScore], and may be set only with DANF.
	// Nil means 1.
	JitterWeight *float64
	// Seed seeds the Random policy, the only one that draws. 0 is an ordinary seed.
	Seed uint64

	// MinAwake is the fewest nodes to keep active. 0 means 1.
	MinAwake int
	// MaxDraining is the most nodes that may drain at once. 0 means 1.
	MaxDraining int
	// DrainShare lets this share of the working nodes drain at once,
	// if that is more than MaxDraining. Nil means 0.05, or 0 if MaxDraining is set.
	DrainShare *float64
	// Protected names nodes that never sleep, and are woken if found asleep.
	// They need not have joined yet. Nil protects none.
	Protected []string

	// Patience is how long a higher load is remembered: a sleep must leave room below High
	// for the most work seen in this time, so that a dip is not enough. A node that a
	// waiting job needed also stays awake for this long.
	// Nil means 6 minutes.
	Patience *time.Duration
	// Recurrence is the longest period of a recurring peak for which nodes stay awake:
	// a sleep must leave room for the work that was reached in each of the last three
	// spans of this length. 0 turns that off. Nil means 20 minutes, or 4 times Patience if that is less.
	Recurrence *time.Duration
	// Burst is how long a wake may be put off while the nodes are less than 95% busy.
	// That happens only if, in the last 6 hours, a load above High has passed by itself
	// within this time. 0 always wakes at once. Nil means Patience, or 6 minutes if that is less.
	Burst *time.Duration
	// SleepCooldown is the least time from a sleep to the next sleep.
	// Nil means 30 seconds. No cooldown ever delays a wake.
	SleepCooldown *time.Duration
	// WakeCooldown is the least time to the next sleep from when a node is first
	// seen active: after a wake, on joining, or at the controller's first step.
	// Nodes that keep arriving hold up the others for at most WakeTimeout more. Nil means 2 minutes.
	WakeCooldown *time.Duration
	// MaxSampleAge is how far a sample's time may be from the step's before the
	// sample counts as missing. 0 means 30 seconds.
	MaxSampleAge time.Duration

	// DrainTimeout is how long a node may drain before it is woken again.
	// 0 means 1 hour.
	DrainTimeout time.Duration
	// WakeTimeout is how long a node may take to wake before the controller
	// stops counting on it and repeats the wake. 0 means 5 minutes.
	WakeTimeout time.Duration
	// RetryAfter is how long a node is left alone after an action on it failed.
	// 0 means 1 minute.
	RetryAfter time.Duration
}

const defaultPatience = 6 * time.Minute

// withDefaults fills in every default. The result shares no memory with s.
func (s Settings) withDefaults() Settings {
	headroom := 1.5
	if s.High != 0 || s.Low != 0 {
		headroom = 0
	}
	s.Headroom = new(valueOr(s.Headroom, headroom))
	s.High = cmp.Or(s.High, 0.8)
	s.Low = cmp.Or(s.Low, s.High*7/8)
	s.CPUWeight = new(valueOr(s.CPUWeight, max(0.8, s.High)))
	s.FilterScale = cmp.Or(s.FilterScale, defaultFilterScale)
	if s.Policy == DANF {
		s.JitterWeight = new(valueOr(s.JitterWeight, 1))
	}
	s.Protected = slices.Clone(s.Protected)
	s.MinAwake = cmp.Or(s.MinAwake, 1)
	drainShare := 0.05
	if s.MaxDraining != 0 {
		drainShare = 0
	}
	s.DrainShare = new(valueOr(s.DrainShare, drainShare))
	s.MaxDraining = cmp.Or(s.MaxDraining, 1)
	s.Patience = new(valueOr(s.Patience, defaultPatience))
	s.Recurrence = new(valueOr(s.Recurrence, 4*min(*s.Patience, 5*time.Minute)))
	s.Burst = new(valueOr(s.Burst, min(*s.Patience, defaultPatience)))
	s.SleepCooldown = new(valueOr(s.SleepCooldown, 30*time.Second))
	s.WakeCooldown = new(valueOr(s.WakeCooldown, 2*time.Minute))
	s.MaxSampleAge = cmp.Or(s.MaxSampleAge, 30*time.Second)
	s.DrainTimeout = cmp.Or(s.DrainTimeout, time.Hour)
	s.WakeTimeout = cmp.Or(s.WakeTimeout, 5*time.Minute)
	s.RetryAfter = cmp.Or(s.RetryAfter, time.Minute)
	return s
}

func (s Settings) check() error {
	err := cmp.Or(
		checkFraction("High", s.High),
		checkFraction("Low", s.Low),
		checkFraction("CPUWeight", *s.CPUWeight),
		checkFraction("FilterScale", s.FilterScale),
		checkNonNegative("Headroom", *s.Headroom),
		checkNonNegative("JitterWeight", valueOr(s.JitterWeight, 0)),
		checkDuration("Patience", *s.Patience),
		checkDuration("Recurrence", *s.Recurrence),
		checkDuration("Burst", *s.Burst),
		checkFraction("DrainShare", *s.DrainShare),
		checkDuration("SleepCooldown", *s.SleepCooldown),
		checkDuration("WakeCooldown", *s.WakeCooldown),
		checkDuration("MaxSampleAge", s.MaxSampleAge),
		checkDuration("DrainTimeout", s.DrainTimeout),
		checkDuration("WakeTimeout", s.WakeTimeout),
		checkDuration("RetryAfter", s.RetryAfter),
	)
	switch {
	case err != nil:
		return err
	case s.Low >= s.High:
		return invalid("Low is %v, want less than High, which is %v", s.Low, s.High)
	case !s.Policy.valid():
		return invalid("Policy is %v, want DANF, LeastLoad, RoundRobin or Random", s.Policy)
	case s.JitterWeight != nil && s.Policy != DANF:
		return invalid("JitterWeight is %v with Policy %v, want nil unless Policy is DANF", *s.JitterWeight, s.Policy)
	case s.MinAwake < 1:
		return invalid("MinAwake is %d, want at least 1", s.MinAwake)
	case s.MaxDraining < 1:
		return invalid("MaxDraining is %d, want at least 1", s.MaxDraining)
	}
	return nil
}

// midpoint is the load that a sleep must leave the other nodes below.
func (s *Settings) midpoint() float64 { return (s.Low + s.High) / 2 }

func valueOr[T any](setting *T, fallback T) T {
	if setting == nil {
		return fallback
	}
	return *setting
}
