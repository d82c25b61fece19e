package bound

import (
	"cmp"
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// A covering is the choice of the nodes to use, relaxed to a few conditions that every plan meets.
//
// It splits each node's cost into parts, and bounds each part by a condition of its own, as dual ascent does. What has
// been accounted for is paid, and each node keeps the rest of its cost.
type covering struct {
	*premises
	tasks []int     // that keep a node in use
	room  [][]int64 // by node and resource

	certain  []bool // by node: whether every plan uses it
	optional []int  // the other nodes that a plan may use
	costs    []float64
	paid     float64
}

// packingBound bounds the cost of the nodes in use, and the price of the moves that empty them.
func (p *premises) packingBound(tasks []int, room [][]int64) float64 {
	tasks = slices.DeleteFunc(tasks, func(i int) bool { return p.model.Tasks[i].Daemon })
	c := &covering{premises: p, tasks: tasks, room: room}
	c.sortNodes()
	if len(c.optional) == 0 {
		return c.paid
	}
	residents := c.payForMoves()

	nodes := max(c.nodesByVolume(c.optional, c.unmetDemand(tasks, nil)), c.conflictClique()-c.certainNodes())
	demands := p.domainDemands()
	bound := c.paid + c.boundRest(nodes, demands, residents)
	if paidMore := c.payForRestrictions(); paidMore {
		bound = max(bound, c.paid+c.boundRest(nodes, demands, residents))
	}
	return bound
}

// sortNodes finds the certain nodes and pays for them, and lists the optional ones.
func (c *covering) sortNodes() {
	m := c.model
	c.certain = make([]bool, len(m.Nodes))
	c.costs = make([]float64, len(m.Nodes))
	for _, i := range c.tasks {
		if t := &m.Tasks[i]; t.IsNew() && t.Pin != model.None {
			c.certain[t.Pin] = true
		}
	}
	for j := range m.Nodes {
		switch n := &m.Nodes[j]; {
		case n.AlwaysInUse || c.certain[j]:
			c.certain[j] = true
			c.paid += n.Cost
		case n.Drain && c.drained:
			c.costs[j] = math.Inf(1)
		default:
			c.optional = append(c.optional, j)
			c.costs[j] = n.Cost
		}
	}
}

func (c *covering) certainNodes() (count int) {
	for _, certain := range c.certain {
		if certain {
			count++
		}
	}
	return count
}

// boundRest bounds the costs that are not paid yet, given that at least so many optional nodes are in use.
func (c *covering) boundRest(nodes int, demands []domainDemand, residents []residents) float64 {
	cost := max(c.costAfterMoves(residents), c.costOfDomains(demands))
	for r, amount := range c.unmetDemand(c.tasks, nil) {
		cost = max(cost, c.fractionalCover(c.optional, r, amount, func(j int) float64 { return c.costs[j] })*margin)
	}

	costs := make([]float64, len(c.optional))
	for k, j := range c.optional {
		costs[k] = c.costs[j]
	}
	slices.Sort(costs)
	if allEqual := costs[0] == costs[len(costs)-1]; allEqual && costs[0] > 0 {
		nodes = max(nodes, roundUp(cost/costs[0]))
	}
	return max(cost, sumOfFirst(costs, nodes))
}

func sumOfFirst(costs []float64, count int) (sum float64) {
	for _, cost := range costs[:min(max(count, 0), len(costs))] {
		sum += cost
	}
	return sum
}

// roundUp turns a bound on a number of nodes into a whole number.
func roundUp(nodes float64) int { return int(math.Ceil(min(nodes, math.MaxInt32) * margin)) }

// unmetDemand returns what some tasks need beyond the room of the certain nodes that they may use. Nil means all.
func (c *covering) unmetDemand(tasks []int, usable []bool) []float64 {
	demand := totalDemand(c.model, tasks)
	for j, certain := range c.certain {
		if certain && (usable == nil || usable[j]) {
			for r, free := range c.room[j] {
				demand[r] -= float64(free) / margin
			}
		}
	}
	return demand
}

// nodesByVolume returns how many of some nodes it takes to meet a demand.
func (c *covering) nodesByVolume(nodes []int, demand []float64) (count int) {
	for r, amount := range demand {
		count = max(count, roundUp(c.fractionalCover(nodes, r, amount, func(int) float64 { return 1 })))
	}
	return count
}

// fractionalCover returns the least cost of nodes, or of parts of them, that have an amount of a resource free.
func (c *covering) fractionalCover(nodes []int, r int, amount float64, cost func(node int) float64) (sum float64) {
	if amount <= 0 {
		return 0
	}
	type offer struct{ room, unitCost float64 }
	offers := make([]offer, 0, len(nodes))
	for _, j := range nodes {
		if room := float64(c.room[j][r]); room > 0 {
			offers = append(offers, offer{room: room, unitCost: cost(j) / room})
		}
	}
	slices.SortFunc(offers, func(a, b offer) int { return cmp.Compare(a.unitCost, b.unitCost) })

	for _, o := range offers {
		sum += o.unitCost * min(amount, o.room)
		amount -= o.room
		if amount <= 0 {
			break
		}
	}
	return sum
}

// costOfDomains returns the most that one rule's domains cost, with the cheapest node of each.
func (c *covering) costOfDomains(demands []domainDemand) (most float64) {
	type pricedDomain struct {
		domain int32
		cost   float64
	}
	sorted := map[*model.Partition][]pricedDomain{}
	for _, demand := range demands {
		if sorted[demand.partition] == nil {
			var domains []pricedDomain
			for d, nodes := range demand.partition.Nodes {
				cheapest := slices.MinFunc(nodes, func(a, b int) int { return cmp.Compare(c.costs[a], c.costs[b]) })
				domains = append(domains, pricedDomain{int32(d), c.costs[cheapest]})
			}
			slices.SortFunc(domains, func(a, b pricedDomain) int { return cmp.Compare(a.cost, b.cost) })
			sorted[demand.partition] = domains
		}

		cost, missing := 0.0, demand.domains
		for _, d := range sorted[demand.partition] {
			if missing == 0 || math.IsInf(d.cost, 1) {
				break
			}
			if _, taken := demand.taken[d.domain]; !taken {
				cost += d.cost
				missing--
			}
		}
		most = max(most, cost)
	}
	return most
}

// conflictClique returns the size of a set of tasks no two of which fit one node, found greedily among the largest.
func (c *covering) conflictClique() int {
	const mostTasks = 2000

	m := c.model
	mostFree := make([]int64, m.Resources)
	for _, room := range c.room {
		for r, free := range room {
			mostFree[r] = max(mostFree[r], free)
		}
	}

	// Two tasks conflict only if one of them needs over half of some resource.
	isLarge := func(n model.Need) bool { return n.Amount > mostFree[n.Resource]/2 }
	if !slices.ContainsFunc(c.tasks, func(i int) bool { return slices.ContainsFunc(m.Tasks[i].Needs, isLarge) }) {
		return min(len(c.tasks), 1)
	}
	tasks := slices.Clone(c.tasks)
	slices.SortFunc(tasks, func(a, b int) int { return cmp.Or(cmp.Compare(m.Tasks[b].Size, m.Tasks[a].Size), a-b) })

	var clique []int
	room := make([]int64, m.Resources) // the most that any node could have left beside a task
	for _, i := range tasks[:min(len(tasks), mostTasks)] {
		copy(room, mostFree)
		for _, n := range m.Tasks[i].Needs {
			room[n.Resource] -= n.Amount
		}
		fitsBeside := func(other int) bool { return model.Fits(m.Tasks[other].Needs, room) }
		if !slices.ContainsFunc(clique, fitsBeside) {
			clique = append(clique, i)
		}
	}
	return len(clique)
}
