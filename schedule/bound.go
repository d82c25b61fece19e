package schedule

import (
	"cmp"
	"math"
	"slices"
)

// rounding is the relative error that the sums behind a bound are allowed.
const rounding = 1e-10

// roundUp returns the first possible makespan from the given one on.
func (k *market) roundUp(makespan float64) float64 {
	return math.Ceil(makespan/k.unit*(1-rounding/2)) * k.unit
}

// simpleHorizon returns the makespan that the longest task needs, or that a node
// needs for the tasks that can run nowhere else.
func (k *market) simpleHorizon() float64 {
	horizon, forced := 0.0, make([]float64, len(k.Nodes))
	for _, i := range k.placed {
		horizon = max(horizon, k.earliest[i])
		if j := k.only[i]; j != none {
			forced[j] += k.fastest[i]
			horizon = max(horizon, k.slots[j].ready(0)+forced[j]/float64(k.slots[j].count))
		}
	}
	return k.roundUp(horizon)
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
// horizon or next to that point.
func (k *market) prove() {
	var value, lowest float64
	for _, i := range k.placed {
		value, lowest = value+k.cheapest[i], lowest+k.lowestCost[i]
	}
	value *= 1 - rounding/100 // the subtractions below may cancel most digits
	for at, price := range k.resource {
		value -= price * float64(max(k.room[at], 0))
	}

	meet := k.roundUp(k.levelOf(value - lowest))
	if k.tilts != nil { // there are no pair costs
		meet = k.tiltedLevelOf(value)
	}
	objective := func(makespan float64) float64 {
		makespan = max(makespan, k.horizon)
		supply, _ := k.supplyAt(makespan)
		return k.makespanWeight*makespan + max(lowest, value-supply)
	}
	bound := k.makespanWeight * max(meet, k.horizon) // with P = 0, no smaller C will do
	if k.hasPairCosts() {
		bound = min(objective(k.horizon), objective(meet-k.unit), objective(meet))
	}
	k.bound = max(k.bound, bound+k.waiting)
}

// simpleResponse returns the sum of the earliest finishes.
func (k *market) simpleResponse() float64 {
	sum := 0.0
	for _, i := range k.placed {
		sum += k.earliest[i]
	}
	return sum
}

// proveResponse raises the bound on the sum of finish times to allow for queues.
//
// A task that is r-th from last in its slot adds r times its own time to the sum.
// On node j its time is at least size/price[j], where size is its lowest priced time.
// So the sum is least if the largest sizes get the smallest factors r/price[j].
func (k *market) proveResponse(c clock) {
	sizes := make([]float64, len(k.placed))
	if !k.eachRow(c, k.placed, func(int) func(int, row) {
		return func(at int, r row) {
			sizes[at] = infinity
			for j, t := range r.times {
				if t < infinity {
					sizes[at] = min(sizes[at], k.time[j]*t)
				}
			}
		}
	}) {
		return
	}
	slices.SortFunc(sizes, func(a, b float64) int { return cmp.Compare(b, a) })

	// The nodes queue as a board's slots do: free is a node's next factor, tasks the places
	// that it has given out, and rank the node.
	var heap []opened
	ready := infinity
	for j, price := range k.time {
		if price > 0 {
			heap, ready = append(heap, opened{free: 1 / price, rank: j}), min(ready, k.slots[j].ready(0))
		}
	}
	slices.SortFunc(heap, func(a, b opened) int { return cmp.Or(cmp.Compare(a.free, b.free), a.rank-b.rank) })
	sum := 0.0
	for _, size := range sizes {
		top := &heap[0]
		sum += ready + size*top.free
		top.tasks++
		top.free = float64(top.tasks/k.slots[top.rank].count+1) / k.time[top.rank]
		sink(heap)
	}
	if waiting := k.Objective.Response * sum; waiting > k.waiting {
		k.bound, k.waiting = k.bound+waiting-k.waiting, waiting
	}
}
