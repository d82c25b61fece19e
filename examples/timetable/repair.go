package main

import (
	"math/rand/v2"
	"slices"
)

// repair moves each exam that has a clash to the slot in which it has the fewest. Solvers call it on every vector that
// they draw, cross or mutate. It need not mend everything.
//
// It takes about as long as Cost, and the budget of evaluations does not count it.
func (g graph) repair(rng *rand.Rand, x []int) {
	for _, exam := range rng.Perm(exams) {
		var clashesIn [slots]int
		for _, other := range g[exam] {
			clashesIn[x[other]]++
		}
		if fewest := slices.Min(clashesIn[:]); fewest < clashesIn[x[exam]] {
			x[exam] = slices.Index(clashesIn[:], fewest)
		}
	}
}
