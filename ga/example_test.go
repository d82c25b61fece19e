package ga_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/ga"
)

// Split numbers into two heaps of equal weight.
func Example() {
	numbers := []float64{31, 7, 19, 44, 12, 26, 5, 38}
	problem := metasched.Problem{
		Sizes: []int{2, 2, 2, 2, 2, 2, 2, 2},
		Cost: func(heap []int) float64 {
			var weights [2]float64
			for i, h := range heap {
				weights[h] += numbers[i]
			}
			return math.Abs(weights[0] - weights[1])
		},
	}
	solver := ga.Solver{Population: 30, Select: ga.Rank, Crossover: ga.Uniform}
	result, err := solver.Solve(context.Background(), problem, metasched.Options{Evaluations: 2000})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("the heaps differ by", result.Cost)
	// Output: the heaps differ by 2
}

func ExampleAdaptive() {
	pc := ga.Adaptive(0.9, 0.6)
	const mean, best = 10, 20
	fmt.Printf("%.2f %.2f %.2f\n", pc(5, mean, best), pc(15, mean, best), pc(20, mean, best))
	// Output: 0.90 0.75 0.60
}
