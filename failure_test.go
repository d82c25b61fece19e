package metasched_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/internal/testproblem"
)

func TestAFailureNamesItsVectorAndKeepsTheCallsUnderWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls atomic.Int64
		var failed string
		problem := testproblem.Batched(tasks(), metasched.Costly{Journal: journalPath(t)}, func(ctx context.Context, x []int) error {
			if calls.Add(1) == 1 {
				time.Sleep(time.Second)
				failed = fmt.Sprint(x)
				return errCrashed
			}
			time.Sleep(time.Minute)
			return ctx.Err()
		})
		options := metasched.Options{Workers: 8, Evaluations: 100}
		result, err := ga.Solver{}.Solve(t.Context(), problem, options)
		require.ErrorIs(t, err, errCrashed)
		assert.ErrorContains(t, err, failed)
		assert.Equal(t, []int64{8, 7}, []int64{calls.Load(), result.Evaluations})
		assert.Equal(t, tasks().Cost(result.Best), result.Cost)

		resumed := solve(t, ga.Solver{}, problem, options)
		assert.EqualValues(t, 7, resumed.Replayed)
		assert.Equal(t, answer(solve(t, ga.Solver{}, testproblem.Batched(tasks(), metasched.Costly{}, nil), options)), answer(resumed))
	})
}

func TestAnOutageEndsTheSearchAndCondemnsNoVector(t *testing.T) {
	settings, options := metasched.Costly{Journal: journalPath(t), Attempts: 3}, metasched.Options{Evaluations: 100}
	var calls atomic.Int64
	problem := testproblem.Batched(tasks(), settings, func(context.Context, []int) error {
		if calls.Add(1) == 40 {
			return fmt.Errorf("no route: %w", metasched.ErrUnavailable)
		}
		return nil
	})
	result, err := ga.Solver{}.Solve(t.Context(), problem, options)
	require.ErrorIs(t, err, metasched.ErrUnavailable)
	assert.Equal(t, []int64{40, 39, 0}, []int64{calls.Load(), result.Evaluations, result.Failures})
	unbroken := solve(t, ga.Solver{}, testproblem.Batched(tasks(), metasched.Costly{}, nil), options)
	assert.Equal(t, answer(unbroken), answer(solve(t, ga.Solver{}, problem, options)))
}

// Ctrl-C kills a cost's subprocesses a moment before it ends the context.
func TestErrorsJustBeforeAnInterruptAreNoFailures(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		settings, options := metasched.Costly{Journal: journalPath(t), Attempts: 1}, metasched.Options{Evaluations: 100, Workers: 8}
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second+10*time.Millisecond, cancel)
		killed := testproblem.Batched(tasks(), settings, func(context.Context, []int) error { time.Sleep(time.Second); return errCrashed })
		result, err := ga.Solver{}.Solve(ctx, killed, options)
		require.ErrorIs(t, err, context.Canceled)
		assert.Zero(t, result.Failures)
		assert.Zero(t, solve(t, ga.Solver{}, testproblem.Batched(tasks(), settings, nil), options).Replayed)
	})
}

func TestAVectorGetsItsAttemptsHoweverCallsAreCut(t *testing.T) {
	options := metasched.Options{Evaluations: 200, Workers: 3}
	sound := solve(t, ga.Solver{}, testproblem.Batched(tasks(), metasched.Costly{}, nil), options)
	for _, perCall := range []int{1, 5, math.MaxInt} {
		for attempts, wantFailures := range map[int]bool{2: true, 3: false} {
			// Some vectors fail in company, and twice alone.
			var alone tally
			problem := testproblem.Batched(tasks(), metasched.Costly{PerCall: perCall, Attempts: attempts}, nil)
			evaluate := problem.Evaluate
			problem.Evaluate = func(ctx context.Context, xs [][]int) ([]float64, error) {
				if !slices.ContainsFunc(xs, func(x []int) bool { return x[0] == 1 }) {
					return evaluate(ctx, xs)
				}
				if len(xs) == 1 && alone.note(ctx, xs[0]) == nil && alone.of(xs[0]) > 2 {
					return evaluate(ctx, xs)
				}
				return make([]float64, len(xs)), errCrashed
			}
			result := solve(t, ga.Solver{}, problem, options)
			assert.Equal(t, attempts*len(alone.calls), alone.total)
			if wantFailures {
				assert.EqualValues(t, len(alone.calls), result.Failures)
			} else {
				assert.Equal(t, answer(sound), answer(result))
			}
		}
	}
}

func TestJournalledFailuresAreTriedAgainOnlyWithoutAttempts(t *testing.T) {
	settings := metasched.Costly{Journal: journalPath(t), Attempts: 1, Unchecked: true}
	options := metasched.Options{Evaluations: 50}
	flaky := func(_ context.Context, x []int) error {
		if x[0] == 0 {
			return errCrashed
		}
		return nil
	}
	first := solve(t, ga.Solver{}, testproblem.Batched(tasks(), settings, flaky), options)
	require.Positive(t, first.Failures)
	assert.Equal(t, first.Failures, solve(t, ga.Solver{}, testproblem.Batched(tasks(), settings, nil), options).Failures)

	settings.Attempts = 0
	mended := solve(t, ga.Solver{}, testproblem.Batched(tasks(), settings, nil), options)
	assert.Zero(t, mended.Failures)

	settings.Attempts = 1
	assert.Equal(t, answer(mended), answer(solve(t, ga.Solver{}, testproblem.Batched(tasks(), settings, flaky), options)))
}

func TestAJournalInWhichNothingSucceededHoldsBackNoSearch(t *testing.T) {
	for _, async := range []bool{false, true} {
		settings := metasched.Costly{Journal: journalPath(t), Attempts: 1, Async: async}
		options := metasched.Options{Evaluations: 50}
		down := func(context.Context, []int) error { return errCrashed }
		_, err := ga.Solver{}.Solve(t.Context(), testproblem.Batched(tasks(), settings, down), options)
		assert.ErrorIs(t, err, metasched.ErrInfeasible)
		assert.ErrorIs(t, err, errCrashed)

		mended := solve(t, ga.Solver{}, testproblem.Batched(tasks(), settings, nil), options)
		settings.Journal = ""
		assert.Equal(t, answer(solve(t, ga.Solver{}, testproblem.Batched(tasks(), settings, nil), options)), answer(mended))
		assert.Zero(t, mended.Replayed)
	}
}

func TestTheEndOfTheContextIsNoFailure(t *testing.T) {
	for _, solver := range allSolvers {
		for attempts := range 2 {
			synctest.Test(t, func(t *testing.T) {
				options := metasched.Options{Evaluations: 400, Workers: 5}
				problem := testproblem.Batched(tasks(), metasched.Costly{Journal: journalPath(t), Attempts: attempts}, func(ctx context.Context, _ []int) error {
					select {
					case <-ctx.Done():
						return errCrashed // as from a child process that the context has killed
					case <-time.After(time.Second):
						return nil
					}
				})
				ctx, cancel := context.WithTimeout(t.Context(), 30500*time.Millisecond)
				defer cancel()
				cut, err := solver.Solve(ctx, problem, options)
				require.ErrorIs(t, err, context.DeadlineExceeded, solver.name)
				assert.Equal(t, metasched.StopContext, cut.Stop, solver.name)

				resumed := solve(t, solver, problem, options)
				assert.Equal(t, cut.Evaluations, resumed.Replayed, solver.name)
				assert.Equal(t, answer(solve(t, solver, testproblem.Batched(tasks(), metasched.Costly{}, nil), options)), answer(resumed), solver.name)
			})
		}
	}
}

func TestBadResultsEndTheSearchAndAreNotJournalled(t *testing.T) {
	for want, bad := range map[string]struct {
		spoil func([]float64) []float64
		kept  int64
	}{
		"gave NaN":                {func(c []float64) []float64 { c[3] = math.NaN(); return c }, 7},
		"gave -Inf":               {func(c []float64) []float64 { c[0] = math.Inf(-1); return c }, 7},
		"gave 7 results, want 8":  {func(c []float64) []float64 { return c[1:] }, 0},
		"gave 16 results, want 8": {func(c []float64) []float64 { return append(c, c...) }, 0},
	} {
		sound := testproblem.Batched(tasks(), metasched.Costly{Journal: journalPath(t), PerCall: 8, Attempts: 3}, nil)
		problem := sound
		problem.Evaluate = func(ctx context.Context, xs [][]int) ([]float64, error) {
			costs, err := sound.Evaluate(ctx, xs)
			return bad.spoil(costs), err
		}
		result, err := ga.Solver{}.Solve(t.Context(), problem, ample)
		assert.ErrorIs(t, err, metasched.ErrCost)
		assert.ErrorContains(t, err, want)
		assert.Equal(t, bad.kept, result.Evaluations)
		assert.Equal(t, bad.kept, solve(t, ga.Solver{}, sound, metasched.Options{Evaluations: 32}).Replayed)
	}
}

func TestAPanicReachesTheCallerAndReleasesTheJournal(t *testing.T) {
	for _, solver := range allSolvers {
		var calls atomic.Int64
		problem := testproblem.Batched(tasks(), metasched.Costly{Journal: journalPath(t)}, func(context.Context, []int) error {
			if calls.Add(1) == 100 {
				panic("out of licences")
			}
			return nil
		})
		options := metasched.Options{Evaluations: 200, Workers: 4}
		assert.PanicsWithValue(t, "out of licences", func() { _, _ = solver.Solve(t.Context(), problem, options) })
		finished := calls.Load() - 1
		assert.Equal(t, finished, solve(t, solver, problem, options).Replayed, solver.name)
	}
}
