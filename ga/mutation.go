package ga

import "math/rand/v2"

// A Mutation changes x at gene i, which has at least two values. It may change
// other genes too, and must keep every gene j below sizes[j].
type Mutation func(rng *rand.Rand, x, sizes []int, i int)

// Reset is the [Mutation] that gives gene i another of its values, all with equal
// odds.
func Reset(rng *rand.Rand, x, sizes []int, i int) {
	value := rng.IntN(sizes[i] - 1)
	if value >= x[i] {
		value++
	}
	x[i] = value
}

// Swap is the [Mutation] that exchanges gene i with another at random. It does nothing
// if either value is out of the other gene's range. It suits [metasched.ShapePosition].
func Swap(rng *rand.Rand, x, sizes []int, i int) {
	j := otherGene(rng, x, i)
	if x[i] < sizes[j] && x[j] < sizes[i] {
		x[i], x[j] = x[j], x[i]
	}
}
