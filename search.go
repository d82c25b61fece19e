package metasched

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/metasched/metasched/internal/costly"
)

// A Solver searches for the best vector of a problem. The package documentation
// lists what every Solver promises.
type Solver interface {
	Solve(ctx context.Context, problem Problem, options Options) (Result, error)
}

// ValidateSolver checks a solver's settings without running it, if it has a method
// Validate() error, as all of this library's do. A solver that is made of others calls
// it on its parts, so that a mistake in a late phase does not cost the early ones.
func ValidateSolver(solver Solver) error {
	if solver == nil {
		return Invalidf("metasched: the solver is nil, want a Solver")
	}
	if v, ok := solver.(interface{ Validate() error }); ok {
		return v.Validate()
	}
	return nil
}

// ValidateSolverFor is [ValidateSolver], and also asks whether the solver can take a problem, if it has a method
// ValidateFor(Problem, Options) error. It evaluates nothing.
func ValidateSolverFor(solver Solver, problem Problem, options Options) error {
	if v, ok := solver.(interface{ ValidateFor(Problem, Options) error }); ok {
		return v.ValidateFor(problem, options)
	}
	return ValidateSolver(solver)
}

// Search is the frame of a solver. It checks the problem and the options, scores the warm starts, and calls
// search, which need only produce vectors and hand them to [Run.Evaluate] for as long as [Run.Next] says so.
//
// An error from search is returned with the best result so far.
//
// A [Costly] search with a count for its budget hides that count, so that a larger one repeats the same
// evaluations. If search plans by its budget, through [Budget.Used], [Budget.Options] or a phase that takes a
// share, it is shown one stage of the budget: 8 rounds at first, and then as many as all before. It is called again
// for each stage, with the elite as its warm starts, until a limit is reached or a stage evaluates nothing.
// [Budget.EvaluationsLeft] alone knows the real budget, so use it to stay within that, and not to plan.
func Search(ctx context.Context, problem Problem, options Options, search func(*Run) error) (_ Result, err error) {
	r, err := newRun(ctx, problem, options)
	if err != nil {
		return Result{}, err
	}
	defer func() { err = cmp.Or(err, r.evaluator.close()) }()

	earlier, err := r.evaluator.begin()
	if err != nil {
		if r.contextErr() == nil {
			r.fail(err)
		}
		return r.result()
	}
	r.setStarts(slices.Concat(options.Starts, earlier))
	r.useLinks()
	if problem.hasChoice() && !r.Stopped() {
		r.evaluator.drive(search)
	}

	r.evaluator.end()
	r.evaluator.update(0)
	if r.err == nil && !r.evaluator.hasEvaluated() { // however short the time, the caller gets a vector
		x := make([]int, len(problem.Sizes))
		problem.Draw(r.rng, x)
		r.evaluatePastLimits([][]int{x})
	}
	return r.result()
}

func newRun(ctx context.Context, problem Problem, options Options) (*Run, error) {
	if err := problem.Validate(); err != nil {
		return nil, err
	}
	if err := options.Validate(); err != nil {
		return nil, err
	}
	for k, start := range options.Starts {
		if err := problem.check(fmt.Sprintf("Options.Starts[%d]", k), start); err != nil {
			return nil, err
		}
	}
	if problem.isCostly() && options.Evaluations == 0 && options.Time == 0 {
		return nil, Invalidf("metasched: %w", costly.ErrNoBudget)
	}
	options = options.withDefaults(len(problem.Sizes))
	options.Starts = nil
	problem.MovesPerEvaluation = cmp.Or(problem.MovesPerEvaluation, len(problem.Sizes), 1)

	r := &Run{Budget: newBudget(ctx, options), problem: problem, penalty: newPenalty()}
	r.elite.size = options.Elite
	r.movesPerEvaluation = int64(problem.MovesPerEvaluation)

	r.addBestToReports()

	var err error
	r.evaluator, err = newEvaluator(r)
	r.meter = r.evaluator
	return r, err
}
