package hybrid_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/sa"
)

// An alternation is a solver in which short spells of evolution take turns with annealing. Like any metasched.Solver,
// it can be passed to a planner, be a phase of another hybrid, and be checked by solvertest.Check.
type alternation struct{ rounds int }

func (a alternation) Solve(
	ctx context.Context, problem metasched.Problem, options metasched.Options,
) (metasched.Result, error) {
	phases := slices.Repeat([]metasched.Solver{ga.Solver{Population: 20}, sa.Solver{}}, a.rounds)

	// Search checks the input, keeps the best vectors and watches the limits.
	return metasched.Search(ctx, problem, options, func(run *metasched.Run) error {
		for k, solver := range phases {
			if !run.Next() {
				break
			}

			// Sub runs a solver on a share of what is left of the budget. The elite holds the best vectors of the warm
			// starts and of all phases so far.
			phase := metasched.Phase{Share: 1 / float64(len(phases)-k), Starts: run.Elite()}
			if _, err := run.Sub(solver, phase); err != nil {
				return err
			}
		}
		return nil
	})
}

// A hybrid of your own is made of the same public parts as the ones in this package.
func Example_ownHybrid() {
	// Seat 30 guests at 5 tables so that the tables' ages add up alike. Guest i is 20+i.
	problem := metasched.Problem{
		Sizes: slices.Repeat([]int{5}, 30),
		Cost: func(tableOf []int) float64 {
			var ages [5]int
			for guest, table := range tableOf {
				ages[table] += 20 + guest
			}
			return float64(slices.Max(ages[:]) - slices.Min(ages[:]))
		},
	}
	options := metasched.Options{Evaluations: 200_000, Target: new(0.0)}
	result, err := alternation{rounds: 4}.Solve(context.Background(), problem, options)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("the tables differ by %v years (%v)\n", result.Cost, result.Stop)
	// Output: the tables differ by 0 years (target reached)
}
