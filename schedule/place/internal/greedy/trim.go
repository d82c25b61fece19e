package greedy

import (
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// Trim takes new tasks out until the hard rules are legal. If the state is not legal then, given that it was at a
// mark, Trim undoes the changes since the mark and returns false.
func (p *Placer) Trim(mark int) bool {
	if !p.trimRules() || !p.State.LegalSince(mark) {
		p.State.Undo(mark)
		return false
	}
	return true
}

// trimRules takes new tasks out until the hard rules are legal, and reports whether they are.
func (p *Placer) trimRules() bool {
	for s := p.State; s.Illegal.Len() > 0; {
		rule := s.Illegal.Items()[0]
		if p.trimRule(rule, true) == 0 && p.trimRule(rule, false) == 0 {
			return false
		}
	}
	return true
}

// trimRule takes out a rule's new members, the last first, until it is legal. If selective, it takes only those whose
// leaving helps. It returns their number.
func (p *Placer) trimRule(rule int, selective bool) (removed int) {
	s := p.State
	for _, i := range slices.Backward(p.model.Rules[rule].Members) {
		if !s.Illegal.Has(rule) {
			break
		}
		if !p.model.Tasks[i].IsNew() || s.Node[i] == model.None {
			continue
		}
		if !selective || s.Relief(rule, i).Illegal < 0 {
			s.Remove(i)
			removed++
		}
	}
	return removed
}

// trimOwn takes out some of the tasks that have just been placed, the last first, until none of them is in a rule that
// is illegal. If the state was legal without them, it then is again.
func (p *Placer) trimOwn(tasks []int) {
	for p.State.Illegal.Len() > 0 {
		if p.trimTasks(tasks, true) == 0 && p.trimTasks(tasks, false) == 0 {
			return
		}
	}
}

// trimTasks is one pass of trimOwn. If selective, it takes only the tasks whose leaving helps. It returns their number.
func (p *Placer) trimTasks(tasks []int, selective bool) (removed int) {
	s := p.State
	for _, i := range slices.Backward(tasks) {
		offends := func(role model.Role) bool {
			rule := int(role.Rule)
			return s.Illegal.Has(rule) && (!selective || s.Relief(rule, i).Illegal < 0)
		}
		if s.Node[i] != model.None && slices.ContainsFunc(p.model.Tasks[i].Roles, offends) {
			s.Remove(i)
			removed++
		}
	}
	return removed
}
