package loadmodel_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/metasched/metasched/internal/proptest"
	"github.com/metasched/metasched/loadmodel"
)

// The error e maps to e − ∛e, which is −e where |e| = 2^(−3/2).
func TestPrintedFilterCyclesForEver(t *testing.T) {
	const signal = 0.5
	for _, load := range []float64{0, 0.2, 0.499999, 0.9} {
		for range 1000 {
			load = loadmodel.PrintedEquation4(load, signal)
		}
		next := loadmodel.PrintedEquation4(load, signal)
		assert.InDelta(t, signal-math.Pow(2, -1.5), min(load, next), 1e-9)
		assert.InDelta(t, signal+math.Pow(2, -1.5), max(load, next), 1e-9)
	}
}

func TestEquation4IsACaseOfEquation3(t *testing.T) {
	assert.InDelta(t, loadmodel.PrintedEquation4(0.2, 0.7), loadmodel.PrintedEquation3(0.2, 0.7, 0.7), 1e-12)
	assert.InDelta(t, 10-2, loadmodel.PrintedEquation3(10, 4, 8), 1e-12)
}

func TestRepairedFilterConvergesWithoutOvershoot(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		scale := rapid.Float64Range(0.01, 1).Draw(t, "scale")
		load, signal := fraction.Draw(t, "start"), fraction.Draw(t, "signal")
		filter := loadmodel.Filter{Scale: scale}
		require.Equal(t, load, must(filter.Update(load)))
		// Every step but the last covers at least the scale.
		for range int(1/scale) + 2 {
			d := signal - load
			next := must(filter.Update(signal))
			require.InDelta(t, load+math.Copysign(min(math.Abs(d), math.Cbrt(scale*scale*math.Abs(d))), d), next, 1e-12)
			require.True(t, min(load, signal) <= next && next <= max(load, signal))
			load = next
		}
		assert.Equal(t, signal, load)
	})
}

func TestRepairedFilterMatchesThePrintedOneInPercent(t *testing.T) {
	for _, percent := range []float64{0, 39, 41, 55, 100} {
		filter := loadmodel.Filter{Scale: 0.01}
		must(filter.Update(0.4))
		assert.InDelta(t, loadmodel.PrintedEquation4(40, percent), 100*must(filter.Update(percent/100)), 1e-9)
	}
}
