package pricing

import (
	"slices"

	"github.com/metasched/metasched/schedule/internal/model"
)

// Prices are the multipliers of the relaxation.
type Prices struct {
	time       []float64   // by node
	resource   []float64   // laid out as a model.Room is
	resources  int         // how many each node has
	surrogates []surrogate // by node; nil if there are none
}

// newPrices returns prices of 0.
func newPrices(m *model.Model) Prices {
	return Prices{
		time:      make([]float64, m.Nodes),
		resource:  make([]float64, len(m.Resources.Room.Left)),
		resources: m.Resources.Count,
	}
}

func (p *Prices) clone() Prices {
	return Prices{
		time:       slices.Clone(p.time),
		resource:   slices.Clone(p.resource),
		resources:  p.resources,
		surrogates: slices.Clone(p.surrogates),
	}
}

// PerTime returns the price of a unit of node j's time.
func (p *Prices) PerTime(j int) float64 { return p.time[j] }

// ChargedTime returns the time that node j charges for, to a task that takes the given time.
func (p *Prices) ChargedTime(j int, time float64) float64 {
	if p.surrogates == nil {
		return time
	}
	return p.surrogates[j].apply(time)
}

// OfNeeds returns what a task pays for the resources that it holds on node j.
func (p *Prices) OfNeeds(j int, needs []model.Need) float64 {
	sum := 0.0
	for _, n := range needs {
		sum += p.resource[j*p.resources+n.Resource] * float64(n.Amount)
	}
	return sum
}

// Pays returns what a task with the given needs pays for a pair, its own cost included.
func (p *Prices) Pays(pair Pair, needs []model.Need) float64 {
	return pair.Cost + p.time[pair.Node]*p.ChargedTime(pair.Node, pair.Time) + p.OfNeeds(pair.Node, needs)
}

// resourceSupply returns the room at an index of the resource prices. A node that is over capacity has none.
func resourceSupply(m *model.Model, at int) float64 {
	return float64(max(m.Resources.Room.Left[at], 0))
}

// ofSupply returns the price of all the time that nodes have before a makespan, and
// the rate at which that grows.
func (p *Prices) ofSupply(slots []model.Slots, makespan float64) (value, rate float64) {
	for j, price := range p.time {
		work, free := slots[j].Supply(makespan)
		value += price * work
		rate += price * float64(free)
	}
	return value, rate
}

// makespanFor returns the least makespan before which nodes have time of the given
// value. The supply is convex and piecewise linear, so Newton's method gets there
// from above in a few steps.
func (p *Prices) makespanFor(slots []model.Slots, value float64) float64 {
	anyPrice := slices.ContainsFunc(p.time, func(price float64) bool { return price > 0 })
	if value <= 0 || !anyPrice {
		return 0
	}

	makespan := 0.0 // from when every slot is free
	for j := range slots {
		makespan = max(makespan, slots[j].Ready(slots[j].Count-1))
	}
	previousRate := infinity
	for {
		supply, rate := p.ofSupply(slots, makespan)
		if rate == 0 {
			return makespan
		}
		makespan += (value - supply) / rate
		if rate >= previousRate { // still on the same linear piece
			return makespan
		}
		previousRate = rate
	}
}

// rescale makes the prices of all slots that are free by a makespan sum to total.
func (p *Prices) rescale(slots []model.Slots, makespan, total float64) {
	if _, rate := p.ofSupply(slots, makespan); rate > 0 {
		for j := range p.time {
			p.time[j] *= total / rate
		}
	}
}
