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
	p := partialOf(m, a)
	smallestFirst := m.ByPriority(sizes(m, negatedSum))
	holdsNothing := func(k int) bool { return a.Node[k] == none || len(m.Needs(k)) == 0 }
	movable := slices.DeleteFunc(slices.Clone(smallestFirst), holdsNothing)

	budget := passes * m.Pairs()
	for step, i := range smallestFirst {
		if budget < 0 || c.ExpiredAt(step, m.Tasks) {
			break
		}
		if p.result.Node[i] != none || !m.Placeable(i) {
			continue
		}
		stillMovable, tries := p.placeByMoving(i, movable)
		budget -= float64(len(movable)) + float64(tries)*float64(m.Nodes)
		movable = stillMovable
	}
	return p.complete()
}

// placeByMoving tries to place task i by moving one of the movable tasks out of its way, and returns how
// many it tried to move. It drops the tasks that had nowhere to go from the list, which it overwrites,
// since room elsewhere seldom grows.
func (p *partial) placeByMoving(i int, movable []int) (stillMovable []int, tries int) {
	stillMovable = movable[:0]
	for _, k := range movable {
		if p.result.Node[i] == none && p.fitsInPlaceOf(i, k) {
			tries++
			moved := p.replace(k, i)
			if !moved {
				continue
			}
		}
		stillMovable = append(stillMovable, k)
	}
	return stillMovable, tries
}

// fitsInPlaceOf reports whether task i could go to the node of task k if k left it.
func (p *partial) fitsInPlaceOf(i, k int) bool {
	j := p.result.Node[k]
	freed := p.model.Needs(k)
	p.room.Release(j, freed)
	fits := p.canPlace(i, j)
	p.room.Take(j, freed)
	return fits
}

// replace moves task k to another node and gives its place to task i. It reports whether k
// had a node to go to.
func (p *partial) replace(k, i int) bool {
	j := p.result.Node[k]

	// Choose k's node as if i already had its place.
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
