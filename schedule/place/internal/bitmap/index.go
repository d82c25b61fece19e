package bitmap

import (
	"cmp"
	"slices"
)

// bins is the most bitmaps for one resource. Together they take about as much memory as its amounts.
const bins = 64

// An Index is a binned, range-encoded bitmap index of what nodes have free. Its answers are exact.
type Index struct {
	nodes   int
	free    func(node, resource int) int64
	binSize int
	columns map[int]*column // by resource, for those that have been asked about
}

// A column indexes one resource.
type column struct {
	nodes   []int   // by rising amount
	amounts []int64 // in the same order
	lowest  []Set   // lowest[k] has the nodes of the first k bins
}

// NewIndex returns an index of so many nodes. The amounts must not change while it is in use.
func NewIndex(nodes int, free func(node, resource int) int64) *Index {
	return &Index{nodes: nodes, free: free, binSize: nodes/bins + 1, columns: map[int]*column{}}
}

// RemoveLacking takes the nodes out of a set that have less than an amount of a resource.
func (x *Index) RemoveLacking(s Set, resource int, amount int64) {
	c, known := x.columns[resource]
	if !known {
		c = x.newColumn(resource)
		x.columns[resource] = c
	}

	lacking, _ := slices.BinarySearch(c.amounts, amount)
	wholeBins := lacking / x.binSize
	s.Subtract(c.lowest[wholeBins])
	for _, j := range c.nodes[wholeBins*x.binSize : lacking] {
		s.Remove(j)
	}
}

func (x *Index) newColumn(resource int) *column {
	c := &column{nodes: make([]int, x.nodes), amounts: make([]int64, x.nodes)}
	for j := range c.nodes {
		c.nodes[j] = j
		c.amounts[j] = x.free(j, resource)
	}
	slices.SortFunc(c.nodes, func(a, b int) int { return cmp.Compare(c.amounts[a], c.amounts[b]) })
	slices.Sort(c.amounts)

	lowest := New(x.nodes)
	for bin := range slices.Chunk(c.nodes, x.binSize) {
		c.lowest = append(c.lowest, slices.Clone(lowest))
		for _, j := range bin {
			lowest.Add(j)
		}
	}
	c.lowest = append(c.lowest, lowest)
	return c
}
