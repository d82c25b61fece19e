package aco_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/sa"
)

const choices, goodChoices = 40, 3

// A choosyWalker finds the first few values of each position equally good, and the others far worse. It counts the
// moves that it is asked to price.
type choosyWalker struct {
	x               []int
	position, value int
	good, bad       *int
}

func priceOf(v int) float64 { return float64(100 * min(v/goodChoices, 1)) }

func totalPrice(x []int) (sum float64) {
	for _, v := range x {
		sum += priceOf(v)
	}
	return sum
}

func (w *choosyWalker) Propose(rng *rand.Rand) (float64, bool) {
	return w.Aim(rng, rng.IntN(len(w.x)), rng.IntN(choices))
}

func (w *choosyWalker) Aim(_ *rand.Rand, i, v int) (float64, bool) {
	w.position = i
	w.value = v
	if v < goodChoices {
		*w.good++
	} else {
		*w.bad++
	}
	return priceOf(v) - priceOf(w.x[i]), v != w.x[i]
}

func (w *choosyWalker) Accept()         { w.x[w.position] = w.value }
func (w *choosyWalker) Value(i int) int { return w.x[i] }
func (w *choosyWalker) Cost() float64   { return totalPrice(w.x) }
func (w *choosyWalker) CopyTo(x []int)  { copy(x, w.x) }

func TestPheromoneAimsMovesAtTheValuesThatAreAccepted(t *testing.T) {
	goodShare := func(settings aco.Solver) float64 {
		var good, bad int
		problem := metasched.Problem{
			Sizes:     slices.Repeat([]int{choices}, 10),
			Cost:      totalPrice,
			NewWalker: func(x []int) metasched.Walker { return &choosyWalker{x: x, good: &good, bad: &bad} },
		}
		cold := sa.Solver{StartTemperature: 1, EndTemperature: 1, Reheats: new(0)}
		options := metasched.Options{Evaluations: 5000}
		result, err := settings.Aiming(cold).Solve(t.Context(), problem, options)
		require.NoError(t, err)
		assert.Zero(t, result.Cost)
		return float64(good) / float64(good+bad)
	}
	assert.Greater(t, goodShare(aco.Solver{}), 10.0*goodChoices/choices)
	assert.InDelta(t, 1.0*goodChoices/choices, goodShare(aco.Solver{Alpha: new(0.0)}), 0.01)
}
