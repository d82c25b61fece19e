package place

import (
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// addRules adds the rules that select a task of the model, and all soft ones, since those count in the penalty.
func (c *compiler) addRules() {
	inModel := func(m member) bool { return c.inModel[m.task()] != model.None }
	for k, members := range c.index.members {
		r := &c.problem.Rules[k]
		matters := slices.ContainsFunc(members, inModel) || r.isSoft() && len(members) > 0
		switch {
		case !matters:
		case r.Kind == MovingAtMost:
			c.addMovingLimit(r, members)
		case r.Kind == AllOrNothing:
			c.addGang(members)
		default:
			c.addRule(r, members, c.index.partitions[k])
		}
	}
}

func (c *compiler) addMovingLimit(r *Rule, members []member) {
	m := c.model
	for _, member := range members {
		if i := c.inModel[member.task()]; i != model.None {
			m.Tasks[i].MovingLimits = append(m.Tasks[i].MovingLimits, len(m.MovingLimits))
		}
	}
	m.MovingLimits = append(m.MovingLimits, r.Limit)
}

// addGang adds a rule of the kind AllOrNothing, which binds only its new tasks.
func (c *compiler) addGang(members []member) {
	rule := model.Rule{Kind: model.AllOrNothing}
	for _, member := range members {
		if c.index.isNew(member.task()) {
			c.addMember(&rule, member)
		}
	}
	if len(rule.Members) > 0 {
		c.model.Rules = append(c.model.Rules, rule)
	}
}

// addRule adds a rule that has domains.
func (c *compiler) addRule(r *Rule, members []member, partition *model.Partition) {
	rule := model.Rule{
		Kind:       model.Kind(r.Kind),
		Partition:  partition,
		Limit:      min(r.Limit, math.MaxInt32),
		MinDomains: r.MinDomains,
		Weight:     r.Weight,
		Symmetric:  true,
	}
	if r.Kind == Spread {
		rule.Limit = r.maxSkew()
	}
	for _, member := range members {
		c.addMember(&rule, member)
		rule.Symmetric = rule.Symmetric && member.subject && member.other
	}
	c.model.Rules = append(c.model.Rules, rule)
}

// addMember adds a member to the rule that the model gets next.
func (c *compiler) addMember(rule *model.Rule, member member) {
	m := c.model
	role := model.Role{Rule: int32(len(m.Rules)), Subject: member.subject, Other: member.other}
	i := c.inModel[member.task()]
	if i == model.None {
		rule.Fixed = append(rule.Fixed, model.Resident{Role: role, Node: int32(c.index.current[member.task()])})
		return
	}
	rule.Members = append(rule.Members, i)
	m.Tasks[i].Roles = append(m.Tasks[i].Roles, role)
}
