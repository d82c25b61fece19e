package sa_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/testproblem"
	"github.com/metasched/metasched/sa"
	"github.com/metasched/metasched/solvertest"
)

func TestContracts(t *testing.T) {
	for name, solver := range map[string]sa.Solver{
		"default": {},
		"chains":  {Chains: 3},
		"by hand": {StartTemperature: 2, EndTemperature: 0.01, Cooling: sa.Linear, Reheats: new(2), Chains: 2},
	} {
		t.Run(name, func(t *testing.T) {
			solvertest.Check(t, solver)
			solvertest.CheckExtras(t, solver, solvertest.Shapes, solvertest.Violations, solvertest.Scoring)
		})
	}
}

func TestQuality(t *testing.T) { testproblem.CheckQuality(t, sa.Solver{}) }

func TestMetropolisOdds(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, c := range []struct{ delta, temperature, want float64 }{
		{-1, 0, 1}, {0, 0, 1}, {1, 0, 0}, {1, 2, 0.60653}, {3, 1, 0.04979}, {math.Inf(1), math.MaxFloat64, 0},
	} {
		taken := 0.0
		for range 50_000 {
			if sa.Metropolis(rng, c.delta, c.temperature) {
				taken++
			}
		}
		assert.InDelta(t, c.want, taken/50_000, 0.006, "%+v", c)
	}
}

func TestCoolings(t *testing.T) {
	assert.InDelta(t, 10, sa.Geometric(100, 0.01, 0.25), 1e-12)
	assert.InDelta(t, 1, sa.Geometric(1e300, 1e-300, 0.5), 1e-12)
	assert.InDelta(t, 7.5, sa.Linear(9, 3, 0.25), 1e-12)
}

// A coolingCall is the arguments of one call of a Cooling.
type coolingCall struct{ start, end, progress float64 }

func coolingCalls(t *testing.T, solver sa.Solver, problem metasched.Problem, evaluations int64) (calls []coolingCall) {
	t.Helper()
	solver.Cooling = func(start, end, progress float64) float64 {
		calls = append(calls, coolingCall{start, end, progress})
		return sa.Geometric(start, end, progress)
	}
	result, err := solver.Solve(t.Context(), problem, metasched.Options{Evaluations: evaluations})
	require.NoError(t, err)
	require.Equal(t, evaluations, result.Evaluations)
	return calls
}

func TestCoolingIsFittedToTheBudget(t *testing.T) {
	for _, evaluations := range []int64{1000, 30_000} {
		for _, reheats := range []int{0, 3} {
			calls, rises := coolingCalls(t, sa.Solver{Reheats: &reheats}, testproblem.Queens(12), evaluations), 0
			for k := 1; k < len(calls); k++ {
				if calls[k].progress < calls[k-1].progress {
					rises++
				}
			}
			assert.Equal(t, reheats, rises)
			assert.Zero(t, calls[0].progress)
			assert.InDelta(t, 1, calls[len(calls)-1].progress, 0.05)
		}
	}
}

func TestCalibrationFollowsTheScaleOfTheCosts(t *testing.T) {
	problem := testproblem.Makespan(30, 4, 1)
	scaled := problem
	scaled.Cost = func(x []int) float64 { return 1024 * problem.Cost(x) }
	small, large := coolingCalls(t, sa.Solver{}, problem, 2000)[0], coolingCalls(t, sa.Solver{}, scaled, 2000)[0]
	assert.Equal(t, coolingCall{1024 * small.start, 1024 * small.end, 0}, large)
	assert.Greater(t, small.start, 4*small.end)
	assert.Equal(t, 777.0, coolingCalls(t, sa.Solver{StartTemperature: 777}, problem, 2000)[0].start)
}

func TestCalibrationEndsOnAFlatLandscape(t *testing.T) {
	flat := metasched.Problem{Sizes: []int{5, 5}, Cost: func([]int) float64 { return 1 }}
	assert.NotEmpty(t, coolingCalls(t, sa.Solver{}, flat, 500))
}

func TestAColdChainImprovesItsWarmStart(t *testing.T) {
	ones := metasched.Problem{Sizes: slices.Repeat([]int{2}, 300), Cost: func(x []int) float64 {
		return float64(len(slices.DeleteFunc(slices.Clone(x), func(v int) bool { return v == 0 })))
	}}
	start := make([]int, 300)
	copy(start, slices.Repeat([]int{1}, 30))
	result, err := sa.Solver{StartTemperature: 0.01}.Solve(t.Context(), ones, metasched.Options{Evaluations: 300, Starts: [][]int{start}})
	require.NoError(t, err)
	assert.Less(t, result.Cost, 25.0)
}

func TestBadSettings(t *testing.T) {
	for want, solver := range map[string]sa.Solver{
		"StartTemperature is NaN":                 {StartTemperature: math.NaN()},
		"EndTemperature is -1":                    {EndTemperature: -1},
		"EndTemperature is 2, want at most Start": {StartTemperature: 1, EndTemperature: 2},
		"Reheats is -1":                           {Reheats: new(-1)},
		"Chains is 5000, want 0 to 1024":          {Chains: 5000},
		"Cooling gave -1":                         {Cooling: func(_, _, _ float64) float64 { return -1 }},
	} {
		_, err := solver.Solve(t.Context(), testproblem.Queens(8), metasched.Options{})
		assert.ErrorIs(t, err, metasched.ErrInvalid)
		assert.ErrorContains(t, err, want)
	}
}

func TestAnnealIsTheSameForAnyWorkers(t *testing.T) {
	problem := sa.Problem[float64]{
		Start:    40,
		Cost:     func(x float64) float64 { return x*x/10 - 10*math.Cos(2*math.Pi*x) }, // a pit at every integer
		Neighbor: func(rng *rand.Rand, x float64) float64 { return x + rng.NormFloat64() },
	}
	one, stats, err := sa.Anneal(t.Context(), sa.Solver{Chains: 3}, problem, metasched.Options{})
	require.NoError(t, err)
	assert.InDelta(t, 0, one, 0.01)
	assert.Equal(t, problem.Cost(one), stats.Cost)
	assert.EqualValues(t, 20_000, stats.Evaluations)
	three, _, err := sa.Anneal(t.Context(), sa.Solver{Chains: 3}, problem, metasched.Options{Workers: 3})
	require.NoError(t, err)
	assert.Equal(t, one, three)

	_, _, err = sa.Anneal(t.Context(), sa.Solver{}, problem, metasched.Options{Starts: [][]int{{0}}})
	assert.ErrorIs(t, err, metasched.ErrInvalid)
	_, _, err = sa.Anneal(t.Context(), sa.Solver{}, sa.Problem[int]{}, metasched.Options{})
	assert.ErrorIs(t, err, metasched.ErrInvalid)
}

// An optimist is a walker whose running sum has drifted below the true cost.
type optimist struct{ x []int }

func (w *optimist) Propose(*rand.Rand) (float64, bool) { return float64(1 - 2*w.x[0]), true }
func (w *optimist) Accept()                            { w.x[0] = 1 - w.x[0] }
func (w *optimist) Cost() float64                      { return float64(w.x[0]) + 0.9 }
func (w *optimist) CopyTo(x []int)                     { copy(x, w.x) }

func TestAWalkerThatWronglyClaimsTheTargetSpendsItsBudget(t *testing.T) {
	problem := metasched.Problem{
		Sizes:     []int{2},
		Cost:      func(x []int) float64 { return float64(x[0]) + 1 },
		NewWalker: func(x []int) metasched.Walker { return &optimist{x} },
	}
	result, err := sa.Solver{}.Solve(t.Context(), problem, metasched.Options{Evaluations: 100, Target: new(0.95), Stall: 1000})
	require.NoError(t, err)
	assert.Equal(t, metasched.StopEvaluations, result.Stop)
	assert.Equal(t, 1.0, result.Cost)
}
