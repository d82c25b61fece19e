// Package health judges nodes by their successes and failures. Times are in seconds.
package health

import (
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/reliability"
)

// A Record is one node's history. Make one with [Monitor.NewRecord].
//
// A failure may be the task's fault. It raises the node's failure rate at once, but goes on the record only when
// the task later succeeds.
type Record struct {
	History

	// trail starts at 1. Its updates are all products, so equation 4 can be a separate
	// factor that follows the heartbeats and each job's weights.
	trail aco.Trail
	level float64 // the trail's, times the load factor of equation 6
}

// History is a record without its pheromone.
type History struct {
	Failures reliability.Tally
	Open     int // failures whose blame is not settled, and that are not set aside

	// Streak counts the tasks that have failed since the last success. Each success begins a new Epoch, and
	// Pardoned is the last one in which the node was failing.
	Streak          int
	UsualStreak     float64 // a moving mean of the streaks that a success ended, or a broken task was in
	Epoch, Pardoned uint64

	// A failing node has a Backoff above 0, which ends at Until.
	Backoff, Until float64
}

// A Failure is one whose blame is not settled.
type Failure struct {
	Epoch    uint64
	InStreak bool
	SetAside bool // whether it is left out of the failure rate meanwhile
}

func (r *Record) refresh() { r.level = r.trail.Level() * r.trail.LoadFactor() }

// Level returns the node's pheromone, without the factor of equation 4.
func (r *Record) Level() float64 { return r.level }

// Trail returns the state of the node's trail.
func (r *Record) Trail() aco.TrailState { return r.trail.State() }

// Start records that an attempt has started.
func (r *Record) Start() {
	r.trail.Assign()
	r.refresh()
}

// Release records that an attempt has ended with no verdict, after running for so long.
func (r *Record) Release(ran float64) {
	r.Failures.Exposure += ran
	r.trail.Release()
	r.refresh()
}

// RecordFailure records a failure that is the node's fault, and whose attempt has been released.
func (r *Record) RecordFailure() {
	r.Failures.Events++
	r.trail.Assign() // since Penalize releases one
	r.trail.Penalize()
	r.refresh()
}

// SetAside leaves a failure out of the failure rate until it is settled, since its task looks broken.
func (r *Record) SetAside(f *Failure) {
	if !f.SetAside {
		f.SetAside = true
		r.Open--
	}
}

// Unusual reports whether so many failures in a row are more than chance explains. That takes three, or more on a node
// that is flaky or is often given broken tasks.
func (r *Record) Unusual(streak int) bool { return streak >= 3+int(20*r.UsualStreak) }

func (r *Record) learnUsualStreak(streak int) {
	r.UsualStreak += (float64(min(streak, 4)) - r.UsualStreak) / 16
}

// Failing reports whether the node seems to fail whatever it gets. It is then in quarantine, or paused in an outage.
func (r *Record) Failing() bool { return r.Backoff > 0 }

func (r *Record) tally() reliability.Tally {
	return r.Failures.Add(reliability.Tally{Events: float64(r.Open)})
}
