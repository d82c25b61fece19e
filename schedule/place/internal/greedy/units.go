package greedy

import (
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// Tasks that go together try so many domains, or fewer if that places so many tasks.
const mostTries, triedTasks = 16, 200

// thriftyTries is how many of those come before the roomiest nodes, which are mostly ones that are not in use.
const thriftyTries = 4

// PlaceUnit places as many of a tied unit's waiting tasks as it can, and leaves every rule as true as it was. Where the first
// task goes may decide whether the rest have room, so it tries one domain after another, and then the roomiest nodes.
func (p *Placer) PlaceUnit(u *model.Unit) {
	s, rule := p.State, p.Rule
	waiting := slices.DeleteFunc(slices.Clone(u.Tasks), func(i int) bool { return !s.Waiting.Has(i) })
	if len(waiting) == 0 {
		return
	}
	waiting = p.inGroups(waiting)
	for k := 1; k < len(waiting) && p.Perturb != nil; k++ {
		if p.Perturb() {
			waiting[0], waiting[k] = waiting[k], waiting[0]
		}
	}
	g := p.groupOf(waiting)
	domains, tried := g.domains, p.cramped(g)
	best, wish := s.Score(), []Choice(nil)
	mark := s.Mark()
	keep := func() { // the outcome of a try if it is the best so far, and undo it
		if score := s.Score(); slices.Compare(score.Unplaced, best.Unplaced) < 0 {
			best, wish = score, wish[:0]
			for _, i := range waiting {
				wish = append(wish, Choice{Node: s.Node[i], Cards: s.Cards[i]})
			}
		}
		s.Undo(mark)
	}
	for try := 0; try < 2 || domains != nil && try < mostTries && (try <= thriftyTries || len(waiting)*try < triedTasks); try++ {
		if try >= thriftyTries || try > 0 && domains == nil {
			p.Rule = Roomiest
		}
		if try == thriftyTries {
			clear(tried)
		}
		first, all := p.try(waiting, g, tried, rule)
		if p.Rule = rule; all {
			return
		}
		switch keep(); {
		case domains == nil:
		case first != model.None:
			tried[domains[first]+1] = true
		case try < thriftyTries:
			try = thriftyTries - 1
		default:
			try = mostTries
		}
	}
	if p.spreads(waiting) {
		p.level(waiting, mark)
		keep()
	}
	for k, c := range wish {
		s.Put(waiting[k], c.Node, c.Cards)
	}

	// What was taken out with a broken rule may have kept others from a place.
	failed := model.None
	for _, i := range waiting {
		if mark := s.Mark(); !s.Waiting.Has(i) || p.alike(i, failed) {
			continue
		} else if !p.Place(i) || s.BrokenRule(mark) != model.None {
			s.Undo(mark)
			failed = i
		}
	}
}

// try goes through some tasks again and again, since one may need another to go first. The first to be placed avoids the banned domains. It then
// takes out what breaks a rule. It returns the first one's node, and whether all have one.
func (p *Placer) try(tasks []int, g group, banned domainSet, usual Rule) (first int, all bool) {
	s, mark := p.State, p.State.Mark()
	first, p.banned = model.None, g.within(banned)
	for left := slices.Clone(tasks); len(left) > 0; {
		before, failed := len(left), model.None
		left = slices.DeleteFunc(left, func(i int) bool {
			if p.alike(i, failed) || (first == model.None || !p.placeLeader(i, g)) && !p.Place(i) {
				failed = i
				return false
			}
			if failed, p.hope = model.None, false; first == model.None {
				if first, p.banned = s.Node[i], nil; g.domains != nil && !p.needed(i) {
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
	return first, p.Repair(mark) && !slices.ContainsFunc(tasks, s.Waiting.Has)
}

func (p *Placer) spreads(tasks []int) bool {
	return slices.ContainsFunc(tasks, func(i int) bool {
		return slices.ContainsFunc(p.model.Tasks[i].Roles, func(role model.Role) bool { return p.model.Rules[role.Rule].Kind == model.Spread })
	})
}

// level is for spreads on which one task after another gets stuck. It places all tasks where they are least crowded,
// whatever the skew, moves them to even that out, and then takes out those that are too many.
func (p *Placer) level(tasks []int, mark int) {
	const mostPasses = 6
	s := p.State
	p.levelling = true
	tasks = slices.DeleteFunc(slices.Clone(tasks), func(i int) bool { return !p.Place(i) })
	for pass := 0; pass < mostPasses && s.BrokenRule(mark) != model.None; pass++ {
		moved := false
		for _, i := range tasks {
			moved = p.shift(i, 0) || moved
		}
		// A step sideways may bring the surplus to a domain from which it can go on.
		if !moved && (pass > mostPasses/2 || !slices.ContainsFunc(tasks, func(i int) bool { return p.shift(i, 1) })) {
			break
		}
	}
	p.levelling = false
	for _, i := range slices.Backward(tasks) {
		j, cards := s.Node[i], s.Cards[i]
		if s.Put(i, model.None, 0); s.RulesAllow(i, j, state.Relaxation{}) {
			s.Put(i, j, cards)
		}
	}
	p.Repair(mark)
}

// shift moves a task to a less crowded domain, or with a slack of 1, also to one that will be as crowded as its own was. It reports whether it did.
func (p *Placer) shift(i, slack int) bool {
	s, to := p.State, Choice{Node: p.State.Node[i], Cards: p.State.Cards[i]}
	from, crowd := to.Node, s.SpreadCount(i, to.Node)
	p.banned = func(j int) bool { return s.SpreadCount(i, j)+1 >= crowd+slack || p.sharesDomains(i, j, from) }
	s.Put(i, model.None, 0)
	if c := p.Choose(i); c.Node != model.None {
		to = c
	}
	p.banned = nil
	s.Put(i, to.Node, to.Cards)
	return to.Node != from
}

func (p *Placer) sharesDomains(i, a, b int) bool {
	return !slices.ContainsFunc(p.model.Tasks[i].Roles, func(role model.Role) bool {
		r := &p.model.Rules[role.Rule]
		return r.Kind == model.Spread && r.Domain[a] != r.Domain[b]
	})
}

// Repair takes out the new subjects of each rule that the changes since a mark have broken. If that is not enough, it
// undoes the changes and returns false.
func (p *Placer) Repair(mark int) bool {
	s := p.State
	for k := s.BrokenRule(mark); k != model.None; k = s.BrokenRule(mark) {
		before := s.Mark()
		for _, i := range p.model.Rules[k].Members {
			t := &p.model.Tasks[i]
			if t.Current == model.None && s.Node[i] != model.None && slices.ContainsFunc(t.Roles, func(r model.Role) bool { return r.Rule == k && r.Subject }) {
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
