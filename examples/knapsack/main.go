// Knapsack packs the most valuable load with a genetic algorithm. It shows the three parts of a problem of your own:
// sizes, a cost, and a violation for a constraint.
package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/ga"
)

const capacity = 400

type item struct{ weight, value int }

func randomItems(count int) []item {
	rng := rand.New(rand.NewPCG(1, 1))
	items := make([]item, count)
	for i := range items {
		items[i] = item{weight: 1 + rng.IntN(50), value: 1 + rng.IntN(100)}
	}
	return items
}

// total adds up the items that are packed.
func total(items []item, packed []int) item {
	var sum item
	for i, it := range items {
		if packed[i] == 1 {
			sum.weight += it.weight
			sum.value += it.value
		}
	}
	return sum
}

func main() {
	items := randomItems(60)
	problem := metasched.Problem{
		// A solution is a vector of integers. It has a position for each item, with two values: 1 packs the item.
		Sizes: slices.Repeat([]int{2}, len(items)),

		// Solvers minimise, so the value is negated.
		Cost: func(packed []int) float64 {
			return -float64(total(items, packed).value)
		},

		// The search may overfill the sack on its way, but the result never does.
		Violation: func(packed []int) float64 {
			excess := total(items, packed).weight - capacity
			return float64(max(excess, 0))
		},
	}

	// The order of the items means nothing, which suits uniform crossover.
	solver := ga.Solver{Crossover: ga.Uniform}
	result, err := solver.Solve(context.Background(), problem, metasched.Options{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("the genetic algorithm packs a value of", total(items, result.Best).value)
	fmt.Println("the optimum, by dynamic programming, is", optimum(items))
}

// optimum checks the search. A knapsack has an exact method, which most problems lack.
func optimum(items []item) int {
	var best [capacity + 1]int // by the weight allowed
	for _, it := range items {
		for w := capacity; w >= it.weight; w-- {
			best[w] = max(best[w], best[w-it.weight]+it.value)
		}
	}
	return best[capacity]
}
