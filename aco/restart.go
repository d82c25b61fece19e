package aco

import (
	"math"

	"github.com/metasched/metasched"
)

// patience returns how many iterations may pass without progress before a colony starts afresh. That is ten
// times the 1/ρ that a trail takes to change, or enough for ants that stray little to try every other value.
func (s Solver) patience(others int) float64 {
	strays := max(s.Strays, 1)
	return max(10/s.Evaporation, 4*float64(others)/(float64(s.Ants)*strays*strays))
}

// A restartBest is the best vector since the trails were last reset.
type restartBest struct {
	x    []int
	cost float64
	idle float64 // iterations since it improved
}

// Lead ends an iteration. It takes the iteration's best vector, which may be nil, with its cost, and returns
// the best since the trails were last reset, warm starts included. That is valid until the next call.
// If it has long been the same, the trails are reset, and it is nil.
func (c *Colony) Lead(x []int, cost float64) []int {
	best := &c.best
	if best.x != nil && c.problem.Violation != nil && c.problem.Violation(best.x) > 0 {
		best.cost = c.run.Evaluate(best.x) // the penalty has changed
	}
	best.idle++
	if x != nil && cost <= best.cost {
		if cost < best.cost {
			best.idle = 0
		}
		best.x = append(best.x[:0], x...)
		best.cost = cost
	}

	switch {
	case best.idle > c.patience:
		copy(c.pheromone, c.prior)
		c.labels.evaporate(1)
		*best = restartBest{cost: math.Inf(1)}
	case best.x == nil: // ants that find nothing feasible must be led to where something is
		best.x = c.run.Best()
		best.cost = c.run.Stats().Cost
	}
	return best.x
}

// annotate sets [metasched.Stats.Convergence].
func (c *Colony) annotate(stats *metasched.Stats) {
	chosen := 1.0 // of a position's values, by one vector
	if c.problem.Shape == metasched.ShapeAdjacency {
		chosen = 2
	}
	var strength, most float64 // of the other values, above the floor
	for i := range c.problem.Sizes {
		others := float64(trailsOf(&c.problem, i)) - chosen
		if others <= 0 {
			continue
		}
		most += others
		var sum, top float64
		for _, level := range c.row(c.pheromone, i) {
			sum += level - c.floor
			top = max(top, level-c.floor)
		}
		if top > 0 {
			others = max(sum/top-chosen, 0)
		}
		strength += others
	}
	if most > 0 {
		stats.Convergence = max(1-strength/most, 0)
	}
}
