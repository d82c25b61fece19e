package tour

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// A Sample is what a problem's cost and the sum of the links say of one tour.
type Sample struct {
	cost, length float64
	size         float64 // the sum of the links' absolute values, which bounds the rounding error
}

// Probe returns a greedy or a random tour for a sample. One with a forbidden link would tell nothing, so it is
// replaced by a 3-opt optimum.
func (m *Model) Probe(rng *rand.Rand, greedy bool) []int {
	x := rng.Perm(m.values)
	forbidden := func() bool { return math.IsInf(m.Sample(x, 0).length, 1) }
	if greedy || forbidden() {
		m.Greedy(rng, x)
	}
	if forbidden() {
		search := newThreeOpt(m)
		search.begin(x)
		search.descend()
		search.write(m, x)
	}
	return x
}

// Sample takes a tour and its cost.
func (m *Model) Sample(x []int, cost float64) Sample {
	s := Sample{cost: cost}
	for i, a := range x {
		link := m.link(a, x[(i+1)%len(x)])
		s.length += link
		s.size += math.Abs(link)
	}
	return s
}

// CostOf returns the problem's cost for a tour of some length, if the model is exact.
func (m *Model) CostOf(length float64) float64 { return m.scale*length + m.offset }

// Fit reports whether the costs of some tours are their lengths, perhaps in another unit and with a constant added. If
// so, [Model.CostOf] converts lengths from then on.
func (m *Model) Fit(samples []Sample) bool {
	const fewest = 3 // any two lie on a line
	samples = slices.DeleteFunc(samples, func(s Sample) bool { return math.IsInf(s.length, 1) && math.IsInf(s.cost, 1) })
	if explains(samples, 1, 0) {
		return true
	}
	if len(samples) < fewest {
		return false
	}
	byLength := func(a, b Sample) int { return cmp.Compare(a.length, b.length) }
	shortest, longest := slices.MinFunc(samples, byLength), slices.MaxFunc(samples, byLength)
	scale := (longest.cost - shortest.cost) / (longest.length - shortest.length)
	offset := shortest.cost - scale*shortest.length
	if !(scale > 0 && explains(samples, scale, offset)) {
		return false
	}
	m.scale = scale
	m.offset = offset
	return true
}

func explains(samples []Sample, scale, offset float64) bool {
	const tolerance = 1e-4 // enough for a sum in float32
	for _, s := range samples {
		miss := math.Abs(scale*s.length + offset - s.cost)
		if !(miss <= tolerance*scale*s.size && miss < math.Inf(1)) {
			return false
		}
	}
	return true
}
