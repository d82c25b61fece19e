package surrogate

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// excessCosts returns how far the cost of each trial lies above the first's, in units of the median of that. The trials
// are sorted by cost. One that failed counts as the worst that did not. It returns false if all are equal.
func excessCosts(trials []trial) (excess []float64, ok bool) {
	if trials[0].cost == trials[len(trials)-1].cost {
		return nil, false
	}
	worst := 0.0
	for _, t := range trials {
		if t.cost < math.Inf(1) {
			worst = t.cost/2 - trials[0].cost/2 // halves, so that no difference overflows
			excess = append(excess, worst)
		}
	}
	for len(excess) < len(trials) {
		excess = append(excess, cmp.Or(worst, 1))
	}
	firstWorse := slices.IndexFunc(excess, func(v float64) bool { return v > 0 })
	if firstWorse < 0 {
		return nil, false
	}
	unit := excess[max(len(excess)/2, firstWorse)]
	for k, v := range excess {
		excess[k] = min(v/unit, math.MaxFloat64)
	}
	return excess, true
}

// A warp is a scale for excess costs: linear up to about its knee, and logarithmic beyond. If it has a ceiling, it
// levels off toward that.
type warp struct{ knee, ceiling float64 }

// The warps suit a smooth cost, one with some very bad trials, and one with cliffs.
var warps = [...]warp{{10, math.Inf(1)}, {1, math.Inf(1)}, {1, 2}}

// apply also returns the logarithm of the slope.
func (w warp) apply(excess float64) (value, logSlope float64) {
	log := math.Log1p(excess / w.knee)
	damping := 1 + log/w.ceiling
	return log / damping, -log - math.Log(w.knee*damping*damping)
}

// pessimism is the cost that a model expects far from all trials, on the way from their mean to their worst. It keeps a
// search out of the corners of the space, where the model knows least.
const pessimism = 0.6

// likeliestWarp returns excess costs on the scale on which a process explains them best, with 0 for the cost that it
// is to expect far from them.
func likeliestWarp(p *process, excess []float64) (best []float64) {
	highest := math.Inf(-1)
	for _, w := range warps {
		values := make([]float64, len(excess))
		likelihood := 0.0
		for k, v := range excess {
			var logSlope float64
			values[k], logSlope = w.apply(v)
			likelihood += logSlope
		}
		mean := stat.Mean(values, nil)
		floats.AddConst(-(mean + pessimism*(values[len(values)-1]-mean)), values)
		p.setValues(values)
		likelihood -= float64(len(values)) / 2 * math.Log(p.variance)
		if best == nil || likelihood > highest {
			best = values
			highest = likelihood
		}
	}
	return best
}
