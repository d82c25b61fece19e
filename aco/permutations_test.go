package aco_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/internal/testproblem"
)

func TestShapesAndConstraints(t *testing.T) {
	testproblem.CheckShapesAndConstraints(t, aco.Solver{}, 0.2)
}

// scattered is a tour of random points, and its builder.
type scattered struct {
	points      []complex128
	count, last int
}

func (s *scattered) distance(a, b int) float64 {
	return math.Hypot(real(s.points[a]-s.points[b]), imag(s.points[a]-s.points[b]))
}

func (s *scattered) Reset(*rand.Rand) { s.count = 0 }
func (s *scattered) Choose(v int)     { s.count, s.last = s.count+1, v }

func (s *scattered) Next(desirability []float64) int {
	for v := range desirability {
		desirability[v] = 1 / (s.distance(s.last, v) + 1e-3)
	}
	return s.count
}

func TestPheromoneAddsToAGreedyRule(t *testing.T) {
	const n = 50 // more than a list of candidates holds
	rng, s := rand.New(rand.NewPCG(1, 1)), scattered{}
	for range n {
		s.points = append(s.points, complex(rng.Float64(), rng.Float64()))
	}
	problem := metasched.Problem{
		Sizes: slices.Repeat([]int{n}, n), Shape: metasched.ShapeAdjacency,
		NewBuilder: func() metasched.Builder { return new(s) },
		Cost: func(x []int) (sum float64) {
			for i, v := range x {
				sum += s.distance(v, x[(i+1)%n])
			}
			return sum
		},
	}
	assert.Less(t, testproblem.MeanCost(t, aco.Solver{}, problem, 2000), 0.85*testproblem.MeanCost(t, aco.Solver{Alpha: new(0.0)}, problem, 2000))
}

func TestTheTrailsOfATourJoinNeighbours(t *testing.T) {
	problem := metasched.Problem{Sizes: []int{4, 4, 4, 4}, Shape: metasched.ShapeAdjacency}
	odds(t, aco.Solver{Evaporation: 0.5}, problem, func(colony *aco.Colony) {
		colony.Evaporate()
		colony.Deposit([]int{0, 2, 1, 3}, 1)
		assert.Equal(t, []float64{0.5, 1, 1}, []float64{colony.Pheromone(0, 1), colony.Pheromone(0, 2), colony.Pheromone(0, 3)})
	})
}

func TestABuilderOfAnOrderMustKeepToIt(t *testing.T) {
	problem := testproblem.Sorting(3)
	problem.NewBuilder = func() metasched.Builder { return fixed{2, []float64{1, 1, 1}} }
	_, err := aco.Solver{}.Solve(t.Context(), problem, metasched.Options{})
	require.ErrorContains(t, err, "position 2, want 0, since the shape is ShapeOrder")
}

func TestProgressShowsConvergenceAndResets(t *testing.T) {
	reports := testproblem.Reports(t, aco.Solver{}, testproblem.Seating(10), 5000)
	assert.Zero(t, reports[0].Convergence)
	settled := slices.IndexFunc(reports, func(s metasched.Stats) bool { return s.Convergence > 0.95 })
	require.Positive(t, settled)
	assert.True(t, slices.ContainsFunc(reports[settled:], func(s metasched.Stats) bool { return s.Convergence < 0.1 }), "a reset")
}
