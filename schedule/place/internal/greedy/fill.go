package greedy

import (
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// unitsPerStopCheck is how many single tasks are placed between two calls of stop, which reads the clock.
const unitsPerStopCheck = 64

// Fill places the new tasks that wait, from the highest priority down. Within a priority, the tasks that can follow the
// hint go first. Fill gives up between two units if stop, which may be nil, says so.
func (p *Placer) Fill(hint Hint, stop func() bool) {
	rest := p.model.Units
	for len(rest) > 0 {
		units := firstLevel(rest)
		rest = rest[len(units):]

		p.placeAsHinted(units, hint)
		if finished := p.placeUnits(units, stop); !finished {
			return
		}
	}
}

// firstLevel returns the units at the start of a list that share a level.
func firstLevel(units []model.Unit) []model.Unit {
	count := 1
	for count < len(units) && units[count].Level == units[0].Level {
		count++
	}
	return units[:count]
}

// placeUnits places the waiting tasks of some units. It returns false if stop cuts it short.
func (p *Placer) placeUnits(units []model.Unit, stop func() bool) bool {
	failed := model.None // the last task that found no node
	for k := range units {
		u := &units[k]
		checkDue := k%unitsPerStopCheck == 0 || u.Tied
		if checkDue && stop != nil && stop() {
			return false
		}
		if p.skips(u) {
			continue
		}
		if u.Tied {
			p.PlaceUnit(u)
			continue
		}

		i := u.Tasks[0]
		if !p.State.Waiting.Has(i) || p.alike(i, failed) {
			continue
		}
		if placed := p.Place(i); !placed {
			failed = i
		}
	}
	return true
}

// skips reports whether a unit is to be left as it is for now.
func (p *Placer) skips(u *model.Unit) bool { return u.Tied && p.untiedOnly }

// FillUntiedFirst is [Placer.Fill] for when a gang would take more room than it is worth: the tasks that no rule ties
// go first.
func (p *Placer) FillUntiedFirst(stop func() bool) {
	p.untiedOnly = true
	p.Fill(Hint{}, stop)
	p.untiedOnly = false
	p.Fill(Hint{}, stop)
}

// Complete makes sure that no task waits while there is room for it, or would be without the new tasks of lower
// priority. Where rules tie tasks, the attempt may end worse, or take more time than stop allows. The tied tasks then
// stay as they are.
func (p *Placer) Complete(stop func() bool) {
	if slices.ContainsFunc(p.model.Units, func(u model.Unit) bool { return u.Tied }) {
		p.refill(stop)
	}
	p.untiedOnly = true
	p.refill(nil)
	p.untiedOnly = false
}

// refill takes out the units below the highest priority that waits, and fills again with the hint that they return to
// their nodes. It keeps the result only if that is better.
func (p *Placer) refill(stop func() bool) {
	s := p.State
	if s.Waiting.Len() == 0 {
		return
	}
	before := s.Score()
	mark := s.Mark()
	hint := Hint{Node: slices.Clone(s.Node), Cards: slices.Clone(s.Cards)}

	p.removeBelow(p.topWaitingLevel())
	p.Fill(hint, stop)
	if !s.RulesHold(mark) || s.Score().Compare(before) >= 0 {
		s.Undo(mark)
	}
}

// topWaitingLevel returns the level of the most urgent unit that has a waiting task.
func (p *Placer) topWaitingLevel() int {
	m := p.model
	top := m.Levels
	for _, i := range p.State.Waiting.Items() {
		top = min(top, m.Units[m.Tasks[i].Unit].Level)
	}
	return top
}

// removeBelow takes out the units whose priority is lower than a level's.
func (p *Placer) removeBelow(level int) {
	for k := range p.model.Units {
		u := &p.model.Units[k]
		if u.Level <= level || p.skips(u) {
			continue
		}
		for _, i := range u.Tasks {
			if p.State.Node[i] != model.None {
				p.State.Remove(i)
			}
		}
	}
}
