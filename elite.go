package metasched

import (
	"math"
	"slices"
	"sort"
)

// A scored is a vector with its score.
type scored struct {
	x []int
	score
}

// elite holds the best distinct feasible vectors, best first. Among equal costs
// the earlier vector stays ahead.
type elite struct {
	size    int
	members []scored
}

func (e *elite) admits(cost float64) bool {
	if len(e.members) < e.size {
		return cost < math.Inf(1)
	}
	return cost < e.members[e.size-1].cost
}

// add copies x, whose cost the elite admits, into it unless it is there already.
func (e *elite) add(x []int, cost float64) {
	at := sort.Search(len(e.members), func(k int) bool { return e.members[k].cost > cost })
	for k := at - 1; k >= 0 && e.members[k].cost == cost; k-- {
		if slices.Equal(e.members[k].x, x) {
			return
		}
	}
	var spare []int
	if len(e.members) == e.size {
		spare = e.members[e.size-1].x[:0]
		e.members = e.members[:e.size-1]
	}
	e.members = slices.Insert(e.members, at, scored{append(spare, x...), score{cost: cost}})
}

func copyVectors(from []scored) [][]int {
	xs := make([][]int, len(from))
	for k, s := range from {
		xs[k] = append([]int{}, s.x...)
	}
	return xs
}
