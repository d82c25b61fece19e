package aco_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/internal/testproblem"
)

func TestAColonyShowsAllItsAntsAndTakesAnyDeposit(t *testing.T) {
	const ants, floor = 2000, 1e-9
	problem := testproblem.Makespan(6, 4, 1)
	_, err := metasched.Search(t.Context(), problem, metasched.Options{}, func(run *metasched.Run) error {
		colony, err := aco.NewColony(run, aco.Solver{Ants: ants, Floor: floor})
		require.NoError(t, err)
		for v, level := range []float64{0.25, 7, -1, math.NaN()} {
			colony.SetPheromone(0, v, level)
		}
		for v, want := range []float64{0.25, 1, floor, floor} {
			assert.Equal(t, want, colony.Pheromone(0, v))
		}

		_, bestCost, err := colony.Construct()
		require.NoError(t, err)
		vectors, costs := colony.Ants()
		require.Len(t, vectors, ants)
		assert.Equal(t, bestCost, slices.Min(costs))
		var counts [4]float64
		for k, x := range vectors {
			assert.Equal(t, problem.Cost(x), costs[k])
			counts[x[0]]++
		}
		assert.InDeltaSlice(t, []float64{0.2 * ants, 0.8 * ants, 0, 0}, counts[:], 0.03*ants)
		return nil
	})
	require.NoError(t, err)
}

func TestAntsLeavesOutThoseThatTheBudgetHadNoRoomFor(t *testing.T) {
	options := metasched.Options{Evaluations: 20}
	_, err := metasched.Search(t.Context(), testproblem.Makespan(6, 4, 1), options, func(run *metasched.Run) error {
		colony, err := aco.NewColony(run, aco.Solver{Ants: 16})
		require.NoError(t, err)
		for _, want := range []int{16, 4, 0} {
			_, _, err := colony.Construct()
			require.NoError(t, err)
			vectors, _ := colony.Ants()
			assert.Len(t, vectors, want)
		}
		return nil
	})
	require.NoError(t, err)
}
