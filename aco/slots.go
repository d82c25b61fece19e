package aco

import (
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/moves"
	"github.com/metasched/metasched/internal/tour"
)

// A position's trails lie in the slots of a row. Mostly value v has slot v, but a value of a tour may have slots for a
// few links, and an ordered position for ranges of its values.
const (
	linkSlots  = tour.Candidates + 4
	mostRanges = 32
)

// followsLinks reports whether the ants choose by the problem's Link.
func followsLinks(p *metasched.Problem) bool {
	costly := p.Evaluate != nil || p.Costly != nil
	return p.Link != nil && p.NewBuilder == nil && !costly && len(p.Sizes) >= tour.FewestValues
}

// hasRanges reports whether the trails of position i stand for ranges. A builder and labels need single values.
func hasRanges(p *metasched.Problem, i int) bool {
	return len(p.Ordered) > 0 && p.Ordered[i] && p.NewBuilder == nil && p.Labels == nil
}

// trailsOf returns the length of a position's row.
func trailsOf(p *metasched.Problem, i int) int {
	switch {
	case followsLinks(p):
		return linkSlots
	case hasRanges(p, i):
		return min(p.Sizes[i], mostRanges)
	}
	return p.Sizes[i]
}

// slot returns where the trail of value v lies in row i. Only a link may have none.
func (c *Colony) slot(i, v int) (slot int, found bool) {
	switch {
	case c.links != nil:
		slot = slices.Index(c.valuesOf(i), v)
		return slot, slot >= 0
	case hasRanges(&c.problem, i):
		return scale(v, trailsOf(&c.problem, i), c.problem.Sizes[i]), true
	}
	return v, true
}

// trail returns the trail of value v at position i, in order to strengthen it. A link that has none takes over a weak
// one, and a range remembers the value.
func (c *Colony) trail(i, v int) *float64 {
	slot, found := c.slot(i, v)
	if !found {
		slot = c.addLink(i, v)
	}
	if c.values != nil {
		c.valuesOf(i)[slot] = v
	}
	return &c.row(c.pheromone, i)[slot]
}

func (c *Colony) valuesOf(i int) []int { return c.values[c.first[i]:c.first[i+1]] }

// valueOf returns a value that a slot stands for, or unset if there is none yet.
func (c *Colony) valueOf(i, slot int) int {
	switch {
	case c.links != nil:
		return c.valuesOf(i)[slot]
	case hasRanges(&c.problem, i):
		low, high := c.rangeOf(i, slot)
		return low + (high-low)/2
	}
	return slot
}

// rangeOf returns the lowest and the highest value of a slot of an ordered position.
func (c *Colony) rangeOf(i, slot int) (low, high int) {
	size, ranges := c.problem.Sizes[i], trailsOf(&c.problem, i)
	return size - scale(ranges-slot, size, ranges), size - scale(ranges-slot-1, size, ranges) - 1
}

// scale returns a·b/c, rounded down, where a is at most c. The product may be too large for an int.
func scale(a, b, c int) int {
	high, low := bits.Mul64(uint64(a), uint64(b))
	quotient, _ := bits.Div64(high, low, uint64(c))
	return int(quotient)
}

// valueInRange returns the value for an ant that has chosen a range. That is the value which has laid its trail, at
// times changed by a small step. Without a trail it is any.
func (c *Colony) valueInRange(rng *rand.Rand, i, slot int) int {
	v, size := c.valuesOf(i)[slot], c.problem.Sizes[i]
	if v == unset || c.row(c.pheromone, i)[slot] <= c.floor {
		low, high := c.rangeOf(i, slot)
		return low + rng.IntN(high-low+1)
	}
	steps := max(c.settings.Strays, 1) // in a whole vector
	if size > 1 && rng.Float64()*float64(len(c.problem.Sizes)) < steps {
		return moves.Nudge(rng, v, size)
	}
	return v
}
