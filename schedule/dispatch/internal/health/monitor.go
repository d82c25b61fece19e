package health

import (
	"iter"
	"math"

	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/reliability"
)

const (
	// creditedTime is the time without a failure that every node is credited with, in half-lives.
	creditedTime = 0.002

	// failureWeight is how many events a failure counts as, since it is news.
	failureWeight = 16

	// pauseGrowth is how many times longer than its first pause a node's pauses get in an outage.
	pauseGrowth = 16
)

// Rules are a monitor's settings.
type Rules struct {
	HalfLife   float64
	FirstPause float64   // of a failing node in an outage
	Trail      aco.Trail // a fresh one: each new node gets a copy
}

// A Monitor keeps the records, and the figures of the whole fleet against which each is judged.
type Monitor struct {
	Figures
	rules            Rules
	present, failing int                 // nodes; only present ones count as failing
	tallies          []reliability.Tally // scratch
}

// Figures describe the fleet as of its last review.
type Figures struct {
	Prior     reliability.Tally // what the fleet's failures say about any one node
	MeanLevel float64           // finite and above 0
	Reviewed  float64
	Events    int // since then
}

// NewMonitor returns the monitor of an empty fleet.
func NewMonitor(rules Rules) *Monitor { return &Monitor{rules: rules, Figures: Figures{MeanLevel: 1}} }

// NewRecord returns the record of a node without history.
func (m *Monitor) NewRecord() Record {
	return m.RestoreRecord(History{Epoch: 1}, m.rules.Trail.State())
}

// RestoreRecord puts a stored history and trail together again.
func (m *Monitor) RestoreRecord(history History, trail aco.TrailState) Record {
	r := Record{History: history, trail: m.rules.Trail}
	r.trail.SetState(trail)
	r.refresh()
	return r
}

// Join counts a node as present.
func (m *Monitor) Join(r *Record) {
	m.present++
	if r.Failing() {
		m.failing++
	}
}

// Leave undoes Join.
func (m *Monitor) Leave(r *Record) {
	m.present--
	if r.Failing() {
		m.failing--
	}
}

// Present returns the number of present nodes.
func (m *Monitor) Present() int { return m.present }

// Outage reports whether most nodes are failing. The cause then lies elsewhere, so they pause briefly between tries
// and do not go into quarantine.
func (m *Monitor) Outage() bool { return 2*m.failing > m.present }

// Quarantined reports whether a present node is failing while most others are not.
func (m *Monitor) Quarantined(r *Record) bool { return r.Failing() && !m.Outage() }

// Resumes returns when a failing node may be tried again.
func (m *Monitor) Resumes(r *Record) float64 {
	if m.Outage() {
		return r.Until - max(r.Backoff-m.longestPause(), 0)
	}
	return r.Until
}

func (m *Monitor) longestPause() float64 { return pauseGrowth * m.rules.FirstPause }

// FirstBackoff returns how long a quarantine lasts at first: half a minute, unless memory is short.
func (m *Monitor) FirstBackoff() float64 { return min(m.rules.HalfLife/120, 30) }

// Succeed records an attempt that has run from one time to another, and succeeded. If the node was failing, that is over,
// and the failures of that streak no longer count.
func (m *Monitor) Succeed(r *Record, began, now float64) {
	// An outage says nothing of the usual streak, but a back-off through which the node went on working was none.
	backOffBegan := r.Until - r.Backoff
	if !r.Failing() || began < backOffBegan {
		r.learnUsualStreak(r.Streak)
	}
	if r.Failing() {
		r.Failures.Events = max(r.Failures.Events-float64(r.Streak), 0)
		r.Pardoned = r.Epoch
		r.Backoff = 0
		m.failing--
	}
	r.Streak = 0
	r.Epoch++
	m.Events++
	r.Failures.Exposure += now - began
	r.trail.Reward()
	r.refresh()
}

// Fail records that a released attempt has failed. If the task is the likelier cause, the failure may begin a streak
// but does not lengthen one.
func (m *Monitor) Fail(r *Record, now float64, taskIsSuspect bool) Failure {
	r.Open++
	m.Events += failureWeight
	inStreak := !taskIsSuspect || r.Streak == 0
	if inStreak {
		r.Streak++
	}
	m.judge(r, now)
	return Failure{Epoch: r.Epoch, InStreak: inStreak}
}

// Crash records that a node, which is still counted as present, has gone down with attempts.
func (m *Monitor) Crash(r *Record, now float64) {
	r.Streak++
	m.judge(r, now)
}

// judge follows a setback.
func (m *Monitor) judge(r *Record, now float64) {
	switch {
	case !r.Failing() && r.Unusual(r.Streak):
		m.failing++
		m.backOff(r, now)
	case r.Failing() && now >= m.Resumes(r):
		m.backOff(r, now)
	}
}

// backOff begins a node's back-off, or doubles it.
func (m *Monitor) backOff(r *Record, now float64) {
	first, longest := m.FirstBackoff(), m.rules.HalfLife/4
	if m.Outage() {
		first, longest = m.rules.FirstPause, m.longestPause()
	}
	r.Backoff = min(max(2*r.Backoff, first), longest)
	r.Until = now + r.Backoff
}

// Confirm settles a failure whose task has succeeded, so that the node was at fault.
func (m *Monitor) Confirm(r *Record, f Failure) {
	r.SetAside(&f)
	if f.Epoch != r.Pardoned {
		r.RecordFailure()
	}
}

// Dismiss settles a failure whose job has ended without success, and ends a back-off that rested on it.
func (m *Monitor) Dismiss(r *Record, f Failure, present bool) {
	r.SetAside(&f)
	if !f.InStreak || f.Epoch != r.Epoch {
		return
	}
	r.learnUsualStreak(r.Streak)
	r.Streak--
	if r.Failing() && !r.Unusual(r.Streak) {
		r.Backoff = 0
		if present {
			m.failing--
		}
	}
}

// FailureRate returns a node's failures per second of an attempt.
func (m *Monitor) FailureRate(r *Record) float64 {
	tally := r.tally().Add(m.Prior)
	// A node that gets no work gathers no exposure, so its rate would stay as it is while
	// both figures fade. This much credit lets the fading show.
	tally.Exposure += m.rules.HalfLife * creditedTime
	rate, _ := tally.Rate() // sums of counts and of times are valid
	return rate
}

// ReviewDue spaces reviews so that an event pays for a few of the records, whatever their number.
func (m *Monitor) ReviewDue(records int) bool { return m.Events >= max(records/4, failureWeight) }

// Review lets every record fade, and brings the fleet's figures up to date. With each record comes whether its node
// is present.
func (m *Monitor) Review(now float64, records iter.Seq2[*Record, bool]) {
	kept := math.Exp2(-(now - m.Reviewed) / m.rules.HalfLife)
	levels := 0.0
	m.tallies = m.tallies[:0]
	for r, present := range records {
		r.Failures.Exposure *= kept
		r.Failures.Events *= kept
		if r.Failures.Events < 1e-9 { // or it would underflow together with the exposure
			r.Failures.Events = 0
		}
		r.trail.Evaporate(1 - kept)
		r.refresh()
		if present {
			levels += r.level
			m.tallies = append(m.tallies, r.tally())
		}
	}

	m.Figures = Figures{Reviewed: now, MeanLevel: 1}
	if len(m.tallies) > 0 {
		// Levels at the ends of the trail's range can overflow or vanish.
		m.MeanLevel = min(max(levels/float64(len(m.tallies)), math.SmallestNonzeroFloat64), math.MaxFloat64)
	}
	m.Prior, _ = reliability.Prior(m.tallies) // sums of counts and of times are valid
}
