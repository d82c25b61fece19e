// Package bound proves a lower bound on the objective of all plans that place the same tasks.
package bound

import (
	"cmp"
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// margin allows for errors of rounding.
const margin = 1 - 1e-10

// Of returns the bound, given which tasks have a node.
func Of(m *model.Model, placed func(task int) bool) float64 {
	var tasks []*model.Task
	demand := make([]float64, m.Resources)
	for i := range m.Tasks {
		if placed(i) {
			tasks = append(tasks, &m.Tasks[i])
			for _, n := range m.Tasks[i].Needs {
				demand[n.Resource] += float64(n.Amount)
			}
		}
	}
	if m.Balance {
		return balance(m, demand)
	}

	busy, others, costs := 0.0, []*model.Node(nil), []float64(nil)
	for j := range m.Nodes {
		n := &m.Nodes[j]
		if !n.AlwaysInUse {
			others, costs = append(others, n), append(costs, n.Cost)
			continue
		}
		busy += n.Cost
		for r, free := range n.Free {
			demand[r] -= float64(max(free, 0)) / margin
		}
	}
	if len(others) == 0 {
		return busy
	}
	// Both the cost of the other nodes and their number have a bound, and the cheapest so many cost at least as much as they do.
	cost, count := beyondMoves(m), clique(m, tasks)-(len(m.Nodes)-len(others))
	for r, amount := range demand {
		cost = max(cost, cover(others, r, amount, func(n *model.Node) float64 { return n.Cost })*margin)
		count = max(count, int(math.Ceil(cover(others, r, amount, func(*model.Node) float64 { return 1 })*margin)))
	}
	slices.Sort(costs)
	if costs[0] == costs[len(costs)-1] && costs[0] > 0 {
		count = max(count, int(math.Ceil(cost/costs[0]*margin)))
	}
	cheapest := 0.0
	for _, c := range costs[:min(max(count, 0), len(costs))] {
		cheapest += c
	}
	return busy + max(cost, cheapest)
}

// cover returns the least cost of nodes, or of parts of them, that have so much of a resource free.
func cover(nodes []*model.Node, r int, amount float64, cost func(*model.Node) float64) (sum float64) {
	if amount <= 0 {
		return 0
	}
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(n *model.Node) bool { return n.Free[r] <= 0 })
	slices.SortFunc(nodes, func(a, b *model.Node) int { return cmp.Compare(cost(a)/float64(a.Free[r]), cost(b)/float64(b.Free[r])) })
	for k := 0; k < len(nodes) && amount > 0; k++ {
		free := float64(nodes[k].Free[r])
		sum, amount = sum+cost(nodes[k])*min(amount/free, 1), amount-free
	}
	return sum
}

// beyondMoves returns the cost of the tasks' homes, less the most that the moves can save, were a node divisible.
func beyondMoves(m *model.Model) (cost float64) {
	tasks := map[int]float64{}
	var homes []int
	for _, t := range m.Tasks {
		if t.Current != model.None && !m.Nodes[t.Current].AlwaysInUse {
			if tasks[t.Current]++; tasks[t.Current] == 1 {
				homes = append(homes, t.Current)
			}
		}
	}
	slices.SortFunc(homes, func(a, b int) int { return cmp.Compare(m.Nodes[b].Cost/tasks[b], m.Nodes[a].Cost/tasks[a]) })
	moves := float64(m.MaxMoves)
	for _, j := range homes {
		made := min(moves, tasks[j])
		if tasks[j] > float64(m.MaxMoves) || m.MovePrice*tasks[j] >= m.Nodes[j].Cost {
			made = 0
		}
		cost, moves = cost+m.Nodes[j].Cost*(1-made/tasks[j]), moves-made
	}
	return cost * margin
}

// clique returns the size of a set of tasks no two of which fit one node, found greedily among the largest.
func clique(m *model.Model, tasks []*model.Task) (size int) {
	const mostTasks = 2000
	most := make([]int64, m.Resources)
	for _, n := range m.Nodes {
		for r, free := range n.Free {
			most[r] = max(most[r], free)
		}
	}
	tasks = slices.Clone(tasks)
	slices.SortStableFunc(tasks, func(a, b *model.Task) int { return cmp.Compare(b.Size, a.Size) })
	var members []*model.Task
	room := make([]int64, m.Resources)
	for _, t := range tasks[:min(len(tasks), mostTasks)] {
		copy(room, most)
		for _, n := range t.Needs {
			room[n.Resource] -= n.Amount
		}
		if !slices.ContainsFunc(members, func(other *model.Task) bool { return model.Fits(other.Needs, room) }) {
			members = append(members, t)
		}
	}
	return len(members)
}

// balance pours each resource's demand into the nodes that are least full, up to one level.
func balance(m *model.Model, demand []float64) (sum float64) {
	type vessel struct{ capacity, level float64 }
	for r, amount := range demand {
		var vessels []vessel
		for _, n := range m.Nodes {
			if capacity := float64(n.Capacity[r]); capacity > 0 {
				vessels = append(vessels, vessel{capacity, float64(n.Capacity[r]-n.Free[r]) / capacity})
			}
		}
		slices.SortFunc(vessels, func(a, b vessel) int { return cmp.Compare(a.level, b.level) })
		level, width := 0.0, 0.0
		for k, v := range vessels {
			width, amount = width+v.capacity, amount+v.capacity*v.level
			if level = amount / width; k+1 < len(vessels) && level <= vessels[k+1].level {
				break
			}
		}
		for _, v := range vessels {
			sum += v.capacity * max(level, v.level) * max(level, v.level) / m.Capacity[r]
		}
	}
	return sum * margin
}
