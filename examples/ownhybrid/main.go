// Ownhybrid builds a new solver from the library's parts: a memetic search, in which
// short spells of evolution take turns with annealing of the best individual.
package main

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/sa"
)

// memetic is a metasched.Solver, so it can also be passed to schedule.Solve or be a
// phase of another hybrid. Its test checks it with solvertest.
type memetic struct{ rounds int }

func (m memetic) Solve(ctx context.Context, problem metasched.Problem, options metasched.Options) (metasched.Result, error) {
	// Search checks the input, keeps the best vectors and watches the limits.
	return metasched.Search(ctx, problem, options, func(run *metasched.Run) error {
		for left := m.rounds; left > 0 && run.Next(); left-- {
			// Sub runs a solver on a share of what is left of the budget. The elite holds
			// the best vectors of the warm starts and of all phases so far.
			evolve := metasched.Phase{Share: 1 / float64(2*left), Starts: run.Elite()}
			if _, err := run.Sub(ga.Solver{Population: 20}, evolve); err != nil {
				return err
			}
			anneal := metasched.Phase{Share: 1 / float64(2*left-1), Starts: run.Elite()}
			if _, err := run.Sub(sa.Solver{}, anneal); err != nil {
				return err
			}
		}
		return nil
	})
}

func main() {
	// Seat 30 guests at 5 tables so that the tables' ages add up alike. Guest i is 20+i.
	problem := metasched.Problem{
		Sizes: slices.Repeat([]int{5}, 30),
		Cost: func(table []int) float64 {
			var ages [5]int
			for guest, t := range table {
				ages[t] += 20 + guest
			}
			return float64(slices.Max(ages[:]) - slices.Min(ages[:]))
		},
	}
	result, err := memetic{rounds: 4}.Solve(context.Background(), problem, metasched.Options{Evaluations: 200_000, Target: new(0.0)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("the tables differ by %v years (%v)\n", result.Cost, result.Stop)
}
