package schedule

import "github.com/metasched/metasched/aco"

// prior returns the initial pheromone of MAG's equation 4, or nil if no node describes its
// hardware. label gives the node behind a task's value, or the number of nodes for none.
func (p *Problem) prior(label func(i, v int) int) func(i, v int) float64 {
	var best aco.Resources
	for j := range p.Nodes {
		own := &p.Nodes[j].Hardware
		best.CPU = max(best.CPU, own.CPU)
		best.Memory = max(best.Memory, own.Memory)
		best.Disk = max(best.Disk, own.Disk)
		best.Bandwidth = max(best.Bandwidth, own.Bandwidth)
	}
	if best.CPU+best.Memory+best.Disk+best.Bandwidth == 0 {
		return nil
	}

	const minPheromone = 0.01
	return func(i, v int) float64 {
		if j := label(i, v); j < len(p.Nodes) {
			return max(p.Nodes[j].Hardware.Pheromone(best, p.Tasks[i].Weights), minPheromone)
		}
		return minPheromone
	}
}
