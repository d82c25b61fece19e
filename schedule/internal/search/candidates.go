package search

import (
	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/model"
	"github.com/metasched/metasched/schedule/internal/pricing"
)

// Candidates is a space of the options that prices make promising, with what the prices say
// about each. Its values are in units of what the typical task pays, so that the search is
// the same at every scale. A task's options are in rising order of reduced cost.
type Candidates struct {
	space    *Space
	guidance guidance

	priced []pricedOption // by option
	rate   []float64      // for each slot: turns time into size
	order  []int          // the tasks in the order in which they are best placed
}

// guidance is all that a search knows of the relaxation, beside each [pricedOption].
type guidance struct {
	bound         float64
	typical       float64
	estimate      float64 // the makespan that a good plan is expected to have
	makespanShare float64 // the part of the time prices that stands for makespan
	breadth       pricing.Breadth
	crowded       bool // whether leaving a task out is among the moves
}

type pricedOption struct {
	reducedCost float64 // what the option pays above the task's cheapest
	energy      float64 // what it adds to the walker's energy, its slot's penalty aside
	size        float64 // its time, at its slot's rate
	finish      float64 // if it were alone in its slot
}

// NewCandidates returns the space of the given pairs, widened so that it holds the starts.
// It returns nil if the clock expires first.
func NewCandidates(
	m *model.Model, c clock.Clock, prices *pricing.Result, pairs *pricing.Pairs, starts []model.Assignment,
) *Candidates {
	const workPerTask = 64 // in the items of ExpiredAt
	lister := newOptionLister(m, prices, pairs, starts)
	for i := range m.Tasks {
		if c.ExpiredAt(i, workPerTask) {
			return nil
		}
		lister.list(i)
	}

	k := &Candidates{
		space: lister.space,
		guidance: guidance{
			bound:         prices.Bound,
			typical:       prices.Typical,
			estimate:      prices.Estimate.Makespan,
			makespanShare: prices.MakespanShare,
			breadth:       prices.Breadth,
			crowded:       lister.crowded,
		},
	}
	// Each step can take long on a large problem, so the clock is read after each.
	steps := []func(){
		k.space.complete,
		func() { k.setRates(&prices.Prices) },
		func() { k.priceOptions(&prices.Prices, lister.reducedCost) },
		func() { k.order = m.ByPriority(prices.Cheapest) },
	}
	for _, step := range steps {
		step()
		if c.Expired() {
			return nil
		}
	}
	return k
}

// Space returns the vectors that the candidates make.
func (k *Candidates) Space() *Space { return k.space }

// setRates sets each slot's rate to its node's price. A node that is all but free
// must still not be overloaded, so a rate has a minimum that follows from the times.
func (k *Candidates) setRates(prices *pricing.Prices) {
	s := k.space
	times := make([]float64, s.model.Nodes)
	counts := make([]float64, s.model.Nodes)
	for _, o := range s.options {
		if j := s.nodeOf(o); j != none {
			times[j] += o.time
			counts[j]++
		}
	}

	k.rate = make([]float64, len(s.slots))
	for l, slot := range s.slots[:s.unplacedSlot()] {
		j := slot.node
		price := prices.PerTime(j) / k.guidance.typical
		k.rate[l] = max(price, minMeanSize*counts[j]/max(times[j], 1))
	}
}

// priceOptions works out what the prices say about each option. The rates must be set.
func (k *Candidates) priceOptions(prices *pricing.Prices, reducedCost func(option) float64) {
	s := k.space
	k.priced = make([]pricedOption, len(s.options))
	for i := range s.model.Tasks {
		lowest := reducedCost(s.options[s.first[i]])
		if lowest == infinity {
			lowest = 0
		}
		for at := s.first[i]; at < s.first[i+1]; at++ {
			o := s.options[at]
			k.priced[at] = pricedOption{
				reducedCost: reducedCost(o) - lowest,
				energy:      k.energy(prices, o),
				size:        k.rate[o.slot] * o.time,
				finish:      s.slots[o.slot].ready + o.time,
			}
		}
	}
}

// energy returns what an option adds to the walker's energy, its slot's penalty aside.
func (k *Candidates) energy(prices *pricing.Prices, o option) float64 {
	s := k.space
	i, j := int(o.task), s.nodeOf(o)
	if j == none {
		return omissionEnergy * s.omissions.points.At(i)
	}
	forTime := k.guidance.makespanShare * prices.PerTime(j) * prices.ChargedTime(j, o.time)
	return (o.cost + forTime + prices.OfNeeds(j, s.model.Needs(i))) / k.guidance.typical
}
