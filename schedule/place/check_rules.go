package place

import (
	"fmt"

	"github.com/metasched/metasched/schedule/internal/items"
	"github.com/metasched/metasched/schedule/place/internal/model"
)

// ruleCounts counts a rule's members as a plan is carried out.
type ruleCounts struct {
	rule      *Rule
	index     int
	partition *model.Partition // nil for a rule that has nothing to count

	byDomain map[int32]memberCount // only the domains that have had a member
	outside  int                   // the subjects on nodes that are in no domain

	before int64 // how much the rule is broken before the plan
	moved  bool  // whether a member has moved to another domain

	obstacles map[trial]Obstacle // the answers of obstacleFor so far
}

// A memberCount counts members by their roles.
type memberCount struct {
	subjects, others, both int

	// These are among the members that have entered their domain.
	enteredSubjects, enteredOthers, enteredBoth int
}

// with returns the count with one member more (+1) or fewer (-1).
func (c memberCount) with(m member, entered bool, sign int) memberCount {
	count := func(condition bool) int {
		if condition {
			return sign
		}
		return 0
	}
	c.subjects += count(m.subject)
	c.others += count(m.other)
	c.both += count(m.subject && m.other)
	c.enteredSubjects += count(entered && m.subject)
	c.enteredOthers += count(entered && m.other)
	c.enteredBoth += count(entered && m.subject && m.other)
	return c
}

// pairs returns the number of pairs of a subject and another task of the others.
func pairs(subjects, others, both int) int64 {
	s, o, b := int64(subjects), int64(others), int64(both)
	return s*o - b*(b+1)/2
}

// A role is a task's part in a rule.
type role struct {
	rule   int
	member member
}

func (c *ruleCounts) name() string {
	if c.rule.Name == "" {
		return fmt.Sprint("rule ", c.index)
	}
	return items.Label("rule", []string{c.rule.Name}, 0)
}

// count notes that a member has come to a node (+1), or has left it (-1).
func (c *ruleCounts) count(m member, j int, entered bool, sign int) {
	d := c.partition.DomainOf[j]
	switch {
	case d >= 0:
		c.byDomain[d] = c.byDomain[d].with(m, entered, sign)
	case d == model.None && m.subject && c.rule.Kind.needsDomain():
		c.outside += sign
	}
}

// refusesOutside reports whether a member may not come to a node, because that is in no domain.
func (c *ruleCounts) refusesOutside(m member, j int) bool {
	return c.partition.DomainOf[j] == model.None && m.subject && c.rule.Kind.needsDomain()
}

// brokenBy returns how much the rule is broken, as its kind defines that.
func (c *ruleCounts) brokenBy() int64 {
	if c.partition == nil {
		return 0
	}
	amount := int64(c.outside)
	limit := c.limit()
	leaders, largestGroup := 0, 0
	for _, here := range c.byDomain {
		switch c.rule.Kind {
		case Apart:
			amount += pairs(here.subjects, here.others, here.both)
		case Spread, AtMost:
			if here.subjects > 0 {
				amount += int64(max(here.others-limit, 0))
			}
		case Together:
			leaders += here.others - here.both
			if here.others == here.both {
				amount += int64(here.subjects)
			}
			if here.others > 0 {
				largestGroup = max(largestGroup, here.subjects)
			}
		}
	}
	if leaders == 0 {
		amount -= int64(largestGroup)
	}
	return amount
}

// limit returns how many others a domain may have, under Spread or AtMost.
func (c *ruleCounts) limit() int {
	if c.rule.Kind != Spread {
		return c.rule.Limit
	}
	domains := len(c.partition.Nodes)
	if len(c.byDomain) < domains || domains < max(c.rule.MinDomains, 1) {
		return c.rule.maxSkew()
	}
	fewest := c.byDomain[0].others
	for _, here := range c.byDomain {
		fewest = min(fewest, here.others)
	}
	return fewest + c.rule.maxSkew()
}

// entryTest returns the test of whether the members that have entered a domain were allowed to, given its count.
func (c *ruleCounts) entryTest() func(here memberCount) bool {
	switch c.rule.Kind {
	case Apart:
		return func(here memberCount) bool {
			old := pairs(here.subjects-here.enteredSubjects, here.others-here.enteredOthers, here.both-here.enteredBoth)
			return pairs(here.subjects, here.others, here.both) == old
		}
	case Spread, AtMost:
		limit := c.limit()
		return func(here memberCount) bool { return here.enteredSubjects == 0 || here.others <= limit }
	case Together:
		return c.partnerTest()
	default:
		return func(memberCount) bool { return true }
	}
}

// partnerTest is entryTest for the kind Together. An anchor is a task of the others, but not a subject that has
// entered its domain.
func (c *ruleCounts) partnerTest() func(here memberCount) bool {
	others, anchors := 0, 0
	for _, here := range c.byDomain {
		others += here.others
		anchors += here.others - here.enteredBoth
	}
	return func(here memberCount) bool {
		hasAnchor := here.others > here.enteredBoth
		allHereWithoutAnchor := anchors == 0 && here.others > 0 && here.others == others
		return here.enteredSubjects == 0 || hasAnchor || allHereWithoutAnchor
	}
}

// holds reports whether a plan may end with these counts.
func (c *ruleCounts) holds() bool {
	allowed := c.entryTest()
	for _, here := range c.byDomain {
		if !allowed(here) {
			return false
		}
	}
	return !c.moved || c.brokenBy() <= c.before
}

// A trial is a domain's count without and with a member that would enter it. Equal trials give the same answer.
type trial struct{ without, with memberCount }

// obstacleFor returns how the rule would keep a member that is left out off a node, or noObstacle.
func (c *ruleCounts) obstacleFor(m member, j int) Obstacle {
	if c.partition == nil {
		return noObstacle
	}
	if c.refusesOutside(m, j) {
		return OutsideRule
	}
	d := c.partition.DomainOf[j]
	if d < 0 {
		return noObstacle
	}

	here, counted := c.byDomain[d]
	t := trial{without: here, with: here.with(m, true, +1)}
	if obstacle, known := c.obstacles[t]; known {
		return obstacle
	}
	obstacle := noObstacle
	c.byDomain[d] = t.with
	if !c.holds() {
		obstacle = BreaksRule
	}
	c.byDomain[d] = here
	if !counted {
		delete(c.byDomain, d)
	}

	if c.obstacles == nil {
		c.obstacles = map[trial]Obstacle{}
	}
	c.obstacles[t] = obstacle
	return obstacle
}

// countResidents counts each rule's members on their current nodes. For the tasks that are new or move, it notes their
// roles.
func (c *checker) countResidents() {
	p, x := c.problem, c.index
	c.rules = make([]ruleCounts, len(p.Rules))
	for k := range p.Rules {
		counts := &c.rules[k]
		*counts = ruleCounts{rule: &p.Rules[k], index: k, partition: x.partitions[k]}
		if counts.partition != nil {
			counts.byDomain = map[int32]memberCount{}
		}
		for _, m := range x.members[k] {
			i := m.task()
			if !c.stays(i) {
				c.roles[i] = append(c.roles[i], role{rule: k, member: m})
			}
			if counts.partition != nil && !x.isNew(i) {
				counts.count(m, x.current[i], false, +1)
			}
		}
		counts.before = counts.brokenBy()
	}
}

// enters reports whether the plan has a task enter a domain of a rule, or go to a node that is in none.
func (c *checker) enters(i int, counts *ruleCounts) bool {
	if counts.partition == nil || c.stays(i) || c.plan.Assignment[i] == items.None {
		return false
	}
	d := counts.partition.DomainOf[c.plan.Assignment[i]]
	return c.index.isNew(i) || d < 0 || d != counts.partition.DomainOf[c.index.current[i]]
}

// checkRules checks the hard rules, once the whole plan has been carried out.
func (c *checker) checkRules() error {
	for k := range c.rules {
		var err error
		switch counts := &c.rules[k]; {
		case counts.rule.Kind == AllOrNothing:
			err = c.checkGang(k)
		case counts.partition != nil && !counts.rule.isSoft():
			err = c.checkEntries(counts)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *checker) checkGang(k int) error {
	placed, leftOut := items.None, items.None // a new member of each sort
	for _, m := range c.index.members[k] {
		switch i := m.task(); {
		case c.plan.Assignment[i] == items.None:
			leftOut = i
		case c.index.isNew(i):
			placed = i
		}
	}
	if placed == items.None || leftOut == items.None {
		return nil
	}
	p := c.problem
	err := fmt.Errorf("it is left out and task %d is not, which breaks %s, of the kind %v",
		placed, p.rule(k), AllOrNothing)
	return p.brokenBy(leftOut, err)
}

// checkEntries checks the members that have entered a rule's domains, and that their moves have not made it worse.
func (c *checker) checkEntries(counts *ruleCounts) error {
	allowed := counts.entryTest()
	worse := counts.moved && counts.brokenBy() > counts.before
	for _, m := range c.index.members[counts.index] {
		i := m.task()
		if !c.enters(i, counts) {
			continue
		}
		j := c.plan.Assignment[i]
		here := counts.byDomain[counts.partition.DomainOf[j]]
		if counts.refusesOutside(m, j) || !allowed(here) || worse && !c.index.isNew(i) {
			return c.breaks(i, counts)
		}
	}
	return nil
}

// breaks returns the error for a task that breaks a rule on its node in the plan.
func (c *checker) breaks(i int, counts *ruleCounts) error {
	p := c.problem
	node := p.node(c.plan.Assignment[i])
	return p.brokenBy(i, fmt.Errorf("on %s it breaks %s, of the kind %v", node, p.rule(counts.index), counts.rule.Kind))
}
