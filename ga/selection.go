package ga

import (
	"math"
	"math/rand/v2"
)

// A Selection fills chosen with the parents of a generation, as indexes into
// costs. The costs are in rising order, so index 0 is the best individual, and
// may end in +Inf. A Selection must not change them.
type Selection func(rng *rand.Rand, costs []float64, chosen []int)

// Tournament returns the selection that takes the best of size individuals drawn
// at random. A size of 1 or less draws parents without regard to their costs.
func Tournament(size int) Selection {
	return func(rng *rand.Rand, costs []float64, chosen []int) {
		for k := range chosen {
			chosen[k] = rng.IntN(len(costs))
			for range size - 1 {
				chosen[k] = min(chosen[k], rng.IntN(len(costs)))
			}
		}
	}
}

// Rank is the [Selection] whose odds fall in equal steps, from n for the best of
// n individuals to 1 for the worst.
func Rank(rng *rand.Rand, costs []float64, chosen []int) {
	n := len(costs)
	for k := range chosen {
		// Of the n(n+1) pairs, 2(n−i) have i as the smaller of the two numbers
		// once the second has been stepped past the first.
		a, b := rng.IntN(n+1), rng.IntN(n)
		if b >= a {
			b++
		}
		chosen[k] = min(a, b)
	}
}

// Roulette is the [Selection] whose odds are in proportion to fitness, with sigma scaling, so that
// costs of any sign and size work, and a tiny lead does not take every draw:
//
//	max(1 + (mean − cost)/(2·deviation), 0.1)
//
// Equal costs have equal odds. Infeasible individuals have none, unless all are.
func Roulette(rng *rand.Rand, costs []float64, chosen []int) {
	if finite := feasible(costs); len(finite) > 0 {
		costs = finite
	}
	// Costs are halved, so that differences cannot overflow, and scaled to run from 0 to 1.
	n := float64(len(costs))
	span := costs[len(costs)-1]/2 - costs[0]/2
	scaled := func(k int) float64 { return (costs[k]/2 - costs[0]/2) / span }
	var mean, squares float64
	for k := range costs {
		mean += scaled(k) / n
		squares += scaled(k) * scaled(k) / n
	}
	deviation := math.Sqrt(squares - mean*mean)
	odds := func(k int) float64 { return max(1+(mean-scaled(k))/(2*deviation), 0.1) }
	for k := range chosen {
		// Stochastic acceptance: the best is always taken, so the loop ends.
		for {
			chosen[k] = rng.IntN(len(costs))
			if !(deviation > 0) || rng.Float64()*odds(0) < odds(chosen[k]) {
				break
			}
		}
	}
}
