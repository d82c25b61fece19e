package aco

import (
	"slices"
	"sort"

	"github.com/metasched/metasched"
)

// choices returns x in the terms of the trails. In a tour, a trail leads from one value to
// another, so a tour makes two choices for each value: its successor and its predecessor. If links
// differ by direction, it makes only the first.
func (c *Colony) choices(x []int) [][]int {
	switch {
	case x == nil:
		return nil
	case c.problem.Shape != metasched.ShapeAdjacency:
		return [][]int{x}
	}
	next, previous := make([]int, len(x)), make([]int, len(x))
	for i, v := range x {
		after := x[(i+1)%len(x)]
		next[v] = after
		previous[after] = v
	}
	if c.links != nil && c.links.model.Directed() {
		return [][]int{next}
	}
	return [][]int{next, previous}
}

// carryForward lets a value that has missed its position be as welcome at the later ones, which
// keeps an order near what was learnt. It is the summation rule of Merkle and Middendorf, with a maximum.
func (c *Colony) carryForward() {
	n := len(c.problem.Sizes)
	for pair := n; pair < len(c.appeal); pair++ {
		c.appeal[pair] = max(c.appeal[pair], c.appeal[pair-n])
	}
}

// candidateCount is the length of a value's list of candidates.
const candidateCount = 10

// listCandidates asks a builder for the most desirable successors of each value. It gives up if the run stops.
func (c *Colony) listCandidates() {
	n := len(c.problem.Sizes)
	builder := c.problem.NewBuilder()
	desirability := make([]float64, n)
	c.candidates = make([][]int, n)
	for from := 0; from < n && !c.run.Stopped(); from++ {
		builder.Reset(c.run.Rand())
		builder.Next(desirability)
		builder.Choose(from)
		builder.Next(desirability)
		desirability[from] = 0
		c.candidates[from] = mostDesirable(desirability)
	}
}

// mostDesirable returns the candidates among some values, best first.
func mostDesirable(desirability []float64) []int {
	values := make([]int, 0, candidateCount+1)
	for v, d := range desirability {
		makesList := len(values) < candidateCount || d > desirability[values[candidateCount-1]]
		if d > 0 && makesList {
			at := sort.Search(len(values), func(k int) bool { return desirability[values[k]] < d })
			values = slices.Insert(values, at, v)
			values = values[:min(len(values), candidateCount)]
		}
	}
	return values
}

// chooseUnused draws the value of position i from those that are left.
func (c *Colony) chooseUnused(a *ant, x []int, i int) (int, error) {
	row := i // of the trails; a tour's first value has none
	values := a.unused.Items()
	greedy := false
	switch {
	case c.problem.Shape != metasched.ShapeAdjacency:
	case i == 0:
		row = unset
	case c.candidates == nil:
		row = x[i-1]
	default:
		row = x[i-1]
		if near := a.openCandidates(c.candidates[row]); len(near) > 0 {
			values = near
		} else {
			greedy = true // far values are many, and would outweigh the best of them
		}
	}

	weights := a.weights[:len(values)]
	appeal := a.appeal[:len(values)]
	for k, v := range values {
		weights[k] = a.desirability[v]
		appeal[k] = 1
		if row != unset {
			appeal[k] = c.appeal[c.first[row]+v]
		}
	}
	if err := weigh(weights, appeal, *c.settings.Beta); err != nil {
		return 0, err
	}
	var v int
	if greedy {
		v = values[slices.Index(weights, slices.Max(weights))]
	} else {
		v = values[spin(a.rng, weights)]
	}
	a.unused.Remove(v)
	return v, nil
}

// openCandidates returns the candidates that are neither taken nor forbidden.
func (a *ant) openCandidates(candidates []int) []int {
	a.near = a.near[:0]
	for _, v := range candidates {
		if a.unused.Has(v) && a.desirability[v] != 0 {
			a.near = append(a.near, v)
		}
	}
	return a.near
}
