package reliability

import (
	"cmp"
	"math"
)

// Node says how a machine fails and recovers while it runs a task.
// The zero value never fails.
type Node struct {
	_ [0]func()

	// FailureRate is σ, the mean number of failures per unit of running time.
	// Zero means that the node never fails.
	FailureRate float64

	// Recoverable is u, the probability that a task outlives a failure, from 0
	// to 1. Zero means that the first failure loses the task.
	Recoverable float64

	// MaxRecoveries is k, the number of recoveries that one task is allowed.
	// Nil means any number.
	MaxRecoveries *int

	// RepairTime is 1/ε, the mean time that a recovery takes. Nothing fails
	// during a repair. Zero means that recovery is instant.
	RepairTime float64

	// Restart makes a recovered task begin again. False means that it resumes
	// where it stopped.
	Restart bool
}

// Validate reports the first field that is out of range.
func (n Node) Validate() error {
	err := cmp.Or(
		checkAmount("Node.FailureRate", n.FailureRate),
		checkProbability("Node.Recoverable", n.Recoverable),
		checkAmount("Node.RepairTime", n.RepairTime),
	)
	if err == nil && n.MaxRecoveries != nil {
		return checkCount("Node.MaxRecoveries", *n.MaxRecoveries)
	}
	return err
}

// Attempt returns ln P, where P is the probability that a task of length
// t = run completes on the node, and the time it is expected to take if it does.
//
// The formulas are reconstructed, and repaired by leaving out the paper's factor
// e^(−εt), which would make faster repair harmful. For finite t ≥ 0:
//
//	no recovery  P = q = e^(−σt)
//	             time = t
//	resume       P = Σ wᵢ, with wᵢ = q(uσt)ⁱ/i!
//	             time = t + (Σ i·wᵢ/P)/ε
//	restart      P = qS, with S = Σ rⁱ and r = u(1−q)
//	             time = t + (Σ i·rⁱ/S)(1/σ − tq/(1−q) + 1/ε)
//
// Sums run over i = 0..k. A time past the range of float64 is +Inf.
//
// Attempt suits inner loops: it allocates nothing, and a huge cap is not summed
// term by term. It returns no error. If the node fails [Node.Validate], run is
// negative or NaN, or σt is not finite, the task never succeeds: LogSuccess is
// -Inf and Time is +Inf.
func (n Node) Attempt(run float64) Outcome {
	x := n.FailureRate * run
	limit := math.Inf(1)
	if n.MaxRecoveries != nil {
		limit = float64(*n.MaxRecoveries)
	}
	valid := n.FailureRate >= 0 && run >= 0 && x <= math.MaxFloat64 &&
		isProbability(n.Recoverable) && isAmount(n.RepairTime) && limit >= 0

	switch {
	case !valid:
		return Outcome{LogSuccess: math.Inf(-1), Time: math.Inf(1)}
	case x == 0 || n.Recoverable == 0 || limit == 0:
		// Unlike -x, 0-x is never the negative zero, which prints as "-0".
		return Outcome{LogSuccess: 0 - x, Time: run}
	case n.Restart:
		logSuccess, recoveries := restart(x, n.Recoverable, limit)
		// The whole delay of a recovery can overflow, however rare recoveries are.
		halfDelay := run*truncatedMean(x)/2 + n.RepairTime/2
		return Outcome{LogSuccess: logSuccess, Time: run + 2*(recoveries*halfDelay)}
	}

	// Fatal and recoverable failures are independent Poisson streams. A task
	// that resumes needs none of the first and at most k of the second.
	logWithin, recoveries := 0.0, n.Recoverable*x
	if n.MaxRecoveries != nil {
		logWithin, recoveries = poissonAtMost(limit, recoveries)
	}
	return Outcome{LogSuccess: logWithin - (1-n.Recoverable)*x, Time: run + recoveries*n.RepairTime}
}
