package greedy

import (
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// anyInSpread reports whether a spread selects any of some tasks.
func (p *Placer) anyInSpread(tasks []int) bool {
	for _, i := range tasks {
		for _, role := range p.model.Tasks[i].Roles {
			if p.model.Rules[role.Rule].Kind == model.Spread {
				return true
			}
		}
	}
	return false
}

// levelSpreads is for spreads on which placing one task after another gets stuck. It places all tasks where they are
// least crowded, whatever the skew, moves them to even the skew out, and then takes out the surplus.
func (p *Placer) levelSpreads(tasks []int) {
	s := p.State
	mark := s.Mark()

	p.levelling = true
	placed := make([]int, 0, len(tasks))
	for _, i := range tasks {
		if ok := p.Place(i); ok {
			placed = append(placed, i)
		}
	}
	p.evenOut(placed, mark)
	p.levelling = false

	for _, i := range slices.Backward(placed) {
		j, cards := s.Node[i], s.Cards[i]
		s.Remove(i)
		if s.RulesAllow(i, j, state.Relaxation{}) {
			s.Put(i, j, cards)
		}
	}
	p.Repair(mark)
}

// evenOut moves tasks between domains until the changes since a mark break no rule, or it gets no further.
func (p *Placer) evenOut(tasks []int, mark int) {
	const (
		mostPasses     = 6
		sidewaysPasses = 4 // the first so many may step sideways
	)
	for pass := range mostPasses {
		if p.State.RulesHold(mark) {
			return
		}
		moved := p.shiftAllDownhill(tasks)
		if !moved && pass < sidewaysPasses {
			// A step sideways may bring the surplus to a domain from which it can go on.
			moved = p.shiftOneSideways(tasks)
		}
		if !moved {
			return
		}
	}
}

// shiftAllDownhill moves each task that can go to a domain that will be less crowded than its own is. It reports
// whether any moved.
func (p *Placer) shiftAllDownhill(tasks []int) (anyMoved bool) {
	for _, i := range tasks {
		count := p.State.SpreadCount(i, p.State.Node[i])
		if moved := p.shift(i, count-1); moved {
			anyMoved = true
		}
	}
	return anyMoved
}

// shiftOneSideways moves the first task that can go to a domain that will be no more crowded than its own is. It
// reports whether there was one.
func (p *Placer) shiftOneSideways(tasks []int) bool {
	for _, i := range tasks {
		count := p.State.SpreadCount(i, p.State.Node[i])
		if moved := p.shift(i, count); moved {
			return true
		}
	}
	return false
}

// shift moves a task to another domain whose count, with the task, is at most maxCount. It reports whether it did.
func (p *Placer) shift(i, maxCount int) bool {
	s := p.State
	from, cards := s.Node[i], s.Cards[i]
	s.Remove(i)

	p.banned = func(j int) bool { return s.SpreadCount(i, j)+1 > maxCount || p.inSameDomains(i, j, from) }
	moved := p.Place(i)
	p.banned = nil

	if !moved {
		s.Put(i, from, cards)
	}
	return moved
}

// inSameDomains reports whether none of a task's spreads tells two nodes apart.
func (p *Placer) inSameDomains(i, a, b int) bool {
	for _, role := range p.model.Tasks[i].Roles {
		if r := &p.model.Rules[role.Rule]; r.Kind == model.Spread && r.Domain[a] != r.Domain[b] {
			return false
		}
	}
	return true
}
