package aco

import (
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/moves"
	"github.com/metasched/metasched/internal/permute"
)

// vary changes a vector that a costly run has seen before. One choice ignores the trails and differs from the
// tour's, and the others stay as far as the builder and the shape allow.
func (c *Colony) vary(k, _ int) {
	a, x := &c.ants[k], c.vectors[k]
	if a.err != nil {
		return
	}
	a.depart = a.rng.IntN(len(x))
	switch {
	case c.problem.NewBuilder != nil:
		a.earlier = append(a.earlier, x...)
		c.build(k)
		a.earlier = a.earlier[:0]
		return
	case hasRanges(&c.problem, a.depart) && c.problem.Sizes[a.depart] > 1:
		x[a.depart] = moves.Nudge(a.rng, x[a.depart], c.problem.Sizes[a.depart])
	case c.problem.Shape == metasched.ShapeFree:
		x[a.depart] = a.rng.IntN(c.problem.Sizes[a.depart])
	default:
		c.rearrange(x, a.depart, a.rng.IntN(len(x)))
	}
	if c.problem.Repair != nil {
		c.problem.Repair(a.rng, x)
	}
}

// repeat sets x[i] at a step of an ant that varies its vector. It returns false if the trails have to decide.
func (c *Colony) repeat(a *ant, x []int, step, i int) bool {
	permuted := c.problem.Shape != metasched.ShapeFree
	allowed := func(v int) bool { return a.desirability[v] > 0 && (!permuted || a.unused.Has(v)) }
	v := a.earlier[i]
	if step == a.depart {
		seen := 0
		for other := range c.problem.Sizes[i] {
			if other == a.earlier[i] || !allowed(other) {
				continue
			}
			seen++
			if a.rng.IntN(seen) == 0 { // each of them ends up chosen with the same odds
				v = other
			}
		}
	}
	if !allowed(v) {
		return false
	}
	if permuted {
		if v != a.earlier[i] {
			c.rearrange(a.earlier, i, slices.Index(a.earlier, v))
		}
		a.unused.Remove(v)
	}
	x[i] = v
	return true
}

// rearrange brings the value at position j of a permutation to position i, by the smallest change
// that the shape knows.
func (c *Colony) rearrange(x []int, i, j int) {
	switch c.problem.Shape {
	case metasched.ShapeOrder:
		permute.Move(x, j, i)
	case metasched.ShapeAdjacency:
		slices.Reverse(x[min(i, j) : max(i, j)+1])
	default:
		x[i], x[j] = x[j], x[i]
	}
}
