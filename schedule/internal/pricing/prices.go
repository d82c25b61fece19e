package pricing

import (
	"slices"

	"github.com/metasched/metasched/schedule/internal/model"
)

// Prices are the multipliers of the relaxation.
type Prices struct {
	time       []float64   // of each node
	resource   []float64   // laid out as a model.Room is
	resources  int         // on each node
	surrogates []surrogate // of each node; nil if there are none
}

func (p *Prices) clone() Prices {
	return Prices{slices.Clone(p.time), slices.Clone(p.resource), p.resources, slices.Clone(p.surrogates)}
}

// PerTime returns the price of a unit of node j's time.
func (p *Prices) PerTime(j int) float64 { return p.time[j] }

// ChargedTime returns the time that node j charges for, to a task that takes so long.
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

// ofSupply returns the price of all the time that nodes have before a makespan, and
// the rate at which that grows.
func (p *Prices) ofSupply(slots []model.Slots, makespan float64) (value, rate float64) {
	for j, price := range p.time {
		work, free := slots[j].Supply(makespan)
		value, rate = value+price*work, rate+price*float64(free)
	}
	return value, rate
}

// makespanFor returns the least makespan before which nodes have time of the given
// value. The supply is convex and piecewise linear, so Newton's method gets there
// from above in a few steps.
func (p *Prices) makespanFor(slots []model.Slots, value float64) float64 {
	if value <= 0 || !slices.ContainsFunc(p.time, func(price float64) bool { return price > 0 }) {
		return 0
	}
	makespan := 0.0
	for j := range slots {
		makespan = max(makespan, slots[j].Ready(slots[j].Count-1))
	}
	for before := infinity; ; {
		have, rate := p.ofSupply(slots, makespan)
		if rate == 0 {
			return makespan
		}
		if makespan += (value - have) / rate; rate >= before {
			return makespan
		}
		before = rate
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
