package bound

import (
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

const (
	speedSample = 1000 // about how many tasks the nodes' speeds are estimated from

	// The subgradient method.
	maxSteps      = 60
	maxPairVisits = 2e5 // by all steps together, so a large problem gets few steps or none
	firstStepSize = 0.3
	stepDecay     = 0.92
)

// balancePrices returns a price for each node's time, and what each task pays on its cheapest node. Prices begin at
// the nodes' speeds. If the problem is small enough, subgradient steps then raise the prices of the nodes that are in
// most demand.
func balancePrices(m *model.Model) (best, paid []float64) {
	prices := relativeSpeeds(m)
	steps := min(int(maxPairVisits/float64(len(m.Machines))/float64(len(m.Tasks)+1)), maxSteps)

	bestBound := -1.0
	for step := range steps + 1 {
		payments, demand, bound := assignToCheapest(m, prices)
		if bound > bestBound {
			bestBound = bound
			best = slices.Clone(prices)
			paid = payments
		}
		if bound > 0 {
			for j := range prices {
				excess := min(demand[j]/bound-1, 1)
				prices[j] *= math.Exp(excess * firstStepSize * math.Pow(stepDecay, float64(step)))
			}
		}
	}
	return best, paid
}

// relativeSpeeds estimates how much faster than the mean each node runs the tasks that it can run.
func relativeSpeeds(m *model.Model) []float64 {
	speeds := make([]float64, len(m.Nodes))
	counts := make([]float64, len(m.Nodes))
	stride := 1 + len(m.Pending)/speedSample
	for k := 0; k < len(m.Pending); k += stride {
		i := m.Pending[k]
		for _, machine := range m.Tasks[i].Machines {
			j := m.Machines[machine].Node
			if time := m.Pair(i, j).Time; time > 0 {
				speeds[j] += m.Tasks[i].MeanTime / float64(time)
				counts[j]++
			}
		}
	}

	for j, count := range counts {
		switch {
		case count > 0:
			speeds[j] /= count
		case stride > 1: // the sample may have missed the node's tasks
			speeds[j] = 1
		}
	}
	return speeds
}

// assignToCheapest sends each task to its cheapest node. It returns what each task pays, the time that is asked of
// each of a node's slots, and the bound on the makespan that the prices prove.
func assignToCheapest(m *model.Model, prices []float64) (paid, demand []float64, bound float64) {
	supply := 0.0
	for j, price := range prices {
		supply += price * float64(m.Nodes[j].Slots)
	}

	paid = make([]float64, len(m.Tasks))
	demand = make([]float64, len(m.Nodes))
	for _, i := range m.Pending {
		cheapest := 0
		timeThere := 0.0
		paid[i] = math.Inf(1)
		for _, machine := range m.Tasks[i].Machines {
			j := m.Machines[machine].Node
			time := float64(m.Pair(i, j).Time)
			if time != model.None && time*prices[j] < paid[i] {
				cheapest = j
				timeThere = time
				paid[i] = time * prices[j]
			}
		}

		demand[cheapest] += timeThere / float64(m.Nodes[cheapest].Slots)
		if supply > 0 {
			bound += paid[i] / supply
		}
	}
	return paid, demand, bound
}
