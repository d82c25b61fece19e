package tune

import (
	"math"
	"slices"
	"strconv"
)

// A journal holds the numbers of steps, and not their values. So this file is part of its format: a change to the
// steps of any setting needs a new version.

// steps returns the values of a setting that is a number, in order. They are round numbers that depend little on the
// range, so a wider range mostly has the steps of a narrower one.
func (d definition) steps() []float64 {
	steps := slices.Concat([]float64{d.Low, d.High}, d.Extra)
	if d.Kind.logarithmic() {
		steps = append(steps, d.equalRatios()...)
	} else {
		steps = append(steps, d.equalDifferences()...)
	}
	steps = slices.DeleteFunc(steps, func(v float64) bool { return v < d.Low || v > d.High })
	slices.Sort(steps)
	return slices.Compact(steps)
}

// stepExponent returns the power of ten that cuts a width into 1,000 to 10,000 steps. It errs toward the fewer, so
// that rounding cannot decide for a width such as 1.
func stepExponent(width float64) int {
	const margin, finest = 1e-6, 1e-120
	return int(math.Floor(math.Log10(max(width, finest))+margin)) - 3
}

func (d definition) equalDifferences() (steps []float64) {
	const exact = 1e-11 // of a value's size. Steps across less than this would have more digits than a float64
	exponent := stepExponent(max(d.High-d.Low, exact*math.Abs(d.High)))
	if d.Kind.whole() {
		exponent = max(stepExponent(d.High-d.Low), 0)
	}
	unit := math.Pow10(exponent)
	for k := int64(math.Floor(d.Low / unit)); k <= int64(math.Ceil(d.High/unit)); k++ {
		steps = append(steps, decimal(k, exponent))
	}
	return steps
}

func (d definition) equalRatios() (steps []float64) {
	const narrowest = 1e-6 // in powers of ten
	low, high := math.Log10(d.Low), math.Log10(d.High)
	exponent := stepExponent(max(high-low, narrowest))
	digits := 1 - exponent // enough to tell the steps apart
	unit := math.Pow10(exponent)
	if d.Kind.whole() {
		unit *= 4
	}
	for k := int64(math.Floor(low / unit)); k <= int64(math.Ceil(high/unit)); k++ {
		step := rounded(math.Pow(10, float64(k)*unit), digits)
		if d.Kind.whole() {
			step = math.Round(step)
		}
		steps = append(steps, step)
	}
	return steps
}

// decimal returns the float64 that is nearest to k times a power of ten.
func decimal(k int64, exponent int) float64 {
	v, _ := strconv.ParseFloat(strconv.FormatInt(k, 10)+"e"+strconv.Itoa(exponent), 64) // it is a number in range
	return v
}

// rounded returns v with so many significant digits.
func rounded(v float64, digits int) float64 {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64) // it is a number in range
	return v
}
