package metasched_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/hybrid"
	"github.com/metasched/metasched/internal/testproblem"
	"github.com/metasched/metasched/sa"
	"github.com/metasched/metasched/solvertest"
)

var errCrashed = errors.New("the simulator crashed")

// ample is a budget that a test is not meant to use up.
var ample = metasched.Options{Evaluations: 20_000}

func tasks() metasched.Problem { return testproblem.Makespan(20, 4, 1) }

// A tally counts how often each vector is evaluated.
type tally struct {
	mu    sync.Mutex
	calls map[string]int
	total int
}

func (c *tally) note(_ context.Context, x []int) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.calls == nil {
		c.calls = map[string]int{}
	}
	c.calls[fmt.Sprint(x)]++
	c.total++
	return nil
}

func (c *tally) of(x []int) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.calls[fmt.Sprint(x)]
}

func (c *tally) repeats() int { return c.total - len(c.calls) }

// answer is what must be the same however a search is run.
func answer(r metasched.Result) string {
	return fmt.Sprint(r.Elite, r.EliteCosts, r.Evaluations, r.Failures, r.Iterations, r.Stop)
}

func solve(tb testing.TB, solver metasched.Solver, problem metasched.Problem, options metasched.Options) metasched.Result {
	tb.Helper()
	result, err := solver.Solve(tb.Context(), problem, options)
	require.NoError(tb, err)
	return result
}

func TestCostlyContracts(t *testing.T) {
	for _, solver := range allSolvers {
		t.Run(solver.name, func(t *testing.T) { solvertest.CheckExtras(t, solver.Solver, solvertest.Costly) })
	}
}

// A round that is not full leaves workers idle. The problems are so small that the searches converge early.
func TestRoundsAreFullOfNewVectors(t *testing.T) {
	problems := map[string]metasched.Problem{
		"free": testproblem.Knapsack(18, 1), "position": testproblem.Seating(9), "order": testproblem.Sorting(9),
		"tour": testproblem.Grid(4), "violation": testproblem.Quotas(),
	}
	for _, solver := range append(slices.Clone(fiveSolvers), named{"Then", hybrid.Then(sa.Solver{}, aco.Solver{}, sa.Solver{})}) {
		for name, plain := range problems {
			var seen tally
			calls, problem := 0, testproblem.Batched(plain, metasched.Costly{PerCall: math.MaxInt}, seen.note)
			evaluate := problem.Evaluate
			problem.Evaluate = func(ctx context.Context, xs [][]int) ([]float64, error) { calls++; return evaluate(ctx, xs) }
			solve(t, solver, problem, metasched.Options{Evaluations: 100 * 32})
			assert.Equal(t, []int{100 * 32, 0}, []int{seen.total, seen.repeats()}, "%s, %s", solver.name, name)
			most := 100
			if plain.Violation != nil { // a place stays empty if no variation of its vector is feasible
				most = 103
			}
			assert.LessOrEqual(t, calls, most, "%s, %s", solver.name, name)
		}
	}
}

// The clock is synctest's, so the times are counts of waves of calls. Uneven calls finish in any order.
func TestWorkersShareARound(t *testing.T) {
	for _, solver := range fiveSolvers {
		synctest.Test(t, func(t *testing.T) {
			search := func(workers int, pause func() time.Duration) metasched.Result {
				problem := testproblem.Batched(tasks(), metasched.Costly{}, func(context.Context, []int) error { time.Sleep(pause()); return nil })
				return solve(t, solver, problem, metasched.Options{Evaluations: 640, Workers: workers})
			}
			even := func() time.Duration { return time.Second }
			alone := search(1, even)
			assert.Equal(t, 640*time.Second, alone.Elapsed)
			assert.Equal(t, 40*time.Second, search(16, even).Elapsed, solver.name)
			assert.Equal(t, 20*time.Second, search(32, even).Elapsed, solver.name)
			assert.Equal(t, answer(alone), answer(search(7, func() time.Duration { return rand.N(time.Hour) })), solver.name)
		})
	}
}

func TestATimeLimitBeginsNoMoreCalls(t *testing.T) {
	for _, solver := range librarySolvers {
		synctest.Test(t, func(t *testing.T) {
			problem := testproblem.Batched(tasks(), metasched.Costly{}, func(context.Context, []int) error { time.Sleep(time.Second); return nil })
			result := solve(t, solver, problem, metasched.Options{Time: 99500 * time.Millisecond, Workers: 4})
			assert.Equal(t, 100*time.Second, result.Elapsed, solver.name)
			assert.Equal(t, metasched.StopTime, result.Stop, solver.name)
			assert.EqualValues(t, 1, solve(t, solver, problem, metasched.Options{Time: 1}).Evaluations, solver.name)
		})
	}
}

func TestASmallSpaceIsSeenOnceAndEnds(t *testing.T) {
	sorted := testproblem.Makespan(6, 4, 1)
	sorted.Repair = func(_ *rand.Rand, x []int) { slices.Sort(x) }
	limits := []metasched.Options{{Evaluations: 20_000}, {Time: time.Hour}}
	for _, space := range []struct {
		problem metasched.Problem
		size    int
	}{
		{testproblem.Makespan(5, 3, 1), 243}, {testproblem.Seating(5), 120}, {testproblem.Sorting(5), 120}, {testproblem.Grid(2), 24},
		{testproblem.Seating(2), 2}, {testproblem.Makespan(3, 1, 1), 1}, {sorted, 84}, // 9 choose 3
	} {
		for _, solver := range librarySolvers {
			for _, options := range limits {
				var seen tally
				result := solve(t, solver, testproblem.Batched(space.problem, metasched.Costly{}, seen.note), options)
				assert.Equal(t, metasched.StopFinished, result.Stop, solver.name)
				assert.Zero(t, seen.repeats(), solver.name)
				if space.problem.Repair == nil {
					assert.Equal(t, space.size, seen.total, solver.name)
				} else { // it leads to some vectors very rarely
					assert.InDelta(t, space.size, seen.total, 4, solver.name)
				}
			}
		}
	}
}

func TestTheLastVectorOfASpaceEndsTheSearchAtOnce(t *testing.T) {
	result := solve(t, ga.Solver{}, testproblem.Batched(testproblem.Seating(4), metasched.Costly{}, nil), ample)
	assert.Less(t, result.Iterations, int64(2))
}

func TestASolverThatProposesNothingNewEnds(t *testing.T) {
	x := make([]int, 20)
	for name, step := range map[string]func(*metasched.Run){
		"Evaluate": func(run *metasched.Run) { run.Evaluate(x) },
		"Cost":     func(run *metasched.Run) { run.Problem().Cost(x); run.Count(1, 0) },
		"Count":    func(run *metasched.Run) { run.Count(1, 0) },
		"Next":     func(run *metasched.Run) { run.Next() },
		"Sub": func(run *metasched.Run) {
			_, _ = run.Sub(searcher(func(*metasched.Run) error { return nil }), metasched.Phase{})
		},
	} {
		result := solve(t, searcher(func(run *metasched.Run) error {
			for !run.Stopped() {
				step(run)
			}
			return nil
		}), testproblem.Batched(tasks(), metasched.Costly{}, nil), metasched.Options{Starts: [][]int{x}, Evaluations: 100})
		assert.Equal(t, metasched.StopFinished, result.Stop, name)
		assert.EqualValues(t, 1, result.Evaluations, name)
	}
}

func TestAPhaseThatFindsNothingNewLeavesTheBudgetToTheNext(t *testing.T) {
	x := make([]int, 20)
	stuck := searcher(func(run *metasched.Run) error {
		for run.Next() {
			run.Evaluate(x)
		}
		return nil
	})
	result := solve(t, hybrid.Then(stuck, stuck, stuck, ga.Solver{}), testproblem.Batched(tasks(), metasched.Costly{}, nil), metasched.Options{Evaluations: 100, Starts: [][]int{x}})
	assert.EqualValues(t, 100, result.Evaluations)
}

func TestStartsTargetAndStall(t *testing.T) {
	plain, start := testproblem.Fenced()
	plain.NewWalker = func([]int) metasched.Walker { panic("a costly search uses no walker") }
	for _, solver := range librarySolvers {
		var seen tally
		problem, starts := testproblem.Batched(plain, metasched.Costly{}, seen.note), [][]int{make([]int, 40), start, start}
		result := solve(t, solver, problem, metasched.Options{Starts: starts, Evaluations: 1})
		assert.Equal(t, []any{start, 2}, []any{result.Best, seen.total}, solver.name)

		result = solve(t, solver, problem, metasched.Options{Starts: starts, Target: new(4.0), Evaluations: 20_000})
		assert.Equal(t, metasched.StopTarget, result.Stop, solver.name)
	}
	flat := metasched.Problem{Sizes: plain.Sizes, Cost: func([]int) float64 { return 1 }, Costly: &metasched.Costly{}}
	for _, solver := range append(slices.Clone(fiveSolvers), named{"Then", hybrid.Then(ga.Solver{}, sa.Solver{})}) {
		assert.Equal(t, metasched.StopStall, solve(t, solver, flat, metasched.Options{Stall: 2, Evaluations: 20_000}).Stop, solver.name)
	}
}

func TestASlowCostIsTreatedLikeEvaluate(t *testing.T) {
	plain := tasks()
	plain.Costly = &metasched.Costly{PerCall: 8}
	options := metasched.Options{Evaluations: 500, Workers: 3}
	want := solve(t, sa.Solver{}, testproblem.Batched(tasks(), metasched.Costly{}, nil), options)
	assert.Equal(t, answer(want), answer(solve(t, sa.Solver{}, plain, options)))
}

func TestProgressCountsDistinctVectors(t *testing.T) {
	for _, solver := range allSolvers {
		var seen tally
		before := math.Inf(1)
		solve(t, solver, testproblem.Batched(tasks(), metasched.Costly{}, seen.note), metasched.Options{Evaluations: 700, Progress: func(s metasched.Stats) {
			require.EqualValues(t, seen.total, s.Evaluations, solver.name)
			require.LessOrEqual(t, s.Cost, before, solver.name)
			before = s.Cost
		}})
	}
}

func TestBadCostlyProblemsAreRefused(t *testing.T) {
	both := testproblem.Batched(tasks(), metasched.Costly{}, nil)
	both.Cost = tasks().Cost
	with := func(c metasched.Costly) metasched.Problem { return testproblem.Batched(tasks(), c, nil) }
	for want, problem := range map[string]metasched.Problem{
		"are both set":           both,
		"so is Problem.Evaluate": {Sizes: []int{2}},
		"Costly.Batch is -1":     with(metasched.Costly{Batch: -1}),
		"Costly.Batch is 100001": with(metasched.Costly{Batch: 100_001}),
		"Costly.PerCall is -1":   with(metasched.Costly{PerCall: -1}),
		"Costly.Attempts is -1":  with(metasched.Costly{Attempts: -1}),
		"Costly.Memory is -1":    with(metasched.Costly{Memory: -1}),
	} {
		_, err := ga.Solver{}.Solve(t.Context(), problem, metasched.Options{})
		assert.ErrorIs(t, err, metasched.ErrInvalid)
		assert.ErrorContains(t, err, want)
	}
}

func TestEvaluateSeesNoBadVector(t *testing.T) {
	for _, solver := range allSolvers {
		for _, plain := range []metasched.Problem{tasks(), testproblem.Grid(4), testproblem.Seating(4)} {
			for _, sound := range []int{0, 20, 45, 70} {
				repairs := 0
				plain.Repair = func(_ *rand.Rand, x []int) {
					if repairs++; repairs > sound && repairs%3 == 0 {
						x[0] = -1
					}
				}
				problem := testproblem.Batched(plain, metasched.Costly{}, func(_ context.Context, x []int) error {
					require.NoError(t, plain.Check(x))
					return nil
				})
				if _, err := solver.Solve(t.Context(), problem, ample); repairs > sound+2 {
					assert.ErrorIs(t, err, metasched.ErrInvalid, solver.name)
				}
			}
		}
	}
}

// wrappers change a phase's problem so that its costs are 1000 higher.
var wrappers = map[string]func(*metasched.Problem){
	"Cost": func(p *metasched.Problem) {
		cost := p.Cost
		p.Cost = func(x []int) float64 { return cost(x) + 1000 }
	},
	"Evaluate": func(p *metasched.Problem) {
		evaluate := p.Evaluate
		p.Evaluate = func(ctx context.Context, xs [][]int) ([]float64, error) {
			costs, err := evaluate(ctx, xs)
			for k := range costs {
				costs[k] += 1000
			}
			return costs, err
		}
	},
	"a new Problem": func(p *metasched.Problem) {
		cost := p.Cost
		*p = metasched.Problem{Sizes: p.Sizes, Cost: func(x []int) float64 { return cost(x) + 1000 }}
	},
}

func TestAPhaseThatWrapsTheProblemKeepsTableAndJournal(t *testing.T) {
	for name, change := range wrappers {
		var phase metasched.Result
		solver := searcher(func(run *metasched.Run) (err error) {
			if _, err = run.Sub(ga.Solver{}, metasched.Phase{Share: 0.25}); err == nil && !run.Stopped() {
				phase, err = run.Sub(wrapper{ga.Solver{}, change}, metasched.Phase{Starts: run.Elite()})
			}
			return err
		})
		var seen tally
		problem := testproblem.Batched(tasks(), metasched.Costly{Journal: journalPath(t), Unchecked: true}, seen.note)
		first := solve(t, solver, problem, metasched.Options{Evaluations: 400, Workers: 4})
		assert.Equal(t, tasks().Cost(phase.Best)+1000, phase.Cost, name)
		assert.Equal(t, answer(first), answer(solve(t, solver, problem, metasched.Options{Evaluations: 400})), name)
		assert.Equal(t, []int{400, 0}, []int{seen.total, seen.repeats()}, name)
	}
}

// The budget ends within the phase, whose calls reach the run in any order.
func TestAWrappedPhaseEvaluatesTheSameVectorsWithAnyWorkers(t *testing.T) {
	solver := hybrid.Then(wrapper{ga.Solver{}, func(p *metasched.Problem) {
		cost := p.Cost
		p.Cost = func(x []int) float64 { time.Sleep(rand.N(time.Hour)); return cost(x) }
	}})
	synctest.Test(t, func(t *testing.T) {
		var alone, together tally
		solve(t, solver, testproblem.Batched(tasks(), metasched.Costly{}, alone.note), metasched.Options{Evaluations: 48})
		solve(t, solver, testproblem.Batched(tasks(), metasched.Costly{}, together.note), metasched.Options{Evaluations: 48, Workers: 32})
		assert.Equal(t, alone.calls, together.calls)
	})
}

func TestAFailureEndsAPhaseThatSeesOnlyCost(t *testing.T) {
	for name, change := range wrappers {
		var calls atomic.Int64
		problem := testproblem.Batched(tasks(), metasched.Costly{}, func(context.Context, []int) error {
			if calls.Add(1) == 50 {
				return errCrashed
			}
			return nil
		})
		result, err := hybrid.Then(wrapper{sa.Solver{}, change}).Solve(t.Context(), problem, metasched.Options{Time: time.Hour})
		assert.ErrorIs(t, err, errCrashed, name)
		assert.Equal(t, []any{metasched.StopError, int64(49)}, []any{result.Stop, result.Evaluations}, name)
	}
}

func TestConcurrentCallsOfCostShareOneEvaluation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var seen tally
		problem := testproblem.Batched(tasks(), metasched.Costly{}, func(ctx context.Context, x []int) error {
			time.Sleep(time.Second)
			return seen.note(ctx, x)
		})
		var unscored atomic.Int64
		solve(t, searcher(func(run *metasched.Run) error {
			run.Evaluate(slices.Repeat([]int{1}, 20))
			run.Parallel(16, func(k int) {
				x := append(make([]int, 19), k%4)
				if cost := run.Problem().Cost(x); math.IsInf(cost, 1) {
					unscored.Add(1)
				} else {
					assert.Equal(t, tasks().Cost(x), cost)
				}
			})
			return nil
		}), problem, metasched.Options{Workers: 16, Evaluations: 4})
		assert.Equal(t, []int{4, 0, 4}, []int{seen.total, seen.repeats(), int(unscored.Load())})
	})
}
