// Package bound proves a lower bound on the objective of all plans that place the same tasks.
package bound

import "github.com/metasched/metasched/schedule/place/internal/model"

// margin scales a bound down, to allow for errors of rounding.
const margin = 1 - 1e-10

// Of returns the bound, given which tasks have a node.
func Of(m *model.Model, placed func(task int) bool) float64 {
	var tasks []*model.Task
	demand := make([]float64, m.Resources)
	for i := range m.Tasks {
		if !placed(i) {
			continue
		}
		tasks = append(tasks, &m.Tasks[i])
		for _, n := range m.Tasks[i].Needs {
			demand[n.Resource] += float64(n.Amount)
		}
	}

	if m.Balance {
		return balanceBound(m, demand)
	}
	return packingBound(m, tasks, demand)
}
