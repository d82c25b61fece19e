package ga

import (
	"fmt"
	"math"
	"slices"

	"github.com/metasched/metasched"
)

// An individual is a vector with its scores. Nothing changes it once it is scored.
type individual struct {
	x         []int
	costs     []float64
	violation float64 // +Inf if a cost is
}

func (one *individual) infinite() bool { return math.IsInf(one.violation, 1) }

// A batch describes vectors that are made and scored together.
type batch struct {
	size     int
	required bool // whether they are scored even past a limit

	// fill makes vector k, on any worker. vary, if not nil, changes one that a costly search has seen before.
	fill, vary func(k int, x []int)
}

// An outcome has no individual if its vector was not evaluated.
type outcome struct {
	individual *individual
	err        error
}

// A multiEvaluator scores the vectors of a [MultiProblem], and charges them to the budget.
type multiEvaluator interface {
	// begin returns the vectors to start from, beside the caller's.
	begin(budget *metasched.Budget) [][]int

	evaluate(budget *metasched.Budget, b batch) ([]outcome, error)

	// end returns the results that the search has not had.
	end(budget *metasched.Budget) ([]outcome, error)

	// exhausted reports whether there is no hope of a new vector.
	exhausted() bool
}

// A plainEvaluator has the worker that makes a vector call Cost on it too.
type plainEvaluator struct{ problem MultiProblem }

func (plainEvaluator) begin(*metasched.Budget) [][]int          { return nil }
func (plainEvaluator) end(*metasched.Budget) ([]outcome, error) { return nil, nil }
func (plainEvaluator) exhausted() bool                          { return false }

func (e plainEvaluator) evaluate(budget *metasched.Budget, b batch) ([]outcome, error) {
	if !b.required {
		b.size = int(min(int64(b.size), budget.EvaluationsLeft()))
	}
	outcomes := make([]outcome, b.size)
	budget.Parallel(b.size, func(k int) {
		if !b.required && budget.Stopped() {
			return
		}
		x, err := e.problem.newVector(b, k)
		if err != nil {
			outcomes[k].err = err
			return
		}
		outcomes[k] = e.problem.newOutcome(x, e.problem.Cost(x))
	})
	for _, o := range outcomes {
		if o.individual != nil {
			budget.Count(1, 0)
		}
	}
	return outcomes, nil
}

// newVector makes and checks vector k of a batch.
func (p MultiProblem) newVector(b batch, k int) ([]int, error) {
	x := make([]int, len(p.Sizes))
	b.fill(k, x)
	return x, p.space().Check(x)
}

// newOutcome checks and copies the costs of x, and adds its violation.
func (p MultiProblem) newOutcome(x []int, costs []float64) outcome {
	one := &individual{x: x, costs: slices.Clone(costs)}
	if p.Violation != nil {
		one.violation = p.Violation(x)
	}
	err := p.checkScores(one)
	if slices.Contains(one.costs, math.Inf(1)) {
		one.violation = math.Inf(1)
	}
	return outcome{individual: one, err: err}
}

func (p MultiProblem) checkScores(one *individual) error {
	if len(one.costs) != p.Objectives {
		return fmt.Errorf("%w: Cost returned %d costs, want %d, one for each objective",
			metasched.ErrCost, len(one.costs), p.Objectives)
	}
	if math.IsNaN(one.violation) || one.violation < 0 {
		return fmt.Errorf("%w: Violation returned %v, want at least 0", metasched.ErrCost, one.violation)
	}
	for j, cost := range one.costs {
		if math.IsNaN(cost) || math.IsInf(cost, -1) {
			return fmt.Errorf("%w: Cost returned %v for objective %d, want a number or +Inf",
				metasched.ErrCost, cost, j)
		}
	}
	return nil
}
