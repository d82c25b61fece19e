package tour

import (
	"math"
	"math/rand/v2"
	"slices"
)

// childrenPerPair is the most children that are tried for one pair of parents.
const childrenPerPair = 8

// A Breeder makes the members of a population. One goroutine uses it at a time, and its results do not depend on
// what it has made before.
//
// Its crossover is edge assembly (Nagata and Kobayashi, 2013). A child is its first parent, with the second's edges
// along one alternating cycle. If that splits it into subtours, they are joined again as cheaply as possible. It is
// held as a list of edits, so it takes far less time than a pass over the tour.
type Breeder struct {
	model      *Model
	search     threeOpt
	alternator alternator
	subtours   subtours

	// The child that is being tried.
	neighbors  adjacency
	edits      []edit
	knownEdges [][2]candidate // see edgesOf

	// The subtour that is being joined to another.
	smallest []int32
	inside   []bool
}

// NewBreeder returns a breeder.
func (m *Model) NewBreeder() *Breeder {
	n := m.vertices()
	return &Breeder{
		model:      m,
		search:     newThreeOpt(m),
		alternator: newAlternator(n),
		neighbors:  make(adjacency, n),
		knownEdges: slices.Repeat([][2]candidate{{{vertex: none}, {vertex: none}}}, n),
		inside:     make([]bool, n),
	}
}

// Improved returns the member that a 3-opt descent makes of x. It also returns its work, in children.
func (b *Breeder) Improved(x []int) (member *Member, work int64) {
	const verticesPerChild = 4
	b.search.begin(x)
	b.search.descend()
	member = b.model.NewMember()
	member.setCycle(b.search.cycle)
	return member, int64(b.model.vertices() / verticesPerChild)
}

// A Child is a member with the edits by which it differs from its first parent.
type Child struct {
	*Member
	edits []edit
}

// Cross tries some children of two parents, and returns how many. If any is shorter than the first parent, it sets
// child to the one that gains most for the diversity that it costs.
func (b *Breeder) Cross(rng *rand.Rand, child *Child, first, second *Member, counts *EdgeCounts) (tried int, found bool) {
	const leastLoss = 1e-9
	cycles := b.alternator.find(rng, first.neighbors, second.neighbors, childrenPerPair)
	copy(b.neighbors, first.neighbors)
	var bestWorth, bestDelta float64
	for _, alternating := range cycles {
		delta := b.assemble(rng, first, alternating)
		worth := 0.0
		if b.search.gainful(-delta) {
			worth = -delta / max(counts.entropyLoss(b.edits), leastLoss)
		}
		if worth > bestWorth {
			bestWorth = worth
			bestDelta = delta
			child.edits = append(child.edits[:0], b.edits...)
		}
		for _, e := range slices.Backward(b.edits) {
			b.neighbors.apply(edit{e.vertex, e.to, e.from})
		}
	}
	if bestWorth > 0 {
		child.setChild(first, child.edits, bestDelta)
	}
	return len(cycles), bestWorth > 0
}

// assemble makes the child of an alternating cycle, and returns how much longer it is than its parent.
func (b *Breeder) assemble(rng *rand.Rand, parent *Member, alternating []int32) (delta float64) {
	b.edits = b.edits[:0]
	delta = b.exchange(alternating)
	b.subtours.split(&parent.cycle, alternating)
	for b.subtours.count > 1 {
		joint := b.cheapestJoint(rng)
		delta += b.exchange(joint.vertices[:])
		b.subtours.join(joint.vertices[0], joint.vertices[3])
	}
	return delta
}

// exchange takes the even edges of an alternating cycle out of the child, puts the odd ones in, and returns the cost.
func (b *Breeder) exchange(alternating []int32) (delta float64) {
	before := alternating[len(alternating)-1]
	for k := 0; k < len(alternating); k += 2 {
		u, v, after := alternating[k], alternating[k+1], alternating[(k+2)%len(alternating)]
		for _, e := range [...]edit{{u, v, before}, {v, u, after}} {
			b.neighbors.apply(e)
			b.edits = append(b.edits, e)
		}
		delta += b.model.cost(v, after) - b.model.cost(u, v)
		before = v
	}
	return delta
}

// A joint is an alternating cycle of four edges that joins two subtours.
type joint struct {
	vertices [4]int32
	cost     float64
}

// cheapestJoint returns a joint of the smallest subtour to another.
func (b *Breeder) cheapestJoint(rng *rand.Rand) joint {
	b.smallest = b.subtours.appendSmallest(b.smallest[:0])
	for _, v := range b.smallest {
		b.inside[v] = true
	}

	best := joint{cost: math.Inf(1)}
	for _, u := range b.smallest {
		edges := b.edgesOf(u)
		longer := max(edges[0].cost, edges[1].cost)
		for _, c := range b.model.nearest[u] {
			if c.cost-longer > max(best.cost, 0)/2 { // such a joint is seldom the cheapest
				break
			}
			if !b.inside[c.vertex] {
				b.tryJoints(&best, u, c)
			}
		}
	}
	if math.IsInf(best.cost, 1) { // it is a cluster, whose candidates all lie within it
		const samples = 3
		for range samples {
			b.tryAllJoints(&best, b.smallest[rng.IntN(len(b.smallest))])
		}
	}

	for _, v := range b.smallest {
		b.inside[v] = false
	}
	return best
}

func (b *Breeder) tryAllJoints(best *joint, u int32) {
	for v := range int32(len(b.inside)) {
		if !b.inside[v] {
			b.tryJoints(best, u, candidate{v, b.model.cost(u, v)})
		}
	}
}

// tryJoints tries the four joints that have the edge from u to a candidate. A joint can be reached from either of
// its new edges, so it is priced only if this one could be the cheaper of the two.
func (b *Breeder) tryJoints(best *joint, u int32, c candidate) {
	uEdges, vEdges := b.edgesOf(u), b.edgesOf(c.vertex)
	for _, ours := range uEdges {
		for _, theirs := range vEdges {
			partial := c.cost - ours.cost - theirs.cost
			if partial+c.cost >= best.cost {
				continue
			}
			if cost := partial + b.model.cost(ours.vertex, theirs.vertex); cost < best.cost {
				*best = joint{[4]int32{u, ours.vertex, theirs.vertex, c.vertex}, cost}
			}
		}
	}
}

// edgesOf returns the child's two edges at a vertex. They are mostly the ones that it had at the last call.
func (b *Breeder) edgesOf(v int32) [2]candidate {
	known := &b.knownEdges[v]
	if known[0].vertex == b.neighbors[v][1] || known[1].vertex == b.neighbors[v][0] {
		known[0], known[1] = known[1], known[0]
	}
	for side, neighbor := range b.neighbors[v] {
		if known[side].vertex != neighbor {
			known[side] = candidate{neighbor, b.model.cost(v, neighbor)}
		}
	}
	return *known
}
