package ga

import (
	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/permute"
)

// diversity returns [metasched.Stats.Diversity] for a population whose best comes first.
func diversity(shape metasched.Shape, members [][]int) float64 {
	if len(members) < 2 {
		return 0
	}
	best, others := members[0], members[1:]
	distance := distanceFor(shape)
	sum := 0.0
	for _, x := range others {
		sum += distance(best, x)
	}
	return sum / float64(len(best)*len(others))
}

// distanceFor returns the default of [metasched.Problem.Distance].
func distanceFor(shape metasched.Shape) func(a, b []int) float64 {
	if shape == metasched.ShapeAdjacency {
		return differentEdges
	}
	return differentGenes
}

func differentGenes(a, b []int) float64 {
	count := 0
	for i, v := range b {
		if v != a[i] {
			count++
		}
	}
	return float64(count)
}

// differentEdges counts the edges of tour b that tour a lacks.
func differentEdges(a, b []int) float64 {
	n := len(a)
	where := permute.Invert(make([]int, n), a)
	count := 0
	for i, v := range b {
		if !permute.Adjacent(where[v], where[b[(i+1)%n]], n) {
			count++
		}
	}
	return float64(count)
}
