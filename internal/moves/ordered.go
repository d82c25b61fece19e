package moves

import (
	"math"
	"math/rand/v2"
)

// Nudge returns another of size ordered values, of which there are at least two. Each order of magnitude of the step is
// as likely, so it serves both to cross the range and to find the last digit. It stops at the end of the range.
func Nudge(rng *rand.Rand, value, size int) int {
	step := math.Pow(float64(size), rng.Float64())
	down := value == size-1 || value > 0 && rng.IntN(2) == 0
	if down {
		step = -step
	}
	return Shifted(value, step, size)
}

// nudgeTogether changes two ordered values by steps of a like size, which can follow a valley or a constraint.
// Half the time the steps are equal or opposite, which keeps a sum or a difference.
func nudgeTogether(rng *rand.Rand, x, sizes []int, i, j int) {
	before := x[i]
	x[i] = Nudge(rng, before, sizes[i])
	step := float64(x[i] - before)
	if rng.IntN(2) == 0 {
		step *= rng.ExpFloat64() * float64(sizes[j]) / float64(sizes[i])
	}
	if rng.IntN(2) == 0 {
		step = -step
	}
	x[j] = Shifted(x[j], step, sizes[j])
}

// Shifted adds the whole part of a step to a value, as far as its range allows.
func Shifted(value int, step float64, size int) int {
	switch last := size - 1; {
	case step <= -float64(value):
		return 0
	case step >= float64(last-value):
		return last
	}
	return value + int(step)
}
