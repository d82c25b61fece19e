package pricing

import (
	"math"

	"github.com/metasched/metasched/schedule/internal/model"
	"github.com/metasched/metasched/schedule/internal/timing"
)

// A pricer works out what one task after another pays on each node.
type pricer struct {
	model    *model.Model
	prices   *Prices
	deadline float64
	cutoff   float64
	maxCost  float64 // the highest cost of a pair that is not ruled out

	scarce [][]nodePrice // for each resource: the nodes on which it has a price
	ready  []float64     // by node
	pays   []float64     // what the last task pays on each node
}

type nodePrice struct {
	node  int
	price float64
}

func newPricer(r *relaxation) pricer {
	m := r.model
	scarce := make([][]nodePrice, m.Resources.Count)
	for at, price := range r.prices.resource {
		if price > 0 {
			node, resource := at/len(scarce), at%len(scarce)
			scarce[resource] = append(scarce[resource], nodePrice{node: node, price: price})
		}
	}
	return pricer{
		model:    m,
		prices:   &r.prices,
		deadline: r.deadline,
		cutoff:   r.cutoff.time,
		maxCost:  r.bounds.incumbent * (1 + Rounding),
		scarce:   scarce,
		ready:    m.ReadyTimes(),
		pays:     make([]float64, m.Nodes),
	}
}

// price sets what task i pays on each node, and returns its lowest pair cost. It pays +Inf where
// it may not run, and past the cutoff unless that would leave it no node.
func (p *pricer) price(i int, row *model.Row) (lowestCost float64) {
	deadline := min(p.deadline, timing.MaxCost) // finite, so that a time of +Inf is past it
	earliest := p.model.Summary.Earliest[i]
	if p.model.HasCosts {
		lowestCost, earliest = p.lowest(row, deadline)
	}
	cutoff := min(max(p.cutoff, earliest), deadline)

	n := len(row.Times) // slices of one length spare the loop its bounds checks
	prices, costs, ready, pays := p.prices.time[:n], row.Costs[:n], p.ready[:n], p.pays[:n]
	for j, t := range row.Times {
		pays[j] = costs[j] + prices[j]*t
		if ready[j]+t > cutoff || costs[j] > p.maxCost {
			pays[j] = infinity
		}
	}

	for j := range p.prices.surrogates {
		if pays[j] < infinity {
			pays[j] = prices[j] * p.prices.surrogates[j].apply(row.Times[j])
		}
	}
	for _, need := range p.model.Needs(i) {
		amount := float64(need.Amount)
		for _, scarce := range p.scarce[need.Resource] {
			pays[scarce.node] += scarce.price * amount
		}
	}
	return lowestCost
}

// lowest returns the lowest cost and the earliest finish among the pairs that are not ruled out.
func (p *pricer) lowest(row *model.Row, deadline float64) (lowestCost, earliest float64) {
	lowestCost, earliest = infinity, infinity
	for j, t := range row.Times {
		cost := row.Costs[j]
		finish := p.ready[j] + t
		if finish <= deadline && cost <= p.maxCost {
			if cost < lowestCost {
				lowestCost = cost
			}
			if finish < earliest {
				earliest = finish
			}
		}
	}
	return lowestCost, earliest
}

// minOf returns the lowest of some values, none negative or NaN, or +Inf if there are
// none. Such floats are ordered as their bits are, and integers need no branch.
func minOf(values []float64) float64 {
	lowest := math.Float64bits(infinity)
	for _, value := range values {
		lowest = min(lowest, math.Float64bits(value))
	}
	return math.Float64frombits(lowest)
}
