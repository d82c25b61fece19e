package solvertest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/metasched/metasched"
)

// The checks of a costly search: contract 10.

// costlyBudget reaches into a third stage, and ends in the middle of a round.
const costlyBudget = 555

var errTrial = errors.New("solvertest: a deliberate failure")

// A trial is a costly search, and what its Evaluate saw.
type trial struct {
	problem metasched.Problem // with Cost
	costly  metasched.Costly
	options metasched.Options
	fails   func(x []int, evaluated int) bool // may be nil

	result    metasched.Result
	evaluated map[string]float64
}

func newTrial(problem metasched.Problem) *trial {
	return &trial{
		problem: problem,
		costly:  metasched.Costly{Unchecked: true}, // so that any repeat is the solver's
		options: metasched.Options{Seed: 3, Evaluations: costlyBudget},
	}
}

// run returns the search's error, or one about a needless evaluation or an inconsistent result.
func (t *trial) run(solver metasched.Solver) error {
	var mu sync.Mutex
	var needless error
	t.evaluated = map[string]float64{}
	problem := t.problem
	problem.Cost = nil
	problem.Costly = &t.costly
	problem.Evaluate = func(_ context.Context, xs [][]int) (costs []float64, _ error) {
		mu.Lock()
		defer mu.Unlock()
		if t.fails != nil && slices.ContainsFunc(xs, func(x []int) bool { return t.fails(x, len(t.evaluated)) }) {
			return nil, errTrial
		}
		for _, x := range xs {
			key, cost := fmt.Sprint(x), t.problem.Cost(x)
			if _, again := t.evaluated[key]; again {
				needless = fmt.Errorf("%v was evaluated twice", x)
			}
			if t.problem.Violation != nil && t.problem.Violation(x) > 0 {
				needless = fmt.Errorf("%v was evaluated, although it has a violation", x)
			}
			t.evaluated[key] = cost
			costs = append(costs, cost)
			clear(x) // which Evaluate may do
		}
		return costs, nil
	}
	var err error
	t.result, err = solver.Solve(context.Background(), problem, t.options)
	if needless != nil || err != nil {
		return errors.Join(needless, err)
	}
	spent := int64(len(t.evaluated)) + t.result.Replayed
	miscounted := t.fails == nil && t.result.Evaluations != spent
	if miscounted || t.result.Evaluations > t.options.Evaluations {
		return fmt.Errorf("the result counts %d evaluations, but there were %d, with a limit of %d",
			t.result.Evaluations, spent, t.options.Evaluations)
	}
	return consistent(t.problem, t.result)
}

func sameForAnyCalls(solver metasched.Solver) error {
	for _, problem := range []metasched.Problem{withLocalSearch(accelerated(), faults{}), constrained()} {
		first, other := newTrial(problem), newTrial(problem)
		other.options.Workers = 5
		other.costly.PerCall = 3
		if err := errors.Join(first.run(solver), other.run(solver)); err != nil {
			return err
		}
		if !same(first.result, other.result) {
			return fmt.Errorf("single calls in turn give %v, but 5 workers with 3 vectors a call give %v",
				first.result, other.result)
		}
	}
	return nil
}

// withJournal calls check with the path of a file that does not exist.
func withJournal(check func(path string) error) error {
	dir, err := os.MkdirTemp("", "solvertest")
	if err != nil {
		return err
	}
	return errors.Join(check(filepath.Join(dir, "journal")), os.RemoveAll(dir))
}

func resumes(solver metasched.Solver) error {
	return withJournal(func(path string) error {
		t := newTrial(plain())
		t.costly.Journal = path
		t.costly.Attempts = 1
		t.options.Workers = 3
		t.fails = func(x []int, _ int) bool { return x[4] == 3 && x[5] == 1 }
		if err := t.run(solver); err != nil {
			return err
		}
		unbroken := t.result
		whole, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		for _, cut := range []int{7, len(whole) / 7, len(whole) / 2, len(whole) - 1, len(whole)} {
			if err := errors.Join(os.WriteFile(path, whole[:cut], 0o600), t.run(solver)); err != nil {
				return err
			}
			if !same(unbroken, t.result) || unbroken.Failures != t.result.Failures {
				return fmt.Errorf("an unbroken run gives %v, but one from %d bytes of its journal gives %v",
					unbroken, cut, t.result)
			}
		}
		if len(t.evaluated) > 0 {
			return fmt.Errorf("a run from its whole journal made %d evaluations", len(t.evaluated))
		}
		return nil
	})
}

func largerBudget(solver metasched.Solver) error {
	return withJournal(func(path string) error {
		t := newTrial(plain())
		t.costly.Journal = path
		if err := t.run(solver); err != nil {
			return err
		}
		smaller := t.result
		t.options.Evaluations *= 2
		if err := t.run(solver); err != nil {
			return err
		}
		if t.result.Replayed != smaller.Evaluations || t.result.Cost > smaller.Cost {
			return fmt.Errorf("after %v, twice the budget replays %d evaluations and gives %v",
				smaller, t.result.Replayed, t.result)
		}
		return nil
	})
}

func failureEnds(solver metasched.Solver) error {
	t := newTrial(plain())
	t.options.Workers = 3
	t.fails = func(_ []int, evaluated int) bool { return evaluated >= 77 }
	err := t.run(solver)
	if len(t.evaluated) < 77 {
		return err
	}
	if !errors.Is(err, errTrial) || t.result.Stop != metasched.StopError {
		return fmt.Errorf("after Evaluate failed, the search ended with %q and %w", t.result.Stop, wrongError(err, errTrial))
	}
	for _, cost := range t.evaluated {
		if cost < t.result.Cost {
			return fmt.Errorf("a cost of %v was found before Evaluate failed, but the result has %v",
				cost, t.result.Cost)
		}
	}
	return nil
}

func failuresAreInfeasible(solver metasched.Solver) error {
	fails := func(x []int, _ int) bool { return x[4] == 3 }
	failing := newTrial(plain())
	infeasible := newTrial(withCost(func(x []int, cost float64) float64 {
		if fails(x, 0) {
			return math.Inf(1)
		}
		return cost
	}))
	failing.fails = fails
	failing.costly.Attempts = 2
	failing.costly.PerCall = math.MaxInt
	if err := errors.Join(failing.run(solver), infeasible.run(solver)); err != nil {
		return err
	}
	if !same(failing.result, infeasible.result) {
		return fmt.Errorf("vectors that fail give %v, but %v if they cost +Inf", failing.result, infeasible.result)
	}
	return nil
}

func smallSpaces(solver metasched.Solver) error {
	shrunk := func(_ *rand.Rand, x []int) {
		x[0] = 0
		x[2] = x[1]
	}
	for _, problem := range []metasched.Problem{{Sizes: []int{3, 4, 5}}, {Sizes: []int{9, 4, 9}, Repair: shrunk}} {
		problem.Cost = func(x []int) float64 { return term(0, x[0]) + term(1, x[1]) + term(2, x[2]) }
		t := newTrial(problem)
		if err := t.run(solver); err != nil {
			return err
		}
		if t.result.Stop != metasched.StopFinished {
			return fmt.Errorf("a space of sizes %v ended with %v, want %q",
				problem.Sizes, t.result.Stats, metasched.StopFinished)
		}
	}
	return nil
}
