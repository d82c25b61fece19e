package pricing

import (
	"time"

	"github.com/metasched/metasched/schedule/internal/clock"
)

// columnGeneration finds the prices, in epochs. Each epoch looks at the pairs of all tasks
// or of a sample, and lists the cheap ones; then it balances the prices on those alone. Tasks
// spread themselves over the nodes that cost at most a share, the smoothing, more than their
// cheapest, which makes loads a smooth function of prices. The smoothing shrinks as the prices
// come to rest.
type columnGeneration struct {
	relaxation *relaxation
	balancer   *balancer
}

func (g columnGeneration) run(c clock.Clock) {
	r, b := g.relaxation, g.balancer
	pricingClock := c.Share(TimeShare)
	smoothing := firstSmoothing
	finalSmoothing := g.finalSmoothing()
	pairBudget := g.pairBudget(c)
	pairsSeen := 0.0

	for epoch := 0; epoch < maxEpochs && pairsSeen < pairBudget; epoch++ {
		began := time.Now()
		tasks, sel := sampleTasks(r, epoch, smoothing)
		done := r.listPairs(c, tasks, sel)
		if !done || r.bounds.gapClosed() {
			return
		}
		pairsSeen += float64(len(tasks)) * float64(r.model.Nodes)

		if len(tasks) == len(r.placed) {
			backtracked := r.backtrack()
			if backtracked {
				b.overshot = true
				continue
			}
		}

		drift := b.balance(pricingClock, smoothing)
		r.balanced = true
		r.moveCutoff(b.demand.extraCosts, smoothing)
		smoothing = g.nextSmoothing(smoothing, drift)
		if smoothing < finalSmoothing || !pricingClock.HasRoomFor(time.Since(began)) {
			return
		}
	}
}

// nextSmoothing shrinks the smoothing as far as the last epoch allows, in which prices have drifted so far.
func (g columnGeneration) nextSmoothing(smoothing, drift float64) float64 {
	needed := smoothingPerDrift * drift
	if g.relaxation.model.MakespanOnly() {
		if overload := g.balancer.overload(); overload > maxOverload {
			needed = max(needed, overload)
		}
	}
	return min(max(needed, smoothing*minSmoothingFactor), smoothing)
}

// finalSmoothing returns the smoothing below which the epochs end.
func (g columnGeneration) finalSmoothing() float64 {
	r := g.relaxation
	if r.rough {
		return roughSmoothing
	}
	if r.model.MakespanOnly() {
		return max(lastSmoothing, slotSmoothing/r.bounds.tasksPerSlot())
	}
	return lastSmoothing
}

// pairBudget returns how many pairs the epochs may look at.
func (g columnGeneration) pairBudget(c clock.Clock) float64 {
	if c.Timed() {
		return maxPairs
	}
	m := g.relaxation.model
	pairs := untimedPairs
	if m.Resources.Count > 0 || m.HasCosts {
		pairs /= untimedDivisor
	}
	pairs = min(max(pairs, untimedPasses*m.Pairs()), maxPairs)
	if g.relaxation.bounds.incumbent == infinity { // a search may well place other tasks, which are priced again
		pairs /= untimedDivisor
	}
	return pairs
}
