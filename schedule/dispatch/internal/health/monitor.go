package health

import (
	"iter"
	"math"

	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/reliability"
)

const (
	// benefitOfDoubt is the time without a failure that every node is credited with, in half-lives.
	benefitOfDoubt = 0.002

	// failureWeight is how many events a failure counts as, since it is news.
	failureWeight = 16
)

// A Monitor keeps the records, and the figures of the whole fleet against which each is judged.
type Monitor struct {
	halfLife float64
	trail    aco.Trail // a fresh one
	tallies  []reliability.Tally

	Prior     reliability.Tally // what the fleet's failures say about any one node
	MeanLevel float64           // finite and above 0
	Reviewed  float64
	Events    int // since then

	// Of the present nodes:
	Present, InQuarantine int
}

// NewMonitor returns the monitor of an empty fleet, whose nodes get copies of the trail.
func NewMonitor(halfLife float64, trail aco.Trail) Monitor {
	return Monitor{halfLife: halfLife, trail: trail, MeanLevel: 1}
}

// Resume takes over the figures of a stored monitor.
func (m *Monitor) Resume(stored Monitor) {
	stored.halfLife, stored.trail = m.halfLife, m.trail
	*m = stored
}

// NewRecord returns that of a node without history.
func (m *Monitor) NewRecord() Record { return m.ResumeRecord(Record{Epoch: 1}, m.trail.State()) }

// ResumeRecord puts a stored record and its trail together again.
func (m *Monitor) ResumeRecord(r Record, trail aco.TrailState) Record {
	r.trail = m.trail
	r.trail.SetState(trail)
	r.refresh()
	return r
}

// Join counts a node as present. One that left in quarantine may be probed at once.
func (m *Monitor) Join(r *Record, now float64) {
	if m.Present++; r.Quarantined() {
		m.InQuarantine, r.Until = m.InQuarantine+1, now
	}
}

// Leave undoes Join.
func (m *Monitor) Leave(r *Record) {
	if m.Present--; r.Quarantined() {
		m.InQuarantine--
	}
}

// Backoff returns the first pause after a failure: half a minute, unless memory is short.
func (m *Monitor) Backoff() float64 { return min(m.halfLife/120, 30) }

// Succeed records an attempt that has succeeded, after running for so long. That ends a quarantine, and since
// the outage is over, its failures no longer count.
func (m *Monitor) Succeed(r *Record, ran float64) {
	if r.Quarantined() {
		r.Failures.Events, r.Pardoned = max(r.Failures.Events-float64(r.Streak), 0), r.Epoch
		r.Backoff, m.InQuarantine = 0, m.InQuarantine-1
	}
	r.UsualStreak += (float64(min(r.Streak, 4)) - r.UsualStreak) / 16
	r.Streak, r.Epoch, m.Events = 0, r.Epoch+1, m.Events+1
	r.Failures.Exposure += ran
	r.trail.Reward()
	r.refresh()
}

// Fail records that a released attempt has failed, perhaps at a task that the node has failed before. At most half of
// the nodes go into quarantine: if more fail everything, the tasks are the likelier cause.
func (m *Monitor) Fail(r *Record, now float64, again bool) Failure {
	if r.Open, m.Events = r.Open+1, m.Events+failureWeight; !again || r.Streak == 0 {
		r.Streak, again = r.Streak+1, false
	}
	switch {
	case r.Quarantined() && now >= r.Until: // a probe
		r.Backoff = min(2*r.Backoff, m.halfLife/4)
		r.Until = now + r.Backoff
	case !r.Quarantined() && r.failsEverything() && 2*(m.InQuarantine+1) <= m.Present:
		r.Backoff, r.Until, m.InQuarantine = m.Backoff(), now+m.Backoff(), m.InQuarantine+1
	}
	return Failure{Epoch: r.Epoch, InStreak: !again}
}

// Convict settles a failure whose task has succeeded.
func (m *Monitor) Convict(r *Record, f Failure) {
	if r.Open--; f.Epoch != r.Pardoned {
		r.Convict()
	}
}

// Acquit settles a failure whose job has ended without success, and ends a quarantine that rested on it.
func (m *Monitor) Acquit(r *Record, f Failure, present bool) {
	if r.Open--; !f.InStreak || f.Epoch != r.Epoch {
		return
	}
	if r.Streak--; !r.failsEverything() && r.Quarantined() {
		if r.Backoff = 0; present {
			m.InQuarantine--
		}
	}
}

// FailureRate returns a node's failures per second of an attempt.
func (m *Monitor) FailureRate(r *Record) float64 {
	tally := r.tally().Add(m.Prior)
	// A node that is shunned gathers no exposure, so its rate would stay as it is while
	// both figures fade. This much credit lets the fading show.
	tally.Exposure += m.halfLife * benefitOfDoubt
	rate, _ := tally.Rate() // sums of counts and of times are valid
	return rate
}

// ReviewDue spaces reviews so that an event pays for a few of the records, whatever their number.
func (m *Monitor) ReviewDue(records int) bool { return m.Events >= max(records/4, failureWeight) }

// Review lets every record fade, and brings the fleet's figures up to date from those of the present nodes.
func (m *Monitor) Review(now float64, records iter.Seq2[*Record, bool]) {
	kept, levels := math.Exp2(-(now-m.Reviewed)/m.halfLife), 0.0
	m.Reviewed, m.Events, m.MeanLevel, m.tallies = now, 0, 1, m.tallies[:0]
	for r, present := range records {
		r.Failures.Exposure *= kept
		if r.Failures.Events *= kept; r.Failures.Events < 1e-9 { // or it would underflow together with the exposure
			r.Failures.Events = 0
		}
		r.trail.Evaporate(1 - kept)
		if r.refresh(); present {
			levels, m.tallies = levels+r.level, append(m.tallies, r.tally())
		}
	}
	if len(m.tallies) > 0 {
		// Levels at the ends of the trail's range can overflow or vanish.
		m.MeanLevel = min(max(levels/float64(len(m.tallies)), math.SmallestNonzeroFloat64), math.MaxFloat64)
	}
	m.Prior, _ = reliability.Prior(m.tallies) // sums of counts and of times are valid
}
