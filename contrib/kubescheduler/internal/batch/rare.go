package batch

import (
	"fmt"
	"math/bits"

	"github.com/metasched/metasched/schedule/place"
)

const (
	rareShare     = 0.05 // a node is rare if a smaller share of the nodes is as large
	rareSurcharge = 10
)

// A shape is the nodes that have about the same capacity.
type shape struct {
	capacity map[string]int64
	nodes    []int
}

// spareRareNodes raises the cost of the nodes that few others could stand in for. Packing would otherwise fill the
// largest nodes first, and leave none for a later pod that fits no other.
func spareRareNodes(nodes []place.Node) {
	shapes := shapesOf(nodes)
	for _, s := range shapes {
		standIns := 0
		for _, other := range shapes {
			if covers(other.capacity, s.capacity) {
				standIns += len(other.nodes)
			}
		}
		if float64(standIns) >= rareShare*float64(len(nodes)) {
			continue
		}
		for _, j := range s.nodes {
			nodes[j].Cost = new(*nodes[j].Cost * rareSurcharge)
		}
	}
}

// shapesOf rounds capacities to five binary digits, since nodes of one make differ a little.
func shapesOf(nodes []place.Node) map[string]*shape {
	shapes := map[string]*shape{}
	for j, node := range nodes {
		rounded := map[string]int64{}
		for name, amount := range node.Capacity {
			shift := max(bits.Len64(uint64(amount))-5, 0)
			rounded[name] = amount >> shift << shift
		}
		key := fmt.Sprint(rounded)
		if shapes[key] == nil {
			shapes[key] = &shape{capacity: rounded}
		}
		shapes[key].nodes = append(shapes[key].nodes, j)
	}
	return shapes
}

func covers(capacity, other map[string]int64) bool {
	for name, amount := range other {
		if capacity[name] < amount {
			return false
		}
	}
	return true
}
