package place

import (
	"fmt"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// A partition numbers the domains of a rule.
type partition struct {
	domainOf []int32 // by node; None for a node in no domain
	domains  int
}

// addRules adds the rules that select a task of the model. Rules with the same domains share a partition.
func (c *compiler) addRules() {
	inModel := func(m member) bool { return c.inModel[m.task] != model.None }
	partitions := map[string]partition{}
	for k, members := range c.index.members {
		if !slices.ContainsFunc(members, inModel) {
			continue
		}
		r := &c.problem.Rules[k]
		key := fmt.Sprintf("%q%s", r.Key, r.Nodes.key())
		if _, known := partitions[key]; !known {
			partitions[key] = c.partition(r)
		}
		c.addRule(r, members, partitions[key])
	}
}

// addRule adds a rule, gives the model's tasks their roles in it, and counts its fixed members.
func (c *compiler) addRule(r *Rule, members []member, part partition) {
	m := c.model
	rule := model.Rule{
		Kind:       int(r.Kind),
		Domain:     part.domainOf,
		Domains:    part.domains,
		MaxSkew:    r.maxSkew(),
		MinDomains: r.MinDomains,
		Fixed:      map[int32]model.Count{},
	}
	for _, member := range members {
		role := model.Role{Rule: len(m.Rules), Subject: member.subject, Other: member.other}
		switch i := c.inModel[member.task]; {
		case i == model.None:
			if d := rule.Domain[c.index.current[member.task]]; d != model.None {
				rule.Fixed[d] = rule.Fixed[d].WithResident(role, +1)
			}
		case r.Kind == AllOrNothing && !m.Tasks[i].IsNew():
			// A gang binds only its new tasks.
		default:
			rule.Members = append(rule.Members, i)
			m.Tasks[i].Roles = append(m.Tasks[i].Roles, role)
		}
	}
	m.Rules = append(m.Rules, rule)
}

// partition numbers a rule's domains in the order of their first nodes.
func (c *compiler) partition(r *Rule) partition {
	numbers := map[domain]int32{}
	domainOf := slices.Repeat([]int32{model.None}, len(c.problem.Nodes))
	for j := range domainOf {
		d, inDomain := r.domain(&c.problem.Nodes[j], j)
		if !inDomain {
			continue
		}
		if _, known := numbers[d]; !known {
			numbers[d] = int32(len(numbers))
		}
		domainOf[j] = numbers[d]
	}
	return partition{domainOf: domainOf, domains: len(numbers)}
}
