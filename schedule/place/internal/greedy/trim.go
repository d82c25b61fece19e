package greedy

import (
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// Trim takes new tasks out until the hard rules are legal. If the state is not legal then, given that it was at a
// mark, Trim undoes the changes since the mark and returns false.
func (p *Placer) Trim(mark int) bool {
	s := p.State
	for s.Illegal.Len() > 0 {
		rule := slices.Min(s.Illegal.Items())
		if p.trimRule(rule, true) == 0 && p.trimRule(rule, false) == 0 {
			break
		}
	}
	if !s.LegalSince(mark) {
		s.Undo(mark)
		return false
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
