package greedy

import (
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// A group is what must find room in one domain under a rule of the kind Together. It is all the tasks of a unit, or,
// where some lead and the rest follow, one leader with its share of the followers.
type group struct {
	domains []int32   // by node: its domain in the finest such rule. Nil if there is no such rule
	need    []float64 // by resource
}

// A domainSet is indexed by domain plus one, so that it can hold None.
type domainSet []bool

func (g group) newDomainSet() domainSet { return make(domainSet, len(g.domains)+1) }

func (set domainSet) add(domain int32)      { set[domain+1] = true }
func (set domainSet) has(domain int32) bool { return set[domain+1] }

// nodesIn returns the test of whether a node's domain is in a set.
func (g group) nodesIn(set domainSet) func(node int) bool {
	return func(j int) bool { return g.domains != nil && set.has(g.domains[j]) }
}

// groupOf returns the typical group among some tasks of a unit.
func (p *Placer) groupOf(tasks []int) group {
	g := group{need: make([]float64, p.model.Resources)}
	mostDomains, leaders := 0, 0
	for _, i := range tasks {
		t := &p.model.Tasks[i]
		for _, role := range t.Roles {
			if r := &p.model.Rules[role.Rule]; r.Kind == model.Together && r.Domains > mostDomains {
				g.domains = r.Domain
				mostDomains = r.Domains
			}
		}
		for _, n := range t.Needs {
			g.need[n.Resource] += float64(n.Amount)
		}
		if p.isLeader(i) {
			leaders++
		}
	}

	for r := range g.need {
		g.need[r] /= float64(max(leaders, 1))
	}
	return g
}

// isLeader reports whether the subjects of some rule go where a task goes, and the task is not one of them.
func (p *Placer) isLeader(i int) bool {
	return slices.ContainsFunc(p.model.Tasks[i].Roles, func(role model.Role) bool {
		return role.Other && !role.Subject && p.model.Rules[role.Rule].Kind == model.Together
	})
}

// orderInGroups reorders some tasks so that each leader comes before its share of the followers.
func (p *Placer) orderInGroups(tasks []int) {
	leaders := slices.DeleteFunc(slices.Clone(tasks), func(i int) bool { return !p.isLeader(i) })
	if len(leaders) < 2 {
		return
	}
	followers := slices.DeleteFunc(slices.Clone(tasks), p.isLeader)

	at := 0
	for k, leader := range leaders {
		share := len(followers) / (len(leaders) - k)
		tasks[at] = leader
		copy(tasks[at+1:], followers[:share])
		at += 1 + share
		followers = followers[share:]
	}
}

// placeLeader places a task if it leads and a domain has room for its group. It reports whether it did.
func (p *Placer) placeLeader(i int, g group) bool {
	if !p.thorough() || !p.isLeader(i) {
		return false
	}
	p.banned = g.nodesIn(p.domainsTooFull(g))
	placed := p.Place(i)
	p.banned = nil
	return placed
}

// domainsTooFull returns the domains that lack room for a group. A placer that is not thorough finds none.
func (p *Placer) domainsTooFull(g group) domainSet {
	tooFull := g.newDomainSet()
	if !p.thorough() {
		return tooFull
	}

	free := make([]float64, len(tooFull)) // indexed as the set is
	for r, need := range g.need {
		if need == 0 {
			continue
		}
		clear(free)
		for j, d := range g.domains {
			free[d+1] += float64(max(p.State.Free(j)[r], 0))
		}
		for d, amount := range free[1:] {
			if amount < need {
				tooFull.add(int32(d))
			}
		}
	}
	return tooFull
}
