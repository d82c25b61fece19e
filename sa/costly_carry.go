package sa

import (
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/permute"
)

// A carrier makes on x the move that led from one vector to another, where x differs from the first by
// other moves. If they are in the way, it returns false and leaves x as it was.
type carrier func(x, from, to []int) bool

func carrierFor(shape metasched.Shape) carrier {
	switch shape {
	case metasched.ShapeOrder:
		return carryInsertion
	case metasched.ShapeAdjacency:
		return carryEdges
	default:
		return carryValues
	}
}

// carryValues sets the positions that the move set.
func carryValues(x, from, to []int) bool {
	for i, v := range to {
		if v != from[i] && x[i] != from[i] {
			return false
		}
	}
	for i, v := range to {
		if v != from[i] {
			x[i] = v
		}
	}
	return true
}

// carryInsertion takes the same value past the same other value, wherever the two stand by now.
func carryInsertion(x, from, to []int) bool {
	low, high := 0, len(x)-1
	for low < high && from[low] == to[low] {
		low++
	}
	for low < high && from[high] == to[high] {
		high--
	}
	i := slices.Index(x, from[low])
	j := slices.Index(x, from[high])
	switch {
	case i >= j:
		return false
	case slices.Equal(from[low+1:high+1], to[low:high]):
		permute.Move(x, i, j)
	case slices.Equal(from[low:high], to[low+1:high+1]):
		permute.Move(x, j, i)
	case slices.Equal(from[low+1:high], to[low+1:high]):
		x[i], x[j] = x[j], x[i]
	default: // Repair has had a part in it
		return carryValues(x, from, to)
	}
	return true
}

// carryEdges exchanges the edges that the move exchanged, if x has the old ones and the result is one tour.
func carryEdges(x, from, to []int) bool {
	links := neighbours(x)
	before, after := neighbours(from), neighbours(to)
	for v := range links {
		old, gained := before[v], after[v]
		if old[0] == gained[1] || old[1] == gained[0] {
			gained[0], gained[1] = gained[1], gained[0]
		}
		for side, lost := range old {
			at := slices.Index(links[v][:], lost)
			if at >= 0 {
				links[v][at] = gained[side]
			} else if lost != gained[side] {
				return false
			}
		}
	}
	tour := append(make([]int, 0, len(x)), x[0])
	last, v := x[0], links[x[0]][1]
	for v != x[0] && len(tour) < len(x) {
		tour = append(tour, v)
		next := links[v][0] + links[v][1] - last // the neighbour that is not the last
		last = v
		v = next
	}
	if len(tour) < len(x) {
		return false
	}
	copy(x, tour)
	return true
}

// neighbours returns the values before and after each value of a tour.
func neighbours(x []int) [][2]int {
	links := make([][2]int, len(x))
	last := x[len(x)-1]
	for _, v := range x {
		links[last][1] = v
		links[v][0] = last
		last = v
	}
	return links
}
