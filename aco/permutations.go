package aco

import (
	"cmp"
	"slices"

	"github.com/metasched/metasched"
)

// choices returns x in the terms of the trails. In a tour, a trail leads from one value to
// another, so a tour makes two choices for each value: its successor and its predecessor.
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
		next[v], previous[after] = after, v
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
	n, builder := len(c.problem.Sizes), c.problem.NewBuilder()
	desirability, values := make([]float64, n), make([]int, 0, n)
	c.candidates = make([][]int, n)
	for from := 0; from < n && !c.run.Stopped(); from++ {
		builder.Reset(c.run.Rand())
		builder.Next(desirability)
		builder.Choose(from)
		builder.Next(desirability)
		values = values[:0]
		for v, d := range desirability {
			if v != from && d > 0 && (len(values) < candidateCount || d > desirability[values[candidateCount-1]]) {
				at, _ := slices.BinarySearchFunc(values, d, func(v int, d float64) int { return cmp.Or(cmp.Compare(d, desirability[v]), -1) })
				values = slices.Insert(values, at, v)[:min(len(values)+1, candidateCount)]
			}
		}
		c.candidates[from] = slices.Clone(values)
	}
}

// A pool holds the values of a permutation that an ant has not taken yet.
type pool struct {
	values []int
	index  []int // of each value in values, or unset
}

func (p *pool) fill(n int) {
	p.values, p.index = p.values[:0], p.index[:0]
	for v := range n {
		p.values, p.index = append(p.values, v), append(p.index, v)
	}
}

func (p *pool) take(v int) {
	at, last := p.index[v], p.values[len(p.values)-1]
	p.values[at], p.index[last] = last, at
	p.values, p.index[v] = p.values[:len(p.values)-1], unset
}

// chooseUnused draws the value of position i from those that are left.
func (c *Colony) chooseUnused(a *ant, x []int, i int) (int, error) {
	row, values, greedy := i, a.unused.values, false
	if c.problem.Shape == metasched.ShapeAdjacency {
		if row = unset; i > 0 {
			row = x[i-1]
		}
		if i > 0 && c.candidates != nil {
			a.near = a.near[:0]
			for _, v := range c.candidates[row] {
				if a.unused.index[v] != unset && a.desirability[v] != 0 {
					a.near = append(a.near, v)
				}
			}
			// Far values are many, and would outweigh the best of them.
			if greedy = len(a.near) == 0; !greedy {
				values = a.near
			}
		}
	}
	weights, appeal := a.weights[:len(values)], a.appeal[:len(values)]
	for k, v := range values {
		if weights[k], appeal[k] = a.desirability[v], 1; row != unset {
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
	a.unused.take(v)
	return v, nil
}
