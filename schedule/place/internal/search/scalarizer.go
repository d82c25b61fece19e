package search

import (
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// A Scalarizer turns a score into one number: the objective, plus a price for the value that is left out.
type Scalarizer struct {
	prices []float64 // by level, for a value of 1
}

// NewScalarizer prices each priority level so that its least valuable task outweighs any objective and all the levels
// below it, as far as a float64 can tell.
func NewScalarizer(m *model.Model) Scalarizer {
	const ceiling = 1e200 // keeps the costs finite, however many levels there are

	least := slices.Repeat([]float64{math.Inf(1)}, m.Levels)
	total := make([]float64, m.Levels)
	for _, t := range m.Tasks {
		if t.IsNew() {
			least[t.Level] = min(least[t.Level], float64(t.Value))
			total[t.Level] += float64(t.Value)
		}
	}

	prices := make([]float64, m.Levels)
	below := objectiveCeiling(m) // what the next level has to outweigh
	for level := range slices.Backward(prices) {
		prices[level] = below / least[level]
		below = min(below+prices[level]*total[level], ceiling)
	}
	return Scalarizer{prices: prices}
}

// objectiveCeiling exceeds what the objective can vary by. It counts 1 for the balance of each resource, the price of
// all moves, and the cost of all nodes.
func objectiveCeiling(m *model.Model) float64 {
	ceiling := 1 + float64(m.Resources) + m.MovePrice*float64(min(m.MaxMoves, len(m.Tasks)))
	for _, n := range m.Nodes {
		ceiling += n.Cost
	}
	return ceiling
}

// Cost returns a score as one number.
func (s Scalarizer) Cost(score state.Score) float64 {
	cost := score.Objective
	for level, value := range score.Unplaced {
		cost += s.prices[level] * float64(value)
	}
	return cost
}
