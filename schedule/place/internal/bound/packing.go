package bound

import (
	"cmp"
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// packingBound bounds the cost of the nodes in use, for some tasks and their total demand. It overwrites demand.
func packingBound(m *model.Model, tasks []*model.Task, demand []float64) float64 {
	// The nodes that are always in use are paid for anyway, and take what they can of the demand.
	fixedCost := 0.0
	var optional []*model.Node
	for j := range m.Nodes {
		n := &m.Nodes[j]
		if !n.AlwaysInUse {
			optional = append(optional, n)
			continue
		}
		fixedCost += n.Cost
		for r, free := range n.Free {
			demand[r] -= float64(max(free, 0)) / margin
		}
	}
	if len(optional) == 0 {
		return fixedCost
	}

	// Both the cost and the number of the optional nodes in use have a bound.
	cost := costAfterMoves(m)
	count := conflictClique(m, tasks) - (len(m.Nodes) - len(optional))
	for r, amount := range demand {
		cost = max(cost, fractionalCover(optional, r, amount, nodeCost)*margin)
		count = max(count, roundUp(fractionalCover(optional, r, amount, unitCost)))
	}
	costs := sortedCosts(optional)
	if allEqual := costs[0] == costs[len(costs)-1]; allEqual && costs[0] > 0 {
		count = max(count, roundUp(cost/costs[0]))
	}

	// So many nodes cost at least as much as the cheapest so many.
	cheapest := 0.0
	for _, c := range costs[:min(max(count, 0), len(costs))] {
		cheapest += c
	}
	return fixedCost + max(cost, cheapest)
}

func nodeCost(n *model.Node) float64 { return n.Cost }
func unitCost(*model.Node) float64   { return 1 }

// roundUp turns a bound on a number of nodes into a whole number.
func roundUp(nodes float64) int { return int(math.Ceil(nodes * margin)) }

func sortedCosts(nodes []*model.Node) []float64 {
	costs := make([]float64, len(nodes))
	for k, n := range nodes {
		costs[k] = n.Cost
	}
	slices.Sort(costs)
	return costs
}

// fractionalCover returns the least cost of nodes, or of parts of them, that have an amount of a resource free.
func fractionalCover(nodes []*model.Node, r int, amount float64, cost func(*model.Node) float64) (sum float64) {
	if amount <= 0 {
		return 0
	}
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(n *model.Node) bool { return n.Free[r] <= 0 })
	slices.SortFunc(nodes, func(a, b *model.Node) int {
		return cmp.Compare(cost(a)/float64(a.Free[r]), cost(b)/float64(b.Free[r]))
	})

	for _, n := range nodes {
		free := float64(n.Free[r])
		sum += cost(n) * min(amount/free, 1)
		amount -= free
		if amount <= 0 {
			break
		}
	}
	return sum
}

// costAfterMoves returns the cost of the optional nodes that have tasks now, less the most that the moves could save if
// emptying a part of a node saved that part of its cost.
func costAfterMoves(m *model.Model) (cost float64) {
	tasksOn := map[int]float64{}
	var nodes []int
	for _, t := range m.Tasks {
		if t.IsNew() || m.Nodes[t.Current].AlwaysInUse {
			continue
		}
		if tasksOn[t.Current] == 0 {
			nodes = append(nodes, t.Current)
		}
		tasksOn[t.Current]++
	}
	savingPerMove := func(j int) float64 { return m.Nodes[j].Cost / tasksOn[j] }
	slices.SortFunc(nodes, func(a, b int) int { return cmp.Compare(savingPerMove(b), savingPerMove(a)) })

	movesLeft := float64(m.MaxMoves)
	for _, j := range nodes {
		canEmpty := tasksOn[j] <= float64(m.MaxMoves)
		pays := m.MovePrice*tasksOn[j] < m.Nodes[j].Cost
		moves := 0.0
		if canEmpty && pays {
			moves = min(movesLeft, tasksOn[j])
		}
		cost += m.Nodes[j].Cost * (1 - moves/tasksOn[j])
		movesLeft -= moves
	}
	return cost * margin
}

// conflictClique returns the size of a set of tasks no two of which fit one node, found greedily among the largest.
func conflictClique(m *model.Model, tasks []*model.Task) int {
	const mostTasks = 2000

	mostFree := make([]int64, m.Resources)
	for _, n := range m.Nodes {
		for r, free := range n.Free {
			mostFree[r] = max(mostFree[r], free)
		}
	}
	tasks = slices.Clone(tasks)
	slices.SortStableFunc(tasks, func(a, b *model.Task) int { return cmp.Compare(b.Size, a.Size) })

	var clique []*model.Task
	room := make([]int64, m.Resources) // the most that any node could have left beside a task
	for _, t := range tasks[:min(len(tasks), mostTasks)] {
		copy(room, mostFree)
		for _, n := range t.Needs {
			room[n.Resource] -= n.Amount
		}
		fitsBeside := func(other *model.Task) bool { return model.Fits(other.Needs, room) }
		if !slices.ContainsFunc(clique, fitsBeside) {
			clique = append(clique, t)
		}
	}
	return len(clique)
}
