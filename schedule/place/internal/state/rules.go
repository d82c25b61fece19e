package state

import (
	"maps"
	"math"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// A tally counts a rule's members, in each domain that has any and in all.
type tally struct {
	*model.Rule
	domains map[int32]model.Count
	total   model.Count
	looked  int // the last of the state's looks at it
	least   int // the fewest others in a domain, or None if that has to be worked out
}

func newTally(r *model.Rule) tally {
	t := tally{Rule: r, domains: maps.Clone(r.Fixed), least: model.None}
	for _, c := range r.Fixed {
		t.total.Subjects, t.total.Others = t.total.Subjects+c.Subjects, t.total.Others+c.Others
	}
	return t
}

func (t *tally) count(role model.Role, node int, arrived bool, sign int) {
	d := t.Domain[node]
	if d == model.None {
		return
	}
	t.total, t.least = t.total.With(role.Subject, role.Other, arrived, sign), model.None
	if c := t.domains[d].With(role.Subject, role.Other, arrived, sign); c != (model.Count{}) {
		t.domains[d] = c
	} else {
		delete(t.domains, d)
	}
}

// most returns how many others a domain of a spread may have.
func (t *tally) most() int {
	if t.least == model.None {
		if t.least = 0; len(t.domains) == t.Domains && t.Domains >= max(t.MinDomains, 1) {
			t.least = math.MaxInt
			for _, c := range t.domains {
				t.least = min(t.least, c.Others)
			}
		}
	}
	return t.least + min(t.MaxSkew, math.MaxInt/2)
}

// together reports whether a subject may arrive in a domain that has these counts, of the given total.
func together(c, total model.Count) bool {
	return c.Others > c.NewBoth || total.Others == total.NewBoth && c.Others == total.Others && c.Others > 0
}

// keepsApart reports whether a task may go to a node by the rules of the kind Apart.
func (s *State) keepsApart(i, j int) bool {
	task := &s.Model.Tasks[i]
	for _, role := range task.Roles {
		if t := &s.rules[role.Rule]; t.Kind == model.Apart {
			c := t.domains[t.Domain[j]]
			if j == task.Current {
				c.Subjects, c.Others = c.NewSubjects, c.NewOthers
			}
			if role.Subject && c.Others > 0 || role.Other && c.Subjects > 0 {
				return false
			}
		}
	}
	return true
}

// Agrees reports whether the rules of the kinds Together and Spread would hold for a task on a node, as far as that
// depends on this task. With hope, a task may go first that needs another which has no node yet. With anySkew, a
// spread asks only that the node is in a domain.
func (s *State) Agrees(i, j int, hope, anySkew bool) bool {
	task := &s.Model.Tasks[i]
	for _, role := range task.Roles {
		t := &s.rules[role.Rule]
		if t.Kind != model.Together && t.Kind != model.Spread || j == task.Current {
			continue
		}
		d := t.Domain[j]
		if d == model.None {
			if role.Subject {
				return false
			}
			continue
		}
		c, total := t.domains[d].With(role.Subject, role.Other, true, +1), t.total.With(role.Subject, role.Other, true, +1)
		switch {
		case t.Kind == model.Spread && !anySkew && c.NewSubjects > 0 && c.Others > t.most():
			return false
		case t.Kind == model.Together && role.Subject && !together(c, total) && (!hope || total.Others > 0):
			return false
		case t.Kind == model.Together && !role.Subject && t.total.NewSubjects > 0 && t.total.Others == t.total.NewBoth && c.NewSubjects == 0:
			return false // it would leave the subjects that went ahead of it without a partner
		}
	}
	return true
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

// BrokenRule returns a rule that does not hold, of those of the tasks that have changed since a mark, or None.
func (s *State) BrokenRule(mark int) int {
	s.looks++
	for _, c := range s.journal[mark:] {
		for _, role := range s.Model.Tasks[c.task].Roles {
			if t := &s.rules[role.Rule]; t.Kind != model.Apart && t.looked != s.looks {
				if t.looked = s.looks; !t.holds() {
					return role.Rule
				}
			}
		}
	}
	return model.None
}

func (t *tally) holds() bool {
	if t.Kind == model.AllOrNothing {
		return t.total.NewSubjects == 0 || t.total.NewSubjects == len(t.Members)
	}
	if t.total.NewSubjects == 0 {
		return true
	}
	for _, c := range t.domains {
		if c.NewSubjects > 0 && (t.Kind == model.Together && !together(c, t.total) || t.Kind == model.Spread && c.Others > t.most()) {
			return false
		}
	}
	return true
}
