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
	if r.NeedsDomain() {
		return outside
	}

	domainsAt := map[int64]int64{0: int64(r.Domains() - len(byDomain))} // by their number of subjects
	for _, c := range byDomain {
		domainsAt[c.subjects]++
		if r.Kind == model.Apart {
			amount += c.subjects*c.others - c.both*(c.both+1)/2
		} else {
			amount += max(c.subjects-int64(r.Limit), 0)
		}
	}
	if !r.Symmetric || r.Domains() == 0 || p.mayLeaveDomains(r) {
		return amount
	}

	// At best, each further member goes to a domain that has the fewest.
	left := int64(len(p.placedMembers(r)))
	for count := slices.Min(slices.Collect(maps.Keys(domainsAt))); left > 0; count++ {
		added := min(left, domainsAt[count])
		domainsAt[count+1] += added
		left -= added
		switch {
		case r.Kind == model.Apart:
			amount += added * count
		case count >= int64(r.Limit):
			amount += added
		}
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
