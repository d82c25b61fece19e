package bound

import (
	"maps"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// fixedCount counts a rule's fixed members in one domain.
type fixedCount struct{ subjects, others, both int64 }

// countFixed counts a rule's fixed members by domain, and its fixed subjects that are in none.
func countFixed(r *model.Rule) (byDomain map[int32]fixedCount, outside int64) {
	if len(r.Fixed) == 0 {
		return nil, 0
	}
	byDomain = map[int32]fixedCount{}
	for _, resident := range r.Fixed {
		d, role := r.DomainOf[resident.Node], resident.Role
		if d == model.None && role.Subject {
			outside++
		}
		if d < 0 {
			continue
		}

		c := byDomain[d]
		if role.Subject {
			c.subjects++
		}
		if role.Other {
			c.others++
		}
		if role.Subject && role.Other {
			c.both++
		}
		byDomain[d] = c
	}
	return byDomain, outside
}

// leastBroken bounds how much a rule is broken.
func (p *premises) leastBroken(r *model.Rule) (amount int64) {
	if r.Kind == model.AllOrNothing {
		return 0
	}
	byDomain, outside := countFixed(r)
	switch {
	case r.Kind == model.Spread && r.Symmetric && r.Domains() >= max(r.MinDomains, 1):
		return outside + evenest(r, byDomain, len(p.placedMembers(r))).pastSkew(r.Limit)
	case r.NeedsDomain():
		return outside
	case r.Symmetric && r.Domains() > 0 && !p.mayLeaveDomains(r):
		for count, domains := range evenest(r, byDomain, len(p.placedMembers(r))) {
			amount += domains * crowding(r, fixedCount{subjects: count, others: count, both: count})
		}
	default:
		for _, c := range byDomain {
			amount += crowding(r, c)
		}
	}
	return amount
}

// crowding returns how much one domain breaks a rule of the kind Apart or AtMost.
func crowding(r *model.Rule, c fixedCount) int64 {
	if r.Kind == model.Apart {
		return c.subjects*c.others - c.both*(c.both+1)/2
	}
	return max(c.subjects-int64(r.Limit), 0)
}

// A histogram counts domains by their number of members.
type histogram map[int64]int64

// evenest returns the counts if each of some members goes to a domain that has the fewest. No counts are better for a
// rule whose members are all both subjects and others.
func evenest(r *model.Rule, fixed map[int32]fixedCount, members int) histogram {
	h := histogram{}
	if empty := r.Domains() - len(fixed); empty > 0 {
		h[0] = int64(empty)
	}
	for _, c := range fixed {
		h[c.subjects]++
	}

	for count, left := h.fewest(), int64(members); left > 0; count++ {
		added := min(left, h[count])
		h[count] -= added
		h[count+1] += added
		left -= added
		if h[count] == 0 {
			delete(h, count)
		}
	}
	return h
}

func (h histogram) fewest() int64 { return slices.Min(slices.Collect(maps.Keys(h))) }

// pastSkew returns how much the counts break a spread.
func (h histogram) pastSkew(skew int) (amount int64) {
	limit := h.fewest() + int64(skew)
	for count, domains := range h {
		amount += domains * max(count-limit, 0)
	}
	return amount
}

func (p *premises) placedMembers(r *model.Rule) []int {
	return slices.DeleteFunc(slices.Clone(r.Members), func(i int) bool { return !p.placed(i) })
}

type classIn struct {
	class     *model.Class
	partition *model.Partition
}

// mayLeaveDomains reports whether one of a rule's members may end on a node that is in no domain.
func (p *premises) mayLeaveDomains(r *model.Rule) bool {
	for _, i := range r.Members {
		t := &p.model.Tasks[i]
		if !t.IsNew() && r.DomainOf[t.Current] < 0 {
			return true
		}

		key := classIn{t.Class, r.Partition}
		outside, known := p.reachesOutside[key]
		for j := 0; j < len(r.DomainOf) && !known && !outside; j++ {
			outside = r.DomainOf[j] < 0 && t.Class.Has(j)
		}
		p.reachesOutside[key] = outside
		if outside {
			return true
		}
	}
	return false
}

// A domainDemand says that a rule's members in the model need nodes in use in so many domains, apart from some that
// have fixed members.
type domainDemand struct {
	partition *model.Partition
	domains   int
	taken     map[int32]fixedCount
}

// domainDemands returns the demands of the rules that the plans keep as well as they can.
func (p *premises) domainDemands() (demands []domainDemand) {
	isDaemon := func(i int) bool { return p.model.Tasks[i].Daemon }
	for k := range p.model.Rules {
		r := &p.model.Rules[k]
		kept := r.Soft() && p.preferred || !r.Soft() && p.mended
		if !kept || r.Partition == nil || slices.ContainsFunc(r.Members, isDaemon) {
			continue
		}
		taken, _ := countFixed(r)
		if domains := min(p.domainsNeeded(k, taken), r.Domains()-len(taken)); domains > 0 {
			demands = append(demands, domainDemand{partition: r.Partition, domains: domains, taken: taken})
		}
	}
	return demands
}

// domainsNeeded returns how many domains a rule's members need beside those that are taken, if there are so many.
func (p *premises) domainsNeeded(rule int, taken map[int32]fixedCount) int {
	r := &p.model.Rules[rule]
	members := p.placedMembers(r)
	switch {
	case r.Kind == model.Apart && !p.mayLeaveDomains(r):
		return p.domainsApart(rule, members, len(taken) > 0)
	case r.Kind == model.AtMost && !p.mayLeaveDomains(r):
	case r.Kind == model.Spread && r.Symmetric && (p.drained || !p.mayLeaveDomains(r)):
	default:
		return 0
	}

	// While a domain has no member, none has more than the limit.
	total := len(members)
	for _, c := range taken {
		total += min(int(c.subjects), r.Limit)
	}
	return (total+r.Limit-1)/r.Limit - len(taken)
}

// domainsApart is domainsNeeded for the kind Apart.
func (p *premises) domainsApart(rule int, members []int, anyTaken bool) int {
	both, subjectsOnly, othersOnly := 0, 0, 0
	for _, i := range members {
		switch role := p.model.Tasks[i].RoleIn(rule); {
		case role.Subject && role.Other:
			both++
		case role.Subject:
			subjectsOnly = 1
		default:
			othersOnly = 1
		}
	}
	if anyTaken { // a member with one role may join a fixed one
		return both
	}
	return both + subjectsOnly + othersOnly
}
