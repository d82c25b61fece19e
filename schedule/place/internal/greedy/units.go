package greedy

import (
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// mostTries is how many domains the tasks that go together try.
const mostTries = 24

// PlaceUnit places as many of a tied unit's waiting tasks as it can, and leaves every rule as true as it was. Where the first
// task goes may decide whether the rest have room, so it tries the roomiest nodes too, in one domain after another.
func (p *Placer) PlaceUnit(u *model.Unit) {
	s, rule := p.State, p.Rule
	waiting := slices.DeleteFunc(slices.Clone(u.Tasks), func(i int) bool { return !s.Waiting.Has(i) })
	if len(waiting) == 0 {
		return
	}
	domains, tried := p.domainsOf(waiting), map[int32]bool{}
	best, wish := s.Score(state.Score{}), []Choice(nil)
	for try := 0; try < 2 || domains != nil && try < mostTries; try++ {
		if try > 0 {
			p.Rule = Roomiest
		}
		mark := s.Mark()
		first, all := p.try(waiting, func(j int) bool { return domains != nil && tried[domains[j]] }, rule)
		if p.Rule = rule; all {
			return
		}
		if score := s.Score(state.Score{}); slices.Compare(score.Left, best.Left) < 0 {
			best, wish = score, wish[:0]
			for _, i := range waiting {
				wish = append(wish, Choice{Node: s.Node[i], Cards: s.Cards[i]})
			}
		}
		if s.Undo(mark); first == model.None {
			break
		} else if domains != nil && try > 0 {
			tried[domains[first]] = true
		}
	}
	for k, c := range wish {
		s.Put(waiting[k], c.Node, c.Cards)
	}
}

// domainsOf returns those of the finest rule of the kind Together among some tasks, or nil.
func (p *Placer) domainsOf(tasks []int) (domains []int32) {
	most := 0
	for _, i := range tasks {
		for _, role := range p.model.Tasks[i].Roles {
			if r := &p.model.Rules[role.Rule]; r.Kind == model.Together && r.Domains > most {
				domains, most = r.Domain, r.Domains
			}
		}
	}
	return domains
}

// try goes through some tasks again and again, since one may need another to go first. The first to be placed avoids the banned nodes. It then
// takes out what breaks a rule. It returns the first one's node, and whether all have one.
func (p *Placer) try(tasks []int, banned func(node int) bool, usual Rule) (first int, all bool) {
	s, mark := p.State, p.State.Mark()
	first, p.banned = model.None, banned
	for left := slices.Clone(tasks); len(left) > 0; {
		before, failed := len(left), model.None
		left = slices.DeleteFunc(left, func(i int) bool {
			if p.alike(i, failed) || !p.Place(i) {
				failed = i
				return false
			}
			if failed, p.hope = model.None, false; first == model.None {
				if first, p.banned = s.Node[i], nil; p.domainsOf(tasks) != nil && !p.needed(i) {
					p.Rule = usual
				}
			}
			return true
		})
		if len(left) == before && p.hope {
			break
		}
		p.hope = len(left) == before // perhaps they wait for each other
	}
	p.banned, p.hope = nil, false
	return first, p.Mend(mark) && !slices.ContainsFunc(tasks, s.Waiting.Has)
}

// needed reports whether subjects go where a task goes, other than itself.
func (p *Placer) needed(i int) bool {
	return slices.ContainsFunc(p.model.Tasks[i].Roles, func(role model.Role) bool {
		return role.Other && !role.Subject && p.model.Rules[role.Rule].Kind == model.Together
	})
}

// Mend takes out the new subjects of each rule that the changes since a mark have broken. If that is not enough, it
// undoes the changes and returns false.
func (p *Placer) Mend(mark int) bool {
	s := p.State
	for k := s.Broken(mark); k != model.None; k = s.Broken(mark) {
		before := s.Mark()
		for _, i := range p.model.Rules[k].Members {
			t := &p.model.Tasks[i]
			if t.Home == model.None && s.Node[i] != model.None && slices.ContainsFunc(t.Roles, func(r model.Role) bool { return r.Rule == k && r.Subject }) {
				s.Put(i, model.None, 0)
			}
		}
		if s.Mark() == before {
			s.Undo(mark)
			return false
		}
	}
	return true
}
