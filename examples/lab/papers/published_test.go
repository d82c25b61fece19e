package main

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/schedule"
)

func TestAnAntCountsTheWait(t *testing.T) {
	a := magHeuristic([][]float64{{2, 4}, {2, 4}}).newAnt()
	desirability := make([]float64, 2)
	for seed := range uint64(2) {
		a.Reset(rand.New(rand.NewPCG(seed, 0)))
		first := a.Next(desirability)
		assert.Equal(t, []float64{1.0 / 2, 1.0 / 4}, desirability)
		a.Choose(1)
		assert.Equal(t, 1-first, a.Next(desirability))
		assert.Equal(t, []float64{1.0 / 2, 1.0 / 8}, desirability)
		a.Choose(0)
	}
}

// With one task, the objective is the −ln K + x·T that the ants see.
func TestTheFlakyObjectiveIsThePapers(t *testing.T) {
	spec := flakySpec{tasks: 1, ratio: 10, recovery: 0.6, haste: 3}
	p, h, err := spec.draw(t.Context(), rand.New(rand.NewPCG(1, 1)))
	require.NoError(t, err)
	for node, outcome := range h.outcomes[0] {
		plan, err := schedule.Evaluate(t.Context(), p, []int{node}, nil)
		require.NoError(t, err)
		assert.InEpsilon(t, outcome.Cost(spec.timeWeight()), spec.timeWeight()*plan.Objective, 1e-6)
	}
}

func TestAHistoryAgreesWithItsSolver(t *testing.T) {
	times := [][]float64{{3, 4, 9}, {4, 2, 7}, {2, 6, 1}, {8, 8, 5}, {5, 3, 6}, {7, 9, 4}, {6, 5, 5}}
	p, err := schedule.FromMatrix(times, time.Second)
	require.NoError(t, err)
	encoding, err := encodeAsPublished(t.Context(), p, magHeuristic(times))
	require.NoError(t, err)

	colony, options := aco.Solver{Ants: antsPerIteration}, metasched.Options{Evaluations: 800}
	h, err := followPublished(t.Context(), encoding.Problem, colony, options)
	require.NoError(t, err)
	options.Target = new(h.last().cost)
	result, err := colony.Solve(t.Context(), encoding.Problem, options)
	require.NoError(t, err)
	assert.Equal(t, metasched.StopTarget, result.Stop)
	assert.Equal(t, result.Iterations, h.last().iteration)
}
