package search

import (
	"math"
	"slices"
)

// Makespan is a plateau, which most moves leave as it is, so the walker's energy is instead
//
//	Σ energy of the options taken  +  Σ penalty of each slot's excess over a target.
//
// The penalty starts soft, so that even long tasks move freely and settle where the
// prices want them. As it stiffens, tasks freeze from the longest down, and the
// short ones that still move level the loads.

// A penalty is what one slot pays for ending after the target: 2·slope for each unit of size above it.
type penalty struct {
	excess, value, slope float64
}

// at returns the value that the penalty would have at an excess. The absolute value spares a branch.
func (p *penalty) at(excess float64) float64 { return p.slope * (excess + math.Abs(excess)) }

func (p *penalty) add(size float64) {
	p.excess += size
	p.value = p.at(p.excess)
}

// penaltyWeights adapt, as in the breakout method: a slot that stays over the target gets a
// stiffer penalty, until its excess goes to slots that can pass it on.
type penaltyWeights struct {
	weight      []float64 // by slot
	overloads   []int32   // in how many samples each slot was over the target
	samples     int32
	untilSample int // the proposals that are left before the next sample
}

func newPenaltyWeights(slots int) penaltyWeights {
	return penaltyWeights{weight: slices.Repeat([]float64{1}, slots), overloads: padded[int32](slots)}
}

// raise multiplies the weight of slot l by a factor, and its penalty with it.
func (w *penaltyWeights) raise(l int32, p *penalty, factor float64) {
	if w.weight[l] < maxWeight {
		w.weight[l] *= factor
		p.slope *= factor
		p.value = p.at(p.excess)
	}
}

// observe is called for each proposal. Now and then it takes a sample of the slots that are over the target.
func (w *penaltyWeights) observe(overloaded []int32) {
	w.untilSample--
	if w.untilSample >= 0 {
		return
	}
	w.untilSample = max(len(w.weight), minSampleInterval)
	w.samples++
	for _, l := range overloaded {
		w.overloads[l]++
	}
}

// adapt raises each slot's weight by how often it was over the target, and lets all weights return
// part of the way to 1.
func (w *penaltyWeights) adapt() {
	if w.samples == 0 {
		return
	}

	// Between the two loops, each weight holds its logarithm.
	mean := 0.0
	for l, overloads := range w.overloads {
		w.weight[l] = (1-forgetting)*math.Log(w.weight[l]) + adaptation*float64(overloads)/float64(w.samples)
		mean += w.weight[l] / float64(len(w.weight))
	}
	for l, logarithm := range w.weight {
		w.weight[l] = math.Exp(logarithm - centring*mean)
	}

	clear(w.overloads)
	w.samples = 0
}
