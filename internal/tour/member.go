package tour

import (
	"math"
	"slices"
)

// A Member is a tour of a population. It also knows the two neighbours of each vertex.
type Member struct {
	Length float64

	model *Model
	cycle
	neighbors adjacency // the lower first, which makes members quick to compare
}

// An adjacency holds the two neighbours of each vertex, in any order. It may stand for several subtours.
type adjacency [][2]int32

// none stands for a missing vertex.
const none = -1

// An edit gives a vertex another neighbour.
type edit struct{ vertex, from, to int32 }

func (a adjacency) apply(e edit) {
	pair := &a[e.vertex]
	if pair[0] == e.from {
		pair[0] = e.to
	} else {
		pair[1] = e.to
	}
}

// NewMember returns a member with room for a tour.
func (m *Model) NewMember() *Member {
	return &Member{model: m, cycle: newCycle(m.vertices()), neighbors: make(adjacency, m.vertices())}
}

// CopyTo writes the tour to x.
func (t *Member) CopyTo(x []int) { t.write(t.model, x) }

// setCycle makes the member a copy of a cycle.
func (t *Member) setCycle(c cycle) {
	copy(t.order, c.order)
	copy(t.position, c.position)
	for _, v := range c.order {
		t.neighbors[v] = sorted(c.next(v, backward), c.next(v, forward))
	}
	t.Length = c.length(t.model)
}

func sorted(u, v int32) [2]int32 { return [2]int32{min(u, v), max(u, v)} }

// setChild makes the member a parent with some edits.
func (t *Member) setChild(parent *Member, edits []edit, delta float64) {
	copy(t.neighbors, parent.neighbors)
	for _, e := range edits {
		t.neighbors.apply(e)
		t.neighbors[e.vertex] = sorted(t.neighbors[e.vertex][0], t.neighbors[e.vertex][1])
	}
	previous, v := t.neighbors[0][0], int32(0)
	for i := range t.order {
		t.order[i] = v
		t.position[v] = int32(i)
		previous, v = v, t.neighbors[v][0]+t.neighbors[v][1]-previous
	}
	t.Length = parent.Length + delta
	if -delta > math.Abs(t.Length) { // it has lost a forbidden link, whose size leaves a rounding error
		t.Length = t.length(t.model)
	}
}

// EdgeCounts knows how many members of a population have each edge. The entropy of those counts measures its
// diversity.
type EdgeCounts struct {
	counts  [][]edgeCount // by the edge's lower vertex
	entropy []float64     // of an edge, by its count
}

type edgeCount struct{ vertex, count int32 }

// CountEdges returns the counts of a population.
func CountEdges(members []*Member) *EdgeCounts {
	c := &EdgeCounts{counts: make([][]edgeCount, len(members[0].order))}
	for _, t := range members {
		for u, pair := range t.neighbors {
			c.add(int32(u), pair[0], 1)
			c.add(int32(u), pair[1], 1)
		}
	}
	c.entropy = make([]float64, len(members)+2)
	for count := 1; count < len(c.entropy); count++ {
		share := float64(count) / float64(len(members))
		c.entropy[count] = -share * math.Log(share)
	}
	return c
}

// add counts an edge if u is its lower vertex.
func (c *EdgeCounts) add(u, v, change int32) {
	if u > v {
		return
	}
	row := c.counts[u]
	k := slices.IndexFunc(row, func(e edgeCount) bool { return e.vertex == v })
	switch {
	case k < 0:
		c.counts[u] = append(row, edgeCount{v, change})
	case row[k].count+change == 0:
		c.counts[u] = slices.Delete(row, k, k+1)
	default:
		row[k].count += change
	}
}

func (c *EdgeCounts) count(u, v int32) int32 {
	for _, e := range c.counts[u] {
		if e.vertex == v {
			return e.count
		}
	}
	return 0
}

// Replace counts a child in place of its parent.
func (c *EdgeCounts) Replace(child *Child) {
	for _, e := range child.edits {
		c.add(e.vertex, e.from, -1)
		c.add(e.vertex, e.to, 1)
	}
}

// entropyLoss returns about how much entropy some edits would cost.
func (c *EdgeCounts) entropyLoss(edits []edit) (loss float64) {
	for _, e := range edits {
		if e.vertex < e.from {
			count := c.count(e.vertex, e.from)
			loss += c.entropy[count] - c.entropy[max(count-1, 0)]
		}
		if e.vertex < e.to {
			count := c.count(e.vertex, e.to)
			loss += c.entropy[count] - c.entropy[count+1]
		}
	}
	return loss
}
