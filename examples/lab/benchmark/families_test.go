package main

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
)

func TestAFamilyDependsOnItsSeedAlone(t *testing.T) {
	for _, f := range families() {
		sum := func(seed uint64) (total float64) {
			p, err := f.problem(size{20, 5}, seed)
			require.NoError(t, err)
			for k := range 100 {
				seconds, _ := timeOf(p, k/5, k%5)
				total += seconds.Seconds()
			}
			return total
		}
		first := sum(1)
		assert.Equal(t, first, sum(1), f.name)
		assert.NotEqual(t, first, sum(2), f.name)
	}
}

func TestNoiseIsUniformAndUncorrelated(t *testing.T) {
	const n = 50_000
	seconds := wholeNoise(rand.New(rand.NewPCG(1, 1)), 1, 100)
	counts := map[float64]int{}
	var here, nextTask, nextNode []float64
	for k := range n {
		i, j := k/50, k%50
		counts[seconds(i, j)]++
		here, nextTask, nextNode = append(here, seconds(i, j)), append(nextTask, seconds(i+1, j)), append(nextNode, seconds(i, j+1))
	}
	assert.Len(t, counts, 100)
	for value := 1.0; value <= 100; value++ {
		assert.InDelta(t, n/100, counts[value], 100, value)
	}
	assert.InDelta(t, 0, stat.Correlation(here, nextTask, nil), 0.02)
	assert.InDelta(t, 0, stat.Correlation(here, nextNode, nil), 0.02)
}
