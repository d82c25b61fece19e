package pricing

import (
	"math"

	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/model"
)

// A sweep tries so many makespans, from the makespan bound up to a multiple of it.
const (
	sweepSteps = 128
	sweepRange = 64
)

// sweep weighs makespan against pair costs where prices cannot: when there are slots to
// spare, the makespan is that of a single task, and a longer one is worth having only
// because it lets tasks onto slow, cheap nodes.
//
// For a series of makespans it sums each task's lowest cost over the nodes on which it
// would finish in time. That proves a bound, tells which makespan to aim at, and tightens
// the deadline.
func (r *relaxation) sweep(c clock.Clock) {
	m := r.model
	if m.Makespan == 0 || r.makespanBound == 0 {
		return
	}
	// The bits of a positive float grow as its logarithm does, so equal steps in the bits
	// make a geometric series, and a finish finds its step without a logarithm.
	from := math.Float64bits(r.makespanBound)
	last := min(r.incumbent/m.Makespan, sweepRange*r.makespanBound)
	stride := (max(math.Float64bits(last), from)-from)/(sweepSteps-2) + 1
	makespanAt := func(step int) float64 { return math.Float64frombits(from + uint64(step)*stride) }

	ready := m.ReadyTimes()
	sums := make([][sweepSteps]float64, m.Blocks(len(r.placed)))
	if !m.EachRow(c, r.placed, func(block int) model.RowVisitor {
		return func(_ int, row *model.Row) {
			var lowest [sweepSteps]float64
			for step := range lowest {
				lowest[step] = infinity
			}
			for j, t := range row.Times {
				step := min((max(math.Float64bits(ready[j]+t), from)-from+stride-1)/stride, sweepSteps-1)
				if t < infinity && row.Costs[j] < lowest[step] {
					lowest[step] = row.Costs[j]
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
	// choice than the step's own. The last step stands for all longer ones too.
	bound, best, costs := infinity, infinity, 0.0
	for step := range sweepSteps {
		costs = 0
		for block := range sums {
			costs += sums[block][step]
		}
		bound = min(bound, m.Makespan*makespanAt(max(step-1, 0))+costs)
		if objective := m.Makespan*makespanAt(step) + costs; objective < best && step < sweepSteps-1 {
			best, r.unqueued = objective, makespanAt(step)
		}
	}
	r.bound = max(r.bound, bound+r.responseBound)
	if r.deadline < infinity {
		r.deadline = (r.incumbent*(1+Rounding) - costs - r.responseBound) / m.Makespan
	}
}
