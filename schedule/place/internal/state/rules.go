package state

import "github.com/metasched/metasched/schedule/place/internal/model"

// keepsApart reports whether the rules of the kind Apart let a task go to a node.
func (s *State) keepsApart(i, j int) bool {
	task := &s.Model.Tasks[i]
	for _, role := range task.Roles {
		t := &s.rules[role.Rule]
		if t.Kind != model.Apart {
			continue
		}

		c := t.domains[t.Domain[j]]
		subjects, others := c.Subjects, c.Others
		if j == task.Current { // it may stay beside the tasks that were there with it
			subjects = c.ArrivedSubjects
			others = c.ArrivedOthers
		}
		if role.Subject && others > 0 || role.Other && subjects > 0 {
			return false
		}
	}
	return true
}

// A Relaxation says what [State.RulesAllow] overlooks, since later changes may repair it. The zero value is strict.
type Relaxation struct {
	// PartnerLater lets a subject of the kind Together go first, while none of its possible partners has a node.
	PartnerLater bool

	// AnySkew makes a spread ask only that the node is in a domain.
	AnySkew bool
}

// RulesAllow reports whether the rules of the kinds Together and Spread would hold for a task on a node, as far as that
// depends on this task.
func (s *State) RulesAllow(i, j int, relax Relaxation) bool {
	task := &s.Model.Tasks[i]
	if j == task.Current {
		return true
	}
	for _, role := range task.Roles {
		t := &s.rules[role.Rule]
		if t.Kind != model.Together && t.Kind != model.Spread {
			continue
		}

		allowed := true
		switch d := t.Domain[j]; {
		case d == model.None:
			allowed = !role.Subject
		case t.Kind == model.Together:
			allowed = t.togetherAllows(role, d, relax)
		case !relax.AnySkew:
			allowed = t.spreadAllows(role, d)
		}
		if !allowed {
			return false
		}
	}
	return true
}

// togetherAllows reports whether a rule of the kind Together lets a member arrive in a domain.
func (t *tally) togetherAllows(role model.Role, domain int32, relax Relaxation) bool {
	if !role.Subject {
		// The first anchor has to join the subjects that went ahead of it, or it would leave them without a partner.
		subjectsWentAhead := t.total.ArrivedSubjects > 0 && t.total.Anchors() == 0
		return !subjectsWentAhead || t.domains[domain].ArrivedSubjects > 0
	}
	here := t.domains[domain].WithArrival(role, +1)
	total := t.total.WithArrival(role, +1)
	return hasPartner(here, total) || relax.PartnerLater && total.Others == 0
}

// spreadAllows reports whether a spread lets a member arrive in a domain.
func (t *tally) spreadAllows(role model.Role, domain int32) bool {
	here := t.domains[domain].WithArrival(role, +1)
	return here.ArrivedSubjects == 0 || here.Others <= t.spreadLimit()
}

// SpreadCount returns how many tasks a task's spreads count in a node's domains.
func (s *State) SpreadCount(i, j int) (count int) {
	for _, role := range s.Model.Tasks[i].Roles {
		if t := &s.rules[role.Rule]; t.Kind == model.Spread {
			count += t.domains[t.Domain[j]].Others
		}
	}
	return count
}

// BrokenRule returns a rule that does not hold, or None. It looks only at the rules of the tasks that have changed
// since a mark.
func (s *State) BrokenRule(mark int) int {
	s.ruleChecks++
	for _, c := range s.journal[mark:] {
		for _, role := range s.Model.Tasks[c.task].Roles {
			t := &s.rules[role.Rule]
			if t.Kind == model.Apart || t.lastCheck == s.ruleChecks {
				continue
			}
			t.lastCheck = s.ruleChecks
			if !t.holds() {
				return role.Rule
			}
		}
	}
	return model.None
}

// RulesHold reports whether [State.BrokenRule] finds none.
func (s *State) RulesHold(mark int) bool { return s.BrokenRule(mark) == model.None }
