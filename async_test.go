package metasched_test

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/testproblem"
	"github.com/metasched/metasched/internal/vector"
	"github.com/metasched/metasched/sa"
)

// A bench runs trials of unequal lengths on synctest's clock. They are log-normal, with a median of a minute.
type bench struct {
	tally
	lock          sync.Mutex
	busy          time.Duration
	running, most int
	longest       time.Duration // 0 means no limit
}

func (b *bench) trial(ctx context.Context, x []int) error {
	rng := rand.New(rand.NewPCG(vector.Hash(x), 1))
	length := time.Duration(float64(time.Minute) * math.Exp(0.8*rng.NormFloat64()))
	length = min(length, cmp.Or(b.longest, length))
	b.lock.Lock()
	b.busy += length
	b.running++
	b.most = max(b.most, b.running)
	b.lock.Unlock()
	defer func() {
		b.lock.Lock()
		defer b.lock.Unlock()
		b.running--
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(length):
		return b.note(ctx, x)
	}
}

// What keeps the share below 1 is the end of a search, when it waits for its last trials.
func TestAsyncKeepsUnequalWorkersBusy(t *testing.T) {
	const workers, trials, seeds = 8, 200, 4
	problems := []metasched.Problem{dials(), tasks(), testproblem.Grid(4)}
	for _, solver := range fiveSolvers {
		synctest.Test(t, func(t *testing.T) {
			busy := func(settings metasched.Costly) (share float64) {
				for _, plain := range problems {
					for seed := range uint64(seeds) {
						b := new(bench)
						options := metasched.Options{Seed: seed, Evaluations: trials, Workers: workers}
						result := solve(t, solver, testproblem.Batched(plain, settings, b.trial), options)
						assert.Equal(t, []int{trials, 0, workers}, []int{b.total, b.repeats(), b.most})
						share += float64(b.busy) / float64(workers*result.Elapsed) / float64(seeds*len(problems))
					}
				}
				return share
			}
			share := busy(metasched.Costly{Async: true})
			assert.Greater(t, share, 0.85, solver.name)
			if *fullTable {
				inRounds := busy(metasched.Costly{Batch: workers})
				t.Logf("%s: %.0f%% busy, and %.0f%% in rounds of 8", solver.name, 100*share, 100*inRounds)
			}
		})
	}
}

func TestAsyncGivesTheBestOfAllItsTrials(t *testing.T) {
	constrained := dials()
	constrained.Violation = func(x []int) float64 { return float64(max(x[0]+x[1]-900, 0)) }
	for _, plain := range []metasched.Problem{tasks(), constrained} {
		for _, solver := range allSolvers {
			synctest.Test(t, func(t *testing.T) {
				b, settings := new(bench), metasched.Costly{Async: true, Journal: journalPath(t)}
				result := solve(t, solver, testproblem.Batched(plain, settings, b.trial), metasched.Options{Evaluations: 70, Workers: 5})
				lowest := math.Inf(1)
				for _, trial := range readJournal(t, settings.Journal).Trials {
					require.Equal(t, plain.Cost(trial.Vector), trial.Cost)
					lowest = min(lowest, trial.Cost)
				}
				assert.Equal(t, []float64{lowest, lowest}, []float64{result.Cost, plain.Cost(result.Best)}, solver.name)
				assert.Equal(t, []int{70, 70, 0}, []int{int(result.Evaluations), b.total, b.repeats()}, solver.name)
				assert.LessOrEqual(t, b.most, 5, solver.name)
			})
		}
	}
}

func TestAsyncLosesLittleQuality(t *testing.T) {
	for _, c := range []struct {
		plain  metasched.Problem
		trials int64
	}{{dials(), 48}, {testproblem.Grid(6), 1000}, {testproblem.Seating(30), 1000}} {
		synctest.Test(t, func(t *testing.T) {
			total := func(async bool) (sum float64) {
				for seed := range uint64(12) {
					problem := testproblem.Batched(c.plain, metasched.Costly{Async: async}, new(bench).trial)
					sum += solve(t, sa.Solver{}, problem, metasched.Options{Seed: seed, Evaluations: c.trials, Workers: 8}).Cost
				}
				return sum
			}
			async, rounds := total(true), total(false)
			t.Logf("%.3g, and %.3g in rounds", async, rounds)
			assert.Less(t, async, 1.5*rounds)
		})
	}
}

func TestAsyncWithOneWorkerIsRepeatable(t *testing.T) {
	problem, options := testproblem.Batched(dials(), metasched.Costly{Async: true}, nil), metasched.Options{Evaluations: 40}
	for _, solver := range fiveSolvers {
		assert.Equal(t, answer(solve(t, solver, problem, options)), answer(solve(t, solver, problem, options)), solver.name)
	}
}

func TestAnAsyncSearchThatIsInterruptedAgainAndAgainFinishes(t *testing.T) {
	for _, solver := range fiveSolvers {
		synctest.Test(t, func(t *testing.T) {
			b := &bench{longest: 110 * time.Second} // a run has time for its check, and for one more trial
			settings := metasched.Costly{Async: true, Journal: journalPath(t)}
			options := metasched.Options{Evaluations: 100, Workers: 8}
			runs := 0
			for err := context.DeadlineExceeded; err != nil; runs++ {
				require.ErrorIs(t, err, context.DeadlineExceeded)
				require.Less(t, runs, 50)
				ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute)
				_, err = solver.Solve(ctx, testproblem.Batched(dials(), settings, b.trial), options)
				cancel()
			}
			assert.Greater(t, runs, 3, solver.name)
			assert.Len(t, b.calls, 100, solver.name)
			assert.Len(t, readJournal(t, settings.Journal).Trials, 100, solver.name)
			assert.Less(t, b.repeats(), runs, "at most the check of each run, in %s", solver.name)
		})
	}
}

// synctest fails a test that leaves a goroutine behind.
func TestAsyncWaitsForItsCallsHoweverItEnds(t *testing.T) {
	ends := map[string]func(*metasched.Options) (fault func() error){
		"target": func(o *metasched.Options) func() error { o.Target = new(100.0); return nil },
		"time":   func(o *metasched.Options) func() error { o.Time = 5 * time.Minute; return nil },
		"stall":  func(o *metasched.Options) func() error { o.Stall = 3; return nil },
		"error":  func(*metasched.Options) func() error { return func() error { return errCrashed } },
		"panic":  func(*metasched.Options) func() error { return func() error { panic(errCrashed) } },
	}
	for name, end := range ends {
		synctest.Test(t, func(t *testing.T) {
			b, settings := new(bench), metasched.Costly{Async: true, Journal: journalPath(t)}
			options := metasched.Options{Evaluations: 500, Workers: 8}
			fault := end(&options)
			var calls atomic.Int64
			problem := testproblem.Batched(dials(), settings, func(ctx context.Context, x []int) error {
				if calls.Add(1) == 20 && fault != nil {
					return fault()
				}
				return b.trial(ctx, x)
			})
			if name == "panic" {
				assert.PanicsWithValue(t, errCrashed, func() { _, _ = sa.Solver{}.Solve(t.Context(), problem, options) })
			} else {
				result, err := sa.Solver{}.Solve(t.Context(), problem, options)
				assert.Equal(t, name == "error", err != nil, name)
				assert.EqualValues(t, b.total, result.Evaluations, name)
			}
			assert.Zero(t, b.running, name)
			assert.Less(t, b.total, 100, name)
			assert.Len(t, readJournal(t, settings.Journal).Trials, b.total, name)
		})
	}
}

func TestAsyncEndsInASmallSpaceAndWorksInLittleMemory(t *testing.T) {
	for _, solver := range fiveSolvers {
		synctest.Test(t, func(t *testing.T) {
			options := metasched.Options{Evaluations: 300, Workers: 8}
			small := testproblem.Batched(testproblem.Seating(4), metasched.Costly{Async: true}, new(bench).trial)
			assert.EqualValues(t, 24, solve(t, solver, small, options).Evaluations, solver.name)

			cramped := testproblem.Batched(tasks(), metasched.Costly{Async: true, Memory: 5000}, new(bench).trial)
			result := solve(t, solver, cramped, options)
			assert.EqualValues(t, 300, result.Evaluations, solver.name)
			assert.Equal(t, tasks().Cost(result.Best), result.Cost, solver.name)
		})
	}
}
