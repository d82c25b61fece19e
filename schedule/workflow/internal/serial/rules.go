package serial

import (
	"cmp"
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// HEFT is the rule of Topcuoglu, Hariri and Wu: tasks go by falling upward rank, each where it finishes first.
func (g *Generator) HEFT() *model.Schedule { return g.byRank(UpwardRanks(g.model), math.Inf(1)) }

// Rules returns the other rules that suit the model, the most promising first.
func (g *Generator) Rules(heft *model.Schedule) (rules []func() *model.Schedule) {
	m := g.model
	if slices.ContainsFunc(m.Nodes, func(n model.Node) bool { return !n.Setups.Empty() }) {
		rules = append(rules, g.byKind)
	}
	var orders []func(*model.Model) []float64
	if m.Weights.Due {
		orders = append(orders, func(m *model.Model) []float64 { return dueRanks(m, float64(heft.Makespan)) })
	}
	if m.Weights.Response > 0 {
		orders = append(orders, responseRanks)
	}
	if m.Weights.Priced { // or it would be HEFT again
		orders = append(orders, UpwardRanks)
	}
	for _, timeWeight := range g.timeWeights() {
		for _, ranks := range orders {
			rules = append(rules, func() *model.Schedule { return g.byRank(ranks(m), timeWeight) })
		}
	}
	if m.Transfers {
		rules = append(rules, g.onOneNode)
	}
	return append(rules, g.fromTheEnd)
}

// BeforeClosing is HEFT for nodes that become unavailable for good. The tasks that have no other go first, with their
// ancestors, by when they have to start.
func (g *Generator) BeforeClosing() *model.Schedule {
	m, last := g.model, int64(0)
	closes := make([]int64, len(m.Tasks))
	for _, i := range m.Pending {
		for _, machine := range m.Tasks[i].Machines {
			if j := m.Machines[machine].Node; m.Pair(i, j).Time != model.None {
				closes[i] = max(closes[i], m.Nodes[j].Calendar.Closes())
			}
		}
		if closes[i] < model.Horizon {
			last = max(last, closes[i])
		}
	}
	after := UpwardRanks(m)
	longest := slices.Max(after)
	for _, i := range m.Pending {
		if after[i] = 0; closes[i] < model.Horizon {
			after[i] = 2*longest + float64(last-closes[i])
		}
	}
	return g.byRank(upward(m, after), math.Inf(1))
}

// Assigned keeps tasks on given nodes, or None, and takes them in HEFT's order.
func (g *Generator) Assigned(nodes []int) *model.Schedule {
	s := g.model.NewSchedule()
	sortByRank(s.List, UpwardRanks(g.model))
	for k, i := range s.List {
		if nodes[i] != model.None {
			machines := g.model.Nodes[nodes[i]].Machines
			s.Machine[i] = machines[k%len(machines)]
		}
	}
	g.Generate(s)
	return s
}

// fromTheEnd is HEFT with time reversed, which keeps the parents of a task together as HEFT does its children.
func (g *Generator) fromTheEnd() *model.Schedule {
	s := g.model.NewSchedule()
	slices.Reverse(s.List)
	sortByRank(s.List, downwardRanks(g.model))
	g.reverse(s)
	return s
}

// timeWeights returns those worth trying. A task that is not critical should pay less than the objective does for time.
func (g *Generator) timeWeights() []float64 {
	if !g.model.Weights.Priced {
		return []float64{g.TimeWeight}
	}
	return []float64{g.TimeWeight / 16, g.TimeWeight, g.TimeWeight / 256, g.TimeWeight / 4, g.TimeWeight / 64, 0}
}

func (g *Generator) byRank(ranks []float64, timeWeight float64) *model.Schedule {
	s, usual := g.model.NewSchedule(), g.TimeWeight
	sortByRank(s.List, ranks)
	g.TimeWeight = timeWeight
	g.Generate(s)
	g.TimeWeight = usual
	return s
}

// onOneNode keeps all that it can on the node that gets most work done, where no data has to pass.
func (g *Generator) onOneNode() *model.Schedule {
	const sample = 1000
	m := g.model
	best, most := 0, 0.0
	for j := range m.Nodes {
		rate := 0.0
		for k := 0; k < len(m.Pending); k += 1 + len(m.Pending)/sample {
			if time := m.Pair(m.Pending[k], j).Time; time > 0 {
				rate += m.Tasks[m.Pending[k]].MeanTime / float64(time) * float64(m.Nodes[j].Slots)
			}
		}
		if rate > most {
			best, most = j, rate
		}
	}
	return g.Assigned(slices.Repeat([]int{best}, len(m.Tasks)))
}

// sortByRank puts the highest first. It keeps a list topological if no task outranks one that must come before it.
func sortByRank(list []int, ranks []float64) {
	place := make([]int, len(ranks))
	for k, i := range list {
		place[i] = k
	}
	slices.SortFunc(list, func(a, b int) int {
		if ranks[a] != ranks[b] {
			return cmp.Compare(ranks[b], ranks[a])
		}
		return place[a] - place[b]
	})
}
