package solvertest

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/metasched/metasched"
)

// Check runs the checks that every solver should pass, each as a subtest. Do not call it from a parallel
// test, since it counts goroutines.
func Check(t *testing.T, solver metasched.Solver) {
	t.Helper()
	runAll(t, solver, checks())
}

func runAll(t *testing.T, solver metasched.Solver, checks []check) {
	t.Helper()
	for _, c := range checks {
		t.Run(c.name, func(t *testing.T) {
			if err := c.verify(solver); err != nil {
				t.Error(err)
			}
		})
	}
}

// Verify is [Check] for use outside a test. It returns the failures joined, or nil.
func Verify(solver metasched.Solver) error {
	var errs []error
	for _, c := range checks() {
		if err := c.verify(solver); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", c.name, err))
		}
	}
	return errors.Join(errs...)
}

type check struct {
	name string
	run  func(metasched.Solver) error
}

// checks are numbered as the contracts are.
func checks() []check {
	return []check{
		{"1 cost of best", costOfBest},
		{"1 warm starts", warmStarts},
		{"2 same for any workers", sameForAnyWorkers},
		{"2 seed matters", seedMatters},
		{"3 limits", limits},
		{"3 context", endedContext},
		{"4 evaluations", evaluations},
		{"4 progress", progress},
		{"5 odd costs", oddCosts},
		{"5 bad costs", badCosts},
		{"5 one point", onePoint},
		{"6 memory", memory},
		{"6 goroutines", goroutines},
		{"6 panics", panics},
		{"7 bad input", badInput},
		{"8 no state", noState},
	}
}

func (c check) verify(solver metasched.Solver) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("the solver panicked: %v", value)
		}
	}()
	return c.run(solver)
}

// solve runs a search that should succeed, and checks that its result is consistent.
func solve(solver metasched.Solver, problem metasched.Problem, options metasched.Options) (metasched.Result, error) {
	result, err := solver.Solve(context.Background(), problem, options)
	if err != nil {
		return result, fmt.Errorf("the call of Solve failed: %w", err)
	}
	return result, consistent(problem, result)
}

// wrongError describes an error, which may be nil, that does not match the one that is wanted.
func wrongError(got, want error) error {
	return fmt.Errorf("the error is %v, want %v", got, want) //nolint:errorlint // both are only quoted
}

func consistent(problem metasched.Problem, result metasched.Result) error {
	if len(result.EliteCosts) != len(result.Elite) {
		return fmt.Errorf("the result's Elite has %d vectors but EliteCosts %d costs",
			len(result.Elite), len(result.EliteCosts))
	}
	costs := append([]float64{result.Cost}, result.EliteCosts...)
	for k, x := range append([][]int{result.Best}, result.Elite...) {
		if len(x) != len(problem.Sizes) {
			return fmt.Errorf("the result holds %v, want %d values", x, len(problem.Sizes))
		}
		for i, v := range x {
			if v < 0 || v >= problem.Sizes[i] {
				return fmt.Errorf("the result holds %v, which is out of range at position %d", x, i)
			}
		}
		if cost := problem.Cost(x); cost != costs[k] {
			return fmt.Errorf("the result gives %v a cost of %v, but it costs %v", x, costs[k], cost)
		}
		if k > 0 && costs[k] < costs[k-1] {
			return fmt.Errorf("Cost and EliteCosts are %v, want them in rising order", costs)
		}
	}
	return nil
}
