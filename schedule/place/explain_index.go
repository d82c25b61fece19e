package place

import (
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/bitmap"
)

// mostCached is the most entries in each cache of a causeIndex. An entry takes a few bits for each node.
const mostCached = 4096

// A causeIndex counts the nodes by their first obstacle to a task, as [checker.firstCause] finds it, but with bitmaps.
// It is not for a task with a pin, nor for a problem with a Refusal.
type causeIndex struct {
	checker    *checker
	free       *bitmap.Index
	selections map[string]*selection  // by the key of a selector
	late       map[string]*lateCauses // by lateKey
	left       bitmap.Set             // the nodes that have not been counted for the current task
}

// A selection is the open nodes that match a selector.
type selection struct {
	nodes  bitmap.Set
	closed int // the number of closed nodes, whether they match or not
}

// lateCauses holds the answers of [checker.lateCause] so far, for tasks that ask for the same devices and have the same
// roles. The zero Cause is among them.
type lateCauses struct {
	causes []Cause
	nodes  []bitmap.Set // by cause
}

func newCauseIndex(c *checker) *causeIndex {
	nodes := len(c.problem.Nodes)
	return &causeIndex{
		checker:    c,
		free:       bitmap.NewIndex(nodes, func(j, r int) int64 { return c.free[j][r] }),
		selections: map[string]*selection{},
		late:       map[string]*lateCauses{},
		left:       bitmap.New(nodes),
	}
}

// countNodes counts every node for a task that is left out. It takes the name of each role's rule.
func (x *causeIndex) countNodes(u *Unplaced, i int, roles []role, names []string) {
	c := x.checker
	selector := c.problem.Tasks[i].Selector
	selected := cached(x.selections, selector.key(), func() *selection { return x.selectNodes(selector) })
	u.count(Cause{Obstacle: NodeClosed}, selected.closed)

	uncounted := len(c.problem.Nodes) - selected.closed
	countRemoved := func(cause Cause) {
		left := x.left.Len()
		u.count(cause, uncounted-left)
		uncounted = left
	}
	copy(x.left, selected.nodes)
	countRemoved(Cause{Obstacle: FailsSelector})
	for _, need := range c.index.demand(i) {
		x.free.RemoveLacking(x.left, need.Resource, need.Amount)
		countRemoved(Cause{Obstacle: LacksResource, Name: c.index.resources[need.Resource]})
	}
	if uncounted == 0 {
		return
	}

	late := cached(x.late, c.lateKey(i, roles), func() *lateCauses { return &lateCauses{} })
	for k, cause := range late.causes {
		x.left.Subtract(late.nodes[k])
		countRemoved(cause)
	}
	for j := range x.left.All() {
		cause := c.lateCause(i, j, roles, names)
		late.nodesOf(cause, len(c.problem.Nodes)).Add(j)
		u.count(cause, 1)
	}
}

func (x *causeIndex) selectNodes(selector Selector) *selection {
	nodes := x.checker.problem.Nodes
	s := &selection{nodes: bitmap.New(len(nodes))}
	for j := range nodes {
		switch {
		case !nodes[j].takesTasks():
			s.closed++
		case selector.Matches(nodes[j].Labels):
			s.nodes.Add(j)
		}
	}
	return s
}

// nodesOf returns the set of a cause. If the cause is new, it adds an empty set for so many nodes.
func (l *lateCauses) nodesOf(cause Cause, nodes int) bitmap.Set {
	k := slices.IndexFunc(l.causes, cause.sameObstacle)
	if k < 0 {
		k = len(l.causes)
		l.causes = append(l.causes, cause)
		l.nodes = append(l.nodes, bitmap.New(nodes))
	}
	return l.nodes[k]
}

// cached returns the entry of a key, which it creates if there is none. A full cache is emptied first.
func cached[T selection | lateCauses](cache map[string]*T, key string, create func() *T) *T {
	if entry, known := cache[key]; known {
		return entry
	}
	if len(cache) == mostCached {
		clear(cache)
	}
	cache[key] = create()
	return cache[key]
}
