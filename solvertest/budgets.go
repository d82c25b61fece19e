package solvertest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"github.com/metasched/metasched"
)

// The checks of when a solver stops: contracts 3 and 4.

// ample is a budget that a solver uses up only if it ignores another limit.
const ample = 200_000

func limits(solver metasched.Solver) error {
	flat := withCost(func([]int, float64) float64 { return 1 })
	for _, limit := range []struct {
		problem metasched.Problem
		options metasched.Options
		want    metasched.Stop
	}{
		{plain(), metasched.Options{Evaluations: budget}, metasched.StopEvaluations},
		{plain(), metasched.Options{Evaluations: ample, Time: time.Nanosecond}, metasched.StopTime},
		{plain(), metasched.Options{Evaluations: 100 * ample, Time: 5 * time.Millisecond}, metasched.StopTime},
		{plain(), metasched.Options{Evaluations: ample, Target: new(14.0)}, metasched.StopTarget},
		{flat, metasched.Options{Evaluations: ample, Stall: 3}, metasched.StopStall},
	} {
		result, err := solve(solver, limit.problem, limit.options)
		if err != nil {
			return fmt.Errorf("%v: %w", limit.want, err)
		}
		if result.Stop != limit.want && result.Stop != metasched.StopFinished {
			return fmt.Errorf("the result's Stop is %q, want %q", result.Stop, limit.want)
		}
		if limit.want != metasched.StopEvaluations && result.Evaluations >= limit.options.Evaluations {
			return fmt.Errorf("the search used all its evaluations, want it to end on %q", limit.want)
		}
	}
	return nil
}

func endedContext(solver metasched.Solver) error {
	for _, after := range []int64{0, 100} {
		ctx, cancel := context.WithCancel(context.Background())
		var calls atomic.Int64
		problem := withCost(func(_ []int, cost float64) float64 {
			if calls.Add(1) == after {
				cancel()
			}
			return cost
		})
		if after == 0 {
			cancel()
		}
		result, err := solver.Solve(ctx, problem, metasched.Options{Evaluations: ample})
		ended := ctx.Err() != nil
		cancel()
		switch {
		case !ended:
		case !errors.Is(err, context.Canceled):
			return fmt.Errorf("cancelled after %d calls of Cost, %w", after, wrongError(err, context.Canceled))
		case result.Stop != metasched.StopContext || calls.Load() > ample/10:
			return fmt.Errorf("cancelled after %d calls of Cost, it made %d and ended with %q",
				after, calls.Load(), result.Stop)
		}
		if err := consistent(plain(), result); err != nil {
			return fmt.Errorf("cancelled after %d calls of Cost: %w", after, err)
		}
	}
	return nil
}

func evaluations(solver metasched.Solver) error {
	for _, problem := range problems() {
		for _, limit := range []int64{1, 2, 3, 10, 61, budget} {
			var calls atomic.Int64
			counted := problem
			counted.Cost = func(x []int) float64 {
				calls.Add(1)
				return problem.Cost(x)
			}
			options := metasched.Options{Evaluations: limit, Workers: 2}
			result, err := solver.Solve(context.Background(), counted, options)
			if err != nil {
				return err
			}
			if result.Evaluations != calls.Load() {
				return fmt.Errorf("the result's Evaluations is %d, but Cost was called %d times",
					result.Evaluations, calls.Load())
			}
			if spent := result.Evaluations + result.Moves/int64(len(problem.Sizes)); spent > limit {
				return fmt.Errorf("%d evaluations and %d moves exceed the limit of %d",
					result.Evaluations, result.Moves, limit)
			}
		}
	}
	return nil
}

func progress(solver metasched.Solver) error {
	for _, problem := range problems() {
		var busy, overlapped atomic.Bool
		var reports []metasched.Stats
		note := func(stats metasched.Stats) {
			if !busy.CompareAndSwap(false, true) {
				overlapped.Store(true)
				return
			}
			reports = append(reports, stats)
			busy.Store(false)
		}
		result, err := solve(solver, problem, metasched.Options{Evaluations: budget, Workers: 3, Progress: note})
		switch {
		case err != nil:
			return err
		case overlapped.Load():
			return errors.New("two goroutines called Progress at once")
		}
		if err := oneStream(reports, result); err != nil {
			return err
		}
	}
	return nil
}

// oneStream checks that progress reports never go back, and end with the result.
func oneStream(reports []metasched.Stats, result metasched.Result) error {
	last := metasched.Stats{Cost: math.Inf(1)}
	for _, now := range reports {
		countsFall := now.Evaluations < last.Evaluations || now.Moves < last.Moves || now.Iterations < last.Iterations
		if last.Stop != 0 || now.Cost > last.Cost || now.Elapsed < last.Elapsed || countsFall {
			return fmt.Errorf("the report %q follows %q, want one stream", now, last)
		}
		last = now
	}
	if len(reports) == 0 || last.Stop != result.Stop || last.Cost != result.Cost {
		return fmt.Errorf("the last of %d reports is not the result, %v", len(reports), result.Stats)
	}
	return nil
}
