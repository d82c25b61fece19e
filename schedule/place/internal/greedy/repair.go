package greedy

import (
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// Repair takes out the new subjects of each rule that the changes since a mark have broken. If that is not enough, it
// undoes the changes and returns false.
func (p *Placer) Repair(mark int) bool {
	for {
		rule := p.State.BrokenRule(mark)
		if rule == model.None {
			return true
		}
		if removed := p.removeNewSubjects(rule); removed == 0 {
			p.State.Undo(mark)
			return false
		}
	}
}

// removeNewSubjects takes a rule's new subjects off their nodes, and returns how many had one.
func (p *Placer) removeNewSubjects(rule int) (removed int) {
	isSubject := func(role model.Role) bool { return role.Rule == rule && role.Subject }
	for _, i := range p.model.Rules[rule].Members {
		t := &p.model.Tasks[i]
		if t.IsNew() && p.State.Node[i] != model.None && slices.ContainsFunc(t.Roles, isSubject) {
			p.State.Remove(i)
			removed++
		}
	}
	return removed
}
