package scheduler

import (
	"fmt"
	"math/bits"

	"github.com/metasched/metasched/schedule/place"
)

// spareRareNodes gives ten times the cost to each node that under a twentieth of the nodes could stand in for. Packing would otherwise fill the
// largest nodes first, and leave none for a pod that fits no other.
func spareRareNodes(nodes []place.Node) {
	type shape struct {
		capacity map[string]int64
		nodes    []int
	}
	shapes := map[string]*shape{}
	for j, n := range nodes {
		rounded := map[string]int64{} // to a few percent, since nodes of one make differ a little
		for name, amount := range n.Capacity {
			shift := max(bits.Len64(uint64(amount))-5, 0)
			rounded[name] = amount >> shift << shift
		}
		key := fmt.Sprint(rounded)
		if shapes[key] == nil {
			shapes[key] = &shape{capacity: rounded}
		}
		shapes[key].nodes = append(shapes[key].nodes, j)
	}
	for _, s := range shapes {
		standIns := 0
		for _, other := range shapes {
			if covers(other.capacity, s.capacity) {
				standIns += len(other.nodes)
			}
		}
		for k := 0; k < len(s.nodes) && 20*standIns < len(nodes); k++ {
			nodes[s.nodes[k]].Cost = new(10.0)
		}
	}
}

func covers(capacity, other map[string]int64) bool {
	for name, amount := range other {
		if capacity[name] < amount {
			return false
		}
	}
	return true
}
