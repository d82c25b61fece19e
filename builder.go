package metasched

import "math/rand/v2"

// A Builder guides the construction of a vector, one position at a time. For
// each vector, Reset is called once and then Next and Choose in turn, once for
// every position. One goroutine uses it at a time.
//
// In a permutation, ants never take a value twice, so a builder need not forbid those that are taken.
// With ShapeOrder or ShapeAdjacency, it must fill the positions from the first to the last. With
// ShapeAdjacency, a colony begins by asking for the successors of each value, and then resets it.
type Builder interface {
	// Reset forgets all choices.
	Reset(rng *rand.Rand)

	// Next returns a position that has no value yet. It sets desirability[v],
	// for each value v of that position, to a finite weight: higher is better
	// and 0 forbids. If it forbids all, one is drawn regardless.
	Next(desirability []float64) (position int)

	// Choose gives a value to the position that Next returned.
	Choose(value int)
}
