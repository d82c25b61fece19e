package hybrid

import (
	"cmp"
	"context"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/sa"
)

// MAG is the mixed ant and genetic algorithm of Lou, Du and Zhong. A genetic algorithm
// searches widely, and its best individuals lay the pheromone that ants would be slow
// to gather. The ants then refine. Its zero value works well.
type MAG struct {
	_ [0]func()

	// GA is the first phase, and ACO the colony of the second.
	GA  ga.Solver
	ACO aco.Solver

	// Reward and Penalty are λ₂ of equation 11 after a success and, negated, after a
	// failure. Both are from 0 to 1. Nil means 0.6 for Reward and 0.1 for Penalty.
	Reward, Penalty *float64

	// Mutation improves the best ant of each iteration, on a budget of 48
	// evaluations. Nil means a descent: annealing at its coldest temperature.
	Mutation metasched.Solver

	// GAShare is the genetic phase's part of the budget, above 0 and below 1.
	// 0 means 0.25.
	GAShare float64

	// Seeders is how many of the genetic phase's best lay the first pheromone.
	// 0 means 5, the top 10% of the default population.
	Seeders int
}

// Validate returns an error that matches [metasched.ErrInvalid] if a setting is out
// of range. Solve calls it.
func (m MAG) Validate() error {
	switch {
	case !(m.GAShare >= 0 && m.GAShare < 1):
		return metasched.Invalidf("hybrid: GAShare is %v, want from 0 to below 1", m.GAShare)
	case !(m.reward() >= 0 && m.reward() <= 1):
		return metasched.Invalidf("hybrid: Reward is %v, want 0 to 1", m.reward())
	case !(m.penalty() >= 0 && m.penalty() <= 1):
		return metasched.Invalidf("hybrid: Penalty is %v, want 0 to 1", m.penalty())
	case m.Seeders < 0:
		return metasched.Invalidf("hybrid: Seeders is %d, want at least 0", m.Seeders)
	}
	return cmp.Or(m.GA.Validate(), m.ACO.Validate(), metasched.ValidateSolver(m.mutation()))
}

func (m MAG) reward() float64  { return *cmp.Or(m.Reward, new(0.6)) }
func (m MAG) penalty() float64 { return *cmp.Or(m.Penalty, new(0.1)) }

func (m MAG) mutation() metasched.Solver {
	if m.Mutation != nil {
		return m.Mutation
	}
	return sa.Solver{Reheats: new(0), Cooling: func(_, end, _ float64) float64 { return end }}
}

// Solve follows the steps of the paper's section 2.5.
func (m MAG) Solve(ctx context.Context, problem metasched.Problem, options metasched.Options) (metasched.Result, error) {
	if err := m.Validate(); err != nil {
		return metasched.Result{}, err
	}
	return metasched.Search(ctx, problem, options, func(run *metasched.Run) error {
		// Steps 1 to 9: the adaptive genetic algorithm.
		bred, err := run.Sub(m.GA, metasched.Phase{Share: cmp.Or(m.GAShare, 0.25), Starts: run.Starts(), Elite: cmp.Or(m.Seeders, 5)})
		if err != nil || run.Stopped() {
			return err
		}

		// Steps 10 and 11: its best individuals seed the pheromone.
		colony, err := aco.NewColony(run, m.ACO)
		if err != nil {
			return err
		}
		colony.Seed(bred.Elite)

		for run.Next() {
			// Steps 13 and 14: the ants build.
			record := run.Stats().Cost
			ant, _, err := colony.Construct()
			if err != nil {
				return err
			}
			if ant == nil {
				continue
			}

			// The mutation step improves the best ant.
			mutant, err := run.Sub(m.mutation(), metasched.Phase{Evaluations: mutationBudget, Starts: [][]int{ant}})
			if err != nil {
				return err
			}

			// Step 15: equation 11, by fitness. What the best vector chose is rewarded,
			// and what an ant chose instead, to no gain, is penalised.
			if mutant.Cost > record {
				colony.Penalize(mutant.Best, m.penalty())
			}
			colony.Evaporate()
			colony.Reward(run.Best(), m.reward())
		}
		return nil
	})
}

// mutationBudget is in evaluations.
const mutationBudget = 48
