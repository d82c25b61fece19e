package ga_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"slices"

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

// Four islands evolve apart, and now and then each sends its best member to the next.
func ExamplePopulation() {
	problem := metasched.Problem{
		Sizes: slices.Repeat([]int{10}, 20),
		Cost: func(x []int) (misplaced float64) {
			for i, v := range x {
				misplaced += math.Abs(float64(v - i%10))
			}
			return misplaced
		},
	}
	options := metasched.Options{Target: new(0.0)}
	result, err := metasched.Search(context.Background(), problem, options, func(run *metasched.Run) (err error) {
		islands := make([]*ga.Population, 4)
		for k := range islands {
			islands[k], err = ga.NewPopulation(run, ga.Solver{Population: 12})
			if err != nil {
				return err
			}
		}
		for turn := 0; err == nil && run.Next(); turn++ {
			island, next := islands[turn%4], islands[(turn+1)%4]
			err = island.Evolve()
			members, _ := island.Members()
			if err == nil && turn%21 == 0 && len(members) > 0 {
				err = next.Add(members[0])
			}
		}
		return err
	})
	fmt.Println(result.Cost, err)
	// Output: 0 <nil>
}
