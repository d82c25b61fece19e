package solvertest

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/metasched/metasched"
)

// The checks of what a solver leaves behind: contract 6.

func memory(solver metasched.Solver) error {
	for _, problem := range problems() {
		for _, evaluations := range []int64{1, budget} {
			sizes := slices.Clone(problem.Sizes)
			start := make([]int, len(sizes))
			result, err := solve(solver, problem, metasched.Options{Evaluations: evaluations, Starts: [][]int{start}})
			if err != nil {
				return err
			}
			if !slices.Equal(problem.Sizes, sizes) || slices.Max(start) != 0 {
				return errors.New("the problem's Sizes or a warm start was modified")
			}
			vectors := append([][]int{start, problem.Sizes, result.Best}, result.Elite...)
			for k, x := range vectors {
				if slices.ContainsFunc(vectors[:k], func(y []int) bool { return &x[0] == &y[0] }) {
					return errors.New("a vector of the result shares memory with another or with an input")
				}
			}
		}
	}
	return nil
}

func goroutines(solver metasched.Solver) error {
	before := runtime.NumGoroutine()
	for range 5 {
		if _, err := solve(solver, plain(), metasched.Options{Evaluations: 300, Workers: 4}); err != nil {
			return err
		}
	}
	// A goroutine that has been waited for still takes a moment to exit.
	for wait := time.Microsecond; runtime.NumGoroutine() > before; wait *= 2 {
		if wait > time.Second/2 {
			return fmt.Errorf("%d goroutines outlive the calls", runtime.NumGoroutine()-before)
		}
		time.Sleep(wait)
	}
	return nil
}

func panics(solver metasched.Solver) (err error) {
	const message = "solvertest: a deliberate panic"
	var calls atomic.Int64
	defer func() {
		if value := recover(); value != message && calls.Load() >= 100 {
			err = fmt.Errorf("Cost panicked, but the caller recovered %v", value)
		}
	}()
	_, err = solver.Solve(context.Background(), withCost(func(_ []int, cost float64) float64 {
		if calls.Add(1) >= 100 {
			panic(message)
		}
		return cost
	}), metasched.Options{Evaluations: budget, Workers: 3})
	return err
}
