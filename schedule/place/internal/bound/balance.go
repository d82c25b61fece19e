package bound

import (
	"cmp"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// A nodeLoad is a node's capacity for one resource, and the share of it that the fixed tasks use.
type nodeLoad struct{ capacity, utilisation float64 }

// balanceBound bounds the objective of balance by water-filling. Were the demand for a resource divisible, the best
// plan would raise the least utilised nodes to one common level.
func balanceBound(m *model.Model, demand []float64) (sum float64) {
	for r, amount := range demand {
		loads := sortedLoads(m, r)
		level := waterLevel(loads, amount)
		for _, load := range loads {
			utilisation := max(level, load.utilisation)
			sum += load.capacity * utilisation * utilisation / m.Capacity[r]
		}
	}
	return sum * margin
}

// sortedLoads returns the loads of the nodes that have a resource, the least utilised first.
func sortedLoads(m *model.Model, r int) (loads []nodeLoad) {
	for _, n := range m.Nodes {
		if capacity := float64(n.Capacity[r]); capacity > 0 {
			used := float64(n.Capacity[r] - n.Free[r])
			loads = append(loads, nodeLoad{capacity: capacity, utilisation: used / capacity})
		}
	}
	slices.SortFunc(loads, func(a, b nodeLoad) int { return cmp.Compare(a.utilisation, b.utilisation) })
	return loads
}

// waterLevel returns the utilisation to which an amount raises the least utilised nodes.
func waterLevel(sorted []nodeLoad, amount float64) (level float64) {
	capacity := 0.0
	for k, load := range sorted {
		capacity += load.capacity
		amount += load.capacity * load.utilisation
		level = amount / capacity
		if k+1 < len(sorted) && level <= sorted[k+1].utilisation {
			break
		}
	}
	return level
}
