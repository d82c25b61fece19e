// Package health judges nodes by their successes and failures. Times are in seconds. Exported fields are
// part of the dispatcher's stored format.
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
	// trail starts at 1. Its updates are all products, so equation 4 can be a separate
	// factor that follows the heartbeats and each job's weights.
	trail aco.Trail
	level float64 // the trail's, times the load factor of equation 6

	Failures reliability.Tally
	Open     int // failures whose blame is not settled

	// Streak counts the tasks that have failed since the last success. Each success begins a new Epoch, and
	// Pardoned is the last one that ended a quarantine.
	Streak          int
	UsualStreak     float64 // a moving mean of those that successes have ended
	Epoch, Pardoned uint64

	// In quarantine, Backoff is above 0, and the next probe is due at Until.
	Backoff, Until float64
}

// A Failure is one whose blame is not settled.
type Failure struct {
	Epoch    uint64
	InStreak bool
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

// Convict records a failure that is the node's fault, and whose attempt has been released.
func (r *Record) Convict() {
	r.Failures.Events++
	r.trail.Assign() // since Penalize releases one
	r.trail.Penalize()
	r.refresh()
}

// Suspect reports whether the node's last verdict was a failure.
func (r *Record) Suspect() bool { return r.Streak > 0 }

// failsEverything is true after three tasks in a row, or for a node that has always been flaky, after more than chance explains.
func (r *Record) failsEverything() bool { return r.Streak >= 3+int(20*r.UsualStreak) }

// Quarantined reports whether the node gets nothing but probes.
func (r *Record) Quarantined() bool { return r.Backoff > 0 }

func (r *Record) tally() reliability.Tally {
	return r.Failures.Add(reliability.Tally{Events: float64(r.Open)})
}
