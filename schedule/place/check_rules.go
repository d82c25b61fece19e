package place

import (
	"fmt"
	"slices"

	"github.com/metasched/metasched/schedule/internal/items"
)

// ruleCounts counts a rule's members in a plan.
type ruleCounts struct {
	problem *Problem
	rule    *Rule
	name    string // for reasons

	byDomain map[domain]memberCount
	total    memberCount
	fewest   int // for a spread: the fewest others in a domain
}

// A memberCount counts subjects, others, and the anchors among the others: all but the subjects that arrive.
type memberCount struct{ subjects, others, anchors int }

// withResident returns the count with one more member, which stays on its current node.
func (c memberCount) withResident(m member) memberCount {
	if m.subject {
		c.subjects++
	}
	if m.other {
		c.others++
		c.anchors++
	}
	return c
}

// withArrival returns the count with one more member, which arrives.
func (c memberCount) withArrival(m member) memberCount {
	if m.subject {
		c.subjects++
	}
	if m.other {
		c.others++
	}
	if m.other && !m.subject {
		c.anchors++
	}
	return c
}

// A role is a task's part in a rule.
type role struct {
	counts *ruleCounts
	member member
}

// String is equal for the same part in the same rule.
func (r role) String() string {
	return fmt.Sprintf("%p %t %t", r.counts, r.member.subject, r.member.other)
}

// checkRules checks each rule that has a member that is new or moves. It also notes the roles of the tasks that are
// left out.
func (c *checker) checkRules() error {
	newOrMoved := func(m member) bool { return !c.stays(m.task) }
	for k, members := range c.index.members {
		if !slices.ContainsFunc(members, newOrMoved) {
			continue
		}
		if err := c.checkRule(k); err != nil {
			return err
		}
	}
	return nil
}

func (c *checker) checkRule(k int) error {
	p, kind := c.problem, c.problem.Rules[k].Kind
	counts := c.countMembers(k)
	placed, leftOut := items.None, items.None // a new member of each sort
	for _, m := range c.index.members[k] {
		i := m.task
		j := c.plan.Assignment[i]
		switch {
		case j == items.None:
			leftOut = i
			c.roles[i] = append(c.roles[i], role{counts: counts, member: m})
		case c.stays(i):
			// What is there already may break the rule.
		case !counts.allowsArrived(m, j):
			return p.brokenBy(i, fmt.Errorf("on %s it breaks %s, of the kind %v", p.node(j), p.rule(k), kind))
		case c.index.isNew(i):
			placed = i
		}
	}

	if kind == AllOrNothing && placed != items.None && leftOut != items.None {
		err := fmt.Errorf("it is left out and task %d is not, which breaks %s, of the kind %v", placed, p.rule(k), kind)
		return p.brokenBy(leftOut, err)
	}
	return nil
}

// countMembers counts the members of a rule that the plan has in its domains.
func (c *checker) countMembers(k int) *ruleCounts {
	p, r := c.problem, &c.problem.Rules[k]
	counts := &ruleCounts{problem: p, rule: r, name: r.Name, byDomain: map[domain]memberCount{}}
	if r.Name == "" {
		counts.name = fmt.Sprint("rule ", k)
	}

	for _, m := range c.index.members[k] {
		j := c.plan.Assignment[m.task]
		if j == items.None {
			continue
		}
		d, inDomain := counts.domainOf(j)
		if !inDomain {
			continue
		}
		if c.stays(m.task) {
			counts.byDomain[d] = counts.byDomain[d].withResident(m)
			counts.total = counts.total.withResident(m)
		} else {
			counts.byDomain[d] = counts.byDomain[d].withArrival(m)
			counts.total = counts.total.withArrival(m)
		}
	}

	if r.Kind == Spread && len(counts.byDomain) >= r.MinDomains {
		counts.fewest = counts.fewestOthers()
	}
	return counts
}

func (c *ruleCounts) domainOf(j int) (domain, bool) { return c.rule.domain(&c.problem.Nodes[j], j) }

// fewestOthers returns the least number of others in a domain, be it one without members.
func (c *ruleCounts) fewestOthers() int {
	fewest := c.total.others
	for j := 0; j < len(c.problem.Nodes) && fewest > 0; j++ {
		if d, inDomain := c.domainOf(j); inDomain {
			fewest = min(fewest, c.byDomain[d].others)
		}
	}
	return fewest
}

// allowsArrived reports whether the rule holds for a member that has arrived on a node, and so is counted.
func (c *ruleCounts) allowsArrived(m member, j int) bool {
	d, inDomain := c.domainOf(j)
	if !inDomain {
		return !c.needsDomain(m)
	}
	return c.holdsFor(m, c.byDomain[d], c.total)
}

// obstacleFor returns how the rule would keep a member that is left out off a node, or noObstacle.
func (c *ruleCounts) obstacleFor(m member, j int) Obstacle {
	d, inDomain := c.domainOf(j)
	switch {
	case !inDomain && c.needsDomain(m):
		return OutsideRule
	case inDomain && !c.holdsFor(m, c.byDomain[d].withArrival(m), c.total.withArrival(m)):
		return BreaksRule
	default:
		return noObstacle
	}
}

// needsDomain reports whether a member may arrive only on a node that is in a domain.
func (c *ruleCounts) needsDomain(m member) bool {
	return m.subject && (c.rule.Kind == Together || c.rule.Kind == Spread)
}

// holdsFor reports whether the rule lets a member arrive in a domain. The counts include the member.
func (c *ruleCounts) holdsFor(m member, here, total memberCount) bool {
	switch c.rule.Kind {
	case Apart:
		own := memberCount{}.withArrival(m)
		meetsOther := m.subject && here.others > own.others
		meetsSubject := m.other && here.subjects > own.subjects
		return !meetsOther && !meetsSubject
	case Together:
		allHereWithoutAnchor := total.anchors == 0 && here.others > 0 && here.others == total.others
		return !m.subject || here.anchors > 0 || allHereWithoutAnchor
	case Spread:
		return !m.subject || here.others-c.fewest <= c.rule.maxSkew()
	default:
		return true
	}
}
