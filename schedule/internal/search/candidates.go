package search

import (
	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/model"
	"github.com/metasched/metasched/schedule/internal/pricing"
)

// Candidates is a space of the options that prices make promising, with what the prices say
// about each. Its figures are in units of what the typical task pays, so that the search is
// the same at every scale. A task's options are in rising order of reduced cost.
type Candidates struct {
	space    *Space
	guidance guidance

	priced []pricedOption // of each option
	rate   []float64      // of each slot: turns time into size
	order  []int          // the tasks in the order in which they are best placed
}

// guidance is all that a search knows of the relaxation, beside each option's figures.
type guidance struct {
	bound         float64
	typical       float64
	aim           float64 // the makespan that a good plan is expected to have
	makespanShare float64 // of the time prices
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
func NewCandidates(m *model.Model, c clock.Clock, prices *pricing.Result, pairs *pricing.Pairs, starts []model.Assignment) *Candidates {
	l := newLister(m, prices, pairs, starts)
	for i := range m.Tasks {
		if c.ExpiredAt(i, 64) {
			return nil
		}
		l.list(i)
	}
	k := &Candidates{space: l.space, guidance: guidance{
		bound: prices.Bound, typical: prices.Typical, aim: prices.Estimate.Makespan, makespanShare: prices.MakespanShare,
		breadth: prices.Breadth, crowded: l.crowded,
	}}
	for _, step := range []func(){
		k.space.complete,
		func() { k.setRates(&prices.Prices) },
		func() { k.setEnergies(&prices.Prices, l.reducedCost) },
		func() { k.order = m.ByPriority(prices.Cheapest) },
	} {
		if step(); c.Expired() {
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
	times, counts := make([]float64, s.model.Nodes), make([]float64, s.model.Nodes)
	for _, o := range s.options {
		if j := s.nodeOf(o); j != none {
			times[j], counts[j] = times[j]+o.time, counts[j]+1
		}
	}
	k.rate = make([]float64, len(s.slots))
	for l, slot := range s.slots[:s.outside()] {
		j := slot.node
		price := prices.PerTime(j) / k.guidance.typical
		k.rate[l] = max(price, leastMeanSize*counts[j]/max(times[j], 1))
	}
}

func (k *Candidates) setEnergies(prices *pricing.Prices, reducedCost func(option) float64) {
	s, g := k.space, k.guidance
	k.priced = make([]pricedOption, len(s.options))
	for at, o := range s.options {
		p, i := &k.priced[at], int(o.task)
		p.reducedCost, p.size = reducedCost(o), k.rate[o.slot]*o.time
		p.finish = s.slots[o.slot].ready + o.time
		if lowest := reducedCost(s.options[s.first[i]]); lowest < infinity {
			p.reducedCost -= lowest
		}
		if j := s.nodeOf(o); j != none {
			p.energy = (o.cost + g.makespanShare*prices.PerTime(j)*prices.ChargedTime(j, o.time) + prices.OfNeeds(j, s.model.Needs(i))) / g.typical
		} else {
			p.energy = omissionEnergy * s.omissions.points.At(i)
		}
	}
}
