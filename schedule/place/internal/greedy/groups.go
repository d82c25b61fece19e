package greedy

import (
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// A group is what must find room in one domain under a rule of the kind Together: all the tasks of a unit, or, where
// some lead and the rest follow, one leader with its share of the followers.
type group struct {
	domains []int32   // by node, of the finest such rule, or nil without one
	need    []float64 // by resource
}

// A domainSet is indexed by domain plus one, so that it can hold model.None.
type domainSet []bool

// within returns whether a node's domain is in a set.
func (g group) within(set domainSet) func(node int) bool {
	return func(j int) bool { return g.domains != nil && set[g.domains[j]+1] }
}

func (p *Placer) groupOf(tasks []int) (g group) {
	g.need = make([]float64, p.model.Resources)
	most, leaders := 0, 0.0
	for _, i := range tasks {
		for _, role := range p.model.Tasks[i].Roles {
			if r := &p.model.Rules[role.Rule]; r.Kind == model.Together && r.Domains > most {
				g.domains, most = r.Domain, r.Domains
			}
		}
		for _, n := range p.model.Tasks[i].Needs {
			g.need[n.Resource] += float64(n.Amount)
		}
		if p.needed(i) {
			leaders++
		}
	}
	for r := range g.need {
		g.need[r] /= max(leaders, 1)
	}
	return g
}

// needed reports whether a task leads: subjects go where it goes, other than itself.
func (p *Placer) needed(i int) bool {
	return slices.ContainsFunc(p.model.Tasks[i].Roles, func(role model.Role) bool {
		return role.Other && !role.Subject && p.model.Rules[role.Rule].Kind == model.Together
	})
}

// inGroups orders some tasks so that each leader comes before its share of the rest.
func (p *Placer) inGroups(tasks []int) []int {
	leaders := slices.DeleteFunc(slices.Clone(tasks), func(i int) bool { return !p.needed(i) })
	if len(leaders) < 2 {
		return tasks
	}
	rest, ordered := slices.DeleteFunc(slices.Clone(tasks), p.needed), tasks[:0]
	for k, i := range leaders {
		share := len(rest) / (len(leaders) - k)
		ordered, rest = append(append(ordered, i), rest[:share]...), rest[share:]
	}
	return ordered
}

// placeLeader places a task if it leads and a domain has room for its group. It reports whether it did.
func (p *Placer) placeLeader(i int, g group) bool {
	if p.MaxScanned != math.MaxInt || !p.needed(i) {
		return false
	}
	p.banned = g.within(p.cramped(g))
	defer func() { p.banned = nil }()
	return p.Place(i)
}

// cramped returns the domains that lack room for a group. A placer that looks at few nodes finds none.
func (p *Placer) cramped(g group) domainSet {
	cramped := make(domainSet, len(g.domains)+1)
	if p.MaxScanned != math.MaxInt {
		return cramped
	}
	free := make([]float64, len(cramped))
	for r, amount := range g.need {
		if amount == 0 {
			continue
		}
		clear(free)
		for j, d := range g.domains {
			free[d+1] += float64(max(p.State.Free(j)[r], 0))
		}
		for d := 1; d < len(free); d++ {
			cramped[d] = cramped[d] || free[d] < amount
		}
	}
	return cramped
}
