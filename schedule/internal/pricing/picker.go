package pricing

import (
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/internal/model"
	"github.com/metasched/metasched/schedule/internal/timing"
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
	model    *model.Model
	prices   *Prices
	deadline float64
	dearest  float64 // the highest cost of a pair that is not ruled out
	choice   selection

	scarce [][]nodePrice // of each resource: the nodes on which it has a price

	ready []float64 // of each node
	pays  []float64 // what the task pays on each node
	nodes []int
	keys  []float64
}

type nodePrice struct {
	node  int
	price float64
}

func (r *relaxation) newPicker(choice selection) *picker {
	m := r.model
	scarce := make([][]nodePrice, m.Resources.Count)
	for at, price := range r.prices.resource {
		if resource := at % len(scarce); price > 0 {
			scarce[resource] = append(scarce[resource], nodePrice{at / len(scarce), price})
		}
	}
	return &picker{
		model: m, prices: &r.prices, deadline: r.deadline, dearest: r.incumbent * (1 + Rounding), choice: choice, scarce: scarce,
		ready: m.ReadyTimes(), pays: make([]float64, m.Nodes), nodes: make([]int, m.Nodes), keys: make([]float64, m.Nodes),
	}
}

// price sets what task i pays on each node. Where it may not run, that is +Inf, and so
// is its cost in the row if the objective has pair costs.
func (p *picker) price(i int, row *model.Row) {
	n, deadline, costly := len(row.Times), min(p.deadline, timing.MaxCost), p.model.HasCosts
	prices, costs, ready, priced := p.prices.time[:n], row.Costs[:n], p.ready[:n], p.pays[:n]
	for j, t := range row.Times {
		priced[j] = costs[j] + prices[j]*t
		if ready[j]+t > deadline || costs[j] > p.dearest {
			if priced[j] = infinity; costly {
				costs[j] = infinity
			}
		}
	}
	for j := range p.prices.surrogates {
		if priced[j] < infinity {
			priced[j] = prices[j] * p.prices.surrogates[j].apply(row.Times[j])
		}
	}
	for _, need := range p.model.Needs(i) {
		amount := float64(need.Amount)
		for _, scarce := range p.scarce[need.Resource] {
			priced[scarce.node] += scarce.price * amount
		}
	}
}

// pick returns task i's candidate nodes, in no order.
func (p *picker) pick(i int, cheapest float64) []int {
	nodes, most := p.within(min(cheapest*(1+p.choice.relative)+p.choice.absolute, math.MaxFloat64)), p.choice.most
	if len(nodes) < p.choice.least {
		nodes, most = p.within(math.MaxFloat64), p.choice.least
	}
	if len(nodes) <= most {
		return nodes
	}

	// Invariant: nodes[:count] are the best so far, in the order of their keys.
	keys, count, jitter := p.keys, 0, p.choice.jitter*(cheapest+1e-9)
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
func (p *picker) vary(i int, nodes []int, row *model.Row, cheapest float64) {
	if len(nodes) < p.choice.most || slices.ContainsFunc(nodes, func(j int) bool { return row.Times[j] != row.Times[nodes[0]] }) {
		return
	}
	twins, lowest := row.Times[nodes[0]], cheapest+p.choice.absolute
	for j, pays := range p.pays {
		if key := pays + p.choice.jitter*cheapest*scatter(i, j); key < lowest && row.Times[j] != twins {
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
