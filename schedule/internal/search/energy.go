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

// A penalty is one slot's. With z its excess, in sizes, its value is 2·slope·z above the
// target, plus curve·z² on both sides.
type penalty struct {
	excess, value float64
	slope, curve  float64
}

func (p *penalty) at(excess float64) float64 {
	return p.slope*(excess+math.Abs(excess)) + p.curve*excess*excess
}

func (p *penalty) add(size float64) {
	p.excess += size
	p.value = p.at(p.excess)
}

// penaltyWeights adapt: a slot that is over the target more often than others gets a
// stiffer penalty.
type penaltyWeights struct {
	weight      []float64
	overs       []int32
	samples     int32
	untilSample int
}

func newPenaltyWeights(slots int) penaltyWeights {
	return penaltyWeights{weight: slices.Repeat([]float64{1}, slots), overs: padded[int32](slots)}
}

// sample notes which of the slots that have tasks are over the target.
func (w *penaltyWeights) sample(penalties []penalty, tasks []int32) {
	w.untilSample = max(len(penalties), 16)
	w.samples++
	for l := range penalties {
		if penalties[l].excess > 0 && tasks[l] > 0 {
			w.overs[l]++
		}
	}
}

// adapt stiffens the slots that were over the target more often than the mean, and
// softens the rest.
func (w *penaltyWeights) adapt() {
	if w.samples == 0 {
		return
	}
	mean := 0.0
	for _, overs := range w.overs {
		mean += float64(overs) / float64(len(w.overs)-1) // the last slot is no real one
	}
	for l, overs := range w.overs {
		w.weight[l] = math.Exp((1-forgetting)*math.Log(w.weight[l]) + adaptation*(float64(overs)-mean)/float64(w.samples))
	}
	clear(w.overs)
	w.samples = 0
}
