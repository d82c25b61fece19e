package greedy

import (
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// LevelSpreads is for hard spreads on which placing one task after another gets stuck. For each, it places the waiting
// tasks where they are least crowded, whatever the skew, moves new tasks to even the skew out, and then takes out the
// surplus. It keeps the result if that is better.
func (p *Placer) LevelSpreads() {
	s, m := p.State, p.model
	unfit := func(i int) bool { return !m.Tasks[i].IsNew() || m.Units[m.Tasks[i].Unit].Tied }
	for k := range m.Rules {
		r := &m.Rules[k]
		if r.Kind != model.Spread || r.Soft() || !slices.ContainsFunc(r.Members, s.Waiting.Has) || p.Poll.Stopped() {
			continue
		}

		before := s.Checkpoint()
		p.level(slices.DeleteFunc(slices.Clone(r.Members), unfit))
		if p.Trim(before.Mark) && !s.ImprovedSince(&before) {
			s.Undo(before.Mark)
		}
	}
}

// level places some tasks, and moves them between domains until the rules are legal, or it gets no further.
func (p *Placer) level(tasks []int) {
	const (
		mostPasses     = 8
		sidewaysPasses = 6 // the first so many may step sideways
	)
	s := p.State
	p.levelling = true
	p.relax.Spread = true
	p.placeSingly(slices.DeleteFunc(slices.Clone(tasks), func(i int) bool { return !s.Waiting.Has(i) }))

	tasks = slices.DeleteFunc(tasks, func(i int) bool { return s.Node[i] == model.None })
	for pass := 0; pass < mostPasses && s.Illegal.Len() > 0; pass++ {
		moved := p.shiftAllDownhill(tasks)
		if !moved && pass < sidewaysPasses {
			// A step sideways may bring the surplus to a domain from which it can go on.
			moved = p.shiftOneSideways(tasks)
		}
		if !moved {
			break
		}
	}
	p.levelling = false
	p.relax.Spread = false
}

// shiftAllDownhill moves each task that can go to a domain that will be less crowded than its own is. It reports
// whether any moved.
func (p *Placer) shiftAllDownhill(tasks []int) (anyMoved bool) {
	for _, i := range tasks {
		count := p.spreadCount(i, p.State.Node[i])
		if moved := p.shift(i, count-1); moved {
			anyMoved = true
		}
	}
	return anyMoved
}

// shiftOneSideways moves a task from a domain that is too crowded to one that will be no more so. It reports whether
// there was one.
func (p *Placer) shiftOneSideways(tasks []int) bool {
	most := 0
	for _, i := range tasks {
		most = max(most, p.spreadCount(i, p.State.Node[i]))
	}
	for _, i := range tasks {
		if p.spreadCount(i, p.State.Node[i]) == most && p.shift(i, most) {
			return true
		}
	}
	return false
}

// shift moves a task to another domain whose count, with the task, is at most maxCount. It reports whether it did.
func (p *Placer) shift(i, maxCount int) bool {
	if p.Poll.Stopped() {
		return false
	}
	s := p.State
	mark, from := s.Mark(), s.Node[i]
	s.Remove(i)

	p.banned = func(j int) bool { return p.spreadCount(i, j)+1 > maxCount || p.inSameDomains(i, j, from) }
	moved := p.Place(i)
	p.banned = nil

	if !moved {
		s.Undo(mark)
	}
	return moved
}

// spreadCount returns how many tasks a task's spreads count in a node's domains.
func (p *Placer) spreadCount(i, j int) (count int) {
	for _, role := range p.model.Tasks[i].Roles {
		if r := &p.model.Rules[role.Rule]; r.Kind == model.Spread {
			count += int(p.State.CountIn(int(role.Rule), r.DomainOf[j]).Others)
		}
	}
	return count
}

// inSameDomains reports whether none of a task's spreads tells two nodes apart.
func (p *Placer) inSameDomains(i, a, b int) bool {
	for _, role := range p.model.Tasks[i].Roles {
		if r := &p.model.Rules[role.Rule]; r.Kind == model.Spread && r.DomainOf[a] != r.DomainOf[b] {
			return false
		}
	}
	return true
}
