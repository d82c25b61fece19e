package state

import (
	"maps"
	"math"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// A tally counts a rule's members.
type tally struct {
	*model.Rule
	domains map[int32]model.Count // only the domains that have a member
	total   model.Count

	fewest    int // the fewest others in any domain, or None if that has to be worked out
	lastCheck int // the value of State.ruleChecks when the rule was last checked
}

func newTally(r *model.Rule) tally {
	t := tally{Rule: r, domains: maps.Clone(r.Fixed), fewest: model.None}
	for _, c := range r.Fixed {
		t.total.Subjects += c.Subjects
		t.total.Others += c.Others
	}
	return t
}

// count notes that a member has come to a node (+1), or has left it (-1).
func (t *tally) count(task *model.Task, role model.Role, node, sign int) {
	d := t.Domain[node]
	if d == model.None {
		return
	}
	t.fewest = model.None

	c := t.domains[d]
	if node == task.Current {
		c = c.WithResident(role, sign)
		t.total = t.total.WithResident(role, sign)
	} else {
		c = c.WithArrival(role, sign)
		t.total = t.total.WithArrival(role, sign)
	}

	if c == (model.Count{}) {
		delete(t.domains, d)
	} else {
		t.domains[d] = c
	}
}

// holds reports whether the rule is kept. It is not for the kind Apart, which no state breaks.
func (t *tally) holds() bool {
	arrived := t.total.ArrivedSubjects
	if arrived == 0 {
		return true
	}
	if t.Kind == model.AllOrNothing {
		return arrived == len(t.Members)
	}

	for _, c := range t.domains {
		if c.ArrivedSubjects == 0 {
			continue
		}
		if t.Kind == model.Together && !hasPartner(c, t.total) {
			return false
		}
		if t.Kind == model.Spread && c.Others > t.spreadLimit() {
			return false
		}
	}
	return true
}

// spreadLimit returns how many others a domain of a spread may have.
func (t *tally) spreadLimit() int {
	const largestSkew = math.MaxInt / 2 // so that the sum cannot overflow
	if t.fewest == model.None {
		t.fewest = t.fewestOthers()
	}
	return t.fewest + min(t.MaxSkew, largestSkew)
}

// fewestOthers returns the least number of others in a domain, or 0 if the rule has too few domains.
func (t *tally) fewestOthers() int {
	someDomainEmpty := len(t.domains) < t.Domains
	if someDomainEmpty || t.Domains < max(t.MinDomains, 1) {
		return 0
	}
	fewest := math.MaxInt
	for _, c := range t.domains {
		fewest = min(fewest, c.Others)
	}
	return fewest
}

// hasPartner reports whether a rule of the kind Together lets subjects arrive in a domain, given the counts there and
// in all domains. They need an anchor. If no domain has one, they count for each other, and must all be in this domain.
func hasPartner(here, total model.Count) bool {
	if here.Anchors() > 0 {
		return true
	}
	return total.Anchors() == 0 && here.Others > 0 && here.Others == total.Others
}
