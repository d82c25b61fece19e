package pricing

import "math"

// A trustRegion is how far one price may move in an epoch, since a list of pairs says nothing about prices
// far from the ones it was made at. A time price moves in its logarithm, and a resource's price in itself.
type trustRegion struct {
	anchor        float64 // the price at the epoch's start
	shift, radius float64
	lastShift     float64 // in the epoch before
	lastClipped   float64 // lastShift if the radius stopped it, or else 0
}

// begin starts an epoch. A price that was held back twice in the same direction gets a larger radius than
// usual, so that it can fall to nothing on a node that few tasks can use, or soar where room is scarce.
func (t *trustRegion) begin(price, usualRadius, limit float64) {
	clipped := 0.0
	if math.Abs(t.shift) == t.radius {
		clipped = t.shift
	}
	radius := usualRadius
	if clipped*t.lastClipped > 0 {
		radius = min(2*t.radius, limit)
	}
	*t = trustRegion{anchor: price, radius: radius, lastShift: t.shift, lastClipped: clipped}
}

// move adds as much of a step to the shift as the radius and minShift allow.
func (t *trustRegion) move(step, minShift float64) {
	t.shift = min(max(t.shift+step, -t.radius, minShift), t.radius)
}

// progress returns the size of the epoch's shift, or 0 if the price only swings back.
func (t *trustRegion) progress() float64 {
	if t.shift*t.lastShift < 0 {
		return 0
	}
	return math.Abs(t.shift)
}
