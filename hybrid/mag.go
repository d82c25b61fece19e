package hybrid

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/ls"
	"github.com/metasched/metasched/sa"
)

// MAG is the mixed ant and genetic algorithm of Lou, Du and Zhong. A genetic algorithm
// searches widely, and its best individuals lay the pheromone that ants would be slow
// to gather. The ants then refine. Its zero value works well.
type MAG struct {
	_ [0]func()

	// GA is the first phase, and ACO the colony of the second. Unless Mutation or
	// MutationEvaluations is set, the colony has the defaults of [ACOSA.ACO].
	GA  ga.Solver
	ACO aco.Solver

	// Reward and Penalty are λ₂ of equation 11 after a success and, negated, after a
	// failure. Both are from 0 to 1. Nil means 0.6 for Reward and 0.1 for Penalty.
	Reward, Penalty *float64

	// Mutation improves the best ant of each iteration. Nil means the problem's local search, which then
	// improves every ant, or else annealing.
	Mutation metasched.Solver

	// MutationEvaluations is the budget of one mutation. 0 means that a local search runs to its end, that
	// annealing fits its length to the problem and the budget (see [sa.Solver.Stepwise]), and that any other
	// Mutation gets 48, or two rounds of a costly search.
	MutationEvaluations int64

	// GAShare is the genetic phase's part of the budget, above 0 and below 1. 0 means 0.1, or 0.8 if GA is not in
	// its generational form, or two generations in a costly search. If the share is few evaluations, and GA sets
	// neither Population nor Survivors, the population shrinks to allow some generations.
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
	case m.MutationEvaluations < 0:
		return metasched.Invalidf("hybrid: MutationEvaluations is %d, want at least 0", m.MutationEvaluations)
	case m.Seeders < 0:
		return metasched.Invalidf("hybrid: Seeders is %d, want at least 0", m.Seeders)
	}
	if m.Mutation != nil {
		if err := metasched.ValidateSolver(m.Mutation); err != nil {
			return err
		}
	}
	return cmp.Or(m.GA.Validate(), m.ACO.Validate())
}

// ValidateFor is Validate, and also returns an error if a phase cannot take the problem.
func (m MAG) ValidateFor(problem metasched.Problem, options metasched.Options) error {
	err := cmp.Or(m.Validate(), m.GA.ValidateFor(problem, options))
	if err != nil || m.withoutAnts(problem, options.Time) {
		return err
	}
	if m.Mutation != nil {
		err = metasched.ValidateSolverFor(m.Mutation, problem, options)
	}
	return cmp.Or(err, m.ACO.ValidateFor(problem, options))
}

func (m MAG) withoutAnts(problem metasched.Problem, limit time.Duration) bool {
	return m.Mutation == nil && tooShortForAnts(problem, limit)
}

func (m MAG) reward() float64  { return *cmp.Or(m.Reward, new(0.6)) }
func (m MAG) penalty() float64 { return *cmp.Or(m.Penalty, new(0.1)) }

// Solve follows the steps of the paper's section 2.5.
func (m MAG) Solve(ctx context.Context, p metasched.Problem, options metasched.Options) (metasched.Result, error) {
	if err := m.ValidateFor(p, options); err != nil {
		return metasched.Result{}, err
	}
	return metasched.Search(ctx, p, options, m.search)
}

func (m MAG) search(run *metasched.Run) error {
	withoutAnts := m.withoutAnts(run.Problem(), timeLimit(run))
	if withoutAnts && hasLocalSearch(run) {
		_, err := run.Sub(m.GA, metasched.Phase{Starts: run.Starts()})
		return err
	}

	// Steps 1 to 9: the adaptive genetic algorithm.
	bred, err := run.Sub(m.geneticPhase(run))
	if err != nil || run.Stopped() {
		return err
	}
	if withoutAnts {
		_, err := run.Sub(sa.Solver{}, metasched.Phase{Starts: found(bred)})
		return err
	}

	// Steps 10 and 11: its best individuals seed the pheromone.
	if m.Mutation == nil && m.MutationEvaluations == 0 {
		m.ACO = forImprovedAnts(m.ACO, run)
	}
	colony, err := aco.NewColony(run, m.ACO)
	if err != nil {
		return err
	}
	colony.Seed(found(bred))

	mutation, phase := m.mutationPhase(run)
	mutation = m.ACO.Aiming(mutation)
	for round := 0; run.Next(); round++ {
		// Steps 13 and 14: the ants build.
		ant, _, err := colony.Construct()
		if err != nil {
			return err
		}

		// The mutation step improves the best ant. A local search can take all at once.
		phase.Starts = startFrom(run, ant, round)
		if m.Mutation == nil && hasLocalSearch(run) {
			phase.Starts, _ = colony.Ants()
		}
		mutated, err := run.Sub(mutation, phase)
		if err != nil {
			return err
		}

		// Step 15: equation 11, by fitness. What the best vector chose is rewarded,
		// and what an ant chose instead, to no gain, is penalised.
		mutant, cost := bestOf(run, mutated)
		leader := colony.Lead(mutant, cost)
		if !slices.Equal(mutant, leader) {
			colony.Penalize(mutant, m.penalty())
		}
		colony.Evaporate()
		colony.Reward(leader, m.reward())
	}
	return nil
}

// geneticPhase returns the first phase's solver and its part of the budget.
func (m MAG) geneticPhase(run *metasched.Run) (metasched.Solver, metasched.Phase) {
	const generations, costlyGenerations = 4, 2
	const fewest, usual = 4, 50 // individuals
	solver := m.GA
	phase := metasched.Phase{Share: m.GAShare, Starts: run.Starts(), Elite: cmp.Or(m.Seeders, 5)}
	improvable := hasLocalSearch(run) || run.Problem().NewWalker != nil
	generational := solver.Select != nil || solver.Survivors != nil
	switch {
	case run.Batch() > 0:
		if m.GAShare == 0 {
			phase.Evaluations = costlyGenerations * int64(max(run.Batch(), solver.Population))
		}
	case improvable && !generational:
		phase.Share = cmp.Or(m.GAShare, 0.8)
	default:
		phase.Share = cmp.Or(m.GAShare, 0.1)
		size := phase.Share * float64(run.Options().Evaluations) / generations
		if solver.Population == 0 && solver.Survivors == nil && size > 0 {
			solver.Population = int(min(max(size, fewest), usual))
		}
	}
	return m.ACO.Aiming(solver), phase
}

// mutationPhase returns the solver of the mutation step and its budget.
func (m MAG) mutationPhase(run *metasched.Run) (metasched.Solver, metasched.Phase) {
	phase := metasched.Phase{Evaluations: m.MutationEvaluations}
	switch {
	case m.Mutation != nil:
		phase.Evaluations = cmp.Or(phase.Evaluations, 2*int64(run.Batch()), 48)
		return m.Mutation, phase
	case hasLocalSearch(run):
		return ls.Solver{Once: true}, phase
	case m.MutationEvaluations > 0:
		return sa.Solver{Reheats: new(0)}.Stepwise(), phase
	}
	return sa.Solver{}.Stepwise(), untilDone(run)
}
