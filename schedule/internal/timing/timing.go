// Package timing defines how long a task takes on a node, and how likely it is to fail
// there. The check of a plan and the search for one both rest on this definition, and
// have no other code in common.
package timing

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/metasched/metasched/reliability"
)

// Second is in nanoseconds.
const Second = float64(time.Second)

// MaxCost bounds weights, costs and risks, so that no sum of their products overflows.
const MaxCost = 1e30

// A Node is what a task's time depends on, packed so that a row of nodes stays in cache.
type Node struct {
	speed   float64           // 0 for 1
	perByte float64           // the time to fetch one byte
	curved  *reliability.Node // nil if the effect of failures is in proportion to run time

	linkRisk float64 // the risk of a nanosecond of transfer
	runRisk  float64 // the risk of a nanosecond of running
	recovery float64 // the expected time lost to recoveries, as a share of run time
}

// NewNode takes a speed, where 0 means 1, and bytes a second, where 0 means no limit.
func NewNode(speed, bandwidth float64, failures reliability.Node, link reliability.Link) Node {
	n := Node{linkRisk: -link.LogSuccess(1) / Second}
	if speed != 1 {
		n.speed = speed
	}
	if bandwidth > 0 {
		n.perByte = Second / bandwidth
	}

	recovers := failures.FailureRate > 0 && failures.Recoverable > 0
	if recovers && (failures.Restart || failures.MaxRecoveries != nil) {
		n.curved = new(failures)
		return n
	}
	oneSecond := failures.Attempt(1)
	n.runRisk = -oneSecond.LogSuccess / Second
	n.recovery = oneSecond.Time - 1
	return n
}

// Speed returns what a task's duration is divided by.
func (n *Node) Speed() float64 { return cmp.Or(n.speed, 1) }

// Plain reports whether every task takes just its run time on the node, and never fails.
func (n *Node) Plain() bool { return n.perByte == 0 && n.recovery == 0 && !n.Fails() }

// Fails reports whether a task can fail on the node.
func (n *Node) Fails() bool {
	transfersFail := n.perByte > 0 && n.linkRisk > 0
	return n.curved != nil || n.runRisk > 0 || transfersFail
}

// Run returns the run time of a task that takes the given time at speed 1.
func (n *Node) Run(duration time.Duration) (time.Duration, error) {
	if n.speed == 0 {
		return duration, nil
	}
	run, ok := Round(float64(duration) / n.speed)
	if !ok {
		return 0, tooLong("Duration over Speed", duration.Seconds()/n.speed)
	}
	return run, nil
}

// An Attempt is what comes of running a task on a node.
type Attempt struct {
	Time time.Duration // transfer, run and expected recoveries
	Risk float64       // −ln of the probability of success
}

// Attempt returns what to expect of a task that has to fetch the given bytes before it runs.
// It returns false if failures would never let the task finish, or with an error.
func (n *Node) Attempt(run time.Duration, bytes int64) (Attempt, bool, error) {
	// The conversions forbid fused operations, so that Linear gives the same bits.
	risk := float64(n.runRisk * float64(run))
	extra := float64(n.recovery * float64(run))
	if n.curved != nil {
		outcome := n.curved.Attempt(float64(run) / Second)
		risk = -outcome.LogSuccess
		extra = max(outcome.Time*Second-float64(run), 0)
	}
	neverFinishes := extra > 0 && !(float64(run)+extra < math.MaxInt64)
	if neverFinishes {
		return Attempt{}, false, nil
	}

	if bytes > 0 && n.perByte > 0 {
		transfer := float64(float64(bytes) * n.perByte)
		risk += float64(n.linkRisk * transfer)
		extra += transfer
	}
	if risk > MaxCost {
		risk = MaxCost
	}

	added, ok := Round(extra)
	total := run + added
	if !ok || total < 0 {
		return Attempt{}, false, tooLong("the time with its transfer", run.Seconds()+extra/Second)
	}
	return Attempt{Time: total, Risk: risk}, true, nil
}

// Transfer returns the nanoseconds that the node takes to fetch the given bytes, and the transfer's risk.
func (n *Node) Transfer(bytes float64) (time, risk float64) {
	if bytes == 0 || n.perByte == 0 {
		return 0, 0
	}
	time = bytes * n.perByte
	return math.RoundToEven(time), min(n.linkRisk*time, MaxCost)
}

// Curved reports whether the effect of failures is out of proportion to run time.
func (n *Node) Curved() bool { return n.curved != nil }

// Linear is [Node.Attempt] for a node that is not curved, short enough to be inlined. It checks no
// range, and may return NaN.
func (n *Node) Linear(run, bytes float64) (time, risk float64) {
	transfer := float64(bytes * n.perByte)
	time = run + math.RoundToEven(float64(n.recovery*run)+transfer)
	risk = float64(n.runRisk*run) + float64(n.linkRisk*transfer)
	return time, risk
}

// CheckRun checks a run time that a user's func has given.
func CheckRun(run time.Duration) error {
	if run < 0 {
		return fmt.Errorf("Problem.Time is %v, want at least 0 seconds", run.Seconds())
	}
	return nil
}

// CheckCost checks a cost that a user's func has given.
func CheckCost(cost float64) error {
	if !(cost >= 0 && cost <= MaxCost) {
		return fmt.Errorf("Objective.Cost is %v, want 0 to %v", cost, MaxCost)
	}
	return nil
}

// Round rounds nanoseconds to a Duration, and reports whether they are in its range
// and not negative.
func Round(nanoseconds float64) (time.Duration, bool) {
	if !(nanoseconds >= 0 && nanoseconds < math.MaxInt64) {
		return 0, false
	}
	return time.Duration(math.RoundToEven(nanoseconds)), true
}

func tooLong(what string, seconds float64) error {
	return fmt.Errorf("%s is %v, want at most 292 years, in seconds", what, seconds)
}
