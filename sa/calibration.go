package sa

import (
	"math"
	"slices"
)

// calibrationMoves is the most moves that one calibration looks at.
const calibrationMoves = 100

// calibrate returns temperatures for a landscape with the given uphill deltas: at
// the start a typical one is often taken, and at the end hardly even the smallest.
// With none, as on a flat landscape, the temperatures are next to 0.
func calibrate(uphill []float64) (start, end float64) {
	const least = 0x1p-1022 // the smallest normal float
	if len(uphill) == 0 {
		return least, least
	}
	slices.Sort(uphill)
	start = max(min(uphill[len(uphill)/2], math.MaxFloat64/4)/2, least)
	return start, max(min(uphill[0]/8, start/20), least)
}

// temperatures lays the user's settings over the range that suits the landscape.
func (s Solver) temperatures(start, end float64) (float64, float64) {
	switch {
	case s.StartTemperature > 0 && s.EndTemperature > 0:
		return s.StartTemperature, s.EndTemperature
	case s.StartTemperature > 0:
		return s.StartTemperature, min(end, s.StartTemperature)
	case s.EndTemperature > 0:
		return max(start, s.EndTemperature), s.EndTemperature
	}
	return start, end
}
