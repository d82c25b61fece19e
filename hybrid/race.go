package hybrid

import (
	"cmp"
	"context"
	"math"

	"github.com/metasched/metasched"
)

// A Race is for when you do not know which solver suits a problem. Each gets a trial from the same warm starts, and
// the one that does best gets the rest of the budget, from the elite of all:
//
//	solver := hybrid.Race{ga.Solver{}, sa.Solver{}}
//
// A trial is a tenth of the budget, or less if that would leave the winner under half. Of solvers that tie, the
// first wins.
type Race []metasched.Solver

// Validate returns an error that matches [metasched.ErrInvalid] if there is no solver, or if a setting of one is
// out of range. Solve calls it.
func (r Race) Validate() error {
	if len(r) == 0 {
		return metasched.Invalidf("hybrid: the Race is empty, want at least one solver")
	}
	for _, solver := range r {
		if err := metasched.ValidateSolver(solver); err != nil {
			return err
		}
	}
	return nil
}

// ValidateFor is Validate, and also returns an error if a solver cannot take the problem.
func (r Race) ValidateFor(problem metasched.Problem, options metasched.Options) error {
	return cmp.Or(r.Validate(), validateAllFor(r, problem, options))
}

// Solve runs the trials, and then the winner.
func (r Race) Solve(ctx context.Context, p metasched.Problem, options metasched.Options) (metasched.Result, error) {
	if err := r.ValidateFor(p, options); err != nil {
		return metasched.Result{}, err
	}
	return metasched.Search(ctx, p, options, func(run *metasched.Run) error {
		winner, err := r.winner(run)
		if err != nil {
			return err
		}
		_, err = run.Sub(winner, metasched.Phase{Starts: bestKnown(run)})
		return err
	})
}

func (r Race) winner(run *metasched.Run) (metasched.Solver, error) {
	if len(r) == 1 {
		return r[0], nil
	}
	trial := min(0.1, 0.5/float64(len(r)))
	var winner metasched.Solver
	var best metasched.Result
	for k, solver := range r {
		left := 1 - trial*float64(k)
		result, err := run.Sub(solver, metasched.Phase{Share: trial / left, Starts: run.Starts()})
		if err != nil {
			return nil, err
		}
		better := cmp.Or(cmp.Compare(result.Cost, best.Cost), cmp.Compare(violationOf(result), violationOf(best))) < 0
		if winner == nil || better {
			winner = solver
			best = result
		}
	}
	return winner, nil
}

// violationOf returns +Inf for a search that has found nothing, not even a vector that is near to feasible.
func violationOf(result metasched.Result) float64 {
	if result.Best == nil && result.Violation == 0 {
		return math.Inf(1)
	}
	return result.Violation
}

// bestKnown returns the warm starts for a later phase: the elite, or the run's own if all have cost +Inf.
func bestKnown(run *metasched.Run) [][]int {
	if elite := run.Elite(); len(elite) > 0 {
		return elite
	}
	return run.Starts()
}
