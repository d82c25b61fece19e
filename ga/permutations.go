package ga

import (
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched/internal/permute"
)

// The operators here take permutations of 0 to n-1, and give such. The crossovers panic on any other vector, and
// the solvers turn that into an error.

// Cycle is the [Crossover] for [metasched.ShapePosition]: every value stands where it does in one
// of the parents. Each cycle of positions comes from either with equal odds.
func Cycle(rng *rand.Rand, child, mate []int) {
	const seen = -1
	requirePermutations("Cycle", child, mate)
	where := permute.Invert(make([]int, len(child)), child)
	for first := range child {
		take := where[mate[first]] != seen && rng.IntN(2) == 0
		for i := first; where[mate[i]] != seen; {
			if take {
				child[i] = mate[i]
			}
			next := where[mate[i]]
			where[mate[i]] = seen
			i = next
		}
	}
}

// Order is the [Crossover] for [metasched.ShapeOrder]: the values between two random cuts
// are put in the order that they have in mate.
func Order(rng *rand.Rand, child, mate []int) {
	requirePermutations("Order", child, mate)
	a, b := rng.IntN(len(child)+1), rng.IntN(len(child)+1)
	at, between := min(a, b), make([]bool, len(child))
	for _, v := range child[at:max(a, b)] {
		between[v] = true
	}
	for _, v := range mate {
		if between[v] {
			child[at] = v
			at++
		}
	}
}

// Edge is the [Crossover] for [metasched.ShapeAdjacency]. The child gets the edges of a random
// stretch of mate, each by the reversal that joins its two values, so most others stay.
func Edge(rng *rand.Rand, child, mate []int) {
	requirePermutations("Edge", child, mate)
	if len(child) < 2 {
		return
	}
	where := permute.Invert(make([]int, len(child)), child)
	const mostReversals = 3
	first := rng.IntN(len(mate) - 1)
	left := 1 + rng.IntN(mostReversals)
	for k := first; k+1 < len(mate) && left > 0; k++ {
		i, j := where[mate[k]], where[mate[k+1]]
		if permute.Adjacent(i, j, len(child)) {
			continue
		}
		// Reverse on the side that spares the edge that came before.
		low, high := min(i, j), max(i, j)
		side := 0
		if k > 0 && where[mate[k-1]] == i-1 {
			side = 1
		}
		slices.Reverse(child[low+side : high+side])
		permute.Invert(where, child)
		left--
	}
}

// Insert is the [Mutation] for [metasched.ShapeOrder]. It moves gene i to another place at random.
func Insert(rng *rand.Rand, x, _ []int, i int) { permute.Move(x, i, otherGene(rng, x, i)) }

// Reverse is the [Mutation] for [metasched.ShapeAdjacency]. It reverses the genes from i to another at random.
func Reverse(rng *rand.Rand, x, _ []int, i int) {
	j := otherGene(rng, x, i)
	slices.Reverse(x[min(i, j) : max(i, j)+1])
}

// otherGene returns i only if there is no other.
func otherGene(rng *rand.Rand, x []int, i int) int {
	if len(x) < 2 {
		return i
	}
	return (i + 1 + rng.IntN(len(x)-1)) % len(x)
}

// uniformPlaces is the crossover of a memetic algorithm for ShapePosition. It keeps what the parents share, takes
// other values from either while they are free, and scatters the rest (Tate and Smith, 1995). [Cycle] would mostly
// copy one parent, since two local optima have few cycles.
func uniformPlaces(rng *rand.Rand, child, mate []int) {
	taken := make([]bool, len(child))
	var holes []int
	for _, i := range rng.Perm(len(child)) {
		v := child[i]
		if taken[v] || rng.IntN(2) == 0 && !taken[mate[i]] {
			v = mate[i]
		}
		if taken[v] {
			holes = append(holes, i)
			continue
		}
		child[i] = v
		taken[v] = true
	}
	for v := range taken {
		if !taken[v] {
			child[holes[0]] = v
			holes = holes[1:]
		}
	}
}
