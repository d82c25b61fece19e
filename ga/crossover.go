package ga

import "math/rand/v2"

// A Crossover changes child, a copy of the first parent, to take after mate as
// well. It must not change mate, and must keep each gene in its range.
type Crossover func(rng *rand.Rand, child, mate []int)

// OnePoint is the [Crossover] that gives child the genes of mate after a random
// cut between two genes.
func OnePoint(rng *rand.Rand, child, mate []int) {
	if len(child) < 2 {
		return
	}
	cut := 1 + rng.IntN(len(child)-1)
	copy(child[cut:], mate[cut:])
}

// TwoPoint is the [Crossover] that gives child the genes of mate between two
// random cuts.
func TwoPoint(rng *rand.Rand, child, mate []int) {
	a, b := rng.IntN(len(child)+1), rng.IntN(len(child)+1)
	from, to := min(a, b), max(a, b)
	copy(child[from:to], mate[from:to])
}

// Uniform is the [Crossover] that takes each gene from either parent with equal
// odds.
func Uniform(rng *rand.Rand, child, mate []int) {
	var coins uint64
	for i, gene := range mate {
		if i%64 == 0 {
			coins = rng.Uint64()
		}
		// A mask of all ones or none spares a branch that cannot be predicted.
		child[i] ^= (child[i] ^ gene) & -int(coins&1)
		coins >>= 1
	}
}
