package pricing

import (
	"math"

	"github.com/metasched/metasched/schedule/internal/model"
)

// roundUp returns the first possible makespan from the given one on.
func (r *relaxation) roundUp(makespan float64) float64 {
	unit := r.model.Summary.TimeUnit
	return math.Ceil(makespan/unit*(1-Rounding/2)) * unit
}

// makespanAfter returns the first possible makespan past the given one.
func (r *relaxation) makespanAfter(makespan float64) float64 {
	unit := r.model.Summary.TimeUnit
	return (math.Floor(makespan/unit) + 1) * unit
}

// proveWithoutPrices sets the first bounds, from the survey alone.
func (r *relaxation) proveWithoutPrices() {
	m := r.model
	var work, finishes float64
	for _, i := range r.placed {
		work, finishes = work+m.Summary.Fastest[i], finishes+m.Summary.Earliest[i]
	}
	// At one price for all, each task is cheapest where it is fastest.
	equal := Prices{time: make([]float64, m.Nodes)}
	for j, slowness := range m.Summary.Slowness {
		if slowness > 0 {
			equal.time[j] = 1
		}
	}
	r.makespanBound = max(r.forcedMakespan(), r.roundUp(equal.makespanFor(m.Slots, work)))

	// Nodes need a place for every task. With equal tasks, that gives the optimum.
	r.makespanBound = r.firstMakespan(func(makespan float64) bool { return r.places(makespan) >= float64(len(r.placed)) })
	r.responseBound = m.Response * finishes
	r.bound = m.Makespan*r.makespanBound + r.responseBound
}

// forcedMakespan returns the makespan that the longest task needs, or that a node
// needs for the tasks that can run nowhere else.
func (r *relaxation) forcedMakespan() float64 {
	m := r.model
	makespan, forced := 0.0, make([]float64, m.Nodes)
	for _, i := range r.placed {
		makespan = max(makespan, m.Summary.Earliest[i])
		if j := m.Summary.OnlyNode[i]; j != model.None {
			forced[j] += m.Summary.Fastest[i]
			makespan = max(makespan, m.Slots[j].Ready(0)+forced[j]/float64(m.Slots[j].Count))
		}
	}
	return r.roundUp(makespan)
}

// firstMakespan returns the least makespan, from the makespan bound on, that suffices. All
// longer ones must suffice too.
func (r *relaxation) firstMakespan(suffices func(makespan float64) bool) float64 {
	if suffices(r.makespanBound) {
		return r.makespanBound
	}
	// Invariant: low units do not suffice, and high units do, or are past any Duration.
	unit := r.model.Summary.TimeUnit
	low, high := r.makespanBound/unit, math.Ceil(math.MaxInt64/unit)
	for {
		middle := math.Floor((low + high) / 2)
		switch {
		case middle <= low || middle >= high:
			return high * unit
		case suffices(middle * unit):
			high = middle
		default:
			low = middle
		}
	}
}

// prove raises the bound to what the current prices show.
//
// Take any plan, with makespan C and pair costs P. Its tasks pay at least the sum of
// their cheapest prices. They pay for no more resources than there is room for, and
// for no more time than nodes have before C. With V the first sum less the price of
// all room,
//
//	P ≥ V − supply(C),  and also  P ≥ the sum of the lowest costs.
//
// The objective is thus at least weight·C + max(those two). That is concave in C up
// to the point where the two meet, and rises beyond it, so its minimum lies at the
// makespan bound or next to that point.
func (r *relaxation) prove() {
	m := r.model
	var value, lowest float64
	for _, i := range r.placed {
		value, lowest = value+r.cheapest[i], lowest+r.lowestCost[i]
	}
	value *= 1 - Rounding/100 // the subtractions below may cancel most digits
	for at, price := range r.prices.resource {
		value -= price * float64(max(m.Resources.Room.Left[at], 0))
	}

	meet := r.roundUp(r.prices.makespanFor(m.Slots, value-lowest))
	if r.prices.surrogates != nil { // there are no pair costs
		meet = r.surrogateMakespanFor(value)
	}
	objective := func(makespan float64) float64 {
		makespan = max(makespan, r.makespanBound)
		supply, _ := r.prices.ofSupply(m.Slots, makespan)
		return m.Makespan*makespan + max(lowest, value-supply)
	}
	bound := m.Makespan * max(meet, r.makespanBound) // with P = 0, no smaller C will do
	if m.HasCosts {                                  // rounding may leave meet a little short, where steep prices would add much
		bound = min(objective(r.makespanBound), objective(meet-m.Summary.TimeUnit), bound+lowest)
	}
	r.proved = bound - lowest
	if r.cutoff < r.deadline { // all that holds only for plans that end by the cutoff
		bound = min(bound, m.Makespan*r.makespanAfter(r.cutoff)+lowest)
	}
	r.bound = max(r.bound, bound+r.responseBound)
	if !m.HasCosts && m.Makespan > 0 {
		r.raiseMakespanBound(r.roundUp(bound / m.Makespan))
	}
}

// raiseMakespanBound takes a makespan that no plan is shorter than.
func (r *relaxation) raiseMakespanBound(makespan float64) {
	r.makespanBound, r.unqueued = max(r.makespanBound, makespan), max(r.unqueued, makespan)
	r.bound = max(r.bound, r.model.Makespan*makespan+r.responseBound)
}
