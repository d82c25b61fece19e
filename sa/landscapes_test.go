package sa_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/longtest"
	"github.com/metasched/metasched/internal/testproblem"
	"github.com/metasched/metasched/sa"
)

func TestShapesAndConstraints(t *testing.T) {
	testproblem.CheckShapesAndConstraints(t, sa.Solver{}, 0.02)
}

func TestAnnealingBeatsDescent(t *testing.T) {
	longtest.Only(t)
	descent := sa.Solver{Reheats: new(0), Cooling: func(_, _, _ float64) float64 { return 0 }}
	// A spin glass, which has local optima everywhere.
	const n = 60
	rng, couplings := rand.New(rand.NewPCG(1, 1)), make([]float64, n*n)
	for k := range couplings {
		couplings[k] = rng.NormFloat64()
	}
	problem := metasched.Problem{Sizes: slices.Repeat([]int{2}, n), Cost: func(x []int) (sum float64) {
		for i, a := range x {
			for j, b := range x[:i] {
				sum += couplings[i*n+j] * float64(2*(a^b)-1)
			}
		}
		return sum
	}}
	assert.Less(t, testproblem.MeanCost(t, sa.Solver{Reheats: new(0)}, problem, 30_000), 1.03*testproblem.MeanCost(t, descent, problem, 30_000))
}

func TestFormerPartnersMakeToursQuick(t *testing.T) {
	longtest.Only(t)
	assert.Less(t, testproblem.MeanCost(t, sa.Solver{}, testproblem.Grid(10), 50_000), 0.015)
}

func TestPenaltiesDoNotSpoilCalibration(t *testing.T) {
	graded, own := testproblem.Quotas(), testproblem.Quotas()
	own.Violation, own.Cost = nil, func(x []int) float64 { return graded.Cost(x) + 1e6*graded.Violation(x) }
	for _, problem := range []metasched.Problem{graded, own} {
		assert.Less(t, coolingCalls(t, sa.Solver{}, problem, 20_000)[0].start, 0.05, "the largest step of the cost itself is 0.06")
		assert.Less(t, testproblem.MeanCost(t, sa.Solver{}, problem, 20_000), 0.01)
	}
}

func TestAWarmStartDoesNotSpoilCalibration(t *testing.T) {
	problem := testproblem.Makespan(40, 4, 1)
	temperature := func(starts ...[]int) (first float64, best []int) {
		result, err := sa.Solver{Cooling: func(start, end, progress float64) float64 {
			if first == 0 {
				first = start
			}
			return sa.Geometric(start, end, progress)
		}}.Solve(t.Context(), problem, metasched.Options{Starts: starts})
		require.NoError(t, err)
		return first, result.Best
	}
	cold, best := temperature()
	warm, _ := temperature(best)
	assert.InDelta(t, 0, math.Log(warm/cold), math.Log(3))
}

func TestViolationAloneIsAnnealed(t *testing.T) {
	problem := testproblem.Queens(20)
	problem.Violation, problem.Cost = problem.Cost, func([]int) float64 { return 0 }
	result, err := sa.Solver{}.Solve(t.Context(), problem, metasched.Options{Evaluations: 200_000, Target: new(0.0)})
	require.NoError(t, err)
	assert.Zero(t, problem.Violation(result.Best))
}

func TestAWalkerMustKnowItsViolation(t *testing.T) {
	problem := metasched.Problem{
		Sizes: []int{2}, Cost: func(x []int) float64 { return float64(x[0]) + 0.9 }, Violation: func([]int) float64 { return 0 },
		NewWalker: func(x []int) metasched.Walker { return &optimist{x} },
	}
	_, err := sa.Solver{}.Solve(t.Context(), problem, metasched.Options{})
	assert.ErrorContains(t, err, "want a ConstrainedWalker")
	assert.ErrorContains(t, sa.CheckWalker(problem, 1, 10), "want a ConstrainedWalker")

	problem.Violation = func(x []int) float64 { return float64(x[0]) }
	problem.NewWalker = func(x []int) metasched.Walker { return &shortSighted{optimist{x}} }
	assert.ErrorContains(t, sa.CheckWalker(problem, 1, 10), "its proposed violation is")
}

// shortSighted takes its present violation for that of its move.
type shortSighted struct{ optimist }

func (w *shortSighted) Violation() (current, proposed float64) {
	return float64(w.x[0]), float64(w.x[0])
}

// stuck is a walker that finds no move.
type stuck struct{ optimist }

func (*stuck) Propose(*rand.Rand) (float64, bool) { return 0, false }

func TestACheckThatComparesNothingFails(t *testing.T) {
	problem := metasched.Problem{
		Sizes: []int{2}, Cost: func(x []int) float64 { return float64(x[0]) + 0.9 },
		NewWalker: func(x []int) metasched.Walker { return &stuck{optimist{x}} },
	}
	assert.ErrorContains(t, sa.CheckWalker(problem, 1, 100), "nothing was compared")
}

func TestAnnealKeepsToAViolation(t *testing.T) {
	best, _, err := sa.Anneal(t.Context(), sa.Solver{}, sa.Problem[float64]{
		Cost:      func(x float64) float64 { return x * x },
		Violation: func(x float64) float64 { return max(3-x, 0) },
		Neighbor:  func(rng *rand.Rand, x float64) float64 { return x + rng.NormFloat64() },
	}, metasched.Options{})
	require.NoError(t, err)
	assert.InDelta(t, 3.025, best, 0.025)
}

func TestFewCallsFollowTheEnd(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	problem, calls := metasched.Problem{Sizes: []int{9, 9}}, 0
	problem.Cost = func(x []int) float64 {
		if calls++; calls == 50_001 {
			cancel()
		}
		return float64(x[0])
	}
	_, err := sa.Solver{}.Solve(ctx, problem, metasched.Options{Evaluations: 1 << 40})
	assert.ErrorIs(t, err, context.Canceled)
	assert.Less(t, calls, 50_011)
}

func TestProgressShowsTheCooling(t *testing.T) {
	reports := testproblem.Reports(t, sa.Solver{Reheats: new(0)}, testproblem.Grid(6), 50_000)
	hottest := slices.MaxFunc(reports, func(a, b metasched.Stats) int { return int(math.Copysign(1, a.Temperature-b.Temperature)) })
	last := reports[len(reports)-1]
	assert.Greater(t, hottest.Temperature, 4*last.Temperature)
	assert.Greater(t, hottest.Acceptance, 2*last.Acceptance)
	assert.Positive(t, last.Temperature)
}

func TestStepwiseCallsAreShortAndGrow(t *testing.T) {
	solver, problem := sa.Solver{}.Stepwise(), testproblem.Grid(6)
	var lengths []int64
	for range 6 {
		result, err := solver.Solve(t.Context(), problem, metasched.Options{Evaluations: 1e9})
		require.NoError(t, err)
		require.Equal(t, metasched.StopFinished, result.Stop)
		lengths = append(lengths, result.Evaluations)
	}
	assert.Greater(t, lengths[5], lengths[1])
	assert.Less(t, lengths[5], int64(200_000))
}

func TestThePenaltyAdaptsToTightCapacities(t *testing.T) {
	assert.Less(t, testproblem.MeanCost(t, sa.Solver{}, testproblem.TightAssignment(), 30_000), 6600.0)
}

// With a small budget, most of the descent's gains are of the penalty.
func TestAUsersOwnPenaltyIsToldFromTheCost(t *testing.T) {
	graded, own := testproblem.TightAssignment(), testproblem.TightAssignment()
	own.Violation, own.Cost = nil, func(x []int) float64 { return graded.Cost(x) + 1e6*graded.Violation(x) }
	assert.Less(t, coolingCalls(t, sa.Solver{}, own, 8000)[0].start, 120.0)
}

// With the heat that suits a long search, this ends near 270.
func TestASmallBudgetGetsLessHeat(t *testing.T) {
	assert.Less(t, testproblem.MeanCost(t, sa.Solver{}, testproblem.Makespan(100, 10, 1), 5000), 240.0)
}
