package metasched

import (
	"fmt"
	"math"
	"slices"
)

// An evaluator scores the vectors of one run, and counts them. There are two: a [plainEvaluator] calls Cost, and a
// [costlyEvaluator] goes through a cache and a journal. The run does not know which it has.
type evaluator interface {
	meter

	// begin returns the vectors to start from, beside the caller's. If it fails, nothing may be scored.
	begin() (starts [][]int, err error)

	// end gives the run the results that its solver has not had.
	end()

	// trials is [Run.Trials].
	trials(from int) (trials []Trial, next int)

	// evaluateOne scores x, for which the budget has room.
	evaluateOne(x []int) outcome

	// evaluateBatch scores what the limits leave room for, as [Run.EvaluateNew] describes. It returns an outcome
	// for each of xs, and they are valid until the next call.
	evaluateBatch(xs [][]int, fill func(k int), vary func(k, tries int)) []outcome

	// evaluatePastLimits does the same for vectors that have to be scored.
	evaluatePastLimits(xs [][]int) []outcome

	// hasEvaluated reports whether the search has scored any vector.
	hasEvaluated() bool

	// drive calls the solver's search func, as often as [Search] describes.
	drive(search func(*Run) error)

	// phaseEvaluations returns a phase's share of a limit on evaluations.
	phaseEvaluations(phase Phase) int64

	// solvePhase runs a solver on the run's problem, and spares it the vectors that are known.
	solvePhase(solver Solver, options Options) (Result, error)

	close() error
}

func newEvaluator(r *Run) (evaluator, error) {
	if r.problem.isCostly() {
		return newCostlyEvaluator(r)
	}
	return newPlainEvaluator(r), nil
}

// A score is what Cost and Violation say of a vector.
type score struct{ cost, violation float64 }

func (s score) check() error {
	switch {
	case math.IsNaN(s.cost) || math.IsInf(s.cost, -1):
		return fmt.Errorf("%w: Cost returned %v, want a number or +Inf", ErrCost, s.cost)
	case math.IsNaN(s.violation) || s.violation < 0:
		return fmt.Errorf("%w: Violation returned %v, want at least 0", ErrCost, s.violation)
	}
	return nil
}

// An outcome is what has come of a vector. The zero value means that it was not evaluated.
type outcome struct {
	score
	evaluated bool
	err       error
}

// newOutcome adds the violation of a vector whose cost is known.
func newOutcome(p *Problem, x []int, cost float64) outcome {
	s := score{cost: cost}
	if p.Violation != nil {
		s.violation = p.Violation(x)
	}
	return outcome{score: s, evaluated: true, err: s.check()}
}

func (o outcome) usable() bool { return o.evaluated && o.err == nil }

// zeroed returns n zero values, in the memory of scratch if that is large enough.
func zeroed[T outcome | float64](scratch []T, n int) []T {
	scratch = slices.Grow(scratch[:0], n)[:n]
	clear(scratch)
	return scratch
}
