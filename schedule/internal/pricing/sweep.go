package pricing

import (
	"math"

	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/model"
)

// sweepMakespans weighs makespan against pair costs where prices cannot: when there are slots to
// spare, the makespan is a single task's finish, and a longer one is worth having only
// because it lets tasks onto slow, cheap nodes.
//
// For a series of makespans it sums each task's lowest cost over the nodes on which it
// would finish in time. That proves a bound, tells which makespan to aim at, and tightens
// the deadline.
func sweepMakespans(r *relaxation, c clock.Clock) {
	m := r.model
	b := &r.bounds
	if m.Makespan == 0 || b.makespan == 0 {
		return
	}
	series := newMakespanSeries(b.makespan, min(b.incumbent/m.Makespan, sweepRange*b.makespan))
	costs, done := series.lowestCosts(m, c, r.placed)
	if !done {
		return
	}

	// A makespan within a step is at least the makespan of the step before, and has no more
	// choice than the step's own. The last step stands for all longer ones too.
	bound, best := infinity, infinity
	for step, cost := range costs {
		bound = min(bound, m.Makespan*series.at(max(step-1, 0))+cost)
		objective := m.Makespan*series.at(step) + cost
		if objective < best && step < lastSweepStep {
			best = objective
			r.sweptMakespan = series.at(step)
		}
	}
	b.raiseObjective(bound)

	if r.deadline < infinity {
		r.deadline = (b.incumbent*(1+Rounding) - costs[lastSweepStep] - b.response) / m.Makespan
	}
}

const lastSweepStep = sweepSteps - 1

// A makespanSeries has sweepSteps makespans. The bits of a positive float grow as its logarithm does, so
// equal steps in the bits make a geometric series, and a finish finds its step without a logarithm.
type makespanSeries struct{ first, stride uint64 }

// newMakespanSeries returns a series that has passed the second makespan at its last step but one.
func newMakespanSeries(from, to float64) makespanSeries {
	first := math.Float64bits(from)
	span := max(math.Float64bits(to), first) - first
	return makespanSeries{first: first, stride: span/(lastSweepStep-1) + 1}
}

func (s makespanSeries) at(step int) float64 {
	return math.Float64frombits(s.first + uint64(step)*s.stride)
}

// stepOf returns the first step whose makespan allows a finish, or else the last step.
func (s makespanSeries) stepOf(finish float64) uint64 {
	offset := max(math.Float64bits(finish), s.first) - s.first
	return min((offset+s.stride-1)/s.stride, lastSweepStep)
}

// stepCosts holds a cost for each makespan of a series.
type stepCosts [sweepSteps]float64

// lowestCosts returns, for each makespan, the sum of the tasks' lowest costs among the pairs that finish by
// then. It returns false if the clock expires first.
func (s makespanSeries) lowestCosts(m *model.Model, c clock.Clock, tasks []int) (total stepCosts, done bool) {
	ready := m.ReadyTimes()
	blocks := make([]stepCosts, m.Blocks(len(tasks)))
	done = m.EachRow(c, tasks, func(block int) model.RowVisitor {
		return func(_ int, row *model.Row) { s.addTask(&blocks[block], row, ready) }
	})
	for block := range blocks {
		for step := range total {
			total[step] += blocks[block][step]
		}
	}
	return total, done
}

func (s makespanSeries) addTask(sums *stepCosts, row *model.Row, ready []float64) {
	var lowest stepCosts
	for step := range lowest {
		lowest[step] = infinity
	}
	for j, t := range row.Times {
		step := s.stepOf(ready[j] + t)
		if t < infinity && row.Costs[j] < lowest[step] {
			lowest[step] = row.Costs[j]
		}
	}

	lowestSoFar := infinity
	for step, cost := range &lowest {
		lowestSoFar = min(lowestSoFar, cost)
		sums[step] += lowestSoFar
	}
}
