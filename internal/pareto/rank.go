// Package pareto compares points that have several costs: it sorts them into fronts, thins a
// front by crowding distance, and keeps the best points of a search.
//
// A point dominates another if it has no higher cost and at least one lower. All points of one
// call have the same number of costs, at least 1, and none is NaN.
package pareto

import (
	"cmp"
	"slices"
)

// Ranks is non-dominated sorting. It returns the front of each point: 0 if no point dominates it,
// and otherwise one more than the highest front among those that do.
//
// Points are visited in lexicographic order, so a point's dominators are the earlier ones that are
// no higher in the costs after the first. A k-d tree finds the highest rank among them without
// comparing every pair, in memory that is linear in the number of points.
func Ranks(points [][]float64) []int {
	ranks := make([]int, len(points))
	if len(points) == 0 {
		return ranks
	}
	order := indexes(len(points))
	slices.SortFunc(order, func(a, b int) int { return slices.Compare(points[a], points[b]) })
	t := newTree(points)
	for at, k := range order {
		if at > 0 && slices.Equal(points[k], points[order[at-1]]) {
			ranks[k] = ranks[order[at-1]]
			continue
		}
		ranks[k] = t.highest(0, len(points), points[k][1:], -1) + 1
		t.set(k, ranks[k])
	}
	return ranks
}

// A tree is a balanced k-d tree over the costs after the first. The subtree of nodes[from:to] has
// its root in the middle.
type tree struct {
	nodes []node
	where []int // each point's node
}

type node struct {
	costs     []float64
	low, high []float64 // the subtree's bounding box
	rank, top int       // the point's rank and the highest in the subtree; -1 until one is set
}

func newTree(points [][]float64) tree {
	n, width := len(points), len(points[0])-1
	t := tree{nodes: make([]node, n), where: make([]int, n)}
	boxes := make([]float64, 2*n*width)

	// build returns the root of the subtree that it makes of members, whose first node is from.
	var build func(members []int, from, depth int) *node
	build = func(members []int, from, depth int) *node {
		if width > 1 || width == 1 && depth == 0 {
			axis := 1 + depth%width
			slices.SortFunc(members, func(a, b int) int { return cmp.Compare(points[a][axis], points[b][axis]) })
		}
		half := len(members) / 2
		k, at := members[half], from+half
		box := boxes[2*at*width:]
		root := &t.nodes[at]
		*root = node{costs: points[k][1:], rank: -1, top: -1}
		root.low = box[:width]
		root.high = box[width : 2*width]
		copy(root.low, root.costs)
		copy(root.high, root.costs)
		t.where[k] = at
		if half > 0 {
			root.enclose(build(members[:half], from, depth+1))
		}
		if half+1 < len(members) {
			root.enclose(build(members[half+1:], at+1, depth+1))
		}
		return root
	}
	build(indexes(n), 0, 0)
	return t
}

func (n *node) enclose(child *node) {
	for j := range n.low {
		n.low[j] = min(n.low[j], child.low[j])
		n.high[j] = max(n.high[j], child.high[j])
	}
}

// highest returns the highest of best and the ranks in nodes[from:to] of the points that cover costs.
func (t tree) highest(from, to int, costs []float64, best int) int {
	if from == to {
		return best
	}
	middle := (from + to) / 2
	root := &t.nodes[middle]
	switch {
	case root.top <= best || !covers(root.low, costs):
		return best
	case covers(root.high, costs):
		return root.top
	case root.rank > best && covers(root.costs, costs):
		best = root.rank
	}
	return t.highest(from, middle, costs, t.highest(middle+1, to, costs, best))
}

func (t tree) set(point, rank int) {
	at := t.where[point]
	t.nodes[at].rank = rank
	from, to := 0, len(t.nodes)
	for {
		middle := (from + to) / 2
		t.nodes[middle].top = max(t.nodes[middle].top, rank)
		switch {
		case at < middle:
			to = middle
		case at > middle:
			from = middle + 1
		default:
			return
		}
	}
}

// covers reports whether a dominates or equals b.
func covers(a, b []float64) bool {
	for j, cost := range a {
		if cost > b[j] {
			return false
		}
	}
	return true
}

func indexes(n int) []int {
	all := make([]int, n)
	for k := range all {
		all[k] = k
	}
	return all
}
