package frame

import (
	"cmp"
	"context"

	"github.com/metasched/metasched"
)

// An Encoding is what a planner gives to a solver.
type Encoding struct {
	Problem metasched.Problem
	Starts  [][]int

	// DefaultEvaluations is the budget if the options have none.
	DefaultEvaluations int64
}

// Solve runs a solver, which may be the user's own. The result's Best is nil unless it is safe to decode.
func (e Encoding) Solve(ctx context.Context, s metasched.Solver, options metasched.Options) (metasched.Result, error) {
	options.Starts = e.Starts
	result, err := s.Solve(ctx, e.Problem, WithBudget(options, e.DefaultEvaluations))
	if result.Best == nil {
		return result, err
	}
	if badVector := e.Problem.Check(result.Best); badVector != nil {
		return metasched.Result{Stats: result.Stats}, cmp.Or(err, badVector)
	}
	return result, err
}

// WithBudget gives the options so many evaluations, if they have no limit.
func WithBudget(options metasched.Options, evaluations int64) metasched.Options {
	if options.Time == 0 && options.Evaluations == 0 {
		options.Evaluations = evaluations
	}
	return options
}
