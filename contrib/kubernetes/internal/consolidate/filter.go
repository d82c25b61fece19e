package consolidate

import (
	"math"
	"slices"
	"strings"

	"github.com/metasched/metasched/schedule/place"
)

// A snapshot is the cluster as the scheduler sees it, at some moment of a drain. A plan of place keeps its rules as a
// whole, but the scheduler tests each pod alone, against the pods that are bound by then. So does a snapshot.
type snapshot struct {
	*cluster
	cordoned []bool
	left     map[int]bool    // the tasks that are no longer where nodeOf has them
	room     [][]int64       // by node and resource
	counts   []*domainCounts // by rule; nil for those that no filter reads
}

// domainCounts holds how many of a rule's members each domain has.
type domainCounts struct {
	*domains
	subjects, others []int
}

// domains numbers the domains of a rule.
type domains struct {
	of    []int // by node
	count int
}

// findDomains returns the domains of the hard rules that select some tasks, by rule. A cordoned node stays in its
// domain, as it does by default in a spread.
func (c *cluster) findDomains(tasks []int) map[int]*domains {
	byRule := map[int]*domains{}
	for _, k := range c.rulesOf(tasks) {
		r := &c.Problem.Rules[k]
		if r.Weight > 0 || r.Kind != place.Apart && r.Kind != place.Together && r.Kind != place.Spread {
			continue
		}
		d := &domains{of: slices.Repeat([]int{none}, len(c.Nodes))}
		numbers := map[string]int{}
		for j, node := range c.Problem.Nodes {
			name, has := node.Labels[r.Key]
			if r.Key == "" {
				name, has = node.Name, true
			}
			if !has || !r.Nodes.Matches(node.Labels) {
				continue
			}
			if _, known := numbers[name]; !known {
				numbers[name] = len(numbers)
			}
			d.of[j] = numbers[name]
		}
		d.count = len(numbers)
		byRule[k] = d
	}
	return byRule
}

// newSnapshot returns the cluster as it is now, with the waiting pods still unbound.
func (c *cluster) newSnapshot(cordoned []bool, byRule map[int]*domains) *snapshot {
	s := &snapshot{cluster: c, cordoned: cordoned, left: map[int]bool{}}
	s.counts = make([]*domainCounts, len(c.Problem.Rules))
	for _, free := range c.free {
		s.room = append(s.room, slices.Clone(free))
	}
	for r, name := range c.resources {
		if strings.HasPrefix(name, "nominal ") { // which steers a plan, but stops no scheduler
			for _, room := range s.room {
				room[r] = math.MaxInt64 / 2
			}
		}
	}
	for k, d := range byRule {
		s.counts[k] = &domainCounts{domains: d, subjects: make([]int, d.count), others: make([]int, d.count)}
		for _, m := range c.members[k] {
			if j := c.nodeOf[m.task]; j != none {
				s.counts[k].add(m, j, +1)
			}
		}
	}
	for _, i := range c.waiting {
		if j := c.nodeOf[i]; j != none {
			s.evict(i)
		}
	}
	return s
}

func (s *snapshot) evict(task int) {
	s.add(task, s.nodeOf[task], -1)
	s.left[task] = true
}

// feasibleLater returns the nodes that a workload's replicas could go to if none of them were still in its old place.
func (s *snapshot) feasibleLater(replicas []int) []int {
	addStaying := func(sign int) {
		for _, i := range replicas {
			if !s.left[i] {
				s.add(i, s.nodeOf[i], sign)
			}
		}
	}
	addStaying(-1)
	defer addStaying(+1)
	return s.feasible(replicas[0])
}

// add binds a task to a node (+1), or evicts it (-1).
func (s *snapshot) add(task, node, sign int) {
	addTo(s.room[node], s.demand[task], int64(-sign))
	for _, m := range s.roles[task] {
		if counts := s.counts[m.rule]; counts != nil {
			counts.add(m, node, sign)
		}
	}
}

func (c *domainCounts) add(m role, node, sign int) {
	d := c.of[node]
	if d != none && m.subject {
		c.subjects[d] += sign
	}
	if d != none && m.other {
		c.others[d] += sign
	}
}

// feasible returns, in order, the nodes that pass the scheduler's filters for a task.
func (s *snapshot) feasible(task int) (nodes []int) {
	for j, room := range s.room {
		if !s.cordoned[j] && fits(s.demand[task], room) && s.accepts(task, j) {
			nodes = append(nodes, j)
		}
	}
	for _, m := range s.roles[task] {
		if counts := s.counts[m.rule]; counts != nil {
			allowed := counts.test(&s.Problem.Rules[m.rule], m)
			nodes = slices.DeleteFunc(nodes, func(j int) bool { return !allowed(counts.of[j]) })
		}
	}
	return nodes
}

// test returns the test of whether a rule lets a member enter a domain now.
func (c *domainCounts) test(r *place.Rule, m role) func(domain int) bool {
	switch {
	case r.Kind == place.Apart:
		return func(d int) bool {
			return d == none || (!m.subject || c.others[d] == 0) && (!m.other || c.subjects[d] == 0)
		}
	case !m.subject:
		return func(int) bool { return true }
	case c.count == 0:
		return func(int) bool { return false }
	case r.Kind == place.Together:
		isFirst := m.other && slices.Max(c.others) == 0
		return func(d int) bool { return d != none && (isFirst || c.others[d] > 0) }
	}

	most := r.MaxSkew
	if c.count >= r.MinDomains {
		most += slices.Min(c.others)
	}
	if m.other {
		most--
	}
	return func(d int) bool { return d != none && c.others[d] <= most }
}
