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

// A penalty is one slot's. Its value is 2·slope for each unit of size above the target.
type penalty struct {
	excess, value, slope float64
}

func (p *penalty) at(excess float64) float64 { return p.slope * (excess + math.Abs(excess)) }

func (p *penalty) add(size float64) {
	p.excess += size
	p.value = p.at(p.excess)
}

// penaltyWeights adapt, as in the breakout method: a slot that stays over the target gets a
// stiffer penalty, until its excess goes to slots that can pass it on.
type penaltyWeights struct {
	weight      []float64
	overs       []int32 // in how many samples each slot was over the target
	samples     int32
	untilSample int
}

func newPenaltyWeights(slots int) penaltyWeights {
	return penaltyWeights{weight: slices.Repeat([]float64{1}, slots), overs: padded[int32](slots)}
}

// stiffen raises the weight of slot l by a factor, and its penalty with it.
func (w *penaltyWeights) stiffen(l int32, p *penalty, factor float64) {
	if w.weight[l] < mostWeight {
		w.weight[l] *= factor
		p.slope *= factor
		p.add(0)
	}
}

// sample notes the slots that are over the target.
func (w *penaltyWeights) sample(over []int32) {
	w.untilSample = max(len(w.weight), 16)
	w.samples++
	for _, l := range over {
		w.overs[l]++
	}
}

// adapt stiffens the slots by how often they were over the target, and lets all weights return
// part of the way to 1.
func (w *penaltyWeights) adapt() {
	if w.samples == 0 {
		return
	}
	mean := 0.0
	for l, overs := range w.overs {
		w.weight[l] = (1-forgetting)*math.Log(w.weight[l]) + adaptation*float64(overs)/float64(w.samples)
		mean += w.weight[l] / float64(len(w.weight))
	}
	for l, logarithm := range w.weight {
		w.weight[l] = math.Exp(logarithm - centring*mean)
	}
	clear(w.overs)
	w.samples = 0
}

// A slotSet is a set from which a slot can be drawn.
type slotSet struct {
	slots []int32
	index []int32 // of each slot: its place in slots, counted from 1; 0 if it is not there
}

func (s *slotSet) set(l int32, in bool) {
	switch at := s.index[l]; {
	case in && at == 0:
		s.slots = append(s.slots, l)
		s.index[l] = int32(len(s.slots))
	case !in && at > 0:
		last := s.slots[len(s.slots)-1]
		s.slots[at-1], s.index[last] = last, at
		s.slots, s.index[l] = s.slots[:len(s.slots)-1], 0
	}
}
