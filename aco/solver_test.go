package aco_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/internal/testproblem"
	"github.com/metasched/metasched/solvertest"
)

func TestContracts(t *testing.T) {
	solvertest.Check(t, aco.Solver{})
	solvertest.CheckExtras(t, aco.Solver{}, solvertest.Shapes, solvertest.Violations, solvertest.Scoring)
	solvertest.Check(t, aco.Solver{Ants: 1, Alpha: new(16.0), Beta: new(0.0), Evaporation: 1, Floor: 0.05})
}

func TestQuality(t *testing.T) { testproblem.CheckQuality(t, aco.Solver{}) }

// fixed is a builder for one position, with the same desirabilities every time.
type fixed struct {
	position     int
	desirability []float64
}

func (fixed) Reset(*rand.Rand) {}
func (fixed) Choose(int)       {}

func (f fixed) Next(desirability []float64) int {
	copy(desirability, f.desirability)
	return f.position
}

func onePosition(desirability ...float64) metasched.Problem {
	return metasched.Problem{
		Sizes:      []int{len(desirability)},
		Cost:       func(x []int) float64 { return float64(x[0]) },
		NewBuilder: func() metasched.Builder { return fixed{0, desirability} },
	}
}

// odds returns how often the ants of a colony choose each value of the first position,
// after prepare has had its way with the colony.
func odds(t *testing.T, settings aco.Solver, problem metasched.Problem, prepare func(*aco.Colony)) []float64 {
	t.Helper()
	const ants = 20_000
	settings.Ants = ants
	shares := make([]float64, problem.Sizes[0])
	problem.Cost = func(x []int) float64 {
		shares[x[0]] += 1.0 / ants
		return 0
	}
	_, err := metasched.Search(t.Context(), problem, metasched.Options{Evaluations: 2 * ants}, func(run *metasched.Run) error {
		colony, err := aco.NewColony(run, settings)
		require.NoError(t, err)
		if prepare != nil {
			prepare(colony)
		}
		clear(shares)
		_, _, err = colony.Construct()
		return err
	})
	require.NoError(t, err)
	return shares
}

func TestTheChoiceRule(t *testing.T) {
	problem := onePosition(1, 2, 0, 4)
	problem.Prior = func(_, v int) float64 { return []float64{4, 2, 4, 1}[v] }
	for _, c := range []struct {
		alpha, beta float64
		want        []float64
	}{
		{1, 2, []float64{4. / 28, 8. / 28, 0, 16. / 28}},
		{2, 1, []float64{16. / 28, 8. / 28, 0, 4. / 28}},
		{0.5, 0, []float64{2 / (3 + math.Sqrt2), math.Sqrt2 / (3 + math.Sqrt2), 0, 1 / (3 + math.Sqrt2)}},
		{0, 3, []float64{1. / 73, 8. / 73, 0, 64. / 73}},
	} {
		got := odds(t, aco.Solver{Alpha: &c.alpha, Beta: &c.beta}, problem, nil)
		assert.InDeltaSlice(t, c.want, got, 0.01)
		assert.Zero(t, got[2], "a forbidden value")
	}
}

func TestExtremeWeightsNeverSumToZero(t *testing.T) {
	settings := aco.Solver{Alpha: new(16.0), Beta: new(16.0), Floor: 1e-300, Evaporation: 0.99}
	starve := func(colony *aco.Colony) {
		for range 1000 {
			colony.Evaporate()
		}
	}
	assert.InDeltaSlice(t, []float64{0, 0.5, 0.5}, odds(t, settings, onePosition(0, 1e-300, 1e-300), starve), 0.01)
	assert.InDeltaSlice(t, []float64{0.5, 0.5}, odds(t, settings, onePosition(1e308, 1e308), nil), 0.01)
	assert.InDeltaSlice(t, []float64{0.5, 0.5}, odds(t, settings, onePosition(0, 0), starve), 0.01, "a dead end")
}

func TestColonyUpdates(t *testing.T) {
	odds(t, aco.Solver{Evaporation: 0.5, Floor: 0.1}, onePosition(1, 1), func(colony *aco.Colony) {
		expect := func(step string, want ...float64) {
			assert.InDeltaSlice(t, want, []float64{colony.Pheromone(0, 0), colony.Pheromone(0, 1)}, 1e-12, step)
		}
		colony.Seed([][]int{{0}, {0}, nil, {0}, {1}})
		expect("seeded: 1/2 + 3/4 against 1/2 + 1/4", 1, 0.6)
		colony.Reward([]int{1}, 0.1)
		expect("rewarded", 1, 0.66)
		colony.Penalize([]int{0}, 0.2)
		expect("penalised: 0.8 against 0.66", 1, 0.825)
		colony.Evaporate()
		colony.Deposit([]int{1}, 0.5)
		expect("evaporated and deposited", 0.5, 0.6625)
		for range 9 {
			colony.Evaporate()
			colony.Deposit([]int{1}, 1)
			colony.Deposit([]int{1}, 1)
			colony.Deposit(nil, 1)
		}
		expect("at the bounds", 0.1, 1)
	})
}

func TestLabelsCarryWhatOtherPositionsLearn(t *testing.T) {
	// The elite is split evenly at position 0, but three of its four choices go to label 1.
	problem := metasched.Problem{Sizes: []int{2, 2}, Labels: func(_, v int) int { return v }}
	got := odds(t, aco.Solver{}, problem, func(colony *aco.Colony) { colony.Seed([][]int{{0, 1}, {1, 1}}) })
	assert.InDeltaSlice(t, []float64{1.25 / 3, 1.75 / 3}, got, 0.01)

	// A vector with label 1 twice uses it more than the average ant, which has it once.
	got = odds(t, aco.Solver{}, problem, func(colony *aco.Colony) {
		_, _, err := colony.Construct()
		require.NoError(t, err)
		colony.Reward([]int{1, 1}, 0.5)
	})
	assert.InDeltaSlice(t, []float64{1 / 3.25, 2.25 / 3.25}, got, 0.01)

	// Deposits leave pairs that are at their upper bound equal, but raise the label to its own.
	got = odds(t, aco.Solver{}, problem, func(colony *aco.Colony) {
		_, _, err := colony.Construct()
		require.NoError(t, err)
		for range 200 {
			colony.Deposit([]int{1, 1}, 1)
		}
	})
	assert.InDeltaSlice(t, []float64{1.0 / 3, 2.0 / 3}, got, 0.01)
}

func TestBadSettingsAndProblems(t *testing.T) {
	for want, spoil := range map[string]func(*aco.Solver, *metasched.Problem){
		"Ants is -1":             func(s *aco.Solver, _ *metasched.Problem) { s.Ants = -1 },
		"Alpha is -1":            func(s *aco.Solver, _ *metasched.Problem) { s.Alpha = new(-1.0) },
		"Beta is NaN":            func(s *aco.Solver, _ *metasched.Problem) { s.Beta = new(math.NaN()) },
		"Evaporation is 2":       func(s *aco.Solver, _ *metasched.Problem) { s.Evaporation = 2 },
		"Strays is -1":           func(s *aco.Solver, _ *metasched.Problem) { s.Strays = -1 },
		"Floor is 2":             func(s *aco.Solver, _ *metasched.Problem) { s.Floor = 2 },
		"has -1 at position 0":   func(_ *aco.Solver, p *metasched.Problem) { p.Repair = func(_ *rand.Rand, x []int) { x[0] = -1 } },
		"Sizes sum to more than": func(_ *aco.Solver, p *metasched.Problem) { p.Sizes = []int{math.MaxInt, 2} },
		"Prior(0, 0) is 0":       func(_ *aco.Solver, p *metasched.Problem) { p.Prior = func(_, _ int) float64 { return 0 } },
		"Labels(0, 0) is -1":     func(_ *aco.Solver, p *metasched.Problem) { p.Labels = func(_, _ int) int { return -1 } },
		"desirability of -1":     func(_ *aco.Solver, p *metasched.Problem) { *p = onePosition(1, -1) },
		"returned position 0":    func(_ *aco.Solver, p *metasched.Problem) { p.Sizes = []int{2, 2} },
	} {
		solver, problem := aco.Solver{}, onePosition(1, 1)
		spoil(&solver, &problem)
		_, err := solver.Solve(t.Context(), problem, metasched.Options{})
		assert.ErrorIs(t, err, metasched.ErrInvalid)
		assert.ErrorContains(t, err, want)
	}
}

func BenchmarkIteration(b *testing.B) {
	for _, ants := range []int{16, 160} {
		b.Run(fmt.Sprint(ants, " ants"), func(b *testing.B) {
			b.ReportAllocs()
			_, err := aco.Solver{Ants: ants}.Solve(b.Context(), testproblem.Makespan(512, 16, 1), metasched.Options{Evaluations: int64(b.N * ants)})
			require.NoError(b, err)
		})
	}
}
