package temporal

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/contrib/temporal/internal/testserver"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/sa"
)

const round, budget = 8, 32

var sizes = slices.Repeat([]int{10}, 6)

func bowl(x []int) (cost float64) {
	for i, v := range x {
		cost += float64((v-i)*(v-i)) / 3
	}
	return cost
}

// search runs a seeded search of a problem that lacks only its sizes and its rounds.
func search(ctx context.Context, p metasched.Problem, costly metasched.Costly) (metasched.Result, error) {
	costly.Batch = round
	p.Sizes, p.Costly = sizes, &costly
	return ga.Solver{}.Solve(ctx, p, metasched.Options{Seed: 1, Workers: round, Evaluations: budget})
}

// assertSameAsLocal compares a result with that of a search that uses no Temporal.
func assertSameAsLocal(t *testing.T, cost func([]int) float64, got metasched.Result) {
	t.Helper()
	want, err := search(t.Context(), metasched.Problem{Cost: cost}, metasched.Costly{})
	require.NoError(t, err)
	assert.Equal(t, want.Elite, got.Elite)
	assert.Equal(t, want.EliteCosts, got.EliteCosts)
	assert.EqualValues(t, budget, got.Evaluations)
}

// stallingWorker has 4 slots, and finishes 10 evaluations. It leaves a file in the directory args[0] for each that it begins.
func stallingWorker(c client.Client, args []string) error {
	var calls atomic.Int64
	w, err := NewWorker(c, testID, func(_ context.Context, x []int) (float64, error) {
		call := calls.Add(1)
		err := os.WriteFile(filepath.Join(args[0], strconv.FormatInt(call, 10)), nil, 0o600)
		if call > 10 {
			time.Sleep(time.Hour)
		}
		return bowl(x), err
	}, worker.Options{MaxConcurrentActivityExecutionSize: 4})
	if err != nil {
		return err
	}
	return w.Run(nil)
}

func TestKillingAWorkerChangesNoAnswer(t *testing.T) {
	t.Parallel()
	s, dir := testserver.Start(t), t.TempDir()
	kill := startChild(t, s, "worker", dir)
	// With one attempt, a loss that counted as a failure would end the search.
	e := newEvaluator(t, s, testID, Options{Attempts: 1, HeartbeatTimeout: 4 * time.Second})
	wait := sync.OnceValues(func() (metasched.Result, error) {
		return search(t.Context(), metasched.Problem{Evaluate: e.Evaluate}, metasched.Costly{PerCall: math.MaxInt})
	})
	go wait() //nolint:errcheck // the second call returns it
	testserver.Await(t, "four stalled slots", func() bool {
		begun, _ := os.ReadDir(dir)
		return len(begun) == 14
	})
	kill()
	var calls tally
	startWorker(t, s, testID, 4, func(_ context.Context, x []int) (float64, error) {
		calls.add(x)
		return bowl(x), nil
	})
	result, err := wait()
	require.NoError(t, err)
	assertSameAsLocal(t, bowl, result)
	assert.Equal(t, budget-10, calls.total())
}

// journalledSearch keeps its journal in args[0], and takes PerCall from args[1].
func journalledSearch(c client.Client, args []string) error {
	e, err := NewEvaluator(c, testID, Options{})
	perCall, parseErr := strconv.Atoi(args[1])
	if err := errors.Join(err, parseErr); err != nil {
		return err
	}
	_, err = search(context.Background(), metasched.Problem{Evaluate: e.Evaluate}, metasched.Costly{Journal: args[0], PerCall: perCall})
	return err
}

func TestAKilledSearchRepeatsOnlyItsChecks(t *testing.T) {
	t.Parallel()
	for _, perCall := range []int{1, math.MaxInt} {
		t.Run(fmt.Sprint("PerCall=", perCall), func(t *testing.T) {
			s, journal := testserver.Start(t), filepath.Join(t.TempDir(), "journal")
			var calls tally
			var begun atomic.Int64
			resumed := make(chan struct{})
			startWorker(t, s, testID, round, func(_ context.Context, x []int) (float64, error) {
				if calls.add(x); begun.Add(1) > 20 {
					<-resumed
				}
				return bowl(x), nil
			})
			kill := startChild(t, s, "search", journal, strconv.Itoa(perCall))
			testserver.Await(t, "the third round", func() bool { return begun.Load() > 21 })
			kill()
			e := newEvaluator(t, s, testID, Options{})
			resume := sync.OnceFunc(func() { close(resumed) })
			result, err := search(t.Context(), metasched.Problem{Evaluate: func(ctx context.Context, xs [][]int) ([]float64, error) {
				time.AfterFunc(200*time.Millisecond, resume)
				return e.Evaluate(ctx, xs)
			}}, metasched.Costly{Journal: journal, PerCall: perCall})
			require.NoError(t, err)
			assertSameAsLocal(t, bowl, result)
			assert.GreaterOrEqual(t, result.Replayed, int64(2*round))
			assert.Len(t, calls.calls, budget)
			assert.LessOrEqual(t, calls.total(), budget+2, "one check of the journal, and one of the server's results")
		})
	}
}

func TestFailuresCountAsInfeasible(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	var sound, failed tally
	startWorker(t, s, testID, round, func(_ context.Context, x []int) (float64, error) {
		if x[0]%3 == 0 {
			failed.add(x)
			panic("diverged")
		}
		sound.add(x)
		return bowl(x), nil
	})
	p := metasched.Problem{Evaluate: newEvaluator(t, s, testID, Options{Attempts: 1}).Evaluate}
	result, err := search(t.Context(), p, metasched.Costly{PerCall: math.MaxInt, Attempts: 1})
	require.NoError(t, err)
	assertSameAsLocal(t, func(x []int) float64 {
		if x[0]%3 == 0 {
			return math.Inf(1)
		}
		return bowl(x)
	}, result)
	assert.Positive(t, result.Failures)
	assert.EqualValues(t, budget-result.Failures, sound.total())
	assert.EqualValues(t, 2*result.Failures, failed.total(), "once in its round and once alone")

	_, err = search(t.Context(), p, metasched.Costly{PerCall: math.MaxInt})
	assert.ErrorContains(t, err, "panic: diverged")
}

func TestACostCanReportAnOutage(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	startWorker(t, s, testID, round, func(_ context.Context, x []int) (float64, error) {
		switch x[0] {
		case 0:
			return 0, nil
		case 1:
			return 0, errors.New("diverged")
		}
		return 0, fmt.Errorf("no licence: %w", metasched.ErrUnavailable)
	})
	e := newEvaluator(t, s, testID, Options{Attempts: 1})
	for _, xs := range [][][]int{{{2}}, {{0}, {1}, {3}}} {
		_, err := e.Evaluate(t.Context(), xs)
		assert.ErrorIs(t, err, metasched.ErrUnavailable)
		assert.ErrorContains(t, err, "no licence")
	}
}

func TestAnOutageMakesNoVectorInfeasible(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e, err := NewEvaluator(&downClient{}, testID, Options{})
		require.NoError(t, err)
		result, err := search(t.Context(), metasched.Problem{Evaluate: e.Evaluate}, metasched.Costly{PerCall: math.MaxInt, Attempts: 1})
		assert.ErrorIs(t, err, metasched.ErrUnavailable)
		assert.Zero(t, result.Failures)
	})
}

func TestSeveralObjectives(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	cost := func(x []int) []float64 { return []float64{bowl(x), -float64(x[0] + x[1])} }
	startWorker(t, s, testID, round, func(_ context.Context, x []int) ([]float64, error) { return cost(x), nil })
	local := ga.MultiProblem{Sizes: sizes, Objectives: 2, Costly: &metasched.Costly{Batch: round, PerCall: math.MaxInt}}
	remote := local
	local.Cost, remote.Evaluate = cost, newEvaluator(t, s, testID, Options{}).EvaluateObjectives
	want, err := ga.NSGA2{}.Solve(t.Context(), local, metasched.Options{Evaluations: budget})
	require.NoError(t, err)
	got, err := ga.NSGA2{}.Solve(t.Context(), remote, metasched.Options{Evaluations: budget})
	require.NoError(t, err)
	want.Stats.Elapsed, got.Stats.Elapsed = 0, 0
	assert.Equal(t, want, got)
}

// BenchmarkSlots reports the share of the time for which 32 slots are busy, in a search of a cost that sleeps for 1 s.
func BenchmarkSlots(b *testing.B) {
	const workers, slots, evaluations = 4, 32, 1024
	for _, batch := range []int{32, 128, 256} {
		b.Run(fmt.Sprint("Batch=", batch), func(b *testing.B) {
			s := testserver.Start(b)
			var calls atomic.Int64
			for range workers {
				startWorker(b, s, testID, slots/workers, func(_ context.Context, x []int) (float64, error) {
					calls.Add(1)
					time.Sleep(time.Second)
					return bowl(x), nil
				})
			}
			problem := metasched.Problem{
				Sizes: slices.Repeat([]int{100}, 50), Evaluate: newEvaluator(b, s, testID, Options{}).Evaluate,
				Costly: &metasched.Costly{Batch: batch, PerCall: math.MaxInt},
			}
			options := metasched.Options{Workers: slots, Evaluations: evaluations}
			for ; b.Loop(); options.Seed++ {
				_, err := ga.Solver{}.Solve(b.Context(), problem, options)
				require.NoError(b, err)
			}
			require.EqualValues(b, b.N*evaluations, calls.Load())
			b.ReportMetric(100*float64(calls.Load())/slots/b.Elapsed().Seconds(), "%ideal")
		})
	}
}

func orderedProblem(e *Evaluator, costly metasched.Costly) metasched.Problem {
	ordered := slices.Repeat([]bool{true}, len(sizes))
	return metasched.Problem{Sizes: sizes, Ordered: ordered, Evaluate: e.Evaluate, Costly: &costly}
}

// The first trial ends only once all the others have.
func TestAnAsyncSearchWaitsForNoSlowTrial(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	var calls tally
	var begun atomic.Int64
	startWorker(t, s, testID, 2, func(_ context.Context, x []int) (float64, error) {
		calls.add(x)
		if begun.Add(1) == 1 {
			testserver.Await(t, "the other trials", func() bool { return calls.total() == budget })
		}
		return bowl(x), nil
	})
	problem := orderedProblem(newEvaluator(t, s, testID, Options{}), metasched.Costly{Async: true})
	result, err := sa.Solver{}.Solve(t.Context(), problem, metasched.Options{Workers: 2, Evaluations: budget})
	require.NoError(t, err)
	assert.EqualValues(t, budget, result.Evaluations)
	assert.Len(t, calls.calls, budget)
	assert.Equal(t, bowl(result.Best), result.Cost)
}

// BenchmarkUnequalTrials gives the share of the time for which 8 slots are busy, over 200 trials. Their times are
// log-normal with a median of 1.5 s, and one in ten takes over 4 s.
func BenchmarkUnequalTrials(b *testing.B) {
	const slots, trials, median, spread = 8, 200, 1500 * time.Millisecond, 0.8
	for _, async := range []bool{false, true} {
		b.Run(fmt.Sprint("Async=", async), func(b *testing.B) {
			s := testserver.Start(b)
			var calls, busy atomic.Int64
			for range 2 {
				startWorker(b, s, testID, slots/2, func(_ context.Context, x []int) (float64, error) {
					rng := rand.New(rand.NewPCG(uint64(calls.Add(1)), 1))
					length := time.Duration(float64(median) * math.Exp(spread*rng.NormFloat64()))
					time.Sleep(length)
					busy.Add(int64(length))
					return bowl(x), nil
				})
			}
			problem := orderedProblem(newEvaluator(b, s, testID, Options{}), metasched.Costly{Async: async})
			options := metasched.Options{Workers: slots, Evaluations: trials}
			for ; b.Loop(); options.Seed++ {
				_, err := sa.Solver{}.Solve(b.Context(), problem, options)
				require.NoError(b, err)
			}
			b.ReportMetric(100*float64(busy.Load())/slots/float64(b.Elapsed()), "%busy")
		})
	}
}
