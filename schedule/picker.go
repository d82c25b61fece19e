package schedule

import (
	"math"
	"slices"
)

// least returns the lowest of some figures, none negative or NaN, or +Inf if there are
// none. Such floats are ordered as their bits are, and integers need no branch.
func least(figures []float64) float64 {
	lowest := math.Float64bits(infinity)
	for _, figure := range figures {
		lowest = min(lowest, math.Float64bits(figure))
	}
	return math.Float64frombits(lowest)
}

// A picker applies a selection to one task after another.
type picker struct {
	*market
	selection
	ready []float64 // of each node
	pays  []float64 // what the task pays on each node
	nodes []int
	keys  []float64
}

func (k *market) newPicker(choice selection) *picker {
	nodes := len(k.Nodes)
	return &picker{k, choice, k.readyTimes(), make([]float64, nodes), make([]int, nodes), make([]float64, nodes)}
}

// price sets what task i pays on each node. Where it may not run, that is +Inf, and so
// is its cost in r if the objective has pair costs.
func (p *picker) price(i int, r row) {
	n, deadline, costly := len(r.times), min(p.deadline, maxWeight), p.hasPairCosts()
	prices, costs, ready, priced := p.time[:n], r.costs[:n], p.ready[:n], p.pays[:n]
	for j, t := range r.times {
		priced[j] = costs[j] + prices[j]*t
		if ready[j]+t > deadline {
			if priced[j] = infinity; costly {
				costs[j] = infinity
			}
		}
	}
	for j := range p.tilts {
		if priced[j] < infinity {
			priced[j] = prices[j] * p.tilts[j].apply(r.times[j])
		}
	}
	for _, need := range p.needs[i] {
		for j := range priced {
			priced[j] += p.resource[j*p.resources+need.resource] * float64(need.amount)
		}
	}
}

// pick returns task i's candidate nodes, in no order.
func (p *picker) pick(i int, cheapest float64) []int {
	nodes, most := p.within(min(cheapest*(1+p.relative)+p.absolute, math.MaxFloat64)), p.most
	if len(nodes) < p.least {
		nodes, most = p.within(math.MaxFloat64), p.least
	}
	if len(nodes) <= most {
		return nodes
	}

	// Invariant: nodes[:count] are the best so far, in the order of their keys.
	keys, count, jitter := p.keys, 0, p.jitter*(cheapest+1e-9)
	for _, j := range nodes {
		key := p.pays[j] + jitter*scatter(i, j)
		if count == most {
			if key >= keys[count-1] {
				continue
			}
			count--
		}
		at := count
		for ; at > 0 && keys[at-1] > key; at-- {
			keys[at], nodes[at] = keys[at-1], nodes[at-1]
		}
		keys[at], nodes[at] = key, j
		count++
	}
	return nodes[:most]
}

// vary gives the last place of a full list to another type of node, if twins, on which the
// task takes the same time, have crowded all others out. Work could not pass between types otherwise.
func (p *picker) vary(i int, nodes []int, r row, cheapest float64) {
	if len(nodes) < p.most || slices.ContainsFunc(nodes, func(j int) bool { return r.times[j] != r.times[nodes[0]] }) {
		return
	}
	twins, lowest := r.times[nodes[0]], cheapest+p.absolute
	for j, pays := range p.pays {
		if key := pays + p.jitter*cheapest*scatter(i, j); key < lowest && r.times[j] != twins {
			nodes[len(nodes)-1], lowest = j, key
		}
	}
}

func (p *picker) within(dearest float64) []int {
	nodes, count := p.nodes, 0
	for j, price := range p.pays {
		nodes[count] = j
		if price <= dearest {
			count++
		}
	}
	return nodes[:count]
}

// scatter returns a number from 0 to 1 that looks random but depends only on the pair.
func scatter(i, j int) float64 {
	h := (uint64(i)<<32 ^ uint64(j)) * 0x9e3779b97f4a7c15
	h = (h ^ h>>32) * 0xd6e8feb86659fd93
	return float64(int64(h>>11)) * 0x1p-53
}
