package model

import "github.com/metasched/metasched/schedule/internal/timing"

// WithMoveCost returns a model in which a task has an extra cost, given in seconds, on every node but the
// one that it could stay on. stay holds that node for each task, or None if the task may go anywhere for free.
func (m *Model) WithMoveCost(stay []int, seconds float64) *Model {
	charged := *m
	charged.HasCosts = true
	charged.stay = stay
	charged.moveCost = significant(seconds) * timing.Second
	return &charged
}

// MoveCosts returns what an assignment pays for its moves.
func (m *Model) MoveCosts(a Assignment) float64 {
	total := 0.0
	for i, j := range a.Node {
		total += m.moveCostOf(i, j)
	}
	return total
}

// moveCostOf returns what task i pays for going to node j, which may be None.
func (m *Model) moveCostOf(i, j int) float64 {
	couldStay := m.stay != nil && m.stay[i] != None
	if couldStay && j != None && j != m.stay[i] {
		return m.moveCost
	}
	return 0
}
