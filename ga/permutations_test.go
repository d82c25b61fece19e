package ga_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/internal/testproblem"
	"github.com/metasched/metasched/solvertest"
)

func TestShapesAndConstraints(t *testing.T) {
	solvertest.CheckExtras(t, ga.Solver{}, solvertest.Shapes, solvertest.Violations, solvertest.Scoring)
	testproblem.CheckShapesAndConstraints(t, ga.Solver{}, 0.06)
}

// Each count is of what two permutations share, in the terms of one shape.
func samePlaces(a, b []int) (count int) {
	for i := range a {
		if a[i] == b[i] {
			count++
		}
	}
	return count
}

func samePrecedences(a, b []int) (count int) {
	for i, v := range a {
		for _, earlier := range a[:i] {
			if slices.Index(b, earlier) < slices.Index(b, v) {
				count++
			}
		}
	}
	return count
}

func sameEdges(a, b []int) (count int) {
	for i, v := range a {
		if at := slices.Index(b, a[(i+1)%len(a)]); b[(at+1)%len(b)] == v || b[(at+len(b)-1)%len(b)] == v {
			count++
		}
	}
	return count
}

func TestCrossoversOfPermutationsTakeAfterTheMate(t *testing.T) {
	rng := newRand()
	for name, c := range map[string]struct {
		cross  ga.Crossover
		shared func(a, b []int) int
	}{"cycle": {ga.Cycle, samePlaces}, "order": {ga.Order, samePrecedences}, "edge": {ga.Edge, sameEdges}} {
		gained := 0
		for range 1000 {
			n := 1 + rng.IntN(12)
			first, mate := rng.Perm(n), rng.Perm(n)
			child := slices.Clone(first)
			c.cross(rng, child, mate)
			require.ElementsMatch(t, first, child, name)
			gained += c.shared(child, mate) - c.shared(first, mate)
			if name == "cycle" {
				require.Equal(t, n, samePlaces(child, first)+samePlaces(child, mate)-samePlaces(first, mate))
			}
		}
		assert.Greater(t, gained, 500, name)
	}
}

func TestMutationsOfPermutationsChangeLittle(t *testing.T) {
	rng := newRand()
	for range 1000 {
		x := rng.Perm(10)
		inserted, reversed, i := slices.Clone(x), slices.Clone(x), rng.IntN(10)
		ga.Insert(rng, inserted, nil, i)
		ga.Reverse(rng, reversed, nil, i)
		require.NotEqual(t, x, inserted)
		require.Equal(t, slices.Concat(x[:i], x[i+1:]), slices.DeleteFunc(inserted, func(v int) bool { return v == x[i] }))
		require.NotEqual(t, x, reversed)
		require.GreaterOrEqual(t, sameEdges(x, reversed), 8)
	}
}

func TestAnOperatorThatBreaksTheShapeIsAnError(t *testing.T) {
	_, err := ga.Solver{Crossover: ga.Uniform}.Solve(t.Context(), testproblem.Grid(4), metasched.Options{})
	assert.ErrorContains(t, err, "want a permutation")
}

func TestCrossoverHelps(t *testing.T) {
	for _, problem := range []metasched.Problem{testproblem.Grid(8), testproblem.Sorting(60), testproblem.Seating(40), testproblem.Queens(40)} {
		assert.Less(t, testproblem.MeanCost(t, ga.Solver{}, problem, 3000), 0.9*testproblem.MeanCost(t, ga.Solver{CrossoverRate: ga.Fixed(0)}, problem, 3000), problem.Shape)
	}
}

func TestTheDefaultRatesAdapt(t *testing.T) {
	best := func(solver ga.Solver) []int {
		result, err := solver.Solve(t.Context(), testproblem.Queens(40), metasched.Options{Evaluations: 1000})
		require.NoError(t, err)
		return result.Best
	}
	assert.Equal(t, best(ga.Solver{}), best(ga.Solver{CrossoverRate: ga.Adaptive(0.9, 0.6), MutationRate: ga.Adaptive(0.1, 0.001)}))
	assert.NotEqual(t, best(ga.Solver{}), best(ga.Solver{CrossoverRate: ga.Fixed(0.9)}))
	assert.NotEqual(t, best(ga.Solver{}), best(ga.Solver{MutationRate: ga.Fixed(0.1)}))
}

func TestProgressShowsDiversityFalling(t *testing.T) {
	for problem, atRandom := range map[*metasched.Problem]float64{new(testproblem.Grid(6)): 33. / 35, new(testproblem.Queens(20)): 19. / 20} {
		reports := testproblem.Reports(t, ga.Solver{}, *problem, 4000)
		assert.InDelta(t, atRandom, reports[0].Diversity, 0.02)
		assert.Less(t, reports[len(reports)-1].Diversity, 0.4)
	}
}

func TestThePenaltyAdaptsToTightCapacities(t *testing.T) {
	assert.Less(t, testproblem.MeanCost(t, ga.Solver{}, testproblem.TightAssignment(), 30_000), 6750.0)
}
