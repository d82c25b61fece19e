package bound

import (
	"cmp"
	"slices"
)

// residents sums up the tasks that are on an optional node before the plan.
type residents struct {
	node               int
	tasks, size, price float64
}

// payForMoves pays, for each optional node that has tasks, the lesser of its cost and the price of emptying it. It
// returns the residents of those nodes.
func (c *covering) payForMoves() []residents {
	m := c.model
	byNode := make([]residents, len(m.Nodes))
	for i := range m.Tasks {
		if t := &m.Tasks[i]; !t.IsNew() && !c.certain[t.Current] && !c.mustLeave(t) {
			on := &byNode[t.Current]
			on.node = t.Current
			on.tasks++
			on.size += float64(t.MoveSize)
			on.price += m.PriceOfMove(t)
		}
	}

	byNode = slices.DeleteFunc(byNode, func(on residents) bool { return on.tasks == 0 })
	for _, on := range byNode {
		part := min(on.price, c.costs[on.node])
		c.paid += part
		c.costs[on.node] -= part
	}
	return byNode
}

// costAfterMoves returns what the optional nodes that have tasks now must still cost, within each limit on moves.
func (c *covering) costAfterMoves(nodes []residents) float64 {
	m := c.model
	moves, size := float64(m.MaxMoves), float64(m.MaxMoveSize)
	for i := range m.Tasks {
		if t := &m.Tasks[i]; c.mustLeave(t) {
			moves--
			size -= float64(t.MoveSize)
		}
	}

	kept := 0.0
	var emptiable []residents
	for _, on := range nodes {
		if on.tasks > moves || on.size > size {
			kept += c.costs[on.node]
		} else {
			emptiable = append(emptiable, on)
		}
	}
	byMoves := c.costWithin(emptiable, moves, func(on residents) float64 { return on.tasks })
	bySize := c.costWithin(emptiable, size, func(on residents) float64 { return on.size })
	return (kept + max(byMoves, bySize)) * margin
}

// costWithin returns the cost of some nodes, less the most that a budget could save if emptying a part of a node saved
// that part of its cost.
func (c *covering) costWithin(nodes []residents, budget float64, effort func(residents) float64) (cost float64) {
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(on residents) bool { return effort(on) == 0 })
	saving := func(on residents) float64 { return c.costs[on.node] / effort(on) }
	slices.SortFunc(nodes, func(a, b residents) int { return cmp.Compare(saving(b), saving(a)) })

	for _, on := range nodes {
		spent := min(budget, effort(on))
		cost += c.costs[on.node] * (1 - spent/effort(on))
		budget -= spent
	}
	return cost
}
