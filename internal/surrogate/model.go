package surrogate

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A trial is a vector with its point and its cost, which is +Inf if it failed.
type trial struct {
	x     []int
	point point
	cost  float64
}

func byCost(a, b trial) int { return cmp.Compare(a.cost, b.cost) }

// A model tells how promising a point is, from some trials.
type model struct {
	process *process
	ranked  []trial // by cost, except that the first is the best without its noise
	lowest  float64 // the lowest value that the process predicts for a trial, finished or expected
}

// newModel also takes so many steps of the fitter, at least 1. It returns nil if the trials tell nothing, as when they
// all cost the same.
func newModel(trials []trial, f *fitter, steps int) *model {
	m := &model{ranked: slices.SortedStableFunc(slices.Values(trials), byCost)}
	excess, ok := excessCosts(m.ranked)
	if !ok {
		return nil
	}
	points := make([]point, len(trials))
	for k, t := range m.ranked {
		points[k] = t.point
	}
	var values []float64
	for range steps {
		m.process, ok = newProcess(f.kernel(), points)
		if !ok {
			return nil
		}
		values = likeliestWarp(m.process, excess)
		if !m.process.setValues(values) {
			return nil
		}
		f.step(m.process)
	}

	// Of noisy trials, the one that looks best may only be the luckiest.
	floats.AddScaled(values, -m.process.kernel.noise, m.process.alpha)
	best := floats.MinIdx(values)
	m.lowest = values[best]
	m.ranked[0], m.ranked[best] = m.ranked[best], m.ranked[0]
	return m
}

// promise returns the logarithm of the improvement that is expected from a trial at a point. boldness is a factor on
// the uncertainty.
func (m *model) promise(at point, boldness float64) float64 {
	mean, deviation := m.process.predict(at)
	return logImprovement(m.lowest, mean, boldness*deviation)
}

// expect tells the model of a trial that is under way.
func (m *model) expect(at point) {
	if m.saturated() {
		return
	}
	mean, _ := m.process.predict(at)
	m.lowest = min(m.lowest, mean)
	m.process.expect(at)
}

// saturated reports whether the model can be told of no more trials that are under way.
func (m *model) saturated() bool { return len(m.process.points) >= len(m.ranked)+mostPending }
