package pricing

import "math"

// A timeGrid is the makespans that a plan can have: the multiples of the model's time unit.
type timeGrid struct{ unit float64 }

// roundUp returns the first possible makespan from the given one on.
func (g timeGrid) roundUp(makespan float64) float64 {
	return math.Ceil(makespan/g.unit*(1-Rounding/2)) * g.unit
}

// after returns the first possible makespan past the given one.
func (g timeGrid) after(makespan float64) float64 {
	return (math.Floor(makespan/g.unit) + 1) * g.unit
}

// first returns the least makespan, from the given one on, that suffices. All longer ones must
// suffice too.
func (g timeGrid) first(from float64, suffices func(makespan float64) bool) float64 {
	if suffices(from) {
		return from
	}

	// Invariant: low units do not suffice, and high units do, or are past any Duration.
	low := from / g.unit
	high := math.Ceil(math.MaxInt64 / g.unit)
	for {
		middle := math.Floor((low + high) / 2)
		switch {
		case middle <= low || middle >= high:
			return high * g.unit
		case suffices(middle * g.unit):
			high = middle
		default:
			low = middle
		}
	}
}
