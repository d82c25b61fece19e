package tour

import "math/rand/v2"

// An alternator splits the edges that only one of two tours has into alternating cycles, whose edges come from the two
// in turn. A cycle lists its vertices, and its first edge is the first tour's.
type alternator struct {
	unused [2]adjacency // by tour: its edges that are in no cycle yet, or none
	open   []int32      // the vertices that may have such edges

	// The walk so far. From a vertex at an even index it follows the first tour. index holds each vertex's even and
	// odd index in it, or none.
	walk  []int32
	index [][2]int32

	memory []int32 // of the cycles
	cycles [][]int32
}

func newAlternator(vertices int) alternator {
	a := alternator{
		unused: [2]adjacency{make(adjacency, vertices), make(adjacency, vertices)},
		index:  make([][2]int32, vertices),
		memory: make([]int32, 0, 2*vertices),
	}
	for v := range a.index {
		a.index[v] = [2]int32{none, none}
	}
	return a
}

// find returns up to so many random cycles, which are valid until the next call.
func (a *alternator) find(rng *rand.Rand, first, second adjacency, most int) [][]int32 {
	a.compare(first, second)
	a.memory = a.memory[:0]
	a.cycles = a.cycles[:0]
	for len(a.cycles) < most {
		if len(a.walk) <= 1 && !a.beginWalk(rng) {
			break
		}
		a.step(rng)
	}
	a.shortenWalk(0)
	return a.cycles
}

// compare finds the edges that two members do not share.
func (a *alternator) compare(first, second adjacency) {
	a.open = a.open[:0]
	for v, p := range first {
		q := second[v]
		if p == q {
			continue
		}
		a.open = append(a.open, int32(v))
		a.unused[0][v] = without(p, q)
		a.unused[1][v] = without(q, p)
	}
}

func without(pair, others [2]int32) [2]int32 {
	for k, v := range pair {
		if v == others[0] || v == others[1] {
			pair[k] = none
		}
	}
	return pair
}

// beginWalk starts at a random vertex that has unused edges, and reports whether there is one.
func (a *alternator) beginWalk(rng *rand.Rand) bool {
	a.shortenWalk(0)
	for len(a.open) > 0 {
		k := rng.IntN(len(a.open))
		if v := a.open[k]; a.unused[0][v] != [2]int32{none, none} {
			a.extendWalk(v)
			return true
		}
		last := len(a.open) - 1
		a.open[k] = a.open[last]
		a.open = a.open[:last]
	}
	return false
}

// step follows a random unused edge of the tour whose turn it is. If that closes a cycle, it cuts the cycle off.
func (a *alternator) step(rng *rand.Rand) {
	last := len(a.walk) - 1
	edges, from := a.unused[last%2], a.walk[last]
	side := rng.IntN(2)
	if edges[from][side] == none {
		side = 1 - side
	}
	to := edges[from][side]
	edges.apply(edit{from, to, none})
	edges.apply(edit{to, from, none})

	first := int(a.index[to][(last+1)%2])
	if first == none {
		a.extendWalk(to)
		return
	}
	begin := len(a.memory)
	if first%2 == 0 {
		a.memory = append(a.memory, a.walk[first:]...)
	} else {
		a.memory = append(a.memory, a.walk[first+1:]...)
		a.memory = append(a.memory, to)
	}
	a.cycles = append(a.cycles, a.memory[begin:])
	a.shortenWalk(first + 1)
}

func (a *alternator) extendWalk(v int32) {
	a.index[v][len(a.walk)%2] = int32(len(a.walk))
	a.walk = append(a.walk, v)
}

func (a *alternator) shortenWalk(length int) {
	for k := length; k < len(a.walk); k++ {
		a.index[a.walk[k]][k%2] = none
	}
	a.walk = a.walk[:length]
}
