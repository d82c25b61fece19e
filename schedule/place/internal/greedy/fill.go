package greedy

import (
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// A Hint is a node for each task, or None. Cards may be nil.
type Hint struct {
	Node  []int
	Cards []uint64
}

// Fill places the new tasks that wait, from the highest priority down. Within a priority, those that can have their
// wish, which may be zero, go first. It gives up between two units if stop, which may be nil, says so.
func (p *Placer) Fill(wish Hint, stop func() bool) {
	for units := p.model.Units; len(units) > 0; {
		count := 1
		for count < len(units) && units[count].Level == units[0].Level {
			count++
		}
		for k := 0; k < count && wish.Node != nil; k++ {
			if !units[k].Tied || !p.looseOnly {
				p.grant(&units[k], wish)
			}
		}
		failed := model.None // a task that found no node, which spares those like it the scan
		for k := range count {
			if u := &units[k]; (k%64 == 0 || u.Tied) && stop != nil && stop() {
				return
			} else if i := u.Tasks[0]; u.Tied && !p.looseOnly {
				p.PlaceUnit(u)
			} else if !u.Tied && p.State.Waiting.Has(i) && !p.alike(i, failed) && !p.Place(i) {
				failed = i
			}
		}
		units = units[count:]
	}
}

// FillUntiedFirst is Fill for when a gang would take more room than it is worth: tasks that no rule ties go first.
func (p *Placer) FillUntiedFirst(stop func() bool) {
	p.looseOnly = true
	p.Fill(Hint{}, stop)
	p.looseOnly = false
	p.Fill(Hint{}, stop)
}

func (p *Placer) alike(i, other int) bool {
	if other == model.None || p.model.Refused != nil {
		return false
	}
	a, b := &p.model.Tasks[i], &p.model.Tasks[other]
	return a.Class == b.Class && a.Pin == b.Pin && a.Cards == b.Cards && slices.Equal(a.Needs, b.Needs) && slices.Equal(a.Roles, b.Roles)
}

// grant gives a unit's tasks the nodes that they wish for and that have room, unless that breaks a rule.
func (p *Placer) grant(u *model.Unit, wish Hint) {
	s, mark := p.State, p.State.Mark()
	for _, i := range u.Tasks {
		j := wish.Node[i]
		if j == model.None || s.Node[i] != model.None {
			continue
		}
		if cards, ok := s.Fit(i, j); ok && p.inDomains(i, j) {
			if wish.Cards != nil && s.CardsHaveRoom(i, j, wish.Cards[i]) {
				cards = wish.Cards[i]
			}
			s.Put(i, j, cards)
		}
	}
	if s.BrokenRule(mark) != model.None {
		s.Undo(mark)
	}
}

// inDomains reports whether a node is in a domain of each rule that needs the task to be in one.
func (p *Placer) inDomains(i, j int) bool {
	return !slices.ContainsFunc(p.model.Tasks[i].Roles, func(role model.Role) bool {
		r := &p.model.Rules[role.Rule]
		return role.Subject && r.Kind != model.Apart && r.Domain[j] == model.None
	})
}

// MoveAndFill moves the tasks that are at home to the nodes that they wish for, as far as that is allowed, and then fills.
func (p *Placer) MoveAndFill(wish Hint) {
	s, start := p.State, p.State.Mark()
	for again := true; again; {
		again = false
		for i, j := range wish.Node {
			home, mark := p.model.Tasks[i].Current, s.Mark()
			if home == model.None || s.Node[i] != home || j == model.None || j == home || s.Moved.Len() >= p.model.MaxMoves {
				continue
			}
			s.Put(i, model.None, 0)
			if c := p.Among(i, []int{j}, Nowhere); c.Node != model.None {
				s.Put(i, j, c.Cards)
			}
			if s.Node[i] == model.None || s.BrokenRule(mark) != model.None {
				s.Undo(mark)
			} else {
				again = true
			}
		}
	}
	if !s.MovesFeasible() {
		s.Undo(start)
	}
	p.Fill(wish, nil)
}

// Complete makes sure that no task waits while there is room for it, or would be without the new tasks of lower priority. Where
// rules tie tasks, to try that may end worse, or take more time than stop allows. Those then stay as they are.
func (p *Placer) Complete(stop func() bool) {
	if slices.ContainsFunc(p.model.Units, func(u model.Unit) bool { return u.Tied }) {
		p.refill(stop)
	}
	p.looseOnly = true
	p.refill(nil)
	p.looseOnly = false
}

// refill takes out the units below the highest priority that waits, and fills with the wish that they return.
func (p *Placer) refill(stop func() bool) {
	s := p.State
	top := p.model.Levels
	for _, i := range s.Waiting.Items() {
		top = min(top, p.model.Units[p.model.Tasks[i].Unit].Level)
	}
	if top == p.model.Levels {
		return
	}
	before, mark, wish := s.Score(), s.Mark(), Hint{slices.Clone(s.Node), slices.Clone(s.Cards)}
	for _, u := range p.model.Units {
		for _, i := range u.Tasks {
			if u.Level > top && s.Node[i] != model.None && (!u.Tied || !p.looseOnly) {
				s.Put(i, model.None, 0)
			}
		}
	}
	if p.Fill(wish, stop); s.BrokenRule(mark) != model.None || s.Score().Compare(before) >= 0 {
		s.Undo(mark)
	}
}
