package schedule

import (
	"math/rand/v2"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
)

// problem returns the guide's space with all its accelerators.
func (g *guide) problem() metasched.Problem {
	p := metasched.Problem{
		Sizes: g.sizes(), Cost: g.cost,
		Init: g.construct, NewWalker: g.newWalker, NewBuilder: g.newBuilder,
		Labels: g.label, Prior: g.prior(),
	}
	if g.resources > 0 {
		p.Repair = g.repair
	}
	return p
}

// repair moves each task that finds no room, or opts out, to its first option that
// has room.
func (g *guide) repair(_ *rand.Rand, x []int) {
	t := g.scratch.Get().(*tally)
	defer g.scratch.Put(t)
	g.decode(x, t.left, func(i int, at int32) {
		if at != none {
			return
		}
		for v, o := range g.optionsOf(i) {
			if j := g.lanes[o.lane].node; j != none && g.fits(t.left, i, j) {
				x[i] = v
				g.take(t.left, i, j)
				return
			}
		}
	})
}

// label is the node behind an option. To be left out has a label of its own.
func (g *guide) label(i, v int) int {
	if j := g.lanes[g.optionsOf(i)[v].lane].node; j != none {
		return j
	}
	return len(g.Nodes)
}

// prior returns the initial pheromone of MAG's equation 4, or nil if no node
// describes its hardware.
func (g *guide) prior() func(i, v int) float64 {
	var best aco.Resources
	for j := range g.Nodes {
		own := g.Nodes[j].Hardware
		best.CPU, best.Memory = max(best.CPU, own.CPU), max(best.Memory, own.Memory)
		best.Disk, best.Bandwidth = max(best.Disk, own.Disk), max(best.Bandwidth, own.Bandwidth)
	}
	if best.CPU+best.Memory+best.Disk+best.Bandwidth == 0 {
		return nil
	}
	return func(i, v int) float64 {
		const faint = 0.01
		if j := g.label(i, v); j < len(g.Nodes) {
			return max(g.Nodes[j].Hardware.Pheromone(best, g.Tasks[i].Weights), faint)
		}
		return faint
	}
}
