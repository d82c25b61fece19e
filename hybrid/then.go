package hybrid

import (
	"cmp"
	"context"
	"math"

	"github.com/metasched/metasched"
)

// A Sequence runs solvers one after another. Each begins with the elite of the ones
// before it as its warm starts.
type Sequence struct {
	_ [0]func()

	// Solvers holds the phases, at least one.
	Solvers []metasched.Solver

	// Shares holds each phase's part of the budget, as weights above 0 on any scale.
	// What a phase leaves unused goes to the later ones. Nil means equal parts.
	Shares []float64
}

// Then returns the [Sequence] of the solvers, with equal shares of the budget.
func Then(solvers ...metasched.Solver) Sequence { return Sequence{Solvers: solvers} }

// WithShares returns s with the given Shares.
func (s Sequence) WithShares(shares ...float64) Sequence {
	s.Shares = shares
	return s
}

// Validate returns an error that matches [metasched.ErrInvalid] if a setting, of s or
// of one of its solvers, is out of range. Solve calls it.
func (s Sequence) Validate() error {
	if len(s.Solvers) == 0 {
		return metasched.Invalidf("hybrid: Solvers is empty, want at least one")
	}
	if s.Shares != nil && len(s.Shares) != len(s.Solvers) {
		return metasched.Invalidf("hybrid: Shares has %d values, want one for each of the %d solvers",
			len(s.Shares), len(s.Solvers))
	}
	for k, solver := range s.Solvers {
		if share := s.share(k); !(share > 0 && share < math.Inf(1)) {
			return metasched.Invalidf("hybrid: Shares[%d] is %v, want a finite number above 0", k, share)
		}
		if err := metasched.ValidateSolver(solver); err != nil {
			return err
		}
	}
	return nil
}

// ValidateFor is Validate, and also returns an error if a phase cannot take the problem.
func (s Sequence) ValidateFor(problem metasched.Problem, options metasched.Options) error {
	return cmp.Or(s.Validate(), validateAllFor(s.Solvers, problem, options))
}

func validateAllFor(solvers []metasched.Solver, problem metasched.Problem, options metasched.Options) error {
	for _, solver := range solvers {
		if err := metasched.ValidateSolverFor(solver, problem, options); err != nil {
			return err
		}
	}
	return nil
}

func (s Sequence) share(k int) float64 {
	if s.Shares == nil {
		return 1
	}
	return s.Shares[k]
}

// Solve runs the phases.
func (s Sequence) Solve(ctx context.Context, p metasched.Problem, options metasched.Options) (metasched.Result, error) {
	if err := s.ValidateFor(p, options); err != nil {
		return metasched.Result{}, err
	}
	return metasched.Search(ctx, p, options, func(run *metasched.Run) error {
		for k, solver := range s.Solvers {
			rest := 0.0 // what this phase and the later ones claim, in its own shares
			for later := k; later < len(s.Solvers); later++ {
				rest += s.share(later) / s.share(k)
			}
			phase := metasched.Phase{Share: 1 / min(rest, math.MaxFloat64), Starts: bestKnown(run)}
			if k == 0 {
				phase.Starts = run.Starts()
			}
			if _, err := run.Sub(solver, phase); err != nil {
				return err
			}
		}
		return nil
	})
}
