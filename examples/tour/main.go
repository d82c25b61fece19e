// Tour finds a short round trip. It shows a problem whose vectors are permutations.
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/ga"
)

// The cities form a grid of 6 by 6. No leg is shorter than 1, so no tour is shorter than 36.
const (
	side   = 6
	cities = side * side
)

func distance(from, to int) float64 {
	rows := to/side - from/side
	columns := to%side - from%side
	return math.Hypot(float64(rows), float64(columns))
}

func length(tour []int) float64 {
	sum := 0.0
	for i, city := range tour {
		sum += distance(city, tour[(i+1)%cities])
	}
	return sum
}

func main() {
	problem := metasched.Problem{
		Sizes: slices.Repeat([]int{cities}, cities),
		Cost:  length,

		// The shape says that a vector visits each city once, and that what counts is which cities
		// are neighbours. Any of the library's solvers then knows what moves to make.
		Shape: metasched.ShapeAdjacency,

		// With the cost of each leg too, they can take thousands of cities.
		Link: distance,
	}
	result, err := ga.Solver{}.Solve(context.Background(), problem, metasched.Options{Target: new(36.0)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("a tour of %.1f (%v)\n", result.Cost, result.Stop)
}
