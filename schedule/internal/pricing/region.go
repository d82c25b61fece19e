package pricing

import "math"

// A trustRegion is how far one price may move in an epoch, since a list of pairs says nothing about prices
// far from those it was made at. A time price moves in its logarithm, and a resource's in itself.
type trustRegion struct {
	anchor        float64 // the price at the epoch's start
	shift, radius float64
	held          float64 // the last epoch's shift, if the radius stopped it
	last          float64 // the same in any case
}

// begin starts an epoch. A price that was held back twice in the same direction gets more room than
// usual, so that it can fall to nothing on a node that few tasks can use, or soar where room is scarce.
func (t *trustRegion) begin(price, usual, most float64) {
	held, radius := 0.0, usual
	if math.Abs(t.shift) == t.radius {
		held = t.shift
	}
	if held*t.held > 0 {
		radius = min(2*t.radius, most)
	}
	*t = trustRegion{anchor: price, radius: radius, held: held, last: t.shift}
}

// move takes as much of a step as the radius allows, and returns the shift.
func (t *trustRegion) move(step, least float64) float64 {
	t.shift = min(max(t.shift+step, -t.radius, least), t.radius)
	return t.shift
}

// onward returns how much of the epoch's shift is progress. A price that swings back is not on its way anywhere.
func (t *trustRegion) onward() float64 {
	if t.shift*t.last < 0 {
		return 0
	}
	return math.Abs(t.shift)
}
