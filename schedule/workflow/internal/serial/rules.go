package serial

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// A Rule makes a schedule greedily.
type Rule func() *model.Schedule

// A ranking gives each task a rank. Tasks of higher rank are placed first.
type ranking func(*model.Model) []float64

// HEFT is the rule of Topcuoglu, Hariri and Wu: tasks go by falling upward rank, each where it finishes first.
func (g *Generator) HEFT() *model.Schedule { return g.byRank(UpwardRanks(g.model), math.Inf(1)) }

// NoisyHEFT is HEFT with the given time weight, and with ranks from times that each have a log-normal factor. The noise
// is the standard deviation of the factor's logarithm.
func (g *Generator) NoisyHEFT(rng *rand.Rand, noise, timeWeight float64) *model.Schedule {
	m := g.model
	time := func(i int) float64 { return m.Tasks[i].MeanTime * math.Exp(noise*rng.NormFloat64()) }
	return g.byRank(ranksFromTimes(m, make([]float64, len(m.Tasks)), time), timeWeight)
}

// UrgentFirst is HEFT for limits. The tasks that have a deadline, or whose nodes all close for good, go first with
// their ancestors, in the order in which they have to start.
func (g *Generator) UrgentFirst() *model.Schedule {
	return g.byRank(urgencyRanks(g.model), math.Inf(1))
}

// Assigned takes the tasks in HEFT's order, and keeps each on its given node, unless that is None.
func (g *Generator) Assigned(nodes []int) *model.Schedule {
	s := g.model.NewSchedule()
	sortByRank(s.List, UpwardRanks(g.model))
	for k, i := range s.List {
		if nodes[i] != model.None {
			s.Machine[i] = g.model.Nodes[nodes[i]].MachineOf(k)
		}
	}
	g.Generate(s)
	return s
}

// Rules returns the rules other than HEFT that suit the model, the most promising first.
func (g *Generator) Rules(heft *model.Schedule) []Rule {
	m := g.model
	var rules []Rule
	if m.HasSetups() {
		rules = append(rules, g.inBatches)
	}

	if m.HasModes() {
		rules = append(rules, g.inDefaultModes)
	}

	rankings := rankingsFor(m, heft)
	for _, timeWeight := range g.timeWeights() {
		for _, ranks := range rankings {
			rules = append(rules, func() *model.Schedule { return g.byRank(ranks(m), timeWeight) })
		}
	}

	if m.Transfers {
		rules = append(rules, g.onOneNode)
	}
	return append(rules, g.fromTheEnd)
}

// rankingsFor returns a ranking for each term of the objective that HEFT ignores, and for the limits.
func rankingsFor(m *model.Model, heft *model.Schedule) []ranking {
	w := m.Weights
	var rankings []ranking
	if m.HasDeadlines() {
		rankings = append(rankings, func(m *model.Model) []float64 { return limitRanks(m, float64(heft.Makespan)) })
	}
	if w.Due {
		rankings = append(rankings, func(m *model.Model) []float64 { return dueRanks(m, float64(heft.Makespan)) })
	}
	if w.Response > 0 {
		rankings = append(rankings, responseRanks)
	}
	if w.Priced { // without prices, upward ranks would give HEFT's schedule again
		rankings = append(rankings, UpwardRanks)
	}
	return rankings
}

// timeWeights returns the time weights that are worth trying. A task that is not critical should pay less for time
// than the objective does.
func (g *Generator) timeWeights() []float64 {
	full := g.TimeWeight
	if !g.model.Weights.Priced {
		return []float64{full}
	}
	return []float64{full / 16, full, full / 256, full / 4, full / 64, 0}
}

// byRank places the tasks by falling rank, with the given time weight.
func (g *Generator) byRank(ranks []float64, timeWeight float64) *model.Schedule {
	s := g.model.NewSchedule()
	sortByRank(s.List, ranks)

	usual := g.TimeWeight
	g.TimeWeight = timeWeight
	g.Generate(s)
	g.TimeWeight = usual
	return s
}

// inDefaultModes is HEFT with light modes. HEFT's own are the fastest, whatever they take from other tasks.
func (g *Generator) inDefaultModes() *model.Schedule {
	s := g.model.NewSchedule()
	copy(s.Mode, g.layout.defaultModes)
	sortByRank(s.List, UpwardRanks(g.model))
	g.Generate(s)
	return s
}

// fromTheEnd is HEFT with time reversed. It keeps the parents of a task together, as HEFT does its children.
func (g *Generator) fromTheEnd() *model.Schedule {
	s := g.model.NewSchedule()
	slices.Reverse(s.List)
	sortByRank(s.List, downwardRanks(g.model))
	g.generateReversed(s)
	return s
}

// onOneNode keeps all the tasks that it can on the node that gets most work done, so that no data has to pass.
func (g *Generator) onOneNode() *model.Schedule {
	best := 0
	highest := 0.0
	for j := range g.model.Nodes {
		if rate := throughput(g.model, j); rate > highest {
			best = j
			highest = rate
		}
	}
	return g.Assigned(slices.Repeat([]int{best}, len(g.model.Tasks)))
}

// throughput estimates from a sample of the tasks how much work node j gets done, for comparison with other nodes.
func throughput(m *model.Model, j int) float64 {
	const sample = 1000
	stride := 1 + len(m.Pending)/sample

	rate := 0.0
	for k := 0; k < len(m.Pending); k += stride {
		i := m.Pending[k]
		if time := m.Pair(i, j).Time; time > 0 {
			rate += m.Tasks[i].MeanTime / float64(time) * float64(m.Nodes[j].Slots)
		}
	}
	return rate
}
