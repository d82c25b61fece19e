package ga_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/metasched/metasched/ga"
)

// For η = 5, a spread factor is below β ≤ 1 with odds of β⁶/2, and above 1/β with the same.
func TestBlendSpreadsAsSimulatedBinaryCrossoverDoes(t *testing.T) {
	const draws, size, low, high = 40_000, 1_000_000, 450_000, 550_000
	blend, rng := ga.Blend([]int{size}), rand.New(rand.NewPCG(1, 1))
	var inner, outer, upper float64
	for range draws {
		child := []int{low}
		blend(rng, child, []int{high})
		switch beta := math.Abs(float64(child[0]-size/2)) / (size/2 - low); {
		case beta < 0.8:
			inner++
		case beta > 1/0.8:
			outer++
		}
		if child[0] > size/2 {
			upper++
		}
	}
	const blended = draws / 2
	assert.InDelta(t, math.Pow(0.8, 6)/2, inner/blended, 0.01)
	assert.InDelta(t, math.Pow(0.8, 6)/2, outer/blended, 0.01)
	assert.InDelta(t, 0.5, upper/blended, 0.02)
}

func TestBlendStaysInRangeAndKeepsWhatParentsShare(t *testing.T) {
	sizes := []int{2, 5, math.MaxInt, 9}
	blend, rng := ga.Blend(sizes), rand.New(rand.NewPCG(1, 1))
	for range 1000 {
		child := []int{0, 4, 0, 7}
		blend(rng, child, []int{1, 0, math.MaxInt - 1, 7})
		for i, v := range child {
			assert.True(t, v >= 0 && v < sizes[i], "gene %d is %d", i, v)
		}
		assert.Equal(t, 7, child[3])
	}
}
