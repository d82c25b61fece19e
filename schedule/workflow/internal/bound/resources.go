package bound

import (
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// sharedLoads has two entries for each shared resource: its work over its capacity, and the
// tasks that need over half of it, no two of which can overlap.
func sharedLoads(m *model.Model) [][]load {
	loads := make([][]load, 2*len(m.Shared))
	for _, i := range m.Pending {
		time := float64(m.Tasks[i].MinTime)
		for _, n := range m.Tasks[i].Shared {
			r, capacity := 2*n.Resource, m.Shared[n.Resource]
			if loads[r] = append(loads[r], load{i, time * float64(n.Amount) / float64(capacity)}); n.Amount > capacity/2 {
				loads[r+1] = append(loads[r+1], load{i, time})
			}
		}
	}
	return loads
}

// nodeLoads has, for each node, the tasks that can run nowhere else.
func nodeLoads(m *model.Model) [][]load {
	loads := make([][]load, len(m.Nodes))
	for _, i := range m.Pending {
		if t := &m.Tasks[i]; t.Choices == 1 {
			machine := t.Machines[slices.IndexFunc(t.Machines, func(machine int) bool { return m.Pair(i, m.Machines[machine].Node).Time != model.None })]
			j := m.Machines[machine].Node
			loads[j] = append(loads[j], load{i, float64(t.MinTime) / float64(m.Nodes[j].Slots)})
		}
	}
	return loads
}

// clusterLoads takes all nodes as one, for their slots and for each of their resources. Given any price for each
// node's time, a task takes at least its cheapest node's share of what all nodes offer.
func clusterLoads(m *model.Model) [][]load {
	prices, paid := balancePrices(m)
	resources := len(m.Nodes[0].Capacity)
	loads, supply := make([][]load, resources+1), make([]float64, resources+1)
	for j, price := range prices {
		supply[resources] += price * float64(m.Nodes[j].Slots)
		for r, amount := range m.Nodes[j].Capacity {
			supply[r] += price * float64(amount)
		}
	}
	add := func(i, r int, amount int64) {
		if supply[r] > 0 {
			loads[r] = append(loads[r], load{i, paid[i] * float64(amount) / supply[r]})
		}
	}
	for _, i := range m.Pending {
		add(i, resources, 1)
		for _, n := range m.Tasks[i].Own {
			add(i, n.Resource, n.Amount)
		}
	}
	return loads
}

// balancePrices returns a price for each node's time, and what each task pays on its cheapest. Prices begin
// at the nodes' speeds. Where that is cheap, subgradient steps then raise those of the nodes in most demand.
func balancePrices(m *model.Model) (best, paid []float64) {
	const work, maxSteps, sample = 2e5, 60, 1000
	prices, usable := make([]float64, len(m.Nodes)), make([]float64, len(m.Nodes))
	for k := 0; k < len(m.Pending); k += 1 + len(m.Pending)/sample {
		t := &m.Tasks[m.Pending[k]]
		for _, machine := range t.Machines {
			j := m.Machines[machine].Node
			if time := m.Pair(m.Pending[k], j).Time; time > 0 {
				prices[j], usable[j] = prices[j]+t.MeanTime/float64(time), usable[j]+1
			}
		}
	}
	for j := range prices {
		if prices[j] /= max(usable[j], 1); usable[j] == 0 && len(m.Pending) >= sample {
			prices[j] = 1
		}
	}

	maxLoad := -1.0
	for step := range 1 + min(int(work/float64(len(m.Machines))/float64(len(m.Tasks)+1)), maxSteps) {
		payments, demand, load := pay(m, prices)
		if load > maxLoad {
			best, paid, maxLoad = slices.Clone(prices), payments, load
		}
		for j := range prices {
			if load > 0 {
				prices[j] *= math.Exp(min(demand[j]/load-1, 1) * 0.3 * math.Pow(0.92, float64(step)))
			}
		}
	}
	return best, paid
}

// pay sends each task to its cheapest node. It returns what each pays, the time that is asked of each
// node's slots, and the makespan that the prices prove.
func pay(m *model.Model, prices []float64) (paid, demand []float64, load float64) {
	paid, demand = make([]float64, len(m.Tasks)), make([]float64, len(m.Nodes))
	supply := 0.0
	for j, price := range prices {
		supply += price * float64(m.Nodes[j].Slots)
	}
	for _, i := range m.Pending {
		cheapest, there := 0, 0.0
		paid[i] = math.Inf(1)
		for _, machine := range m.Tasks[i].Machines {
			j := m.Machines[machine].Node
			if time := float64(m.Pair(i, j).Time); time >= 0 && time*prices[j] < paid[i] {
				cheapest, there, paid[i] = j, time, time*prices[j]
			}
		}
		if demand[cheapest] += there / float64(m.Nodes[cheapest].Slots); supply > 0 {
			load += paid[i] / supply
		}
	}
	return paid, demand, load
}
