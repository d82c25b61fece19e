package metasched_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/testproblem"
)

// settingsProblem has five numbers of a million steps each, and a choice of six. The cost is the distance from the best
// numbers, plus 1,000 for any choice but the third.
func settingsProblem() metasched.Problem {
	best := []int{0, 123_456, 500_000, 777_777, 999_999}
	return metasched.Problem{
		Sizes:   append(slices.Repeat([]int{1_000_000}, len(best)), 6),
		Ordered: []bool{true, true, true, true, true, false},
		Cost: func(x []int) (distance float64) {
			for i, v := range best {
				distance += math.Abs(float64(x[i] - v))
			}
			if x[len(best)] != 2 {
				distance += 1000
			}
			return distance
		},
	}
}

// Values that are drawn anew would end some 1,000,000/2,000 from the best in each number.
func TestEverySolverTakesSmallStepsAtOrderedPositions(t *testing.T) {
	for _, solver := range zeroValues {
		assert.Less(t, testproblem.MeanCost(t, solver, settingsProblem(), 10_000), 100.0, solver.name)
	}
}

func TestOrderedPositionsMayHaveAnySize(t *testing.T) {
	problem := metasched.Problem{
		Sizes:   []int{1, 2, 3, 33, math.MaxInt},
		Ordered: slices.Repeat([]bool{true}, 5),
		Cost:    func(x []int) float64 { return math.Log1p(float64(x[4])) - sum(x[:4]) },
	}
	for _, solver := range zeroValues {
		result := solve(t, solver, problem, metasched.Options{Evaluations: 20_000})
		assert.Equal(t, []int{0, 1, 2, 32, 0}, result.Best, solver.name)
	}
}

func TestOrderedMustFitTheProblem(t *testing.T) {
	problem := settingsProblem()
	problem.Ordered = problem.Ordered[:2]
	require.ErrorContains(t, problem.Validate(), "Ordered has 2 values, want none or 6")

	problem = testproblem.Sorting(2)
	problem.Ordered = []bool{true, false}
	require.ErrorContains(t, problem.Validate(), "want ShapeFree")
}
