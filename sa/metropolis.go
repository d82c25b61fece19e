package sa

import "math/rand/v2"

// Metropolis decides whether to take a move that changes the cost by delta. It
// always takes one that is no worse, and a worse one with probability
// e^(−delta/temperature).
func Metropolis(rng *rand.Rand, delta, temperature float64) bool {
	// An exponential variate exceeds x with probability e^−x, and is cheaper to
	// draw than that is to compute. Odds below e^−20 are not worth a draw.
	return delta <= 0 || delta < 20*temperature && delta < temperature*rng.ExpFloat64()
}
