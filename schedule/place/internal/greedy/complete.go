package greedy

import (
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// Reprioritise lets the waiting tasks take the room of any that are less urgent, if that makes the state better.
func (p *Placer) Reprioritise() {
	if slices.ContainsFunc(p.model.Units, func(u model.Unit) bool { return !p.independent(u) }) {
		p.refill(p.model.Units, func(model.Unit) bool { return true })
	}
}

// Complete makes sure that no task outside a gang waits while a node would take it, and that no untied task waits while
// one would without the less urgent tasks that no other depends on.
func (p *Placer) Complete() {
	p.refill(p.untiedUnits(), p.independent)

	var waiting []int
	for _, u := range p.model.Units {
		for _, i := range u.Tasks {
			if p.State.Waiting.Has(i) && (u.Tied || p.dependsOnOthers(i)) && !p.inWaitingGang(i) {
				waiting = append(waiting, i)
			}
		}
	}
	p.placeSingly(waiting)
}

// independent reports whether no rule can break if a unit is taken out.
func (p *Placer) independent(u model.Unit) bool { return !u.Tied && !p.dependsOnOthers(u.Tasks[0]) }

// refill takes out the removable units that are less urgent than one that waits, and fills again with the hint that
// they return to their nodes. It keeps the result only if that is better.
func (p *Placer) refill(units []model.Unit, removable func(model.Unit) bool) {
	s := p.State
	waits := func(u model.Unit) bool { return slices.ContainsFunc(u.Tasks, s.Waiting.Has) }
	first := slices.IndexFunc(units, waits)
	if first < 0 {
		return
	}
	before := s.Checkpoint()
	hint := Hint{Node: slices.Clone(s.Node), Cards: slices.Clone(s.Cards)}

	for _, u := range units[first:] {
		if u.Level == units[first].Level || !removable(u) {
			continue
		}
		for _, i := range u.Tasks {
			if s.Node[i] != model.None {
				s.Remove(i)
			}
		}
	}
	if p.Trim(before.Mark) {
		p.fill(units, hint)
	}
	if !s.ImprovedSince(&before) {
		s.Undo(before.Mark)
	}
}
