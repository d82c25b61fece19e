package hybrid

import (
	"cmp"
	"context"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/ls"
	"github.com/metasched/metasched/sa"
)

// ACOSA is the ant colony with simulated annealing of Xing and Qin. In each round the
// ants build, annealing improves the best of them, and both lay pheromone for the next
// round. If the problem has a local search, that improves each annealed vector. Its zero value works well.
type ACOSA struct {
	_ [0]func()

	// ACO is the colony, and SA the annealing of each round. The colony has other defaults here:
	// 4 Ants, an Evaporation of 0.5, and 15 Strays, but no more than a third of the positions.
	// In a costly search, the ants fill a round.
	ACO aco.Solver
	SA  sa.Solver

	// Rounds is the paper's limit on iterations. The rounds share the budget equally.
	// 0 means short rounds, as many as the budget allows; see [sa.Solver.Stepwise]. If SA.Reheats
	// is set, annealing takes any budget that it gets, and 0 means 10.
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

// ValidateFor is Validate, and also returns an error if the ants cannot take the problem.
func (a ACOSA) ValidateFor(problem metasched.Problem, options metasched.Options) error {
	if err := a.Validate(); err != nil || tooShortForAnts(problem, options.Time) {
		return err
	}
	return a.ACO.ValidateFor(problem, options)
}

// Solve follows the steps of the paper's section 4.
func (a ACOSA) Solve(ctx context.Context, p metasched.Problem, options metasched.Options) (metasched.Result, error) {
	if err := a.ValidateFor(p, options); err != nil {
		return metasched.Result{}, err
	}
	if a.Rounds == 0 && a.SA.Reheats != nil {
		a.Rounds = 10
	}
	return metasched.Search(ctx, p, options, a.search)
}

func (a ACOSA) search(run *metasched.Run) error {
	if tooShortForAnts(run.Problem(), timeLimit(run)) {
		_, err := run.Sub(a.SA, metasched.Phase{Starts: run.Starts()})
		return err
	}

	// Step 1: constant pheromone, but for the problem's prior and any warm starts.
	colony, err := aco.NewColony(run, forImprovedAnts(a.ACO, run))
	if err != nil {
		return err
	}
	colony.Seed(run.Starts())

	annealing := a.ACO.Aiming(a.annealing())
	for round := 0; (a.Rounds == 0 || round < a.Rounds) && run.Next(); round++ {
		// Step 2: the ants build, keeping to the builder's tabu rule.
		ant, _, err := colony.Construct()
		if err != nil {
			return err
		}

		// Step 3: the local update, from the best ant.
		colony.Deposit(ant, 0.1)

		// Steps 4 to 6: anneal it, with the Metropolis rule, until cold.
		phase := a.annealingPhase(run, round)
		phase.Starts = startFrom(run, ant, round)
		annealed, err := run.Sub(annealing, phase)
		if err == nil && len(found(annealed)) > 0 && hasLocalSearch(run) {
			annealed, err = run.Sub(ls.Solver{Once: true}, metasched.Phase{Starts: found(annealed)})
		}
		if err != nil {
			return err
		}

		// Step 7: the global update, from the annealed vector and the best so far.
		best, cost := bestOf(run, annealed)
		colony.Evaporate()
		colony.Deposit(best, 0.5)
		colony.Deposit(colony.Lead(best, cost), 0.5)
	}
	return nil
}

// annealingPhase returns the budget of a round's annealing.
func (a ACOSA) annealingPhase(run *metasched.Run, round int) metasched.Phase {
	phase := untilDone(run)
	if a.Rounds > 0 {
		phase.Share = 1 / float64(a.Rounds-round)
	}
	// A local search must have its turn, even where annealing would take all that it gets. Without a walker,
	// annealing is far the slower of the two.
	switch {
	case !hasLocalSearch(run):
	case run.Problem().NewWalker != nil:
		phase.Share = cmp.Or(phase.Share, 1) / 2
	default:
		phase.Share = cmp.Or(phase.Share/2, 0.02)
	}
	return phase
}

// annealing makes a round take all of its share if there is a limit on rounds.
func (a ACOSA) annealing() metasched.Solver {
	if a.Rounds > 0 && a.SA.Reheats == nil {
		a.SA.Reheats = new(0)
	}
	return a.SA.Stepwise()
}
