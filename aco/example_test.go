package aco_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
)

// Pick a supplier for each of three parts. Each supplier that is used adds a fee.
func Example() {
	price := [][]float64{{4, 6, 9}, {8, 5, 7}, {3, 4, 1}}
	problem := metasched.Problem{
		Sizes: []int{3, 3, 3},
		Cost: func(supplier []int) float64 {
			total, fees := 0.0, [3]float64{}
			for part, s := range supplier {
				total, fees[s] = total+price[part][s], 2.5
			}
			return total + fees[0] + fees[1] + fees[2]
		},
		Prior: func(part, s int) float64 { return 1 / price[part][s] },
	}
	result, err := aco.Solver{}.Solve(context.Background(), problem, metasched.Options{Evaluations: 500})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Best, result.Cost)
	// Output: [0 2 2] 17
}

func ExampleTrail() {
	node, enough := aco.Resources{CPU: 4, Memory: 16}, aco.Resources{CPU: 8, Memory: 16}
	cpuHeavy := aco.Resources{CPU: 0.8, Memory: 0.2}
	trail, err := aco.NewTrail(node.Pheromone(enough, cpuHeavy), aco.TrailRules{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("idle %.2f\n", trail.Level())
	trail.Assign()
	fmt.Printf("busy %.2f\n", trail.Level())
	trail.Reward()
	fmt.Printf("after a success %.2f\n", trail.Level())
	// Output:
	// idle 0.60
	// busy 0.48
	// after a success 0.66
}

// An ant system of your own, in which only the best vector so far lays pheromone.
func ExampleColony() {
	problem := metasched.Problem{
		Sizes: []int{10, 10, 10},
		Cost:  func(x []int) float64 { return math.Abs(float64(100*x[0] + 10*x[1] + x[2] - 427)) },
	}
	result, err := metasched.Search(context.Background(), problem, metasched.Options{}, func(run *metasched.Run) error {
		colony, err := aco.NewColony(run, aco.Solver{Ants: 8})
		for err == nil && run.Next() {
			_, _, err = colony.Construct()
			colony.Evaporate()
			colony.Deposit(run.Best(), 1)
		}
		return err
	})
	fmt.Println(result.Best, err)
	// Output: [4 2 7] <nil>
}
