package pricing

import (
	"math"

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
	cutoff   float64
	dearest  float64 // the highest cost of a pair that is not ruled out
	choice   selection
	aim      Aim
	typical  float64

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
		model: m, prices: &r.prices, deadline: r.deadline, cutoff: r.cutoff, dearest: r.incumbent * (1 + Rounding),
		choice: choice, aim: r.aim(), typical: r.typical, scarce: scarce,
		ready: m.ReadyTimes(), pays: make([]float64, m.Nodes), nodes: make([]int, m.Nodes), keys: make([]float64, m.Nodes),
	}
}

// price sets what task i pays on each node, and returns its lowest pair cost. It pays +Inf where
// it may not run, and past the cutoff unless that would leave it no node.
func (p *picker) price(i int, row *model.Row) (lowestCost float64) {
	n, deadline, earliest := len(row.Times), min(p.deadline, timing.MaxCost), p.model.Summary.Earliest[i]
	prices, costs, ready, priced := p.prices.time[:n], row.Costs[:n], p.ready[:n], p.pays[:n]
	if p.model.HasCosts {
		lowestCost, earliest = p.lowest(row, deadline)
	}
	cutoff := min(max(p.cutoff, earliest), deadline)
	for j, t := range row.Times {
		if priced[j] = costs[j] + prices[j]*t; ready[j]+t > cutoff || costs[j] > p.dearest {
			priced[j] = infinity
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
	return lowestCost
}

// lowest returns the lowest cost and the earliest finish among the pairs that are not ruled out.
func (p *picker) lowest(row *model.Row, deadline float64) (cost, finish float64) {
	cost, finish = infinity, infinity
	for j, t := range row.Times {
		if own := row.Costs[j]; p.ready[j]+t <= deadline && own <= p.dearest {
			if own < cost {
				cost = own
			}
			if p.ready[j]+t < finish {
				finish = p.ready[j] + t
			}
		}
	}
	return cost, finish
}

// scatter returns a number from 0 to 1 that looks random but depends only on the pair.
func scatter(i, j int) float64 {
	h := (uint64(i)<<32 ^ uint64(j)) * 0x9e3779b97f4a7c15
	h = (h ^ h>>32) * 0xd6e8feb86659fd93
	return float64(int64(h>>11)) * 0x1p-53
}
