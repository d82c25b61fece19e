package solvertest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/metasched/metasched"
)

// The checks of what a solver returns: contracts 1, 2, 5, 7 and 8.

func costOfBest(solver metasched.Solver) error {
	for _, problem := range problems() {
		for _, evaluations := range []int64{1, 2, 7, budget} {
			if _, err := solve(solver, problem, metasched.Options{Evaluations: evaluations}); err != nil {
				return fmt.Errorf("with %d evaluations: %w", evaluations, err)
			}
		}
	}
	return nil
}

func warmStarts(solver metasched.Solver) error {
	// No search would find this needle, which lies where the costs around it are high.
	needle := make([]int, len(plain().Sizes))
	for i, size := range plain().Sizes {
		needle[i] = i * 5 % size
	}
	problem := withCost(func(x []int, cost float64) float64 {
		if slices.Equal(x, needle) {
			return -1
		}
		return cost
	})
	for _, evaluations := range []int64{1, budget} {
		starts := [][]int{make([]int, len(needle)), slices.Clone(needle)}
		result, err := solve(solver, problem, metasched.Options{Evaluations: evaluations, Starts: starts})
		if err != nil {
			return err
		}
		if result.Cost != -1 {
			return fmt.Errorf("with %d evaluations the cost is %v, worse than a warm start's -1",
				evaluations, result.Cost)
		}
	}
	return nil
}

func sameForAnyWorkers(solver metasched.Solver) error {
	for _, problem := range problems() {
		var first metasched.Result
		for _, workers := range []int{0, 1, 2, 5} {
			result, err := solve(solver, problem, metasched.Options{Seed: 3, Evaluations: budget, Workers: workers})
			if err != nil {
				return err
			}
			if workers == 0 {
				first = result
			} else if !same(first, result) {
				return fmt.Errorf("0 workers give %v, but %d give %v", first, workers, result)
			}
		}
	}
	return nil
}

func same(a, b metasched.Result) bool {
	return slices.Equal(a.Best, b.Best) && slices.EqualFunc(a.Elite, b.Elite, slices.Equal) &&
		a.Evaluations == b.Evaluations && a.Moves == b.Moves && a.Iterations == b.Iterations && a.Stop == b.Stop
}

func seedMatters(solver metasched.Solver) error {
	// Results may well agree, so what is compared is a checksum of the vectors tried.
	trace := func(seed uint64) (uint64, error) {
		var sum uint64
		_, err := solve(solver, withCost(func(x []int, cost float64) float64 {
			for _, v := range x {
				sum = sum*31 + uint64(v)
			}
			return cost
		}), metasched.Options{Seed: seed, Evaluations: 100})
		return sum, err
	}
	a, errA := trace(0)
	b, errB := trace(1)
	if err := errors.Join(errA, errB); err != nil || a != b {
		return err
	}
	return errors.New("seeds 0 and 1 try the same vectors")
}

func oddCosts(solver metasched.Solver) error {
	for _, odd := range []struct {
		name string
		cost func(x []int, cost float64) float64
	}{
		{"negative", func(_ []int, cost float64) float64 { return cost - 1000 }},
		{"zero", func([]int, float64) float64 { return 0 }},
		{"equal", func([]int, float64) float64 { return 7 }},
		{"tiny", func(_ []int, cost float64) float64 { return cost * 1e-310 }},
		{"huge", func(_ []int, cost float64) float64 { return math.MaxFloat64 * math.Tanh(cost-14) }},
		{"mostly infeasible", func(x []int, cost float64) float64 {
			if x[0] == 0 || x[1] != 1 {
				return math.Inf(1)
			}
			return cost
		}},
	} {
		if _, err := solve(solver, withCost(odd.cost), metasched.Options{Evaluations: budget}); err != nil {
			return fmt.Errorf("with %s costs: %w", odd.name, err)
		}
	}
	return nil
}

func badCosts(solver metasched.Solver) error {
	for _, bad := range []struct {
		cost float64
		from int64 // the call from which Cost returns it
		want error
	}{
		{math.Inf(1), 1, metasched.ErrInfeasible},
		{math.NaN(), 1, metasched.ErrCost},
		{math.NaN(), 200, metasched.ErrCost},
		{math.Inf(-1), 200, metasched.ErrCost},
	} {
		var calls atomic.Int64
		problem := withCost(func(_ []int, cost float64) float64 {
			if calls.Add(1) >= bad.from {
				return bad.cost
			}
			return cost
		})
		_, err := solver.Solve(context.Background(), problem, metasched.Options{Evaluations: budget})
		if calls.Load() >= bad.from && !errors.Is(err, bad.want) {
			return fmt.Errorf("with costs of %v from call %d on, %w", bad.cost, bad.from, wrongError(err, bad.want))
		}
	}
	return nil
}

func onePoint(solver metasched.Solver) error {
	for _, sizes := range [][]int{nil, {1, 1, 1}} {
		problem := metasched.Problem{Sizes: sizes, Cost: func([]int) float64 { return 4 }}
		result, err := solve(solver, problem, metasched.Options{Evaluations: budget})
		if err != nil {
			return err
		}
		if result.Evaluations != 1 {
			return fmt.Errorf("a space of sizes %v took %d evaluations, want 1", sizes, result.Evaluations)
		}
	}
	return nil
}

func badInput(solver metasched.Solver) error {
	good := plain()
	for _, bad := range []struct {
		name    string
		problem metasched.Problem
		options metasched.Options
	}{
		{"a nil Cost", metasched.Problem{Sizes: []int{2}}, metasched.Options{}},
		{"a size of 0", metasched.Problem{Sizes: []int{2, 0}, Cost: good.Cost}, metasched.Options{}},
		{"negative Workers", good, metasched.Options{Workers: -1}},
		{"a negative Time", good, metasched.Options{Time: -time.Second}},
		{"negative Evaluations", good, metasched.Options{Evaluations: -1}},
		{"a negative Stall", good, metasched.Options{Stall: -1}},
		{"a Target of NaN", good, metasched.Options{Target: new(math.NaN())}},
		{"a short warm start", good, metasched.Options{Starts: [][]int{{0}}}},
		{"a warm start out of range", good, metasched.Options{Starts: [][]int{slices.Clone(good.Sizes)}}},
	} {
		_, err := solver.Solve(context.Background(), bad.problem, bad.options)
		if !errors.Is(err, metasched.ErrInvalid) {
			return fmt.Errorf("with %s %w", bad.name, wrongError(err, metasched.ErrInvalid))
		}
	}
	return nil
}

// noState runs the same search twice in turn and twice at once. State that is kept
// between calls shows as a difference, or to the race detector.
func noState(solver metasched.Solver) error {
	var results [4]metasched.Result
	var errs [4]error
	search := func(k int) {
		errs[k] = check{run: func(solver metasched.Solver) (err error) {
			results[k], err = solve(solver, plain(), metasched.Options{Evaluations: 300})
			return err
		}}.verify(solver)
	}
	search(0)
	search(1)
	var group sync.WaitGroup
	group.Go(func() { search(2) })
	search(3)
	group.Wait()
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	for _, result := range results[1:] {
		if !same(results[0], result) {
			return fmt.Errorf("one call gives %v, and an equal call %v", results[0], result)
		}
	}
	return nil
}
