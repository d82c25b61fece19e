package ga

import (
	"math"
	"math/rand/v2"
)

// Polynomial is the [Mutation] for genes whose values are ordered, such as the steps of a numeric
// setting. It moves gene i up or down by at least one value, and stops at the end of its range.
// The move's share of the range follows Deb's polynomial mutation, and is below 4% in most cases:
//
//	1 − u^(1/(η+1))   with u uniform from 0 to 1, and η = 20
func Polynomial(rng *rand.Rand, x, sizes []int, i int) {
	const eta = 20
	last := sizes[i] - 1
	share := 1 - math.Pow(1-rng.Float64(), 1.0/(eta+1))
	step := max(1, int(math.Round(float64(last)*share)))
	down := x[i] == last || x[i] > 0 && rng.IntN(2) == 0
	if down {
		x[i] -= min(step, x[i])
	} else {
		x[i] += min(step, last-x[i])
	}
}
