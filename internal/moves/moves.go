// Package moves makes small random changes to vectors: a problem's own, or the kinds that suit its shape.
package moves

import (
	"math/rand/v2"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/permute"
)

// exchangeShare is the part of the moves in an order that exchange two values. It was chosen on flow shops.
const exchangeShare = 0.2

// A Neighbourhood makes the moves of one chain.
type Neighbourhood interface {
	// Step changes x, which is a copy of the current vector.
	Step(rng *rand.Rand, x []int)

	// Arrive is told each vector that becomes the current one.
	Arrive(x []int)
}

// For returns a func that makes neighbourhoods for a problem with more than one vector.
func For(problem metasched.Problem) func() Neighbourhood {
	var step stateless
	switch shape := problem.Shape; {
	case problem.Neighbor != nil:
		step = problem.Neighbor
	case shape == metasched.ShapeAdjacency:
		return func() Neighbourhood { return newTourMoves(problem) }
	case shape == metasched.ShapePosition:
		step = exchange
	case shape == metasched.ShapeOrder:
		step = reorder
	default:
		step = reassign(problem)
	}
	return func() Neighbourhood { return step }
}

type stateless func(rng *rand.Rand, x []int)

func (s stateless) Step(rng *rand.Rand, x []int) { s(rng, x) }
func (stateless) Arrive([]int)                   {}

// other draws one of the values below size that differ from value.
func other(rng *rand.Rand, value, size int) int {
	v := rng.IntN(size - 1)
	if v >= value {
		v++
	}
	return v
}

// reassign exchanges two values in three of eight moves, changes two in one of eight, and otherwise changes one.
// Ordered values take small steps instead.
func reassign(problem metasched.Problem) stateless {
	const kinds, exchanges = 8, 3
	sizes := problem.Sizes
	ordered := func(i int) bool { return len(problem.Ordered) > 0 && problem.Ordered[i] }
	change := func(rng *rand.Rand, x []int, i int) {
		if ordered(i) {
			x[i] = Nudge(rng, x[i], sizes[i])
		} else {
			x[i] = other(rng, x[i], sizes[i])
		}
	}
	var free []int // the positions that have more than one value
	for i, size := range sizes {
		if size > 1 {
			free = append(free, i)
		}
	}
	return func(rng *rand.Rand, x []int) {
		i := free[rng.IntN(len(free))]
		j := free[rng.IntN(len(free))]
		kind := rng.IntN(kinds)
		exchangeable := x[i] != x[j] && x[i] < sizes[j] && x[j] < sizes[i]
		switch {
		case kind < exchanges && ordered(i) && ordered(j) && i != j:
			nudgeTogether(rng, x, sizes, i, j)
		case kind < exchanges && exchangeable && !ordered(i) && !ordered(j):
			x[i], x[j] = x[j], x[i]
		case kind == exchanges && i != j:
			change(rng, x, i)
			change(rng, x, j)
		default:
			change(rng, x, i)
		}
	}
}

func exchange(rng *rand.Rand, x []int) {
	i := rng.IntN(len(x))
	j := other(rng, i, len(x))
	x[i], x[j] = x[j], x[i]
}

// reorder mostly moves one value, which keeps the order of all others.
func reorder(rng *rand.Rand, x []int) {
	if rng.Float64() < exchangeShare {
		exchange(rng, x)
		return
	}
	from := rng.IntN(len(x))
	permute.Move(x, from, other(rng, from, len(x)))
}
