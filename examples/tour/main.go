// Tour finds a short round trip with sa.Anneal, which searches over a type of your own
// instead of a vector of integers.
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/sa"
)

type city struct{ x, y float64 }

// A tour visits its cities in order and returns to the first.
type tour []city

func (t tour) length() float64 {
	sum, from := 0.0, t[len(t)-1]
	for _, to := range t {
		sum, from = sum+math.Hypot(to.x-from.x, to.y-from.y), to
	}
	return sum
}

// reverseAStretch is the step to a neighbour. It changes only two legs, so neighbours
// have similar lengths, which is what annealing needs. It must leave t as it is.
func reverseAStretch(rng *rand.Rand, t tour) tour {
	a, b := rng.IntN(len(t)), rng.IntN(len(t))
	next := slices.Clone(t)
	slices.Reverse(next[min(a, b) : max(a, b)+1])
	return next
}

func main() {
	// On a grid of 6 by 6 no leg is shorter than 1, so no tour is shorter than 36.
	var start tour
	for _, k := range rand.New(rand.NewPCG(1, 1)).Perm(36) {
		start = append(start, city{float64(k / 6), float64(k % 6)})
	}

	// The zero Solver finds its temperatures by itself.
	problem := sa.Problem[tour]{Start: start, Cost: tour.length, Neighbor: reverseAStretch}
	best, stats, err := sa.Anneal(context.Background(), sa.Solver{}, problem, metasched.Options{Evaluations: 1_000_000, Target: new(36.0)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("from %.1f to %.1f (%v)\n", start.length(), best.length(), stats.Stop)
}
