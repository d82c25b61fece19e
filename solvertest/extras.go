package solvertest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/metasched/metasched"
)

// An Extra is a group of checks that [Check] leaves out, since a useful solver need not pass it.
// Later releases may add groups.
type Extra int

// The library's solvers pass them all.
const (
	// Shapes checks that permutations stay valid.
	Shapes Extra = iota + 1

	// Violations checks that results are feasible, where the cheapest vectors are not.
	Violations

	// Scoring checks that Cost sees no bad vector, and a warm start once, and that a failure loses nothing.
	Scoring

	// Costly checks that with Evaluate no evaluation is wasted, failures are handled, and a journal
	// resumes exactly.
	Costly

	// LocalSearches checks that the contracts hold if the problem has a local search, even a faulty one.
	LocalSearches
)

// CheckExtras is [Check] for the given groups, of which there must be one.
func CheckExtras(t *testing.T, solver metasched.Solver, extras ...Extra) {
	t.Helper()
	if len(extras) == 0 {
		t.Error("solvertest: CheckExtras has no Extra, want at least one")
	}
	for _, extra := range extras {
		if extra.checks() == nil {
			t.Errorf("solvertest: an Extra is %d, want one of the constants", extra)
		}
		runAll(t, solver, extra.checks())
	}
}

func (e Extra) checks() []check {
	return map[Extra][]check{
		Shapes:     {{"9 shapes", shapes}},
		Violations: {{"1 feasible", feasible}, {"5 bad violations", badViolations}},
		Scoring: {
			{"9 bad vectors", badVectors},
			{"9 starts scored once", startsScoredOnce},
			{"1 best after a failure", bestAfterFailure},
		},
		Costly: {
			{"10 same for any calls", sameForAnyCalls},
			{"10 resumes", resumes},
			{"10 larger budget", largerBudget},
			{"10 failure ends", failureEnds},
			{"10 failures are infeasible", failuresAreInfeasible},
			{"10 small spaces", smallSpaces},
		},
		LocalSearches: {
			{"1 results of a local search", localSearchResults},
			{"4 budget of a local search", localSearchBudgets},
			{"9 faults of a local search", localSearchFaults},
		},
	}[e]
}

func shapes(solver metasched.Solver) error {
	for shape := metasched.ShapePosition; shape <= metasched.ShapeAdjacency; shape++ {
		for _, n := range []int{1, 2, 3, 12} {
			if err := keepsPermutations(solver, shape, n); err != nil {
				return fmt.Errorf("with %v and %d values: %w", shape, n, err)
			}
		}
	}
	return nil
}

func keepsPermutations(solver metasched.Solver, shape metasched.Shape, n int) error {
	var invalid error
	problem := metasched.Problem{Sizes: slices.Repeat([]int{n}, n), Shape: shape}
	problem.Cost = func(x []int) (sum float64) {
		for i, v := range slices.Sorted(slices.Values(x)) {
			sum += term(i, x[i])
			if v != i {
				invalid = fmt.Errorf("the cost was given %v, want a permutation", x)
			}
		}
		return sum
	}
	_, err := solve(solver, problem, metasched.Options{Evaluations: budget})
	return errors.Join(err, invalid)
}

// constrained returns the plain problem, in which the cheaper half of the vectors is infeasible.
func constrained() metasched.Problem {
	problem := plain()
	cost := problem.Cost
	problem.Violation = func(x []int) float64 { return max(14-cost(x), 0) }
	return problem
}

func feasible(solver metasched.Solver) error {
	problem := constrained()
	var first metasched.Result
	for workers := 1; workers <= 2; workers++ {
		result, err := solve(solver, constrained(), metasched.Options{Evaluations: budget, Workers: workers})
		if err != nil {
			return err
		}
		if err := allFeasible(problem, result); err != nil {
			return err
		}
		if workers > 1 && !same(first, result) {
			return fmt.Errorf("1 worker gives %v, but 2 give %v", first, result)
		}
		first = result
	}
	problem.Violation = func([]int) float64 { return 1 }
	return wantError(solver, problem, metasched.ErrInfeasible, "nothing feasible")
}

func allFeasible(problem metasched.Problem, result metasched.Result) error {
	if problem.Violation == nil || result.Best == nil {
		return nil
	}
	for _, x := range append(result.Elite, result.Best) {
		if violation := problem.Violation(x); violation > 0 {
			return fmt.Errorf("the result holds %v, with a violation of %v", x, violation)
		}
	}
	return nil
}

func badViolations(solver metasched.Solver) error {
	for _, bad := range []float64{-1, math.NaN()} {
		problem := plain()
		problem.Violation = func([]int) float64 { return bad }
		if err := wantError(solver, problem, metasched.ErrCost, fmt.Sprint("a violation of ", bad)); err != nil {
			return err
		}
	}
	return nil
}

func wantError(solver metasched.Solver, problem metasched.Problem, want error, cause string) error {
	result, err := solver.Solve(context.Background(), problem, metasched.Options{Evaluations: budget})
	if !errors.Is(err, want) {
		return fmt.Errorf("with %s, the result is %v and %w", cause, result, wrongError(err, want))
	}
	return nil
}

func badVectors(solver metasched.Solver) error {
	for _, soundCalls := range []int{0, 100} {
		problem := withCost(func(x []int, cost float64) float64 { return cost + []float64{0, 1}[x[0]] })
		calls := 0
		problem.Repair = func(_ *rand.Rand, x []int) {
			calls++
			if calls > soundCalls {
				x[0] = 2
			}
		}
		if err := wantError(solver, problem, metasched.ErrInvalid, "a Repair that is out of range"); err != nil {
			return err
		}
	}
	return nil
}

func startsScoredOnce(solver metasched.Solver) error {
	// With so many values, no search comes back to the start by chance.
	start, calls := slices.Repeat([]int{7}, 30), 0
	problem := metasched.Problem{Sizes: slices.Repeat([]int{1000}, 30), Cost: func(x []int) (sum float64) {
		if slices.Equal(x, start) {
			calls++
		}
		for i, v := range x {
			sum += term(i, v)
		}
		return sum
	}}
	options := metasched.Options{Evaluations: 30, Starts: [][]int{start}}
	if _, err := solver.Solve(context.Background(), problem, options); err != nil || calls == 1 {
		return err
	}
	return fmt.Errorf("a warm start was scored %d times", calls)
}

func bestAfterFailure(solver metasched.Solver) error {
	for _, soundCalls := range []int{10, 333, 1000} {
		best, calls := math.Inf(1), 0
		result, _ := solver.Solve(context.Background(), withCost(func(_ []int, cost float64) float64 {
			calls++
			if calls > soundCalls {
				return math.NaN()
			}
			best = min(best, cost)
			return cost
		}), metasched.Options{Evaluations: 100 * budget})
		if result.Cost > best {
			return fmt.Errorf("a cost of %v was scored before the cost failed, but the result has %v",
				best, result.Cost)
		}
	}
	return nil
}
