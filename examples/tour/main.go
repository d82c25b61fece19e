// Tour finds a short round trip by annealing. It shows a problem whose vectors are permutations.
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/sa"
)

// The cities form a grid of 6 by 6. No leg is shorter than 1, so no tour is shorter than 36.
const side, cities = 6, 36

func length(tour []int) float64 {
	sum, from := 0.0, tour[cities-1]
	for _, to := range tour {
		sum, from = sum+math.Hypot(float64(to/side-from/side), float64(to%side-from%side)), to
	}
	return sum
}

func main() {
	// The shape says that a vector visits each city once, and that what counts is which cities
	// are neighbours. Any of the library's solvers then knows what moves to make.
	problem := metasched.Problem{Sizes: slices.Repeat([]int{cities}, cities), Shape: metasched.ShapeAdjacency, Cost: length}
	result, err := sa.Solver{}.Solve(context.Background(), problem, metasched.Options{Target: new(36.0)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("a tour of %.1f (%v)\n", result.Cost, result.Stop)
}
