package metasched

import (
	"math"
	"slices"

	"github.com/metasched/metasched/internal/costly"
)

// A Trial is a vector that a costly search has evaluated.
type Trial struct {
	_ [0]func()

	Vector []int
	Cost   float64 // +Inf if the vector is infeasible, or its attempts all failed

	// Costs is nil unless the problem has several objectives. Then it holds all their costs, and Cost is the first.
	Costs []float64
}

func newTrials(from []costly.Trial) []Trial {
	trials := make([]Trial, len(from))
	for k, trial := range from {
		trials[k] = Trial{Vector: trial.X, Cost: trial.Values[0]}
		if len(trial.Values) > 1 {
			trials[k].Costs = trial.Values
		}
	}
	return trials
}

// validate takes the name that the trial has in the error.
func (t Trial) validate(p *Problem, name string) error {
	if len(t.Costs) > 0 {
		return Invalidf("metasched: %s has %d Costs, want only a Cost, as the problem has", name, len(t.Costs))
	}
	if math.IsNaN(t.Cost) || math.IsInf(t.Cost, -1) {
		return Invalidf("metasched: %s.Cost is %v, want a number or +Inf", name, t.Cost)
	}
	return p.check(name+".Vector", t.Vector)
}

// A Journal is what the file of [Costly.Journal] holds.
type Journal struct {
	_ [0]func()

	// Name is [Costly.Name], and Sizes and Shape are the problem's.
	Name  string
	Sizes []int
	Shape Shape

	// Trials holds the evaluations in the order in which they finished.
	Trials []Trial
}

// ReadJournal reads the file of [Costly.Journal], without any torn last record. It changes nothing, and a search may be
// writing the file. Its errors match [ErrJournal], and also [io/fs.ErrNotExist] if there is no such file.
func ReadJournal(path string) (Journal, error) {
	config, trials, err := costly.Read(path)
	if err != nil {
		return Journal{}, err
	}
	return Journal{Name: config.Name, Sizes: config.Sizes, Shape: Shape(config.Shape), Trials: newTrials(trials)}, nil
}

// Trials is for a solver that learns from all that a costly search knows: [Costly.Known], the evaluations of every
// phase, and what other searches have left in the journal. It returns copies of them in the order in which the search
// has learnt them, from a number on, and the number to ask for next time. The first number is 0.
//
// Other searches' results arrive with the first round that is not among them. A run that is not costly has no trials.
func (r *Run) Trials(from int) (trials []Trial, next int) { return r.evaluator.trials(from) }

// bestVectors returns up to so many vectors of finite cost and no violation, best first. It reorders trials.
func bestVectors(p *Problem, trials []costly.Trial, most int) (xs [][]int) {
	slices.SortStableFunc(trials, func(a, b costly.Trial) int { return slices.Compare(a.Values, b.Values) })
	for _, trial := range trials {
		if len(xs) == most || math.IsInf(trial.Values[0], 1) {
			break
		}
		if p.Violation == nil || p.Violation(trial.X) == 0 {
			xs = append(xs, trial.X)
		}
	}
	return xs
}
