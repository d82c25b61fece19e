package schedule

import "math"

// sweepSteps is the number of makespans that a sweep tries.
const sweepSteps = 128

// sweep weighs makespan against pair costs where prices cannot: when there are slots to
// spare, the makespan is that of a single task, and a longer one is worth having only
// because it lets tasks onto slow, cheap nodes.
//
// For a series of makespans it sums each task's lowest cost over the nodes on which it
// would finish in time. That proves a bound, tells which makespan to aim at, and tightens
// the deadline, given the objective of a plan at hand.
func (k *market) sweep(c clock, known float64) {
	if k.makespanWeight == 0 || k.horizon == 0 {
		return
	}
	// The bits of a positive float grow as its logarithm does, so equal steps in the bits
	// make a geometric series, and a finish finds its step without a logarithm.
	from := math.Float64bits(k.horizon)
	stride := (max(math.Float64bits(known/k.makespanWeight), from)-from)/(sweepSteps-2) + 1
	makespanAt := func(step int) float64 { return math.Float64frombits(from + uint64(step)*stride) }

	ready := k.readyTimes()
	sums := make([][sweepSteps]float64, k.blockCount(k.placed))
	if !k.eachRow(c, k.placed, func(block int) func(int, row) {
		return func(_ int, r row) {
			var lowest [sweepSteps]float64
			for step := range lowest {
				lowest[step] = infinity
			}
			for j, t := range r.times {
				step := (max(math.Float64bits(ready[j]+t), from) - from + stride - 1) / stride
				if t < infinity && step < sweepSteps && r.costs[j] < lowest[step] {
					lowest[step] = r.costs[j]
				}
			}
			sofar := infinity
			for step, cost := range lowest {
				sofar = min(sofar, cost)
				sums[block][step] += sofar
			}
		}
	}) {
		return
	}

	// A makespan within a step is at least that of the step before, and has no more
	// choice than the step's own. One past the last step is worse than the plan at hand.
	bound, best, costs := infinity, infinity, 0.0
	for step := range sweepSteps {
		costs = 0
		for block := range sums {
			costs += sums[block][step]
		}
		bound = min(bound, k.makespanWeight*makespanAt(max(step-1, 0))+costs)
		if objective := k.makespanWeight*makespanAt(step) + costs; objective < best {
			best, k.knee = objective, makespanAt(step)
		}
	}
	k.bound = max(k.bound, bound+k.waiting)
	if k.deadline < infinity {
		k.deadline = (known*(1+rounding) - costs - k.waiting) / k.makespanWeight
	}
}

// aim returns the makespan that a good plan is expected to have.
func (k *market) aim() float64 { return max(k.level, k.knee) }

// overshoot returns what it costs to finish at a time, if that is past the aim. It
// steers the search where prices do not, and is no part of any bound.
func (k *market) overshoot(finish float64) float64 {
	if !k.hasPairCosts() {
		return 0
	}
	return k.makespanWeight * max(finish-k.aim(), 0)
}
