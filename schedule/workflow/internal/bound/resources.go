package bound

import (
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/calendar"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// A load is the time for which a task would keep a resource busy, if it could use all of the resource.
type load struct {
	task int
	time float64
}

// A resource is something that does one load at a time, and none in the breaks of its calendar.
type resource struct {
	loads    []load
	calendar *calendar.Calendar
}

// sharedLoads returns two resources for each shared one. One has each task's least work over the capacity. The other
// has the tasks that need over half of the capacity, no two of which can overlap.
func sharedLoads(m *model.Model) []resource {
	work := make([]resource, len(m.Shared))
	for r := range work {
		work[r].calendar = m.SharedCalendar(r)
	}
	exclusive := slices.Clone(work)

	for _, i := range m.Pending {
		t := &m.Tasks[i]
		for _, need := range t.Shared {
			r := need.Resource
			capacity := m.Shared[r]
			work[r].loads = append(work[r].loads, load{task: i, time: leastWork(t, need) / float64(capacity)})
			if need.Amount > capacity/2 {
				exclusive[r].loads = append(exclusive[r].loads, load{task: i, time: float64(t.MinTime)})
			}
		}
	}
	return slices.Concat(work, exclusive)
}

// leastWork returns the least product of time and amount, over a task's modes, for one of its shared needs.
func leastWork(t *model.Task, need model.Need) float64 {
	if t.Modes == nil {
		return float64(t.MinTime) * float64(need.Amount)
	}
	least := math.Inf(1)
	for _, mode := range t.Modes {
		least = min(least, float64(mode.MinTime)*float64(model.AmountOf(mode.Shared, need.Resource)))
	}
	return least
}

// nodeLoads returns a resource for each node, with the tasks that can run nowhere else.
func nodeLoads(m *model.Model) []resource {
	nodes := make([]resource, len(m.Nodes))
	for j := range nodes {
		nodes[j].calendar = m.Nodes[j].OwnCalendar()
	}
	for _, i := range m.Pending {
		if t := &m.Tasks[i]; t.Choices == 1 {
			j := onlyNode(m, i)
			time := float64(t.MinTime) / float64(m.Nodes[j].Slots)
			nodes[j].loads = append(nodes[j].loads, load{task: i, time: time})
		}
	}
	return nodes
}

// onlyNode returns the node of a task that can run on just one.
func onlyNode(m *model.Model, i int) int {
	machines := m.Tasks[i].Machines
	canRun := func(machine int) bool { return m.Pair(i, m.Machines[machine].Node).Time != model.None }
	machine := machines[slices.IndexFunc(machines, canRun)]
	return m.Machines[machine].Node
}

// clusterLoads treats all nodes as one, and returns each of their resources, and one for their slots.
// Whatever price each node's time has, a task uses up at least what it would pay on its cheapest node, out of the
// value of all that the nodes supply.
func clusterLoads(m *model.Model) []resource {
	prices, paid := balancePrices(m)

	slotResource := len(m.Nodes[0].Capacity) // the slots count as one more resource
	supply := make([]float64, slotResource+1)
	for j, price := range prices {
		supply[slotResource] += price * float64(m.Nodes[j].Slots)
		for r, amount := range m.Nodes[j].Capacity {
			supply[r] += price * float64(amount)
		}
	}

	cluster := slices.Repeat([]resource{{calendar: commonCalendar(m)}}, len(supply))
	add := func(i, r int, amount int64) {
		if supply[r] > 0 {
			cluster[r].loads = append(cluster[r].loads, load{task: i, time: paid[i] * float64(amount) / supply[r]})
		}
	}
	for _, i := range m.Pending {
		add(i, slotResource, 1)
		for _, need := range m.Tasks[i].Own {
			add(i, need.Resource, need.Amount)
		}
	}
	return cluster
}

// commonCalendar returns the calendar of the nodes if they all have the same, and otherwise nil.
func commonCalendar(m *model.Model) *calendar.Calendar {
	first := m.Nodes[0].OwnCalendar()
	for j := range m.Nodes {
		if m.Nodes[j].OwnCalendar() != first {
			return nil
		}
	}
	return first
}
