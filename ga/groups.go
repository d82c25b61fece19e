package ga

import (
	"math/rand/v2"
)

// Groups is the [Crossover] for vectors whose values only name groups, such as colours or equal machines, so that it
// matters which genes share a value and not which value that is. All genes must have the same size. The child takes
// from the parents in turn the largest group that is left (Galinier and Hao, 1999), and any genes that remain join
// random groups. Use [GroupDistance] with it.
func Groups(rng *rand.Rand, child, mate []int) {
	if len(child) == 0 {
		return
	}
	parents := [2]*partition{newPartition(child), newPartition(mate)}
	names := parents[0].names
	if len(parents[1].names) > len(names) {
		names = parents[1].names
	}

	const unplaced = -1
	for i := range child {
		child[i] = unplaced
	}
	for turn, name := range names {
		for _, i := range parents[turn%2].largest(rng) {
			if child[i] == unplaced {
				child[i] = name
				parents[0].remove(i)
				parents[1].remove(i)
			}
		}
	}
	for i := range child {
		if child[i] == unplaced {
			child[i] = names[rng.IntN(len(names))]
		}
	}
}

// GroupDistance is the [metasched.Problem.Distance] that goes with [Groups]. It is about the number of genes that must
// change their group to turn a into b, whatever the groups are named.
func GroupDistance(a, b []int) float64 {
	ours, theirs := newPartition(a), newPartition(b)
	shared := make([]int, len(theirs.groups)) // with one of our groups
	distance := len(a)
	for _, group := range ours.groups {
		most := 0
		for _, i := range group {
			shared[theirs.groupOf[i]]++
			most = max(most, shared[theirs.groupOf[i]])
		}
		for _, i := range group {
			shared[theirs.groupOf[i]] = 0
		}
		distance -= most
	}
	return float64(distance)
}

// A partition is a vector's genes, grouped by value.
type partition struct {
	names   []int   // the value of each group
	groups  [][]int // the genes of each group
	left    []int   // how many of those have not been removed
	groupOf []int   // by gene
}

func newPartition(x []int) *partition {
	p := &partition{groupOf: make([]int, len(x))}
	numbers := map[int]int{}
	for i, name := range x {
		group, known := numbers[name]
		if !known {
			group = len(p.groups)
			numbers[name] = group
			p.names = append(p.names, name)
			p.groups = append(p.groups, nil)
			p.left = append(p.left, 0)
		}
		p.groups[group] = append(p.groups[group], i)
		p.left[group]++
		p.groupOf[i] = group
	}
	return p
}

func (p *partition) remove(gene int) { p.left[p.groupOf[gene]]-- }

// largest returns all the genes of a group that has the most left.
func (p *partition) largest(rng *rand.Rand) []int {
	first := rng.IntN(len(p.groups)) // which breaks ties
	largest := first
	for k := range p.groups {
		if group := (first + k) % len(p.groups); p.left[group] > p.left[largest] {
			largest = group
		}
	}
	return p.groups[largest]
}
