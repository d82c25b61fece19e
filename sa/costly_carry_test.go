package sa

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/moves"
	"github.com/metasched/metasched/internal/testproblem"
)

func TestCarryingMakesTheSameMoveElsewhere(t *testing.T) {
	from := []int{0, 1, 2, 3, 4, 5, 6, 7}
	for _, c := range []struct {
		shape       metasched.Shape
		x, to, want []int // want is nil if the move does not fit
	}{
		{metasched.ShapePosition, []int{1, 0, 2, 3, 4, 5, 6, 7}, []int{0, 1, 7, 3, 4, 5, 6, 2}, []int{1, 0, 7, 3, 4, 5, 6, 2}},
		{metasched.ShapePosition, []int{2, 1, 0, 3, 4, 5, 6, 7}, []int{0, 1, 7, 3, 4, 5, 6, 2}, nil},
		{metasched.ShapeOrder, []int{7, 0, 1, 2, 3, 4, 5, 6}, []int{0, 2, 3, 4, 1, 5, 6, 7}, []int{7, 0, 2, 3, 4, 1, 5, 6}},
		{metasched.ShapeOrder, []int{7, 0, 1, 2, 3, 4, 5, 6}, []int{0, 4, 1, 2, 3, 5, 6, 7}, []int{7, 0, 4, 1, 2, 3, 5, 6}},
		{metasched.ShapeOrder, []int{7, 0, 1, 2, 3, 4, 5, 6}, []int{0, 4, 2, 3, 1, 5, 6, 7}, []int{7, 0, 4, 2, 3, 1, 5, 6}},
		{metasched.ShapeOrder, []int{4, 0, 1, 2, 3, 5, 6, 7}, []int{0, 2, 3, 4, 1, 5, 6, 7}, nil},
		{metasched.ShapeAdjacency, []int{0, 6, 5, 4, 3, 2, 1, 7}, []int{0, 1, 2, 4, 3, 5, 6, 7}, []int{0, 6, 5, 3, 4, 2, 1, 7}},
		{metasched.ShapeAdjacency, []int{0, 4, 3, 2, 1, 5, 6, 7}, []int{0, 1, 2, 6, 5, 4, 3, 7}, nil}, // two tours
	} {
		x := slices.Clone(c.x)
		if assert.Equal(t, c.want != nil, carrierFor(c.shape)(x, from, c.to), c); c.want == nil {
			c.want = c.x
		}
		assert.Equal(t, c.want, x)
	}
}

func TestCarryingKeepsPermutations(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for shape := metasched.ShapePosition; shape <= metasched.ShapeAdjacency; shape++ {
		for trial := range 3000 {
			n := 2 + trial%9
			problem := metasched.Problem{Sizes: slices.Repeat([]int{n}, n), Shape: shape}
			from, near := rng.Perm(n), moves.For(problem)()
			x, to := slices.Clone(from), slices.Clone(from)
			near.Arrive(from)
			for range 1 + trial%2 {
				near.Step(rng, x)
				near.Step(rng, to)
			}
			carrierFor(shape)(x, from, to)
			require.NoError(t, problem.Check(x))
		}
	}
}

// A chain that took one move of each round would have made nine.
func TestACostlyChainMakesManyMovesInARound(t *testing.T) {
	for most, problem := range map[float64]metasched.Problem{0.7: testproblem.Grid(6), 0.1: testproblem.Sorting(30), 0.56: testproblem.Seating(30)} {
		assert.Less(t, testproblem.MeanCost(t, Solver{}, testproblem.Batched(problem, metasched.Costly{}, nil), 320), most)
	}
}

func TestACostlyChainCalibratesCoolsAndReheats(t *testing.T) {
	problem := testproblem.Batched(testproblem.Queens(16), metasched.Costly{}, nil)
	reports := testproblem.Reports(t, Solver{}, problem, 5000)
	rises, falls := 0, 0
	for k := 1; k < len(reports); k++ {
		if change := reports[k].Temperature - reports[k-1].Temperature; change > 0 {
			rises++
		} else if change < 0 {
			falls++
		}
	}
	assert.Zero(t, reports[1].Temperature)
	assert.Greater(t, rises, 1)
	assert.Greater(t, falls, 5*rises)

	hot := testproblem.Reports(t, Solver{StartTemperature: 1e6, EndTemperature: 1e6}, problem, 500)
	assert.InDelta(t, 1, hot[len(hot)-1].Acceptance, 0.01)

	_, err := Solver{Cooling: func(_, _, _ float64) float64 { return -1 }}.Solve(t.Context(), problem, metasched.Options{})
	assert.ErrorIs(t, err, metasched.ErrInvalid)
}
