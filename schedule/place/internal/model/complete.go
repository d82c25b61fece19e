package model

// Complete works out the totals, the unplaceable tasks, the sizes and the units.
func (m *Model) Complete() {
	m.sumSupply()
	m.markUnplaceable()
	m.sumDemand()
	m.sizeTasks()
	m.groupUnits()
	m.sortUnits()
}

func (m *Model) sumSupply() {
	m.Capacity = make([]float64, m.Resources)
	m.Supply = make([]float64, m.Resources)
	for j := range m.Nodes {
		for r, free := range m.Nodes[j].Free {
			m.Capacity[r] += float64(m.Nodes[j].Capacity[r])
			m.Supply[r] += float64(max(free, 0))
		}
	}
}

func (m *Model) markUnplaceable() {
	start := 0 // a node that could hold the previous task, and so may well hold this one
	for i := range m.Tasks {
		if !m.Tasks[i].IsNew() {
			continue
		}
		if j := m.findNodeFor(i, start); j != None {
			start = j
		} else {
			m.Tasks[i].Unplaceable = true
		}
	}
}

// findNodeFor returns a node that could hold a task, or None. It goes round the nodes from start.
func (m *Model) findNodeFor(task, start int) int {
	for k := range m.Nodes {
		if j := (start + k) % len(m.Nodes); m.CouldHold(task, j) {
			return j
		}
	}
	return None
}

func (m *Model) sumDemand() {
	m.Demand = make([]float64, m.Resources)
	for i := range m.Tasks {
		if m.Tasks[i].Unplaceable {
			continue
		}
		for _, n := range m.Tasks[i].Needs {
			m.Demand[n.Resource] += float64(n.Amount)
		}
	}
}

func (m *Model) sizeTasks() {
	for i := range m.Tasks {
		for _, n := range m.Tasks[i].Needs {
			m.Tasks[i].Size += float64(n.Amount) * m.Weight(n.Resource)
		}
	}
}

// Weight returns what an amount of 1 of a resource adds to a task's size.
func (m *Model) Weight(r int) float64 {
	supply := max(m.Supply[r], 1)
	scarcity := m.Demand[r] / supply
	return scarcity / supply
}
