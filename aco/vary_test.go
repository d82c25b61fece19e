package aco

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/testproblem"
)

// noRepeats forbids the value of the position before.
type noRepeats struct{ position, last int }

func (b *noRepeats) Reset(*rand.Rand) { *b = noRepeats{last: -1} }
func (b *noRepeats) Choose(v int)     { b.position, b.last = b.position+1, v }

func (b *noRepeats) Next(desirability []float64) int {
	for v := range desirability {
		if desirability[v] = 1; v == b.last {
			desirability[v] = 0
		}
	}
	return b.position
}

func TestAVariedPermutationIsOneMoveAway(t *testing.T) {
	problem := testproblem.Batched(testproblem.Sorting(12), metasched.Costly{}, nil)
	problem.NewBuilder = func() metasched.Builder { return new(noRepeats) }
	_, err := metasched.Search(t.Context(), problem, metasched.Options{Evaluations: 20_000}, func(run *metasched.Run) error {
		c, err := NewColony(run, Solver{})
		require.NoError(t, err)
		_, _, err = c.Construct()
		for k, x := range c.vectors {
			before := slices.Clone(x)
			c.vary(k, 1)
			assert.True(t, slices.ContainsFunc(x, func(moved int) bool {
				without := func(x []int) []int { return slices.DeleteFunc(slices.Clone(x), func(v int) bool { return v == moved }) }
				return slices.Equal(without(before), without(x))
			}), "%v and %v", before, x)
		}
		return err
	})
	require.NoError(t, err)
}

func TestAntsThatVaryTheirToursKeepToTheBuilder(t *testing.T) {
	problem := testproblem.Batched(testproblem.Makespan(7, 3, 1), metasched.Costly{}, func(_ context.Context, x []int) error {
		for i := 1; i < len(x); i++ {
			assert.NotEqual(t, x[i-1], x[i])
		}
		return nil
	})
	problem.NewBuilder = func() metasched.Builder { return new(noRepeats) }
	result, err := Solver{}.Solve(t.Context(), problem, metasched.Options{Evaluations: 20_000})
	require.NoError(t, err)
	assert.EqualValues(t, 3<<6, result.Evaluations, "all that the builder allows")
}
