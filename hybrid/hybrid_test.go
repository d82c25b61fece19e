package hybrid_test

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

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

func TestContractsAndQuality(t *testing.T) {
	for name, solver := range map[string]metasched.Solver{
		"MAG":    hybrid.MAG{},
		"ACOSA":  hybrid.ACOSA{},
		"Then":   hybrid.Then(ga.Solver{}, sa.Solver{}),
		"nested": hybrid.Then(aco.Solver{}, hybrid.Then(hybrid.MAG{}, sa.Solver{Chains: 2})).WithShares(1, 3),
	} {
		t.Run(name, func(t *testing.T) {
			solvertest.Check(t, solver)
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
	assert.Equal(t, []int64{200, 100, 100}, []int64{calls[0].Evaluations, calls[1].Evaluations, calls[2].Evaluations})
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
	assert.EqualValues(t, 1000-11, calls[1].Evaluations, "the second phase gets what the first left")
	assert.Equal(t, metasched.StopStall, result.Stop)
}

func TestAnInnerPhaseDoesNotResetTheStall(t *testing.T) {
	// Each mutation improves on its ant, but soon none on the best so far.
	result, err := hybrid.MAG{}.Solve(t.Context(), testproblem.Knapsack(12, 1), metasched.Options{Evaluations: 1e7, Stall: 20})
	require.NoError(t, err)
	assert.Equal(t, metasched.StopStall, result.Stop)
	assert.Less(t, result.Evaluations, int64(20_000))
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
	assert.Equal(t, 20, generations, "a quarter of the budget: 50 and then 49 a generation")
	assert.InDelta(t, tours/16, len(mutations), 1, "one mutation for each iteration of 16 ants")
	assert.Len(t, mutations[0].Starts, 1)
}

func TestACOSAAnnealsOnceARound(t *testing.T) {
	var tours, walkers int
	problem := testproblem.Queens(10)
	problem.NewBuilder = func() metasched.Builder { return &inOrder{tours: &tours} }
	solver := hybrid.ACOSA{Rounds: 4, SA: sa.Solver{Reheats: new(0), Cooling: func(start, end, progress float64) float64 {
		if progress == 0 {
			walkers++
		}
		return sa.Geometric(start, end, progress)
	}}}
	result, err := solver.Solve(t.Context(), problem, metasched.Options{Evaluations: 40_000})
	require.NoError(t, err)
	assert.Equal(t, 4*16, tours)
	assert.Equal(t, 4, walkers)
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
		"Solvers is empty":       hybrid.Then(),
		"solver is nil":          hybrid.Then(sa.Solver{}, nil),
		"Shares has 1 values":    hybrid.Then(sa.Solver{}, sa.Solver{}).WithShares(1),
		"Shares[1] is NaN":       hybrid.Then(sa.Solver{}, sa.Solver{}).WithShares(1, math.NaN()),
		"Population is 1":        hybrid.Then(sa.Solver{}, ga.Solver{Population: 1}),
		"GAShare is 1":           hybrid.MAG{GAShare: 1},
		"Seeders is -1":          hybrid.MAG{Seeders: -1},
		"Ants is -1":             hybrid.MAG{ACO: aco.Solver{Ants: -1}},
		"Chains is -1":           hybrid.MAG{Mutation: sa.Solver{Chains: -1}},
		"Rounds is -1":           hybrid.ACOSA{Rounds: -1},
		"Reward is 2":            hybrid.MAG{Reward: new(2.0)},
		"Penalty is -1":          hybrid.MAG{Penalty: new(-1.0)},
		"StartTemperature is -1": hybrid.ACOSA{SA: sa.Solver{StartTemperature: -1}},
	} {
		_, err := solver.Solve(t.Context(), problem, metasched.Options{})
		assert.ErrorIs(t, err, metasched.ErrInvalid, want)
		assert.ErrorContains(t, err, want)
	}
}
