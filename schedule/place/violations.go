package place

import (
	"fmt"

	"github.com/metasched/metasched/schedule/internal/items"
)

// A Violation is something that is wrong with the cluster once a plan has been carried out.
type Violation struct {
	_ [0]func()

	Kind ViolationKind

	// Index is the index of the node, or for RuleBroken of the rule. Name is its name, fit for printing.
	Index int
	Name  string

	// Resource is what an overfull node has too little of: the name of a resource, or words such as "card 2".
	Resource string `json:",omitzero"`

	// Amount is the excess of that resource, the number of tasks left to drain, or how much the rule is broken.
	Amount int64
}

// A ViolationKind says what is wrong. Later releases may add kinds.
type ViolationKind int

// The kinds of violation.
const (
	Overfull ViolationKind = iota + 1
	NotDrained
	RuleBroken
)

// String reads like "host-3 is overfull by 64 of memory".
func (v Violation) String() string {
	switch v.Kind {
	case Overfull:
		return fmt.Sprintf("%s is overfull by %d of %s", v.Name, v.Amount, v.Resource)
	case NotDrained:
		return fmt.Sprintf("%s is to be drained, and keeps %d of its tasks", v.Name, v.Amount)
	default:
		return fmt.Sprintf("%s is broken by %d", v.Name, v.Amount)
	}
}

// listViolations sets the Violations, Unmet and Penalty of a plan that has been carried out.
func (c *checker) listViolations() {
	p, plan := c.problem, c.plan
	undrained := make([]int64, len(p.Nodes))
	for i, j := range plan.Assignment {
		if j != items.None && p.Nodes[j].Drain && !p.Tasks[i].Daemon {
			undrained[j]++
		}
	}

	for j := range p.Nodes {
		for r, free := range c.free[j] {
			if free < 0 {
				c.addNodeViolation(Overfull, j, c.index.resources[r], -free)
			}
		}
		for card, free := range c.freeCards[j] {
			if free < 0 {
				c.addNodeViolation(Overfull, j, fmt.Sprint("card ", card), int64(-free))
			}
		}
		if undrained[j] > 0 {
			c.addNodeViolation(NotDrained, j, "", undrained[j])
		}
	}
	for k := range c.rules {
		c.addRuleViolation(k)
	}
}

func (c *checker) addNodeViolation(kind ViolationKind, j int, resource string, amount int64) {
	name := items.Label("node", c.index.nodeNames, j)
	v := Violation{Kind: kind, Index: j, Name: name, Resource: resource, Amount: amount}
	c.plan.Violations = append(c.plan.Violations, v)
}

// addRuleViolation lists a rule if it is broken.
func (c *checker) addRuleViolation(k int) {
	counts := &c.rules[k]
	amount := counts.brokenBy()
	if amount == 0 {
		return
	}

	v := Violation{Kind: RuleBroken, Index: k, Name: counts.name(), Amount: amount}
	if counts.rule.isSoft() {
		c.plan.Unmet = append(c.plan.Unmet, v)
		c.plan.Penalty += counts.rule.Weight * float64(amount)
	} else {
		c.plan.Violations = append(c.plan.Violations, v)
	}
}
