package ga_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/internal/proptest"
)

var errTrial = errors.New("the trial crashed")

// batched returns p with an Evaluate in place of its Cost. A call fails if before, which may be nil, does.
func batched(p ga.MultiProblem, settings metasched.Costly, before func(ctx context.Context, xs [][]int) error) ga.MultiProblem {
	cost := p.Cost
	p.Cost, p.Costly = nil, &settings
	p.Evaluate = func(ctx context.Context, xs [][]int) (costs [][]float64, err error) {
		if before != nil {
			if err := before(ctx, xs); err != nil {
				return nil, err
			}
		}
		for _, x := range xs {
			costs = append(costs, cost(x))
			clear(x) // which an Evaluate may do
		}
		return costs, nil
	}
	return p
}

func distinct(xs [][]int) [][]int {
	return slices.CompactFunc(slices.SortedFunc(slices.Values(xs), slices.Compare), slices.Equal)
}

func TestACostlyFrontIsThatOfAllThatWasEvaluatedOnce(t *testing.T) {
	proptest.Check(t, func(rt *rapid.T) {
		problem := drawMultiProblem(rt)
		settings := metasched.Costly{Batch: rapid.IntRange(0, 20).Draw(rt, "batch"), PerCall: rapid.IntRange(0, 9).Draw(rt, "per call")}
		options := metasched.Options{Seed: rapid.Uint64().Draw(rt, "seed"), Evaluations: rapid.Int64Range(1, 200).Draw(rt, "evaluations"), Workers: 3}
		var seen [][]int
		front, err := ga.NSGA2{}.Solve(t.Context(), batched(recording(problem, &seen), settings, nil), options)
		require.Equal(rt, len(front.Costs) == 0, err != nil, err)
		require.Equal(rt, frontOf(problem, seen), front.Costs)
		for k, x := range front.Vectors {
			require.Equal(rt, problem.Cost(x), front.Costs[k])
		}
		require.Len(rt, distinct(seen), len(seen))
		require.Len(rt, seen, int(front.Stats.Evaluations))
		require.LessOrEqual(rt, front.Stats.Evaluations, options.Evaluations)

		problem.Costly, options.Workers = &settings, 1
		again, _ := ga.NSGA2{}.Solve(t.Context(), problem, options)
		require.Equal(rt, timeless(front), timeless(again), "with Cost and one worker")
	})
}

func TestACostlySearchEndsWhenItFindsNothingNew(t *testing.T) {
	problem := arrangement(metasched.ShapeOrder, 5, 1)
	front := solve(t, ga.NSGA2{}, batched(problem, metasched.Costly{}, nil), metasched.Options{Evaluations: 20_000})
	assert.Equal(t, frontOfAllPermutations(problem), front.Costs)
	assert.Equal(t, metasched.StopFinished, front.Stats.Stop)
	assert.EqualValues(t, 120, front.Stats.Evaluations)
	assert.Less(t, front.Stats.Iterations, int64(6), "known vectors are varied, so rounds of 32 stay full")

	problem = plane(2, 100)
	problem.Repair = func(_ *rand.Rand, x []int) { x[0] %= 7 }
	front = solve(t, ga.NSGA2{}, batched(problem, metasched.Costly{}, nil), metasched.Options{Evaluations: 20_000})
	assert.Len(t, front.Costs, 7)
	assert.Equal(t, metasched.StopFinished, front.Stats.Stop)
}

func TestAGenerationIsOneRound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		problem, _ := knapsack(20, 1)
		problem.Violation = nil
		slow := func(context.Context, [][]int) error { time.Sleep(time.Second); return nil }
		for _, c := range []struct {
			solver   ga.NSGA2
			settings metasched.Costly
			workers  int
			rounds   time.Duration
		}{
			{ga.NSGA2{}, metasched.Costly{}, 16, 60},
			{ga.NSGA2{}, metasched.Costly{Batch: 96, PerCall: math.MaxInt}, 1, 10},
			{ga.NSGA2{Population: 48}, metasched.Costly{Batch: 96, PerCall: math.MaxInt}, 1, 20},
		} {
			front := solve(t, c.solver, batched(problem, c.settings, slow), metasched.Options{Evaluations: 960, Workers: c.workers})
			assert.Equal(t, c.rounds*time.Second, front.Stats.Elapsed)
		}
		front := solve(t, ga.NSGA2{}, batched(problem, metasched.Costly{}, slow), metasched.Options{Time: 50 * time.Second})
		assert.EqualValues(t, 50, front.Stats.Evaluations, "the time limit ends a round")
	})
}

// The problem has a constraint, warm starts, and vectors whose trials always crash.
func TestNSGA2ResumesFromAnyPartOfItsJournal(t *testing.T) {
	problem, _ := knapsack(20, 1)
	path := filepath.Join(t.TempDir(), "journal")
	run := func(journal string, evaluations int64) (ga.Front, int64) {
		var seen [][]int
		crash := func(_ context.Context, xs [][]int) error {
			if slices.ContainsFunc(xs, func(x []int) bool { return sum(x[:3]) == 3 }) {
				return errTrial
			}
			return nil
		}
		front := solve(t, ga.NSGA2{}, batched(recording(problem, &seen), metasched.Costly{Journal: journal, Attempts: 2, PerCall: 3}, crash),
			metasched.Options{Seed: 5, Evaluations: evaluations, Workers: 4, Starts: [][]int{make([]int, 20)}})
		replayed := front.Stats.Replayed
		assert.LessOrEqual(t, len(seen), int(evaluations-replayed)+1, "with the check of the journal")
		front.Stats.Replayed = 0
		return timeless(front), replayed
	}
	want, _ := run("", 300)
	require.Positive(t, want.Stats.Failures)

	run(path, 111)
	got, replayed := run(path, 300)
	assert.Equal(t, want, got, "after a smaller budget")
	assert.EqualValues(t, 111, replayed)

	whole, err := os.ReadFile(path)
	require.NoError(t, err)
	const record = 3 + 2*8 + 5 // bytes: the vector, its costs, a flag and a checksum
	for lost := 0; lost <= len(whole); lost += 331 {
		require.NoError(t, os.WriteFile(path, whole[:len(whole)-lost], 0o666))
		got, replayed := run(path, 300)
		assert.Equal(t, want, got, "with %d bytes lost", lost)
		assert.EqualValues(t, max(300-(lost+record-1)/record, 0), replayed)
	}
}

func TestAnInterruptedNSGA2KeepsItsFrontAndResumes(t *testing.T) {
	problem, _ := knapsack(20, 2)
	options := metasched.Options{Evaluations: 400, Workers: 4}
	want := solve(t, ga.NSGA2{}, batched(problem, metasched.Costly{}, nil), options)
	for _, cause := range []error{errTrial, context.Canceled} {
		settings := metasched.Costly{Journal: filepath.Join(t.TempDir(), "journal"), Unchecked: true}
		ctx, cancel := context.WithCancel(t.Context())
		var seen [][]int
		var calls atomic.Int64
		counted := recording(problem, &seen)
		front, err := ga.NSGA2{}.Solve(ctx, batched(counted, settings, func(ctx context.Context, _ [][]int) error {
			if calls.Add(1) != 150 {
				return ctx.Err()
			}
			if errors.Is(cause, context.Canceled) {
				cancel()
			}
			return cause
		}), options)
		cancel()
		require.ErrorIs(t, err, cause)
		assert.Equal(t, frontOf(problem, seen), front.Costs)

		front = solve(t, ga.NSGA2{}, batched(counted, settings, nil), options)
		assert.Equal(t, want.Vectors, front.Vectors)
		assert.Len(t, seen, 400)
	}
}

func TestAJournalIsReleasedAfterAPanicAndRefusedForOtherObjectives(t *testing.T) {
	settings := metasched.Costly{Journal: filepath.Join(t.TempDir(), "journal")}
	problem := plane(2, 100)
	assert.PanicsWithValue(t, "from Evaluate", func() {
		panics := func(context.Context, [][]int) error { panic("from Evaluate") }
		_, _ = ga.NSGA2{}.Solve(t.Context(), batched(problem, settings, panics), metasched.Options{Workers: 4, Evaluations: 10})
	})
	solve(t, ga.NSGA2{}, batched(problem, settings, nil), metasched.Options{Evaluations: 10})

	problem.Objectives = 3
	front, err := ga.NSGA2{}.Solve(t.Context(), batched(problem, settings, nil), metasched.Options{Evaluations: 20_000})
	assert.ErrorIs(t, err, metasched.ErrJournal)
	assert.ErrorContains(t, err, "values 2, want values 3")
	assert.Zero(t, front)
}

func TestACostlyNSGA2NamesWhatWentWrong(t *testing.T) {
	answer := func(costs [][]float64, err error) func(context.Context, [][]int) ([][]float64, error) {
		return func(context.Context, [][]int) ([][]float64, error) { return costs, err }
	}
	type call struct {
		ga.NSGA2
		ga.MultiProblem
	}
	for _, c := range []struct {
		kind  error
		text  string
		spoil func(*call)
	}{
		{metasched.ErrInvalid, "are both set", func(c *call) { c.Cost = plane(2, 10).Cost }},
		{metasched.ErrInvalid, "Costly.Batch is -1", func(c *call) { c.Costly.Batch = -1 }},
		{metasched.ErrInvalid, "has -1 at", func(c *call) { c.Init = func(_ *rand.Rand, x []int) { x[0] = -1 } }},
		{metasched.ErrInvalid, "has 10 at", func(c *call) { c.Mutate = func(_ *rand.Rand, x, _ []int, i int) { x[i] = 10 } }},
		{metasched.ErrCost, "0 results, want 1", func(c *call) { c.Evaluate = answer(nil, nil) }},
		{metasched.ErrCost, "1 values, want 2", func(c *call) { c.Evaluate = answer([][]float64{{1}}, nil) }},
		{metasched.ErrCost, "NaN", func(c *call) { c.Evaluate = answer([][]float64{{1, math.NaN()}}, nil) }},
		{metasched.ErrCost, "Violation returned -1", func(c *call) { c.Violation = func([]int) float64 { return -1 } }},
		{errTrial, "crashed", func(c *call) { c.Evaluate = answer(nil, errTrial) }},
		{metasched.ErrInfeasible, "10 of 10 evaluations failed", func(c *call) { c.Evaluate, c.Costly.Attempts = answer(nil, errTrial), 2 }},
	} {
		spoilt := call{MultiProblem: batched(plane(2, 10), metasched.Costly{}, nil)}
		c.spoil(&spoilt)
		_, err := spoilt.Solve(t.Context(), spoilt.MultiProblem, metasched.Options{Evaluations: 20_000})
		assert.ErrorIs(t, err, c.kind, c.text)
		assert.ErrorContains(t, err, c.text)
	}
}

func TestACostlyNSGA2NeedsABudget(t *testing.T) {
	_, err := ga.NSGA2{}.Solve(t.Context(), batched(plane(2, 10), metasched.Costly{}, nil), metasched.Options{})
	assert.ErrorIs(t, err, metasched.ErrInvalid)
}

func TestNSGA2StartsFromEarlierResultsOfTheSameCost(t *testing.T) {
	problem, _ := knapsack(20, 1)
	settings := metasched.Costly{Journal: filepath.Join(t.TempDir(), "journal")}
	var seen [][]int
	counted := recording(problem, &seen)
	solve(t, ga.NSGA2{}, batched(counted, settings, nil), metasched.Options{Evaluations: 200})
	journal, err := metasched.ReadJournal(settings.Journal)
	require.NoError(t, err)

	earlier := slices.Clone(seen)
	for _, settings := range []metasched.Costly{{Known: journal.Trials}, settings} {
		seen = slices.Clone(earlier)
		front := solve(t, ga.NSGA2{}, batched(counted, settings, nil), metasched.Options{Seed: 1, Evaluations: 50})
		assert.Equal(t, frontOf(problem, seen), front.Costs)
		assert.Len(t, seen, 200+1+50)
		assert.False(t, slices.ContainsFunc(seen, func(x []int) bool { return problem.Violation(x) > 0 }))
	}

	changed := problem
	changed.Cost = func(x []int) []float64 { return []float64{problem.Cost(x)[0], 0.5} }
	_, err = ga.NSGA2{}.Solve(t.Context(), batched(changed, settings, nil), metasched.Options{Evaluations: 200})
	assert.ErrorIs(t, err, metasched.ErrJournal)

	oneCost := metasched.Costly{Known: []metasched.Trial{{Vector: make([]int, 20), Cost: 1}}}
	_, err = ga.NSGA2{}.Solve(t.Context(), batched(problem, oneCost, nil), metasched.Options{Evaluations: 1})
	assert.ErrorContains(t, err, "Costly.Known[0] has the costs [1], want 2")
}

func TestAnAsyncNSGA2WaitsForNoSlowTrial(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		problem, _ := knapsack(20, 1)
		var calls atomic.Int64
		uneven := func(context.Context, [][]int) error {
			time.Sleep(time.Second)
			if calls.Add(1)%32 == 0 {
				time.Sleep(8 * time.Second)
			}
			return nil
		}
		var seen [][]int
		settings := metasched.Costly{Async: true, Journal: filepath.Join(t.TempDir(), "journal")}
		costly := batched(recording(problem, &seen), settings, uneven)
		front := solve(t, ga.NSGA2{}, costly, metasched.Options{Evaluations: 630, Workers: 8})
		assert.Less(t, front.Stats.Elapsed, 110*time.Second, "the ideal is 98 s")
		assert.Equal(t, frontOf(problem, seen), front.Costs)

		front = solve(t, ga.NSGA2{}, costly, metasched.Options{Evaluations: 700, Workers: 8})
		assert.Equal(t, []int64{700, 630}, []int64{front.Stats.Evaluations, front.Stats.Replayed})
		assert.Equal(t, frontOf(problem, seen), front.Costs)
	})
}
