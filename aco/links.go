package aco

import (
	"slices"

	"github.com/metasched/metasched/internal/tour"
)

// links is what a colony knows of a problem's Link. The first slots of a value's row are its cheapest links, and the
// others go to the links of good tours. So an iteration takes time in proportion to the tour, and not to its square.
type links struct {
	model        *tour.Model
	desirability []float64 // η^β, by pair
}

func (c *Colony) listLinks() {
	pairs := len(c.problem.Sizes) * linkSlots
	c.links = &links{model: tour.Of(c.problem), desirability: make([]float64, pairs)}
	c.values = slices.Repeat([]int{unset}, pairs)
	for a := range c.problem.Sizes {
		for slot, b := range c.links.model.Successors(nil, a) {
			c.setLink(a, b, slot)
		}
	}
}

func (c *Colony) setLink(a, b, slot int) {
	const least = 1e-100 // which leaves room for the product with the pheromone
	c.valuesOf(a)[slot] = b
	c.row(c.links.desirability, a)[slot] = max(power(c.links.model.Nearness(a, b), *c.settings.Beta), least)
}

// addLink gives a link the slot of the weakest that is no candidate, and returns it.
func (c *Colony) addLink(a, b int) (slot int) {
	others := c.row(c.pheromone, a)[tour.Candidates:]
	slot = slices.Index(c.valuesOf(a)[tour.Candidates:], unset)
	if slot < 0 {
		slot = slices.Index(others, slices.Min(others))
	}
	others[slot] = c.floor
	c.setLink(a, b, tour.Candidates+slot)
	return tour.Candidates + slot
}

// followLinks fills x with a tour from a random value.
func (c *Colony) followLinks(a *ant, x []int) {
	a.unused.Fill(len(x))
	x[0] = a.rng.IntN(len(x))
	a.unused.Remove(x[0])
	for i := 1; i < len(x); i++ {
		x[i] = c.chooseLink(a, x[i-1])
		a.unused.Remove(x[i])
	}
}

// chooseLink draws one of a value's links with odds τ^α·η^β. If they all lead to values that are taken, it goes to the
// nearest that is not.
func (c *Colony) chooseLink(a *ant, from int) int {
	values, appeal, desirability := c.valuesOf(from), c.row(c.appeal, from), c.row(c.links.desirability, from)
	var weights [linkSlots]float64
	open := false
	for slot, v := range values {
		if v != unset && a.unused.Has(v) {
			weights[slot] = appeal[slot] * desirability[slot]
			open = true
		}
	}
	if !open {
		return c.links.model.Nearest(from, a.unused.Items())
	}
	return values[spin(a.rng, weights[:])]
}
