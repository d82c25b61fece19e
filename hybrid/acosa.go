package hybrid

import (
	"cmp"
	"context"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/sa"
)

// ACOSA is the ant colony with simulated annealing of Xing and Qin. In each round the
// ants build, annealing improves the best of them, and both lay pheromone for the next
// round. Its zero value works well.
type ACOSA struct {
	_ [0]func()

	// ACO is the colony, and SA the annealing of each round.
	ACO aco.Solver
	SA  sa.Solver

	// Rounds is the paper's limit on iterations. The rounds share the budget equally.
	// 0 means 10.
	Rounds int
}

// Validate returns an error that matches [metasched.ErrInvalid] if a setting is out
// of range. Solve calls it.
func (a ACOSA) Validate() error {
	if a.Rounds < 0 {
		return metasched.Invalidf("hybrid: Rounds is %d, want at least 0", a.Rounds)
	}
	return cmp.Or(a.ACO.Validate(), a.SA.Validate())
}

// Solve follows the steps of the paper's section 4.
func (a ACOSA) Solve(ctx context.Context, problem metasched.Problem, options metasched.Options) (metasched.Result, error) {
	if err := a.Validate(); err != nil {
		return metasched.Result{}, err
	}
	return metasched.Search(ctx, problem, options, func(run *metasched.Run) error {
		// Step 1: constant pheromone, but for the problem's prior and any warm starts.
		colony, err := aco.NewColony(run, a.ACO)
		if err != nil {
			return err
		}
		colony.Seed(run.Starts())

		for left := cmp.Or(a.Rounds, 10); left > 0 && run.Next(); left-- {
			// Step 2: the ants build, keeping to the builder's tabu rule.
			ant, _, err := colony.Construct()
			if err != nil {
				return err
			}

			// Step 3: the local update, from the best ant.
			colony.Deposit(ant, 1)

			// Steps 4 to 6: anneal it, with the Metropolis rule, until cold.
			phase := metasched.Phase{Share: 1 / float64(left)}
			if ant != nil {
				phase.Starts = [][]int{ant}
			}
			annealed, err := run.Sub(a.SA, phase)
			if err != nil {
				return err
			}

			// Step 7: the global update, from the annealed vector.
			colony.Evaporate()
			colony.Deposit(annealed.Best, 1)
		}
		return nil
	})
}
