package place_test

import (
	"fmt"
	"maps"
	"slices"

	"github.com/metasched/metasched/schedule/place"
)

// A plainRule is a rule as the oracle reads it.
type plainRule struct {
	place.Rule
	home           []int
	subject, other []bool   // by task
	members        []int    // the tasks that are either
	domains        []string // by node
}

// These stand for the domain of a node that has none, and of one that a spread leaves out.
const (
	noDomain = "none"
	ignored  = "ignored"
)

func newPlainRule(o *oracle, r place.Rule) plainRule {
	p := plainRule{Rule: r, home: o.home}
	for i, t := range o.Tasks {
		subject := matches(r.Tasks, t.Labels)
		other := r.Others == nil && subject || r.Others != nil && matches(r.Others, t.Labels)
		p.subject = append(p.subject, subject)
		p.other = append(p.other, other)
		if subject || other {
			p.members = append(p.members, i)
		}
	}

	remains := map[string]bool{noDomain: true}
	for j, n := range o.Nodes {
		domain, has := n.Labels[r.Key]
		needsLabel := r.Key != "" && r.Kind != place.Apart && r.Kind != place.AtMost
		switch {
		case !matches(r.Nodes, n.Labels) || needsLabel && !has:
			domain = noDomain
		case r.Kind == place.OnNodes:
			domain = "wanted"
		case r.Key == "":
			domain = fmt.Sprint(j)
		}
		p.domains = append(p.domains, domain)
		remains[domain] = remains[domain] || !n.Drain
	}
	for j, domain := range p.domains {
		if r.Kind == place.Spread && !remains[domain] {
			p.domains[j] = ignored
		}
	}
	return p
}

// domainOf returns a task's domain, or ignored if it has no node.
func (r plainRule) domainOf(l layout, i int) string {
	if l.nodes[i] < 0 {
		return ignored
	}
	return r.domains[l.nodes[i]]
}

func isDomain(name string) bool { return name != noDomain && name != ignored }

func (r plainRule) enters(l layout, i int) bool {
	if l.nodes[i] < 0 || l.nodes[i] == r.home[i] {
		return false
	}
	return r.home[i] < 0 || r.domainOf(l, i) != r.domains[r.home[i]] || !isDomain(r.domainOf(l, i))
}

// count counts, for each domain, the members that meet a condition.
func (r plainRule) count(l layout, condition func(i int) bool) map[string]int {
	counts := map[string]int{}
	for _, i := range r.members {
		if domain := r.domainOf(l, i); isDomain(domain) && condition(i) {
			counts[domain]++
		}
	}
	return counts
}

func (r plainRule) isSubject(i int) bool { return r.subject[i] }
func (r plainRule) isOther(i int) bool   { return r.other[i] }

// clashes reports whether two tasks are a pair that a rule of the kind Apart is about.
func (r plainRule) clashes(i, k int) bool {
	return i != k && (r.subject[i] && r.other[k] || r.subject[k] && r.other[i])
}

// excess returns how many others a domain has past the limit of Spread or AtMost.
func (r plainRule) excess(l layout, domain string) int {
	counts := r.count(l, r.isOther)
	if r.Kind == place.AtMost {
		return max(counts[domain]-r.Limit, 0)
	}
	for _, name := range r.domains {
		if isDomain(name) {
			counts[name] += 0
		}
	}
	fewest := slices.Min(slices.Collect(maps.Values(counts)))
	if len(counts) < r.MinDomains {
		fewest = 0
	}
	return max(counts[domain]-fewest-max(r.MaxSkew, 1), 0)
}

func (r plainRule) needsDomain() bool {
	return r.Kind == place.Together || r.Kind == place.Spread || r.Kind == place.OnNodes
}

func (r plainRule) brokenBy(l layout) (amount int) {
	for _, i := range r.members {
		if r.subject[i] && r.needsDomain() && r.domainOf(l, i) == noDomain {
			amount++
		}
		for _, k := range r.members {
			shared := isDomain(r.domainOf(l, i)) && r.domainOf(l, i) == r.domainOf(l, k)
			if r.Kind == place.Apart && i < k && shared && r.clashes(i, k) {
				amount++
			}
		}
	}

	leaders := r.count(l, func(i int) bool { return !r.subject[i] })
	largest := 0
	for domain, subjects := range r.count(l, r.isSubject) {
		switch {
		case r.Kind == place.Spread || r.Kind == place.AtMost:
			amount += r.excess(l, domain)
		case r.Kind == place.Together && leaders[domain] == 0:
			amount += subjects
			if len(leaders) == 0 && r.count(l, r.isOther)[domain] > 0 {
				largest = max(largest, subjects)
			}
		}
	}
	return amount - largest
}

// allows reports whether a plan may end in a layout.
func (r plainRule) allows(l layout) bool {
	for _, i := range r.members {
		moves := r.home[i] >= 0 && l.nodes[i] != r.home[i]
		switch {
		case r.Kind == place.AllOrNothing:
			placedNew := func(k int) bool { return r.home[k] < 0 && l.nodes[k] >= 0 }
			if l.nodes[i] < 0 && slices.ContainsFunc(r.members, placedNew) {
				return false
			}
		case r.Kind == place.MovingAtMost:
			if moves && r.Limit == 0 {
				return false
			}
		case r.enters(l, i):
			if !r.letsEnter(l, i) || moves && r.worse(l) {
				return false
			}
		}
	}
	return true
}

func (r plainRule) worse(l layout) bool { return r.brokenBy(l) > r.brokenBy(layout{nodes: r.home}) }

// letsEnter reports whether a member was allowed to enter its domain.
func (r plainRule) letsEnter(l layout, i int) bool {
	own := r.domainOf(l, i)
	switch {
	case !isDomain(own):
		return own == ignored || !r.subject[i] || !r.needsDomain()
	case r.Kind == place.Apart:
		return r.count(l, func(k int) bool { return r.clashes(i, k) })[own] == 0
	case !r.subject[i] || r.Kind == place.OnNodes:
		return true
	case r.Kind == place.Together:
		anchors := r.count(l, func(k int) bool { return r.other[k] && (!r.subject[k] || !r.enters(l, k)) })
		others := r.count(l, r.isOther)
		return anchors[own] > 0 || len(anchors) == 0 && len(others) == 1 && others[own] > 0
	default:
		return r.excess(l, own) == 0
	}
}

// hardWithDomains reports whether moves have to keep the rule on the way.
func (r plainRule) hardWithDomains() bool {
	return r.Weight == 0 && r.Kind != place.AllOrNothing && r.Kind != place.MovingAtMost
}

// keptOnTheWay reports whether a cluster may pass through a layout.
func (r plainRule) keptOnTheWay(l layout) bool {
	if r.Kind == place.Together || r.Kind == place.Spread {
		return !r.worse(l)
	}
	return !slices.ContainsFunc(r.members, func(i int) bool { return r.enters(l, i) && !r.letsEnter(l, i) })
}

// hasOrder reports whether single moves lead from one layout to another, in any order at all.
func (o oracle) hasOrder(from, to layout) bool {
	done := true
	for i := range to.nodes {
		if !o.moves(to, i) || o.moves(from, i) {
			continue
		}
		done = false
		next := from.clone()
		next.nodes[i] = to.nodes[i]
		next.cards[i] = to.cards[i]
		breaks := func(r plainRule) bool { return r.hardWithDomains() && !r.keptOnTheWay(next) }
		if o.fits(next, i) && !slices.ContainsFunc(o.rules, breaks) && o.hasOrder(next, to) {
			return true
		}
	}
	return done
}

// takes reports whether a task that has no node could be added on one, its gang aside.
func (o oracle) takes(l layout, i, j int) bool {
	l = l.clone()
	l.nodes[i] = j
	for _, cards := range [][]int{nil, {0}, {1}, {0, 1}} {
		l.cards[i] = cards
		if len(cards) == o.Tasks[i].Devices.Count && o.fits(l, i) {
			return !slices.ContainsFunc(o.rules, func(r plainRule) bool {
				return r.hardWithDomains() && (r.subject[i] || r.other[i]) && !r.allows(l)
			})
		}
	}
	return false
}
