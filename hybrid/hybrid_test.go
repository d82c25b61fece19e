package hybrid_test

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/hybrid"
	"github.com/metasched/metasched/internal/longtest"
	"github.com/metasched/metasched/internal/testproblem"
	"github.com/metasched/metasched/sa"
	"github.com/metasched/metasched/solvertest"
)

func TestContractsAndQuality(t *testing.T) {
	for name, solver := range map[string]metasched.Solver{
		"MAG":    hybrid.MAG{},
		"ACOSA":  hybrid.ACOSA{},
		"Then":   hybrid.Then(ga.Solver{}, sa.Solver{}),
		"Race":   hybrid.Race{ga.Solver{}, sa.Solver{}},
		"nested": hybrid.Then(aco.Solver{}, hybrid.Then(hybrid.MAG{}, sa.Solver{Chains: 2})).WithShares(1, 3),
	} {
		t.Run(name, func(t *testing.T) {
			solvertest.Check(t, solver)
			solvertest.CheckExtras(t, solver, solvertest.Shapes, solvertest.Violations, solvertest.Scoring)
			testproblem.CheckShapesAndConstraints(t, solver, 0.04)
			testproblem.CheckQuality(t, solver)
		})
	}
}

// spy is random search that notes the options of each call.
type spy struct{ calls *[]metasched.Options }

func (s spy) Solve(ctx context.Context, p metasched.Problem, o metasched.Options) (metasched.Result, error) {
	*s.calls = append(*s.calls, o)
	return testproblem.RandomSearch{}.Solve(ctx, p, o)
}

func TestThenDividesTheBudgetAndPassesOnTheElite(t *testing.T) {
	var calls []metasched.Options
	s := spy{&calls}
	_, err := hybrid.Then(s, s, s).WithShares(2, 1, 1).Solve(t.Context(), testproblem.Queens(8), metasched.Options{Evaluations: 400})
	require.NoError(t, err)
	require.Len(t, calls, 3)
	assert.Equal(t, []int64{200, 105, 105}, []int64{calls[0].Evaluations, calls[1].Evaluations, calls[2].Evaluations}, "known starts are free")
	assert.Empty(t, calls[0].Starts)
	assert.Len(t, calls[1].Starts, 5)
	assert.NotEqual(t, calls[0].Seed, calls[1].Seed)
}

func TestAStallEndsOnlyThePhase(t *testing.T) {
	var calls []metasched.Options
	flat := metasched.Problem{Sizes: []int{9, 9}, Cost: func([]int) float64 { return 1 }}
	result, err := hybrid.Then(spy{&calls}, spy{&calls}).Solve(t.Context(), flat, metasched.Options{Evaluations: 1000, Stall: 10})
	require.NoError(t, err)
	require.Len(t, calls, 2)
	assert.EqualValues(t, 1000-11+len(calls[1].Starts), calls[1].Evaluations, "the second phase gets what the first left")
	assert.Equal(t, metasched.StopStall, result.Stop)
}

func TestAnInnerPhaseDoesNotResetTheStall(t *testing.T) {
	// Each mutation improves on its ant, but soon none on the best so far.
	result, err := hybrid.MAG{}.Solve(t.Context(), testproblem.Knapsack(12, 1), metasched.Options{Evaluations: 1e7, Stall: 20})
	require.NoError(t, err)
	assert.Equal(t, metasched.StopStall, result.Stop)
	assert.Less(t, result.Evaluations, int64(1e6))
}

func TestMAGRunsEveryStep(t *testing.T) {
	var mutations []metasched.Options
	var generations, tours int
	problem := testproblem.Queens(10)
	problem.NewBuilder = func() metasched.Builder { return &inOrder{tours: &tours} }
	solver := hybrid.MAG{Mutation: spy{&mutations}, GA: ga.Solver{Select: func(rng *rand.Rand, costs []float64, chosen []int) {
		assert.Zero(t, tours, "the ants come after the genetic phase")
		generations++
		ga.Rank(rng, costs, chosen)
	}}}
	_, err := solver.Solve(t.Context(), problem, metasched.Options{Evaluations: 4000})
	require.NoError(t, err)
	assert.Equal(t, 8, generations, "a tenth of the budget: 50 and then 49 a generation")
	assert.InDelta(t, tours/16, len(mutations), 1, "one mutation for each iteration of 16 ants")
	assert.Len(t, mutations[0].Starts, 1)
}

func TestACOSAAnnealsOnceARound(t *testing.T) {
	tours, coolings, last := 0, 0, 1.0
	problem := testproblem.Queens(10)
	problem.NewBuilder = func() metasched.Builder { return &inOrder{tours: &tours} }
	solver := hybrid.ACOSA{Rounds: 4, SA: sa.Solver{Cooling: func(start, end, progress float64) float64 {
		if progress < last {
			coolings++
		}
		last = progress
		return sa.Geometric(start, end, progress)
	}}}
	result, err := solver.Solve(t.Context(), problem, metasched.Options{Evaluations: 40_000})
	require.NoError(t, err)
	assert.Equal(t, 4*4, tours)
	assert.Equal(t, 4, coolings)
	assert.EqualValues(t, 40_000, result.Evaluations)
}

// inOrder is a builder with no preferences that counts its tours.
type inOrder struct {
	tours *int
	next  int
}

func (b *inOrder) Reset(*rand.Rand) { b.next = 0; *b.tours++ }
func (b *inOrder) Choose(int)       { b.next++ }

func (b *inOrder) Next(desirability []float64) int {
	for v := range desirability {
		desirability[v] = 1
	}
	return b.next
}

func TestBadSettingsAreRefusedBeforeAnyWork(t *testing.T) {
	problem := metasched.Problem{Sizes: []int{2}, Cost: func([]int) float64 { panic("called") }}
	for want, solver := range map[string]metasched.Solver{
		"Race is empty":             hybrid.Race{},
		"Ants is -2":                hybrid.Race{sa.Solver{}, aco.Solver{Ants: -2}},
		"Solvers is empty":          hybrid.Then(),
		"solver is nil":             hybrid.Then(sa.Solver{}, nil),
		"Shares has 1 values":       hybrid.Then(sa.Solver{}, sa.Solver{}).WithShares(1),
		"Shares[1] is NaN":          hybrid.Then(sa.Solver{}, sa.Solver{}).WithShares(1, math.NaN()),
		"Population is 1":           hybrid.Then(sa.Solver{}, ga.Solver{Population: 1}),
		"GAShare is 1":              hybrid.MAG{GAShare: 1},
		"MutationEvaluations is -1": hybrid.MAG{MutationEvaluations: -1},
		"Seeders is -1":             hybrid.MAG{Seeders: -1},
		"Ants is -1":                hybrid.MAG{ACO: aco.Solver{Ants: -1}},
		"Chains is -1":              hybrid.MAG{Mutation: sa.Solver{Chains: -1}},
		"Rounds is -1":              hybrid.ACOSA{Rounds: -1},
		"Reward is 2":               hybrid.MAG{Reward: new(2.0)},
		"Penalty is -1":             hybrid.MAG{Penalty: new(-1.0)},
		"StartTemperature is -1":    hybrid.ACOSA{SA: sa.Solver{StartTemperature: -1}},
	} {
		_, err := solver.Solve(t.Context(), problem, metasched.Options{})
		assert.ErrorIs(t, err, metasched.ErrInvalid, want)
		assert.ErrorContains(t, err, want)
	}
}

func TestRoundsGrowWithTheBudget(t *testing.T) {
	ants := func(evaluations int64) (tours int) {
		problem := testproblem.Queens(10)
		problem.NewBuilder = func() metasched.Builder { return &inOrder{tours: &tours} }
		_, err := hybrid.ACOSA{}.Solve(t.Context(), problem, metasched.Options{Evaluations: evaluations})
		require.NoError(t, err)
		return tours
	}
	assert.Less(t, ants(1000), 20, "annealing needs a small budget whole")
	assert.Greater(t, ants(1_000_000), 3*ants(50_000))
}

func TestMAGBreedsOnASmallBudget(t *testing.T) {
	generations := 0
	solver := hybrid.MAG{GA: ga.Solver{Select: func(rng *rand.Rand, costs []float64, chosen []int) {
		generations++
		ga.Rank(rng, costs, chosen)
	}}}
	_, err := solver.Solve(t.Context(), testproblem.Queens(10), metasched.Options{Evaluations: 100})
	require.NoError(t, err)
	assert.GreaterOrEqual(t, generations, 2)
}

func TestAMutationHasTheBudgetThatItIsGiven(t *testing.T) {
	var calls []metasched.Options
	_, err := hybrid.MAG{Mutation: spy{&calls}, MutationEvaluations: 77}.Solve(t.Context(), testproblem.Queens(10), metasched.Options{Evaluations: 1000})
	require.NoError(t, err)
	assert.InDelta(t, 77, calls[1].Evaluations, 1, "its start may be known, and so free")

	tours, problem := 0, testproblem.Queens(10)
	problem.NewBuilder = func() metasched.Builder { return &inOrder{tours: &tours} }
	_, err = hybrid.MAG{MutationEvaluations: 884}.Solve(t.Context(), problem, metasched.Options{Evaluations: 10_000})
	require.NoError(t, err)
	assert.Equal(t, 16*9000/(884+16), tours)
}

// Short annealings get nowhere alone, so they show what the pheromone carries from one to the next.
func TestPheromoneJoinsShortAnnealings(t *testing.T) {
	longtest.Only(t)
	blind, problem := aco.Solver{Alpha: new(0.0)}, testproblem.Seating(60)
	for _, pair := range [][2]metasched.Solver{
		{hybrid.ACOSA{Rounds: 50}, hybrid.ACOSA{Rounds: 50, ACO: blind}},
		{hybrid.MAG{MutationEvaluations: 200}, hybrid.MAG{MutationEvaluations: 200, ACO: blind}},
	} {
		assert.Less(t, testproblem.MeanCost(t, pair[0], problem, 50_000), 0.8*testproblem.MeanCost(t, pair[1], problem, 50_000))
	}
}

func TestASmallBudgetGoesToBecomingFeasible(t *testing.T) {
	for _, solver := range []metasched.Solver{hybrid.MAG{}, hybrid.ACOSA{}} {
		assert.Less(t, testproblem.MeanCost(t, solver, testproblem.TightAssignment(), 1500), math.Inf(1))
	}
}

func TestAntsAreLeftOutWhereThereIsNoTimeForTheirTrails(t *testing.T) {
	problem := metasched.Problem{Sizes: []int{math.MaxInt32, math.MaxInt32}, Cost: func(x []int) float64 { return float64(x[0]) }}
	for _, solver := range []metasched.Solver{hybrid.MAG{}, hybrid.ACOSA{}} {
		result, err := solver.Solve(t.Context(), problem, metasched.Options{Time: time.Minute, Evaluations: 1000})
		require.NoError(t, err, "a colony refuses such sizes")
		assert.EqualValues(t, 1000, result.Evaluations)
	}
}

func TestTheViolationInProgressNeverRises(t *testing.T) {
	last := math.Inf(1)
	for _, stats := range testproblem.Reports(t, hybrid.MAG{}, testproblem.TightAssignment(), 3000) {
		require.LessOrEqual(t, stats.Violation, last)
		last = stats.Violation
	}
}
