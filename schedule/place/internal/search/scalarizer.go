package search

import (
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/bound"
	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// A Scalarizer turns a score into one number: the objective, plus a price for each part of the score that outranks it
// and is above its bound.
type Scalarizer struct {
	ideal bound.Bounds

	// These are the prices for an amount of 1.
	overload, undrained, broken, penalty float64
	levels                               []float64
}

// ceiling keeps the costs finite, however many levels there are.
const ceiling = 1e200

// NewScalarizer prices each part of the score so that its least step outweighs all the parts after it, as far as a
// float64 can tell.
func NewScalarizer(m *model.Model, ideal bound.Bounds) Scalarizer {
	s := Scalarizer{ideal: ideal, levels: make([]float64, m.Levels)}
	mostBroken, leastWeight, mostPenalty := ruleRanges(m)
	below := objectiveCeiling(m) + m.PenaltyPrice*mostPenalty // what the next part has to outweigh
	price := func(step, most float64) float64 {
		price := below / step
		below = min(below+price*most, ceiling)
		return price
	}

	if m.PenaltyPrice == 0 {
		s.penalty = price(leastWeight, mostPenalty)
	}
	s.broken = price(1, mostBroken)
	least, total := valueRanges(m)
	for level := range slices.Backward(s.levels) {
		s.levels[level] = price(least[level], total[level])
	}
	s.undrained = price(1, float64(len(m.Tasks)))
	s.overload = price(1/max(slices.Max(m.Capacity), 1), 0)
	return s
}

// objectiveCeiling exceeds what the objective can vary by, apart from the price of the penalty. It counts 1 for the
// balance of each resource, the price of all moves, and the cost of all nodes.
func objectiveCeiling(m *model.Model) float64 {
	sum := 1 + float64(m.Resources)
	for i := range m.Tasks {
		if t := &m.Tasks[i]; !t.IsNew() {
			sum += m.PriceOfMove(t)
		}
	}
	for j := range m.Nodes {
		sum += m.Nodes[j].Cost
	}
	return sum
}

// ruleRanges returns the most that the hard rules can be broken by, the least weight, and the highest penalty.
func ruleRanges(m *model.Model) (mostBroken, leastWeight, mostPenalty float64) {
	leastWeight = math.MaxFloat64
	for k := range m.Rules {
		r := &m.Rules[k]
		most := float64(len(r.Members) + len(r.Fixed))
		if r.Kind == model.Apart { // it counts pairs
			most *= most
		}
		if r.Soft() {
			leastWeight = min(leastWeight, r.Weight)
			mostPenalty += r.Weight * most
		} else {
			mostBroken += most
		}
	}
	return mostBroken, leastWeight, mostPenalty
}

// valueRanges returns, by level, the least value of a task and the sum of all.
func valueRanges(m *model.Model) (least, total []float64) {
	least = slices.Repeat([]float64{math.Inf(1)}, m.Levels)
	total = make([]float64, m.Levels)
	for i := range m.Tasks {
		if t := &m.Tasks[i]; t.IsNew() {
			least[t.Level] = min(least[t.Level], float64(t.Value))
			total[t.Level] += float64(t.Value)
		}
	}
	return least, total
}

// Cost returns a score as one number.
func (s Scalarizer) Cost(score state.Score) float64 {
	const rounding = 1e-9 // as a share of the penalty

	cost := score.Objective
	cost += s.penalty * max(score.Penalty-s.ideal.Penalty*(1+rounding), 0)
	cost += s.broken * float64(max(score.Broken-s.ideal.Broken, 0))
	for level, value := range score.Unplaced {
		cost += s.levels[level] * float64(value)
	}
	return cost + s.undrained*float64(score.Undrained) + s.overload*score.Overload
}
