package frame

import (
	"cmp"
	"context"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/vector"
	"github.com/metasched/metasched/schedule/internal/clock"
)

// A Search is what a planner needs to run a solver within a call.
type Search struct {
	call    Call
	clock   clock.Clock
	goal    float64
	reserve time.Duration
}

// Default reports whether the caller has left the choice of solver to the planner.
func (s Search) Default() bool { return s.call.Solver == nil }

// Options returns the options for a search that begins now. It has the time that is left, less the reserve, or so
// many evaluations if the caller has set no limit. It stops at the bound as well as at the caller's target. Its
// reports get the call's elapsed time, and the last one is left to [Solve].
func (s Search) Options(defaultEvaluations int64) metasched.Options {
	options := s.call.Options
	options.Target = &s.goal
	options.Starts = nil
	if options.Time > 0 {
		options.Time = max(options.Time-s.clock.Elapsed()-s.reserve, 1)
	} else if options.Evaluations == 0 {
		options.Evaluations = defaultEvaluations
	}
	if progress := options.Progress; progress != nil {
		options.Progress = func(stats metasched.Stats) {
			if stats.Stop == 0 {
				stats.Elapsed = s.clock.Elapsed()
				stats.BestSoFar = nil // the vectors are the planner's own encoding
				progress(stats)
			}
		}
	}
	return options
}

// An Encoding is a planner's problem as a solver gets it.
type Encoding struct {
	Problem metasched.Problem
	Starts  [][]int

	// These are for a caller who has chosen none.
	DefaultSolver      metasched.Solver
	DefaultEvaluations int64

	// Objective, if not nil, turns a cost into the figure for a progress report.
	Objective func(cost float64) float64
}

// Solve runs the solver, which may be the user's own. The result's Best is nil unless it is safe to decode.
func (s Search) Solve(ctx context.Context, e Encoding) (metasched.Result, error) {
	options := s.Options(e.DefaultEvaluations)
	options.Starts = e.Starts
	if progress := options.Progress; progress != nil && e.Objective != nil {
		options.Progress = func(stats metasched.Stats) {
			stats.Cost = e.Objective(stats.Cost)
			progress(stats)
		}
	}
	solver := s.call.Solver
	if s.Default() {
		solver = e.DefaultSolver
	}

	result, err := solver.Solve(ctx, e.Problem, options)
	if result.Best == nil {
		return result, err
	}
	if fault := vector.Check(result.Best, e.Problem.Sizes, false); fault != nil {
		badResult := metasched.Invalidf("%s: in the solver's result, the vector %w", s.call.Planner, fault)
		return metasched.Result{Stats: result.Stats}, cmp.Or(err, badResult)
	}
	return result, err
}
