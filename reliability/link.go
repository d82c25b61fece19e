package reliability

import "math"

// Link says how a network path fails while it carries a task's input. A failed
// transfer is never recovered. The zero value never fails.
type Link struct {
	_ [0]func()

	// FailureRate is ξ, the mean number of failures per unit of transfer time.
	// Zero means that the link never fails.
	FailureRate float64
}

// Validate reports a FailureRate that is out of range.
func (l Link) Validate() error {
	return checkAmount("Link.FailureRate", l.FailureRate)
}

// LogSuccess returns ln C = −ξt (reconstructed), where C is the probability
// that the link survives a transfer of length t = data/bandwidth, for finite
// t ≥ 0. For any other t, or a link that fails [Link.Validate], it returns -Inf.
func (l Link) LogSuccess(transferTime float64) float64 {
	if !isAmount(l.FailureRate) || !isAmount(transferTime) {
		return math.Inf(-1)
	}
	return 0 - l.FailureRate*transferTime // never the negative zero
}
