package place

import "github.com/metasched/metasched/schedule/internal/items"

// score sets the NodesUsed and the Objective of a plan that has been carried out, and whose Penalty is known.
func (c *checker) score() {
	p, plan, o := c.problem, c.plan, &c.problem.Objective
	hasTask := make([]bool, len(p.Nodes))
	for i, j := range plan.Assignment {
		if j != items.None && !p.Tasks[i].Daemon {
			hasTask[j] = true
		}
	}

	for j := range p.Nodes {
		if n := &p.Nodes[j]; hasTask[j] || n.hasOtherLoad() {
			plan.NodesUsed++
			plan.Objective += o.nodeCost(n)
		}
	}
	if o.Balance {
		plan.Objective += c.imbalance()
	}
	plan.Objective += o.MovePrice * float64(len(plan.Moves))
	plan.Objective += o.MoveSizePrice * float64(c.moveSize)
	plan.Objective += o.PenaltyPrice * plan.Penalty
}

// imbalance returns the objective that [Objective.Balance] describes.
func (c *checker) imbalance() (sum float64) {
	resources := make([]utilisation, len(c.index.resources))
	var cards utilisation
	for j := range c.problem.Nodes {
		n := &c.problem.Nodes[j]
		for r, name := range c.index.resources {
			resources[r].addNode(n.Capacity[name], c.free[j][r])
		}

		freeShares := 0
		for _, free := range c.freeCards[j] {
			freeShares += max(free, 0)
		}
		cards.addNode(int64(wholeCard*len(n.Devices)), int64(freeShares))
	}

	for _, u := range resources {
		sum += u.meanSquare()
	}
	return sum + cards.meanSquare()
}

// A utilisation sums up how one resource is used over the nodes.
type utilisation struct {
	capacity float64
	squares  float64 // the sum of load² / capacity
}

func (u *utilisation) addNode(capacity, free int64) {
	if capacity > 0 {
		load := float64(capacity - free)
		u.capacity += float64(capacity)
		u.squares += load * load / float64(capacity)
	}
}

// meanSquare returns the mean square of the nodes' utilisation, weighted by capacity.
func (u *utilisation) meanSquare() float64 { return u.squares / max(u.capacity, 1) }
