package solvertest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/metasched/metasched"
)

// The checks of a solver on a problem that has a local search, a crossover and a distance of its own.

// withLocalSearch adds those to a problem. The search is a descent with the given faults.
func withLocalSearch(p metasched.Problem, f faults) metasched.Problem {
	plain := p
	p.NewLocalSearch = func(rng *rand.Rand, _ func() bool) metasched.LocalSearch[[]int] {
		return &descent{problem: plain, faults: f, rng: rng}
	}
	p.Crossover = func(rng *rand.Rand, child, mate []int) {
		from := rng.IntN(len(child))
		copy(child[from:], mate[from:])
	}
	p.Distance = func(a, b []int) (sum float64) {
		for i := range a {
			sum += math.Abs(float64(a[i] - b[i]))
		}
		return sum
	}
	return p
}

// A descent tries a few random changes. Its cost is a little too low, as a sum of deltas may be.
type descent struct {
	problem metasched.Problem
	faults  faults
	rng     *rand.Rand
	x       []int
	left    int64 // tries
}

func (d *descent) Begin(from []int) {
	d.x = append(d.x[:0], from...)
	d.left = 30
}

func (d *descent) Advance(evaluations int64) (spent int64, ended bool) {
	spent = min(evaluations, d.left)
	d.left -= spent
	for range spent {
		next := slices.Clone(d.x)
		i := d.rng.IntN(len(next))
		next[i] = d.rng.IntN(d.problem.Sizes[i])
		if d.figure(next) < d.figure(d.x) {
			d.x = next
		}
	}
	if d.faults.advance != nil {
		return d.faults.advance(spent, d.left == 0)
	}
	return spent, d.left == 0
}

func (d *descent) figure(x []int) float64 {
	if d.problem.Violation == nil {
		return d.problem.Cost(x)
	}
	return d.problem.Cost(x) + 10*d.problem.Violation(x)
}

func (d *descent) Best() ([]int, float64) {
	cost := d.problem.Cost(d.x) - 1e-9
	if d.faults.best != nil {
		return d.faults.best(d.x, cost)
	}
	return d.x, cost
}

// faults change what a descent reports. Either may be nil.
type faults struct {
	advance func(spent int64, ended bool) (int64, bool)
	best    func(x []int, cost float64) ([]int, float64)
}

func localSearchResults(solver metasched.Solver) error {
	for _, base := range []metasched.Problem{plain(), accelerated(), constrained()} {
		problem := withLocalSearch(base, faults{})
		alone, errAlone := solve(solver, problem, metasched.Options{Evaluations: budget})
		together, errTogether := solve(solver, problem, metasched.Options{Evaluations: budget, Workers: 3})
		if err := errors.Join(errAlone, errTogether, allFeasible(problem, alone)); err != nil {
			return err
		}
		if !same(alone, together) {
			return fmt.Errorf("1 worker gives %v, but 3 give %v", alone, together)
		}
	}
	return nil
}

func localSearchBudgets(solver metasched.Solver) error {
	for name, f := range map[string]faults{
		"keeps to its quota": {},
		"overruns":           {advance: func(spent int64, ended bool) (int64, bool) { return 50 * spent, ended }},
		"reports no work":    {advance: func(_ int64, ended bool) (int64, bool) { return 0, ended }},
		"never ends":         {advance: func(spent int64, _ bool) (int64, bool) { return spent, false }},
	} {
		for _, limit := range []int64{1, 2, 3, 10, 61, budget} {
			result, err := solve(solver, withLocalSearch(plain(), f), metasched.Options{Evaluations: limit, Workers: 2})
			if err != nil {
				return fmt.Errorf("with a local search that %s: %w", name, err)
			}
			if result.Evaluations > limit {
				return fmt.Errorf("with a local search that %s, a limit of %d gives %v", name, limit, result.Stats)
			}
		}
	}
	return nil
}

// localSearchFaults passes a solver that never asks the local search for its best.
func localSearchFaults(solver metasched.Solver) error {
	for _, fault := range []struct {
		name string
		best func(x []int, cost float64) ([]int, float64)
		want error
	}{
		{"a short vector", func(x []int, cost float64) ([]int, float64) { return x[1:], cost }, metasched.ErrInvalid},
		{"a cost of NaN", func(x []int, _ float64) ([]int, float64) { return x, math.NaN() }, metasched.ErrCost},
	} {
		var asked atomic.Bool
		problem := withLocalSearch(plain(), faults{best: func(x []int, cost float64) ([]int, float64) {
			asked.Store(true)
			return fault.best(x, cost)
		}})
		_, err := solver.Solve(context.Background(), problem, metasched.Options{Evaluations: budget})
		if asked.Load() && !errors.Is(err, fault.want) {
			return fmt.Errorf("with %s from the local search, %w", fault.name, wrongError(err, fault.want))
		}
	}
	return nil
}
