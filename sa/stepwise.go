package sa

import (
	"context"

	"github.com/metasched/metasched"
)

// Stepwise returns s as a solver for the phases of one hybrid run, in which something else chooses
// where annealing starts. The first call of its Solve calibrates, and later ones reuse what that has learnt.
// Most only reheat their starts, and so keep much of them. None uses the problem's local search.
//
// With Reheats nil, a call ends after a short annealing, and leaves the rest of its budget. These
// grow longer from call to call. If the budget has room for only a few, one takes it all.
//
// The result serves one problem, and one goroutine at a time.
func (s Solver) Stepwise() metasched.Solver { return &stepwise{settings: s} }

type stepwise struct {
	settings     Solver
	calibrations []calibration // by chain
}

// Validate lets [metasched.ValidateSolver] check the settings.
func (s *stepwise) Validate() error { return s.settings.Validate() }

// Solve implements [metasched.Solver].
func (s *stepwise) Solve(ctx context.Context, p metasched.Problem, o metasched.Options) (metasched.Result, error) {
	if err := s.Validate(); err != nil {
		return metasched.Result{}, err
	}
	return metasched.Search(ctx, p, o, func(run *metasched.Run) error {
		if run.Batch() > 0 {
			return s.annealCostly(run)
		}
		return s.anneal(run)
	})
}

func (s *stepwise) anneal(run *metasched.Run) error {
	a := withChains(run.Budget, s.settings, vectorSpace(run))
	a.use = asStep
	for k := range min(len(a.chains), len(s.calibrations)) {
		a.chains[k].calibration = s.calibrations[k]
		a.chains[k].calibration.unit = s.calibrations[0].unit // so that no chain waits for another's longer cooling
	}
	err := a.anneal()
	s.calibrations = s.calibrations[:0]
	for _, c := range a.chains {
		s.calibrations = append(s.calibrations, c.calibration)
	}
	return err
}

func (s *stepwise) annealCostly(run *metasched.Run) error {
	a := newCostlyAnnealer(run, s.settings)
	a.stepwise = true
	for k := range min(len(a.chains), len(s.calibrations)) {
		a.chains[k].calibration = s.calibrations[k]
	}
	err := a.anneal()
	s.calibrations = s.calibrations[:0]
	for _, c := range a.chains {
		s.calibrations = append(s.calibrations, c.calibration)
	}
	return err
}
