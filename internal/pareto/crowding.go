package pareto

import (
	"cmp"
	"container/heap"
	"math"
	"slices"
)

// Thin returns the indexes of at most keep points of a front, by falling crowding distance and
// then by index. It drops the most crowded point again and again, and works out the distances of
// its neighbours anew each time, so that a cluster is thinned rather than dropped whole.
//
// A point's crowding distance is the sum, over the costs, of the gap between its two neighbours in
// that cost, as a share of the range of the cost's finite values. It is +Inf for a point at either
// end, or between a finite and an infinite neighbour. A cost in which all are equal adds nothing.
func Thin(points [][]float64, keep int) []int {
	if len(points) == 0 {
		return nil
	}
	c := newCrowd(points)
	for c.Len() > keep {
		c.drop()
	}
	slices.SortFunc(c.left, c.compare)
	return c.left
}

// A crowd is a heap of the points that are left, with the most crowded on top.
type crowd struct {
	points    [][]float64
	axes      []axis
	distances []float64
	left      []int
	where     []int // each point's place in left
}

// An axis links the points that are left in the order of one cost. -1 ends the list.
type axis struct {
	cost          int
	halfRange     float64 // halved, as the gaps are, so that neither can overflow
	before, after []int
}

func newCrowd(points [][]float64) *crowd {
	n := len(points)
	c := &crowd{points: points, distances: make([]float64, n), left: indexes(n), where: indexes(n)}
	order := indexes(n)
	for j := range points[0] {
		slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(points[a][j], points[b][j]), a-b) })
		if points[order[0]][j] == points[order[n-1]][j] {
			continue
		}
		a := axis{cost: j, before: make([]int, n), after: make([]int, n)}
		low, high := math.Inf(1), math.Inf(-1)
		last := -1
		for _, k := range order {
			if cost := points[k][j]; !math.IsInf(cost, 0) {
				low = min(low, cost)
				high = max(high, cost)
			}
			a.link(last, k)
			last = k
		}
		a.link(last, -1)
		a.halfRange = high/2 - low/2
		c.axes = append(c.axes, a)
	}
	for k := range points {
		c.distances[k] = c.distance(k)
	}
	heap.Init(c)
	return c
}

func (a axis) link(first, second int) {
	if first >= 0 {
		a.after[first] = second
	}
	if second >= 0 {
		a.before[second] = first
	}
}

func (c *crowd) distance(k int) (sum float64) {
	for _, a := range c.axes {
		if a.before[k] < 0 || a.after[k] < 0 {
			return math.Inf(1)
		}
		// The gap between two equal infinities is NaN, and adds nothing.
		switch gap := c.points[a.after[k]][a.cost]/2 - c.points[a.before[k]][a.cost]/2; {
		case math.IsInf(gap, 1):
			return gap
		case gap > 0:
			sum += gap / a.halfRange
		}
	}
	return sum
}

func (c *crowd) drop() {
	k := c.left[0]
	heap.Pop(c)
	for _, a := range c.axes {
		a.link(a.before[k], a.after[k])
	}
	for _, a := range c.axes {
		for _, neighbour := range [...]int{a.before[k], a.after[k]} {
			if neighbour >= 0 {
				c.distances[neighbour] = c.distance(neighbour)
				heap.Fix(c, c.where[neighbour])
			}
		}
	}
}

// compare puts the less crowded of two points first.
func (c *crowd) compare(a, b int) int {
	return cmp.Or(cmp.Compare(c.distances[b], c.distances[a]), a-b)
}

func (c *crowd) Len() int           { return len(c.left) }
func (c *crowd) Less(i, j int) bool { return c.compare(c.left[i], c.left[j]) > 0 }
func (c *crowd) Push(any)           { panic("pareto: a crowd only shrinks") }

func (c *crowd) Pop() any {
	c.left = c.left[:len(c.left)-1]
	return nil
}

func (c *crowd) Swap(i, j int) {
	c.left[i], c.left[j] = c.left[j], c.left[i]
	c.where[c.left[i]] = i
	c.where[c.left[j]] = j
}
