package place

import (
	"fmt"
	"slices"

	"github.com/metasched/metasched/schedule/internal/items"
)

// A census counts a rule's members in a plan.
type census struct {
	problem *Problem
	rule    *Rule
	name    string
	in      map[domain]heads
	all     heads
	least   int // for a spread
}

// heads counts subjects, others, and the anchors among those, which are all but the subjects that arrive.
type heads struct{ subjects, others, anchors int }

func (h heads) with(m member, arrives bool) heads {
	if m.subject {
		h.subjects++
	}
	if m.other {
		h.others++
	}
	if m.other && (!m.subject || !arrives) {
		h.anchors++
	}
	return h
}

// A role is a task's part in a rule.
type role struct {
	census *census
	member member
}

// String is equal for the same part in the same rule.
func (r role) String() string {
	return fmt.Sprintf("%p %t %t", r.census, r.member.subject, r.member.other)
}

// checkRules also notes the roles of the tasks that are left out.
func (c *checker) checkRules() error {
	p, assignment := c.problem, c.plan.Assignment
	changes := func(m member) bool {
		return c.index.current[m.task] < 0 || c.index.current[m.task] != assignment[m.task]
	}
	for k, members := range c.index.members {
		if !slices.ContainsFunc(members, changes) {
			continue
		}
		count, placed, left := c.takeCensus(k), items.None, items.None
		for _, m := range members {
			switch j := assignment[m.task]; {
			case j < 0:
				left, c.roles[m.task] = m.task, append(c.roles[m.task], role{count, m})
			case !changes(m):
			case !count.allows(m, j):
				return p.brokenBy(m.task, fmt.Errorf("on %s it breaks %s, of the kind %v", p.node(j), p.rule(k), p.Rules[k].Kind))
			case c.index.current[m.task] < 0:
				placed = m.task
			}
		}
		if p.Rules[k].Kind == AllOrNothing && placed != items.None && left != items.None {
			return p.brokenBy(left, fmt.Errorf("it is left out and task %d is not, which breaks %s, of the kind %v", placed, p.rule(k), AllOrNothing))
		}
	}
	return nil
}

func (c *checker) takeCensus(k int) *census {
	p, r := c.problem, &c.problem.Rules[k]
	count := &census{problem: p, rule: r, name: r.Name, in: map[domain]heads{}}
	if r.Name == "" {
		count.name = fmt.Sprint("rule ", k)
	}
	for _, m := range c.index.members[k] {
		j := c.plan.Assignment[m.task]
		if j < 0 {
			continue
		}
		if d, in := r.domain(&p.Nodes[j], j); in {
			arrives := j != c.index.current[m.task]
			count.in[d], count.all = count.in[d].with(m, arrives), count.all.with(m, arrives)
		}
	}
	if r.Kind == Spread && len(count.in) >= r.MinDomains {
		count.least = count.all.others
		for j := 0; j < len(p.Nodes) && count.least > 0; j++ {
			if d, in := r.domain(&p.Nodes[j], j); in {
				count.least = min(count.least, count.in[d].others)
			}
		}
	}
	return count
}

// allows reports whether a member that is counted may have arrived on a node.
func (c *census) allows(m member, j int) bool {
	d, in := c.rule.domain(&c.problem.Nodes[j], j)
	return c.keeps(m, in, c.in[d], c.all)
}

// admits reports whether one that is not counted could.
func (c *census) admits(m member, j int) bool {
	d, in := c.rule.domain(&c.problem.Nodes[j], j)
	return c.keeps(m, in, c.in[d].with(m, true), c.all.with(m, true))
}

// keeps takes counts that include the member.
func (c *census) keeps(m member, inDomain bool, here, all heads) bool {
	own := heads{}.with(m, true)
	switch c.rule.Kind {
	case Apart:
		meets := m.subject && here.others > own.others || m.other && here.subjects > own.subjects
		return !inDomain || !meets
	case Together:
		return !m.subject || inDomain && (here.anchors > 0 || all.anchors == 0 && here.others > 0 && here.others == all.others)
	case Spread:
		return !m.subject || inDomain && here.others-c.least <= max(c.rule.MaxSkew, 1)
	default:
		return true
	}
}
