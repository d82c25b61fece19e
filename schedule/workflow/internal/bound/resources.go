package bound

import (
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// A load is the time for which a task would keep a resource busy, if it could use all of the resource.
type load struct {
	task int
	time float64
}

// sharedLoads returns two lists for each shared resource. One has each task's work over the capacity. The other has
// the tasks that need over half of the capacity, no two of which can overlap.
func sharedLoads(m *model.Model) [][]load {
	work := make([][]load, len(m.Shared))
	exclusive := make([][]load, len(m.Shared))
	for _, i := range m.Pending {
		time := float64(m.Tasks[i].MinTime)
		for _, need := range m.Tasks[i].Shared {
			r := need.Resource
			capacity := m.Shared[r]
			work[r] = append(work[r], load{task: i, time: time * float64(need.Amount) / float64(capacity)})
			if need.Amount > capacity/2 {
				exclusive[r] = append(exclusive[r], load{task: i, time: time})
			}
		}
	}
	return slices.Concat(work, exclusive)
}

// nodeLoads returns a list for each node, with the tasks that can run nowhere else.
func nodeLoads(m *model.Model) [][]load {
	loads := make([][]load, len(m.Nodes))
	for _, i := range m.Pending {
		if t := &m.Tasks[i]; t.Choices == 1 {
			j := onlyNode(m, i)
			loads[j] = append(loads[j], load{task: i, time: float64(t.MinTime) / float64(m.Nodes[j].Slots)})
		}
	}
	return loads
}

// onlyNode returns the node of a task that can run on just one.
func onlyNode(m *model.Model, i int) int {
	machines := m.Tasks[i].Machines
	canRun := func(machine int) bool { return m.Pair(i, m.Machines[machine].Node).Time != model.None }
	machine := machines[slices.IndexFunc(machines, canRun)]
	return m.Machines[machine].Node
}

// clusterLoads treats all nodes as one, and returns a list for each of their resources and one for their slots.
// Whatever price each node's time has, a task uses up at least what it would pay on its cheapest node, out of the
// value of all that the nodes supply.
func clusterLoads(m *model.Model) [][]load {
	prices, paid := balancePrices(m)

	slotResource := len(m.Nodes[0].Capacity) // the slots count as one more resource
	supply := make([]float64, slotResource+1)
	for j, price := range prices {
		supply[slotResource] += price * float64(m.Nodes[j].Slots)
		for r, amount := range m.Nodes[j].Capacity {
			supply[r] += price * float64(amount)
		}
	}

	loads := make([][]load, len(supply))
	add := func(i, r int, amount int64) {
		if supply[r] > 0 {
			loads[r] = append(loads[r], load{task: i, time: paid[i] * float64(amount) / supply[r]})
		}
	}
	for _, i := range m.Pending {
		add(i, slotResource, 1)
		for _, need := range m.Tasks[i].Own {
			add(i, need.Resource, need.Amount)
		}
	}
	return loads
}
