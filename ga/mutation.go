package ga

import (
	"math/rand/v2"

	"golang.org/x/exp/constraints"
)

// A Mutation changes x at gene i, which has at least two values. It may change
// other genes too, and must keep every gene j below sizes[j].
type Mutation func(rng *rand.Rand, x, sizes []int, i int)

// Reset is the [Mutation] that gives gene i another of its values, all with equal
// odds.
func Reset[Gene constraints.Integer](rng *rand.Rand, x []Gene, sizes []int, i int) {
	value := Gene(rng.IntN(sizes[i] - 1))
	if value >= x[i] {
		value++
	}
	x[i] = value
}

// Swap is the [Mutation] that exchanges gene i with another at random, so a
// permutation stays one. It does nothing if either value is out of the other
// gene's range.
func Swap[Gene constraints.Integer](rng *rand.Rand, x []Gene, sizes []int, i int) {
	if len(x) < 2 {
		return
	}
	j := (i + 1 + rng.IntN(len(x)-1)) % len(x)
	if int(x[i]) < sizes[j] && int(x[j]) < sizes[i] {
		x[i], x[j] = x[j], x[i]
	}
}
