package greedy

import (
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// Fill places the new tasks that wait, from the most urgent down. Within a level, the tasks that can follow the hint go
// first.
func (p *Placer) Fill(hint Hint) { p.fill(p.model.Units, hint) }

func (p *Placer) fill(units []model.Unit, hint Hint) {
	index := p.indexFor(len(units))
	var deferred []int
	for len(units) > 0 {
		level := firstLevel(units)
		units = units[len(level):]
		p.placeAsHinted(level, hint)
		deferred = append(deferred, p.placeUnits(level, index)...)
	}
	p.placeSingly(deferred) // a less urgent task may have made way for them under a rule
}

// firstLevel returns the units at the start of a list that share a level.
func firstLevel(units []model.Unit) []model.Unit {
	count := 1
	for count < len(units) && units[count].Level == units[0].Level {
		count++
	}
	return units[:count]
}

// FillBySize is [Placer.Fill] for when all tasks may fit, so that their levels do not matter: the tied units go first,
// and then the hardest tasks.
func (p *Placer) FillBySize() {
	units := slices.Clone(p.model.Units)
	slices.SortStableFunc(units, func(a, b model.Unit) int {
		switch {
		case a.Tied && b.Tied:
			return len(b.Tasks) - len(a.Tasks)
		case a.Tied:
			return -1
		case b.Tied:
			return +1
		default:
			return p.model.HarderFirst(a.Tasks[0], b.Tasks[0])
		}
	})
	p.placeUnits(units, p.indexFor(len(units)))
}

// FillUntiedFirst is [Placer.Fill] for when a gang would take more room than it is worth: the tasks that no rule ties
// go first.
func (p *Placer) FillUntiedFirst() {
	p.fill(p.untiedUnits(), Hint{})
	p.Fill(Hint{})
}

func (p *Placer) untiedUnits() []model.Unit {
	return slices.DeleteFunc(slices.Clone(p.model.Units), func(u model.Unit) bool { return u.Tied })
}

// placeUnits places the waiting tasks of some units. It returns those that still wait, and that a rule may let in once
// other tasks have been placed. The index may be nil.
func (p *Placer) placeUnits(units []model.Unit, index *roomIndex) (deferred []int) {
	failed := model.None // the last task that found no node, if nothing has been placed since
	for k := range units {
		u := &units[k]
		if p.Poll.Stopped() {
			return nil
		}
		if u.Tied {
			p.PlaceUnit(u)
			failed = model.None
		} else if i := u.Tasks[0]; p.State.Waiting.Has(i) {
			p.index = index
			failed = p.placeUnlessAlike(i, failed)
			p.index = nil
		}

		for _, i := range u.Tasks {
			if p.State.Waiting.Has(i) && p.dependsOnOthers(i) && !p.inWaitingGang(i) {
				deferred = append(deferred, i)
			}
		}
	}
	return p.placeSingly(deferred)
}

// placeUnlessAlike places a task, unless it is like one that has just failed, which may be None. It returns the task if
// it still waits, and otherwise None.
func (p *Placer) placeUnlessAlike(i, failed int) int {
	if failed != model.None && p.model.Alike(i, failed) {
		return i
	}
	if placed := p.Place(i); placed {
		return model.None
	}
	return i
}

// placeSingly goes through some waiting tasks again and again, since one may need another to go first. It returns the
// tasks that find no node, in the memory of the list.
func (p *Placer) placeSingly(tasks []int) []int {
	for {
		left := tasks[:0]
		failed := model.None
		for _, i := range tasks {
			if p.Poll.Stopped() {
				failed = i
			} else {
				failed = p.placeUnlessAlike(i, failed)
			}
			if failed == i {
				left = append(left, i)
			}
		}
		if len(left) == len(tasks) {
			return left
		}
		tasks = left
	}
}

// dependsOnOthers reports whether a hard rule may let a task in only after some other task.
func (p *Placer) dependsOnOthers(i int) bool {
	return slices.ContainsFunc(p.model.Tasks[i].Roles, func(role model.Role) bool {
		r := &p.model.Rules[role.Rule]
		return r.RelatesDomains() && !r.Soft()
	})
}

// inWaitingGang reports whether a task that waits is in a gang with others, which then wait too.
func (p *Placer) inWaitingGang(i int) bool {
	return slices.ContainsFunc(p.model.Tasks[i].Roles, func(role model.Role) bool {
		r := &p.model.Rules[role.Rule]
		return r.Kind == model.AllOrNothing && len(r.Members) > 1
	})
}

// PlaceWaitingOn places the tasks that wait, new or not, on some of the nodes, the hardest first. It may leave gangs
// incomplete.
func (p *Placer) PlaceWaitingOn(nodes []int) {
	p.within = nodes
	p.placeSingly(slices.SortedFunc(slices.Values(p.State.Waiting.Items()), p.model.HarderFirst))
	p.within = nil
}

// CompleteGangs places the rest of each gang that has been placed in part, or else takes it out.
func (p *Placer) CompleteGangs() {
	for _, k := range slices.Sorted(slices.Values(p.State.Illegal.Items())) {
		p.placeSingly(slices.DeleteFunc(slices.Clone(p.model.Rules[k].Members), func(i int) bool {
			return !p.State.Waiting.Has(i)
		}))
	}
	p.trimRules()
}
