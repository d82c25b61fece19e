package loadmodel

import (
	"cmp"
	"math"
)

const defaultFilterScale = 0.05

// Filter is the paper's negative feedback filter (equation 4), repaired so
// that it converges. With d the observed load minus the previous output, the
// output moves towards the observation by
//
//	min(|d|, ∛(Scale²·|d|))
//
// It never overshoots, and reaches a steady input exactly. The zero value is
// ready to use. A Filter is not safe for concurrent use.
type Filter struct {
	_ [0]func()

	// Scale is the largest change that passes undamped, above 0 and at most 1.
	// 1 passes everything. 0 means 0.05.
	Scale float64

	output float64
	primed bool
}

// Update takes the next observed load and returns the filtered load. The first
// observation is taken as it is. An error leaves the filter unchanged.
func (f *Filter) Update(observed float64) (float64, error) {
	if err := cmp.Or(checkFraction("Scale", f.Scale), checkFraction("observed", observed)); err != nil {
		return 0, err
	}
	return f.update(observed), nil
}

func (f *Filter) update(observed float64) float64 {
	scale := cmp.Or(f.Scale, defaultFilterScale)
	d := observed - f.output
	if !f.primed || math.Abs(d) <= scale {
		f.output, f.primed = observed, true
		return observed
	}
	// Beyond the scale the cube root is the smaller term; the clamp absorbs rounding.
	next := f.output + math.Cbrt(scale*scale*d)
	f.output = min(max(next, min(f.output, observed)), max(f.output, observed))
	return f.output
}

// PrintedEquation3 is the paper's general feedback formula exactly as printed:
// previous + ∛(observed²/a − previous). The paper does not define a, which must
// not be 0; a = observed gives [PrintedEquation4], and shares its fault.
//
// It is for study. It takes any unit and checks nothing.
func PrintedEquation3(previous, observed, a float64) float64 {
	return previous + math.Cbrt(observed*observed/a-previous)
}

// PrintedEquation4 is the paper's load filter exactly as printed:
// previous + ∛(observed − previous). It does not converge: unless it lands on a
// steady input exactly, it ends up swinging 2^(−3/2) ≈ 0.354 either side of it.
// Use [Filter] to control anything.
//
// It is for study. It takes any unit and checks nothing.
func PrintedEquation4(previous, observed float64) float64 {
	return previous + math.Cbrt(observed-previous)
}
