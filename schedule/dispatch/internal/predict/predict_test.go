package predict

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSlownessIsBelievedForLongerEachTime(t *testing.T) {
	m, k, e := Model{Smoothing: 0.2, HalfLife: 6400}, NewKind(), new(Estimate)
	for range 100 {
		m.Learn(&k, e, 10, 1, 0)
	}
	for _, halfLife := range []float64{100, 400, 1600} {
		m.Learn(&k, e, 60, 1, 0)
		assert.InEpsilon(t, (10+e.Pace)/2, m.Pace(&k, e, 1, halfLife), 0.01)
	}
	assert.InDelta(t, 60-50*0.8*0.8*0.8, e.Pace, 1e-9, "equation 7")
}

func TestAnOutlierLeavesNoTrace(t *testing.T) {
	m, k, e := Model{Smoothing: 0.2, HalfLife: 3600}, NewKind(), new(Estimate)
	for run := range 102 {
		m.Learn(&k, e, map[bool]float64{false: 10, true: 1e4}[run == 100], 1, 0)
	}
	assert.InDelta(t, 10, m.Pace(&k, e, 1, 0), 1e-9)
	assert.InDelta(t, 10, k.Pace, 1)
}

func TestAScaleLeavesOutTheNodeThatAsks(t *testing.T) {
	var s Scale
	s.Note(1, 2, 1)
	assert.Equal(t, 1.0, s.Factor(1))
	assert.InDelta(t, math.Sqrt2, s.Factor(2), 1e-9)
}
