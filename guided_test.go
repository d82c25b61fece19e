package metasched_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/testproblem"
	"github.com/metasched/metasched/sa"
)

// The tests of costly searches that a model guides. examples/lab/tuning measures their quality.

func medianCost(t *testing.T, solver metasched.Solver, problem metasched.Problem, trials int64) float64 {
	t.Helper()
	costs := make([]float64, 5)
	for seed := range costs {
		costs[seed] = solve(t, solver, problem, metasched.Options{Seed: uint64(seed), Evaluations: trials}).Cost
	}
	slices.Sort(costs)
	return costs[len(costs)/2]
}

func TestEverySolverLearnsFromItsTrials(t *testing.T) {
	for _, solver := range fiveSolvers {
		assert.Less(t, medianCost(t, solver, testproblem.Batched(dials(), metasched.Costly{}, nil), 96), 20.0, solver.name)
	}
}

func TestAGuidedSearchResumesExactlyWithAnyWorkers(t *testing.T) {
	for _, solver := range librarySolvers {
		problem := testproblem.Batched(dials(), metasched.Costly{Journal: journalPath(t)}, nil)
		solve(t, solver, problem, metasched.Options{Evaluations: 29, Workers: 3})
		resumed := solve(t, solver, problem, metasched.Options{Evaluations: 90, Workers: 5})
		fresh := solve(t, solver, testproblem.Batched(dials(), metasched.Costly{}, nil), metasched.Options{Evaluations: 90})
		assert.Equal(t, answer(fresh), answer(resumed), solver.name)
		assert.EqualValues(t, 29, resumed.Replayed, solver.name)
	}
}

// A wide valley has a floor of 1, and a narrower one far from it a floor of 0. Moves of one position do not link them.
func TestARestartFindsAnotherValley(t *testing.T) {
	problem := metasched.Problem{Sizes: []int{1000, 1000, 1000}, Ordered: []bool{true, true, true}, Costly: &metasched.Costly{Batch: 1}}
	problem.Cost = func(x []int) float64 {
		var wide, narrow float64
		for _, v := range x {
			wide += math.Pow(float64(v-250)/1000, 2)
			narrow += math.Pow(float64(v-800)/1000, 2)
		}
		return min(1+4*wide, 25*narrow)
	}
	found := 0
	for seed := range uint64(8) {
		options := metasched.Options{Seed: seed, Evaluations: 400, Target: new(0.1), Starts: [][]int{{250, 250, 250}}}
		if solve(t, sa.Solver{}, problem, options).Stop == metasched.StopTarget {
			found++
		}
	}
	t.Logf("found with %d of 8 seeds", found)
	assert.GreaterOrEqual(t, found, 6)
}

func TestNoTrialHasAViolation(t *testing.T) {
	violations := map[string]func(x []int) float64{
		"half":     func(x []int) float64 { return float64(max(x[0]+x[1]-900, 0)) },
		"corner":   func(x []int) float64 { return float64(max(x[0]+x[1]+x[2]-30, 0)) },
		"equation": func(x []int) float64 { return math.Abs(float64(x[0] + x[1] - 800)) },
	}
	for name, violation := range violations {
		for _, solver := range allSolvers[:len(librarySolvers)] {
			plain := dials()
			plain.Violation = violation
			problem := testproblem.Batched(plain, metasched.Costly{}, func(_ context.Context, x []int) error {
				assert.Zero(t, violation(x))
				return nil
			})
			result := solve(t, solver, problem, metasched.Options{Evaluations: 40, Starts: [][]int{{999, 999, 999, 0}}})
			assert.EqualValues(t, 40, result.Evaluations, "%s, %s", solver.name, name)
		}
	}
}

func TestACostlySearchWithNothingFeasibleMakesNoTrial(t *testing.T) {
	for _, ordered := range [][]bool{nil, dials().Ordered} {
		plain := dials()
		plain.Ordered = ordered
		plain.Violation = func(x []int) float64 { return 1 + math.Abs(float64(x[0]-400)) }
		for _, solver := range fiveSolvers {
			var seen tally
			result, err := solver.Solve(t.Context(), testproblem.Batched(plain, metasched.Costly{}, seen.note), ample)
			require.ErrorIs(t, err, metasched.ErrInfeasible, solver.name)
			assert.Equal(t, []int{0, 400}, []int{seen.total, result.LeastViolating[0]}, solver.name)
		}
	}
}

func TestAGuidedSearchKeepsToTheProblemsFuncs(t *testing.T) {
	even := func(_ *rand.Rand, x []int) { x[0] -= x[0] % 2 }
	repaired, moved := dials(), dials()
	repaired.Repair = even
	moved.Init = func(rng *rand.Rand, x []int) { copy(x, []int{2 * rng.IntN(500), 0, 0, 0}) }
	moved.Neighbor = func(rng *rand.Rand, x []int) { x[rng.IntN(3)] = 2 * rng.IntN(500) }
	for _, plain := range []metasched.Problem{repaired, moved} {
		solve(t, sa.Solver{}, testproblem.Batched(plain, metasched.Costly{}, func(_ context.Context, x []int) error {
			assert.Zero(t, x[0]%2)
			return nil
		}), metasched.Options{Evaluations: 100})
	}

	for _, solver := range fiveSolvers {
		calls, faulty := 0, dials()
		faulty.Repair = func(_ *rand.Rand, x []int) {
			calls++
			if calls == 100 {
				x[0] = -1
			}
		}
		_, err := solver.Solve(t.Context(), testproblem.Batched(faulty, metasched.Costly{}, nil), metasched.Options{Evaluations: 100})
		assert.ErrorIs(t, err, metasched.ErrInvalid, solver.name)
	}
}

func TestAGuidedSearchTakesAnyCostsAndSizes(t *testing.T) {
	costs := map[string]func(cost float64) float64{
		"flat":     func(float64) float64 { return 7 },
		"huge":     func(cost float64) float64 { return (cost/1200 - 1) * math.MaxFloat64 },
		"tiny":     func(cost float64) float64 { return cost * math.SmallestNonzeroFloat64 },
		"steep":    func(cost float64) float64 { return math.Exp(cost / 4) },
		"two":      func(cost float64) float64 { return math.Floor(cost / 700) },
		"mostly ∞": func(cost float64) float64 { return cost / math.Max(math.Floor(500/(cost+1)), 0) },
	}
	for name, change := range costs {
		plain := withCost(dials(), change)
		result := solve(t, sa.Solver{}, testproblem.Batched(plain, metasched.Costly{}, nil), metasched.Options{Evaluations: 80})
		assert.EqualValues(t, 80, result.Evaluations, name)
		assert.Equal(t, plain.Cost(result.Best), result.Cost, name)
	}

	odd := metasched.Problem{
		Sizes: []int{1, 2, math.MaxInt, math.MaxInt}, Ordered: []bool{true, true, true, false},
		Cost: func(x []int) float64 { return float64(x[2]) }, Costly: &metasched.Costly{Batch: 100},
	}
	assert.Zero(t, solve(t, sa.Solver{}, odd, metasched.Options{Evaluations: 300}).Cost)

	small := metasched.Problem{Sizes: []int{5, 4, 3}, Ordered: []bool{true, true, false}, Cost: sum, Costly: &metasched.Costly{}}
	for _, solver := range fiveSolvers {
		result := solve(t, solver, small, ample)
		assert.Equal(t, []any{int64(60), metasched.StopFinished}, []any{result.Evaluations, result.Stop}, solver.name)
	}
}

func TestACostlySearchNeedsABudget(t *testing.T) {
	for _, solver := range allSolvers {
		var seen tally
		_, err := solver.Solve(t.Context(), testproblem.Batched(tasks(), metasched.Costly{}, seen.note), metasched.Options{Stall: 5})
		assert.ErrorIs(t, err, metasched.ErrInvalid, solver.name)
		assert.ErrorContains(t, err, "Options.Evaluations and Options.Time are both 0", solver.name)
		assert.Zero(t, seen.total, solver.name)
	}
}

// BenchmarkChoosing times the choice of each of 200 trials of 20 settings, after so many trials.
func BenchmarkChoosing(b *testing.B) {
	const settings, timed = 20, 200
	problem := metasched.Problem{
		Sizes: slices.Repeat([]int{1000}, settings), Ordered: slices.Repeat([]bool{true}, settings),
		Costly: &metasched.Costly{Batch: 1},
	}
	for _, before := range []int{100, 1000, 4000} {
		b.Run(fmt.Sprint("after=", before), func(b *testing.B) {
			var times []time.Time
			problem.Cost = func(x []int) (cost float64) {
				times = append(times, time.Now())
				for i, v := range x {
					cost += math.Abs(float64(v-41*i)) + 30*math.Sin(float64(v)/20)
				}
				return cost
			}
			for b.Loop() {
				times = nil
				solve(b, sa.Solver{}, problem, metasched.Options{Evaluations: int64(before + timed + 1)})
			}
			var longest time.Duration
			for k := before; k < before+timed; k++ {
				longest = max(longest, times[k+1].Sub(times[k]))
			}
			b.ReportMetric(times[before+timed].Sub(times[before]).Seconds()*1000/timed, "ms/trial")
			b.ReportMetric(longest.Seconds()*1000, "ms-longest")
		})
	}
}

func TestACostlyProblemWhoseOnlyVectorIsRefusedIsInfeasible(t *testing.T) {
	for _, solver := range allSolvers {
		for _, sizes := range [][]int{{}, {1, 1}} {
			for _, async := range []bool{false, true} {
				problem := metasched.Problem{
					Sizes:     sizes,
					Ordered:   slices.Repeat([]bool{async}, len(sizes)),
					Cost:      func([]int) float64 { return 0 },
					Violation: func([]int) float64 { return 1 },
					Costly:    &metasched.Costly{Async: async},
				}
				_, err := solver.Solve(t.Context(), problem, metasched.Options{Evaluations: 10})
				assert.ErrorIs(t, err, metasched.ErrInfeasible, solver.name)
			}
		}
	}
}
