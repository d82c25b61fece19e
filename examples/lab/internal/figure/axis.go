package figure

import (
	"cmp"
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
)

// An Axis is linear unless Floor is set.
type Axis struct {
	Label string

	// Floor, if above 0, makes the axis logarithmic. Lower values are drawn at it.
	Floor float64

	// Ticks holds the values to mark. Nil means round ones.
	Ticks []float64
}

// place returns where a value is drawn. A plot.LogScale would do this too, but it
// misplaces the axis's label, which then squeezes the panel.
func (a Axis) place(value float64) float64 {
	if a.Floor > 0 {
		return math.Log10(max(value, a.Floor))
	}
	return value
}

// apply sets up an axis that already spans its data.
func (a Axis) apply(axis *plot.Axis) {
	axis.Label.Text, axis.Label.Padding = a.Label, 2*vg.Millimeter
	if axis.Min > axis.Max { // no data
		return
	}
	margin := cmp.Or((axis.Max-axis.Min)/20, 0.5)
	if a.Floor > 0 {
		margin = max(margin, 0.1) // or no round value might fall on the axis
	}
	axis.Min, axis.Max = axis.Min-margin, axis.Max+margin

	marked := a.Ticks
	switch {
	case marked != nil:
	case a.Floor > 0:
		marked = roundValues(max(math.Pow(10, axis.Min), a.Floor), math.Pow(10, axis.Max))
	default:
		marked = evenValues(axis.Min, axis.Max)
	}
	var ticks plot.ConstantTicks
	for _, value := range marked {
		ticks = append(ticks, plot.Tick{Value: a.place(value), Label: strconv.FormatFloat(value, 'g', 6, 64)})
	}
	axis.Tick.Marker = ticks
}

// evenValues returns the marks of a linear axis: up to 8, at a step of 1, 2 or 5 times a power of 10.
func evenValues(low, high float64) []float64 {
	least := (high - low) / 7
	step := roundValues(least, 10*least)[0]
	var values []float64
	for k := int(math.Ceil(low / step)); float64(k)*step <= high; k++ {
		values = append(values, float64(k)*step)
	}
	return values
}

// roundValues returns the marks of a logarithmic axis: the shorter it is, the more to a decade.
func roundValues(low, high float64) []float64 {
	steps := []float64{1}
	switch ratio := high / low; {
	case ratio < 5:
		steps = []float64{1, 1.5, 2, 3, 4, 5, 7}
	case ratio < 1000:
		steps = []float64{1, 2, 5}
	}
	var values []float64
	for power := int(math.Floor(math.Log10(low))); math.Pow10(power) <= high; power++ {
		for _, step := range steps {
			if value := step * math.Pow10(power); low <= value && value <= high {
				values = append(values, value)
			}
		}
	}
	return values
}
