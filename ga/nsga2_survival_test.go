package ga

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSurvivorsAreInTheOrderOfConstrainedDomination(t *testing.T) {
	want := []*individual{
		{costs: []float64{0, 8}}, {costs: []float64{8, 0}}, // the ends of the first front
		{x: []int{1}, costs: []float64{5, 2}}, {costs: []float64{1, 7}}, // less and more crowded
		{costs: []float64{6, 6}},
		{costs: []float64{9, 9}},
		{x: []int{2}, costs: []float64{5, 2}}, // a copy
		{costs: []float64{7, 7}, violation: 1},
		{costs: []float64{0, 0}, violation: 2},
		{costs: []float64{0, math.Inf(1)}, violation: math.Inf(1)},
	}
	for size := 2; size <= len(want); size++ {
		var candidates []*individual
		for _, k := range []int{9, 5, 2, 8, 3, 6, 1, 7, 4, 0} {
			candidates = append(candidates, want[k])
		}
		assert.Equal(t, want[:size], survivors(candidates, size))
	}
}
