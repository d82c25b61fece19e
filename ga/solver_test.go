package ga_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/internal/testproblem"
	"github.com/metasched/metasched/solvertest"
)

func TestContracts(t *testing.T) {
	for name, solver := range map[string]ga.Solver{
		"default":  {},
		"roulette": {Select: ga.Roulette, Crossover: ga.OnePoint, MutationRate: ga.SrinivasPatnaik(0.5, 0.5), Survivors: new(0)},
		"rank":     {Select: ga.Rank, Crossover: ga.Uniform, Mutate: ga.Swap, CrossoverRate: ga.Fixed(1), MutationRate: ga.Fixed(1), Population: 2},
	} {
		t.Run(name, func(t *testing.T) { solvertest.Check(t, solver) })
	}
}

func TestQuality(t *testing.T) { testproblem.CheckQuality(t, ga.Solver{}) }

func TestBadSettings(t *testing.T) {
	for want, solver := range map[string]ga.Solver{
		"ga: Population is 1, want at least 2": {Population: 1},
		"Population is 2000000":                {Population: 2_000_000},
		"Survivors is 50, want 0 to 49":        {Survivors: new(50)},
		"CrossoverRate gave 2":                 {CrossoverRate: ga.Fixed(2)},
		"MutationRate gave NaN":                {MutationRate: ga.Fixed(math.NaN())},
		"Select chose individual 50":           {Select: func(_ *rand.Rand, costs []float64, chosen []int) { chosen[0] = len(costs) }},
	} {
		_, err := solver.Solve(t.Context(), testproblem.Queens(8), metasched.Options{})
		assert.ErrorIs(t, err, metasched.ErrInvalid)
		assert.ErrorContains(t, err, want)
	}
}

func TestChildrenShareNoMemoryWithParents(t *testing.T) {
	// If a child were its parent, wiping it would wipe the survivor too, and the mates
	// of later generations would be all zeros.
	start, seen := []int{3, 1, 6, 2, 5, 7, 4, 0}, 0
	solver := ga.Solver{
		Select:        func(_ *rand.Rand, _ []float64, chosen []int) { clear(chosen) },
		CrossoverRate: ga.Fixed(1), MutationRate: ga.Fixed(0),
		Crossover: func(_ *rand.Rand, child, mate []int) {
			clear(child)
			assert.Equal(t, start, mate)
			seen++
		},
	}
	_, err := solver.Solve(t.Context(), testproblem.Queens(8), metasched.Options{Evaluations: 500, Starts: [][]int{start}})
	require.NoError(t, err)
	assert.Equal(t, 450, seen)
}

func TestTheBestSurvives(t *testing.T) {
	for survivors, wantMonotone := range map[int]bool{1: true, 0: false} {
		var bests []float64
		solver := ga.Solver{Survivors: &survivors, MutationRate: ga.Fixed(0.5), Select: func(rng *rand.Rand, costs []float64, chosen []int) {
			assert.True(t, slices.IsSorted(costs))
			bests = append(bests, -costs[0])
			ga.Rank(rng, costs, chosen)
		}}
		_, err := solver.Solve(t.Context(), testproblem.Queens(16), metasched.Options{Evaluations: 2000})
		require.NoError(t, err)
		assert.Equal(t, wantMonotone, slices.IsSorted(bests))
	}
}

func TestPmIsPerGeneUpToTwentyGenes(t *testing.T) {
	for genes, want := range map[int]float64{10: 5, 20: 10, 500: 10} {
		mutations := 0
		solver := ga.Solver{MutationRate: ga.Fixed(0.5), Mutate: func(rng *rand.Rand, x, sizes []int, i int) {
			mutations++
			ga.Reset(rng, x, sizes, i)
		}}
		result, err := solver.Solve(t.Context(), testproblem.Makespan(genes, 16, 1), metasched.Options{Evaluations: 2000})
		require.NoError(t, err)
		assert.InEpsilon(t, want, float64(mutations)/float64(result.Evaluations-50), 0.05)
	}
}

func TestInitAndRepairShapeEveryVector(t *testing.T) {
	inits := 0
	problem := metasched.Problem{
		Sizes:  []int{9, 9, 9, 9},
		Init:   func(_ *rand.Rand, x []int) { inits++; copy(x, []int{8, 1, 7, 2}) },
		Repair: func(_ *rand.Rand, x []int) { slices.Sort(x) },
		Cost: func(x []int) float64 {
			assert.True(t, slices.IsSorted(x))
			return float64(x[3])
		},
	}
	_, err := ga.Solver{}.Solve(t.Context(), problem, metasched.Options{Evaluations: 500})
	require.NoError(t, err)
	assert.Equal(t, 50, inits)
}

// BenchmarkGeneration runs generations of the default population, and compares their
// evaluations with a bare loop over the same cost.
func BenchmarkGeneration(b *testing.B) {
	problem := testproblem.Makespan(512, 16, 1)
	for _, population := range []int{50, 500} {
		b.Run(fmt.Sprint("population ", population), func(b *testing.B) {
			b.ReportAllocs()
			result, err := ga.Solver{Population: population}.Solve(b.Context(), problem, metasched.Options{Evaluations: int64(b.N * population)})
			require.NoError(b, err)
			b.StopTimer()
			began := time.Now()
			for range result.Evaluations {
				problem.Cost(result.Best)
			}
			b.ReportMetric(float64(time.Since(began))/float64(result.Elapsed), "of-bare-loop")
		})
	}
}
