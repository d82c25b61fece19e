package greedy

import (
	"slices"

	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/model"
)

// Relocate is [Complete], after it has placed the tasks for which there is room once one other
// task has moved. It looks for such moves for about as long as a few passes over the pairs take.
func Relocate(m *model.Model, c clock.Clock, a model.Assignment) model.Assignment {
	const passes = 8
	p, order := partialOf(m, a), m.ByPriority(sizes(m, negatedSum))
	movable := slices.DeleteFunc(slices.Clone(order), func(k int) bool { return a.Node[k] == none || len(m.Needs(k)) == 0 })
	work := passes * m.Pairs()
	for step, i := range order {
		if work < 0 || c.ExpiredAt(step, m.Tasks) {
			break
		}
		if p.result.Node[i] != none || !m.Placeable(i) {
			continue
		}
		// A task that has nowhere to go is not tried again, since room elsewhere seldom grows.
		work -= float64(len(movable))
		movable = slices.DeleteFunc(movable, func(k int) bool {
			if p.result.Node[i] != none || !p.fitsInPlaceOf(i, k) {
				return false
			}
			work -= float64(m.Nodes)
			return !p.replace(k, i)
		})
	}
	return p.complete()
}

// fitsInPlaceOf reports whether task i could go to the node of task k if k left it.
func (p *partial) fitsInPlaceOf(i, k int) bool {
	j, freed := p.result.Node[k], p.model.Needs(k)
	p.room.Release(j, freed)
	fits := p.time(i, j) < infinity
	p.room.Take(j, freed)
	return fits
}

// replace moves task k to another node and gives its place to task i. It reports whether k
// had a node to go to.
func (p *partial) replace(k, i int) bool {
	j := p.result.Node[k]
	p.room.Take(j, p.model.Needs(i))
	p.room.Release(j, p.model.Needs(k))
	to := p.bestFit(k)
	p.room.Take(j, p.model.Needs(k))
	p.room.Release(j, p.model.Needs(i))
	if to == none {
		return false
	}
	p.remove(k)
	p.place(i, j)
	p.place(k, to)
	return true
}
