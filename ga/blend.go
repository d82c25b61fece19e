package ga

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/moves"
)

// Blend returns the [Crossover] for genes whose values are the steps of a number, given a problem's Sizes. It is the
// simulated binary crossover of Deb and Agrawal: half of the genes land near one parent's value, on either side of it,
// by a step in proportion to the parents' difference. So steps shrink as a population converges.
//
// It is the default for the genes that [metasched.Problem.Ordered] marks.
func Blend(sizes []int) Crossover {
	return blend(slices.Clone(sizes), slices.Repeat([]bool{true}, len(sizes)))
}

// blend takes the genes that are not ordered from either parent.
func blend(sizes []int, ordered []bool) Crossover {
	return func(rng *rand.Rand, child, mate []int) {
		if len(child) != len(sizes) {
			panic(misfit{metasched.Invalidf("ga: Blend has %d sizes, want %d, one for each gene", len(sizes), len(child))})
		}
		for i, theirs := range mate {
			switch {
			case child[i] == theirs || rng.IntN(2) == 0:
			case !ordered[i]:
				child[i] = theirs
			case rng.IntN(2) == 0:
				child[i] = spread(rng, child[i], theirs, sizes[i])
			default:
				child[i] = spread(rng, theirs, child[i], sizes[i])
			}
		}
	}
}

// spread returns a value near one parent's. Its distance from the parents' middle is β times that parent's:
//
//	β = u^(±1/(η+1))   with u uniform from 0 to 1, and η = 5
func spread(rng *rand.Rand, near, far, size int) int {
	const eta = 5.0
	beta := math.Pow(1-rng.Float64(), 1/(eta+1))
	if rng.IntN(2) == 0 {
		beta = 1 / beta
	}
	return moves.Shifted(near, math.Round((beta-1)*float64(near-far)/2), size)
}

// mutationFor returns the mutation that gives an ordered gene a step, which is mostly small, and is [Reset] for
// the others.
func mutationFor(ordered []bool) Mutation {
	return func(rng *rand.Rand, x, sizes []int, i int) {
		if ordered[i] {
			x[i] = moves.Nudge(rng, x[i], sizes[i])
		} else {
			Reset(rng, x, sizes, i)
		}
	}
}
