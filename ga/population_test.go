package ga_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/internal/testproblem"
)

// ring returns a tour of points on a line, and its shortest tour.
func ring(n int) (metasched.Problem, []int) {
	link := func(a, b int) float64 { return math.Abs(float64(a - b)) }
	shortest := make([]int, n)
	for i := range shortest {
		shortest[i] = i
	}
	return metasched.Problem{
		Sizes: slices.Repeat([]int{n}, n),
		Shape: metasched.ShapeAdjacency,
		Link:  link,
		Cost: func(x []int) (length float64) {
			for i, a := range x {
				length += link(a, x[(i+1)%n])
			}
			return length
		},
	}, shortest
}

// A formCase is a problem for one form of the algorithm, with its best vector.
type formCase struct {
	name    string
	problem metasched.Problem
	best    []int
}

func formCases(t *testing.T) []formCase {
	t.Helper()
	tour, shortest := ring(30)
	traps := testproblem.Traps(10)
	solved, err := ga.Solver{}.Solve(t.Context(), traps, metasched.Options{Evaluations: 300_000})
	require.NoError(t, err)
	return []formCase{{"generational", testproblem.Sorting(30), shortest}, {"memetic", traps, solved.Best}, {"assembly", tour, shortest}}
}

func TestAPopulationShowsItsMembersAndTakesAMigrant(t *testing.T) {
	for _, c := range formCases(t) {
		_, err := metasched.Search(t.Context(), c.problem, metasched.Options{Evaluations: 100_000}, func(run *metasched.Run) error {
			population, err := ga.NewPopulation(run, ga.Solver{Population: 6})
			require.NoError(t, err)
			for range 8 {
				require.NoError(t, population.Evolve())
			}
			require.ErrorIs(t, population.Add([]int{0}), metasched.ErrInvalid)
			require.NoError(t, population.Add(c.best))

			members, costs := population.Members()
			assert.GreaterOrEqual(t, len(members), 6, c.name)
			assert.IsNonDecreasing(t, costs, c.name)
			assert.Equal(t, c.problem.Cost(c.best), costs[0], c.name)
			for k, x := range members {
				assert.Equal(t, c.problem.Cost(x), costs[k], c.name)
				clear(x) // which must be a copy
			}
			members, _ = population.Members()
			assert.Equal(t, costs[0], c.problem.Cost(members[0]), c.name)
			return nil
		})
		require.NoError(t, err)
	}
}

func TestAnOperatorOnTheWrongShapeIsAnErrorEvenInsideTheUsersOwn(t *testing.T) {
	solver := ga.Solver{Crossover: func(rng *rand.Rand, child, mate []int) { ga.Order(rng, child, mate) }}
	for _, workers := range []int{1, 3} {
		_, err := solver.Solve(t.Context(), testproblem.Queens(9), metasched.Options{Workers: workers})
		require.ErrorIs(t, err, metasched.ErrInvalid)
		require.ErrorContains(t, err, "Order got a vector that is no permutation")
	}
	_, err := ga.Solver{Crossover: ga.Blend([]int{9, 9})}.Solve(t.Context(), testproblem.Queens(9), metasched.Options{})
	require.ErrorContains(t, err, "Blend has 2 sizes, want 9")
}
