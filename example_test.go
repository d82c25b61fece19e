package metasched_test

import (
	"context"
	"fmt"
	"log"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/ga"
)

// coins asks how many coins of 1, 7 and 10 pay 55 with the fewest coins.
var coins = metasched.Problem{
	Sizes: []int{10, 9, 6},
	Cost: func(x []int) float64 {
		wrong := x[0] + 7*x[1] + 10*x[2] - 55
		return float64(x[0] + x[1] + x[2] + 3*wrong*wrong)
	},
}

func Example() {
	result, err := ga.Solver{}.Solve(context.Background(), coins, metasched.Options{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Best, result.Cost)
	// Output: [0 5 2] 7
}

// The search func of a solver: random search, which stops at a target.
func ExampleSearch() {
	options := metasched.Options{Target: new(7.0)}
	result, err := metasched.Search(context.Background(), coins, options, func(run *metasched.Run) error {
		x := make([]int, len(coins.Sizes))
		for run.Next() {
			coins.Draw(run.Rand(), x)
			run.Evaluate(x)
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Best, result.Stop)
	// Output: [0 5 2] target reached
}
