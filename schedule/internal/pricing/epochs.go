package pricing

import (
	"time"

	"github.com/metasched/metasched/schedule/internal/clock"
)

// improve takes every step that can raise the bound.
func (r *relaxation) improve(c clock.Clock) {
	if r.model.Response > 0 {
		r.proveResponse(c)
	}
	if r.model.HasCosts && r.forcedMakespan() > 0.75*r.makespanBound {
		r.sweep(c)
	}
	if !r.speedsAlone(c) {
		r.runEpochs(c)
		if !r.closed() {
			r.runConfigurationEpochs(c)
		}
	}
}

// speedsAlone reports whether the first prices are already the best: every task pays the same
// on all nodes, and nothing but their time is scarce.
func (r *relaxation) speedsAlone(c clock.Clock) bool {
	m := r.model
	if m.Resources.Count > 0 || m.HasCosts || r.places(r.makespanBound) < 2*float64(len(r.placed)) {
		return false
	}
	row := m.NewRow()
	for step, i := range r.placed {
		m.Fill(row, i)
		low, high := infinity, 0.0
		for j, price := range r.prices.time {
			if price > 0 { // a nanosecond either way is rounding
				low, high = min(low, price*(row.Times[j]+1)), max(high, price*(row.Times[j]-1))
			}
		}
		if high > low*(1+NegligibleGap) || c.ExpiredAt(step, m.Nodes) {
			return false
		}
	}
	return true
}

// runEpochs is column generation with smoothing. Each epoch looks at the pairs of all tasks
// or of a sample, and lists the cheap ones; then it balances the prices on those alone. Tasks
// spread themselves over the nodes that cost at most a share, the smoothing, more than their
// cheapest, which makes loads a smooth function of prices. The smoothing shrinks as the prices
// come to rest.
func (r *relaxation) runEpochs(c clock.Clock) {
	b, timely, smoothing := newBalancer(r), c.Share(TimeShare), firstSmoothing
	most, last := r.pairBudget(c), lastSmoothing
	if r.model.MakespanOnly() {
		last = max(last, slotSmoothing/r.tasksPerSlot())
	}
	for epoch, pairs := 0, 0.0; epoch < mostEpochs && pairs < most; epoch++ {
		began := time.Now()
		tasks, choice := r.sample(epoch, smoothing)
		if !r.list(c, tasks, choice) || r.closed() {
			break
		}
		pairs += float64(len(tasks)) * float64(r.model.Nodes)
		if len(tasks) == len(r.placed) && r.backtrack() {
			b.cautious = true
			continue
		}
		drift := b.balance(timely, smoothing)
		r.balanced = true
		r.moveCutoff(b.costs, smoothing)
		needed := smoothingPerDrift * drift
		if surplus := b.surplus(); r.model.MakespanOnly() && surplus > mostSurplus {
			needed = max(needed, surplus)
		}
		smoothing = min(max(needed, smoothing*fastestSharpening), smoothing)
		if smoothing < last || !timely.HasRoomFor(time.Since(began)) {
			break
		}
	}
	if !r.closed() {
		r.runSurrogateEpochs(c, b)
	}
}

// pairBudget returns how many pairs the epochs may look at.
func (r *relaxation) pairBudget(c clock.Clock) float64 {
	if c.Timed() {
		return mostPairs
	}
	m, pairs := r.model, untimedPairs
	if m.Resources.Count > 0 || m.HasCosts {
		pairs /= 3
	}
	pairs = min(max(pairs, untimedPasses*m.Pairs()), mostPairs)
	if r.incumbent == infinity { // a search may well place other tasks, which are priced again
		pairs /= 3
	}
	return pairs
}

// listForSearch lists the pairs that a search uses. It returns false if the clock
// expires first.
func (r *relaxation) listForSearch(c clock.Clock) bool {
	m, sampled := r.model, r.typical
	list := func() bool { return r.list(c, m.AllTasks(), r.searchSelection()) }
	if !list() || r.backtrack() && !list() {
		return false
	}
	// The makespan so far may come from a sample of the tasks, whose noise is above a good plan's gap.
	// All that they pay is for time, or else the share that the balancer has found.
	value := r.typical * float64(len(r.placed))
	if m.HasCosts || m.Resources.Count > 0 {
		value, _ = r.prices.ofSupply(m.Slots, r.makespan)
		if r.balanced {
			value *= r.typical / sampled
		}
	}
	r.makespan = r.prices.makespanFor(m.Slots, value)
	return true
}
