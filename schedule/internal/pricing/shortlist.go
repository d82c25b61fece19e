package pricing

import (
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/internal/model"
	"github.com/metasched/metasched/schedule/internal/timing"
)

// A shortlister applies a selection to one task after another.
type shortlister struct {
	pricer
	selection selection
	estimate  Estimate
	typical   float64

	// Scratch. Every list of nodes that a method returns is a prefix of nodes.
	nodes []int
	keys  []float64
}

func newShortlister(r *relaxation, sel selection) *shortlister {
	return &shortlister{
		pricer:    newPricer(r),
		selection: sel,
		estimate:  r.estimate(),
		typical:   r.typical,
		nodes:     make([]int, r.model.Nodes),
		keys:      make([]float64, r.model.Nodes),
	}
}

// shortlist returns the nodes of task i that the selection lists, in no order. It must follow
// [pricer.price], and takes the least that the task pays.
func (s *shortlister) shortlist(i int, row *model.Row, cheapest float64) []int {
	if !s.selection.forSearch {
		return s.cheapNodes(i, cheapest, 1)
	}
	if s.model.HasCosts {
		for j, ready := range s.ready {
			s.pays[j] += s.estimate.Overshoot(min(ready+row.Times[j], timing.MaxCost))
		}
		cheapest = minOf(s.pays)
	}

	// The tasks that pay most decide the makespan, so they get more choice.
	scale := clamp(cheapest/s.typical/expensiveTask, 1, maxListScale)
	nodes := s.cheapNodes(i, cheapest, scale)
	s.diversify(i, nodes, row, cheapest)
	nodes = s.addShorter(i, nodes, row, cheapest)
	if s.cutoff < s.deadline {
		nodes = s.addLate(i, nodes, row, cheapest, int(scale*float64(s.selection.late)))
	}
	return nodes
}

// cheapNodes returns the nodes on which task i pays least: scale times as many as the selection says.
func (s *shortlister) cheapNodes(i int, cheapest, scale float64) []int {
	sel := &s.selection
	nodes := s.within(min(cheapest*(1+sel.relative)+sel.absolute, math.MaxFloat64))
	count := int(scale * float64(sel.maxPairs))
	if minCount := int(scale * float64(sel.minPairs)); len(nodes) < minCount {
		nodes = s.within(math.MaxFloat64)
		count = minCount
	}
	if len(nodes) <= count {
		return nodes
	}

	// The ranking overwrites the front of nodes, which the loop has already read.
	const minJitterBase = 1e-9 // so that ties are broken even where a task pays nothing
	best := ranking{nodes: nodes[:0:count], keys: s.keys}
	jitter := sel.jitter * (cheapest + minJitterBase)
	for _, j := range nodes {
		if key := s.pays[j] + jitter*noise(i, j); best.admits(key) {
			best.insert(j, key)
		}
	}
	return nodes[:count]
}

// within returns the nodes on which the task pays at most the limit.
func (s *shortlister) within(limit float64) []int {
	nodes := s.nodes
	count := 0
	for j, pays := range s.pays {
		nodes[count] = j // stored in any case, so that the loop needs no branch
		if pays <= limit {
			count++
		}
	}
	return nodes[:count]
}

// jittered returns what task i pays on node j, perturbed to break ties.
func (s *shortlister) jittered(i, j int, cheapest float64) float64 {
	return s.pays[j] + s.selection.jitter*cheapest*noise(i, j)
}

// diversify gives the last entry of a full list to another type of node, if the task takes the same time
// on all nodes of the list. Work could not pass between types of node otherwise.
func (s *shortlister) diversify(i int, nodes []int, row *model.Row, cheapest float64) {
	if len(nodes) < s.selection.maxPairs {
		return
	}
	listedTime := row.Times[nodes[0]]
	if slices.ContainsFunc(nodes, func(j int) bool { return row.Times[j] != listedTime }) {
		return
	}

	lowest := cheapest + s.selection.absolute
	for j := range s.pays {
		if key := s.jittered(i, j, cheapest); key < lowest && row.Times[j] != listedTime {
			nodes[len(nodes)-1] = j
			lowest = key
		}
	}
}

// addShorter gives a task whose cheap pairs are all long some shorter ones: the cheapest of each
// class of times, from the longest down. Slots cannot hold as many long pairs as the prices assume.
func (s *shortlister) addShorter(i int, nodes []int, row *model.Row, cheapest float64) []int {
	shortest := infinity
	for _, j := range nodes {
		shortest = min(shortest, row.Times[j])
	}
	if shortest < longShare*s.estimate.Makespan {
		return nodes
	}

	// The bits of a float grow as its logarithm does, so this makes two classes of each doubling.
	const classes, classBits = 16, 51
	type classBest struct {
		found bool
		node  int
		key   float64
	}
	var bests [classes]classBest
	for j, t := range row.Times {
		if t < shortest && s.pays[j] < infinity {
			class := min((math.Float64bits(shortest)-math.Float64bits(t))>>classBits, classes-1)
			best := &bests[class]
			if key := s.jittered(i, j, cheapest); !best.found || key < best.key {
				*best = classBest{found: true, node: j, key: key}
			}
		}
	}

	limit := len(nodes) + s.selection.shorter
	for _, best := range bests {
		if best.found && len(nodes) < limit {
			nodes = append(nodes, best.node)
		}
	}
	return nodes
}

// addLate adds up to count pairs past the cutoff, since the best plan may end after it. Prices are not
// balanced for such pairs, so one that looks cheaper than the cheapest gains nothing by that.
func (s *shortlister) addLate(i int, nodes []int, row *model.Row, cheapest float64, count int) []int {
	from := len(nodes)
	end := min(from+count, len(s.nodes))
	best := ranking{nodes: s.nodes[from:from:end], keys: s.keys}
	perPay := 1 / max(s.typical, cheapest)
	perTime := 1 / max(s.cutoff, s.estimate.Makespan, 1)

	for j, t := range row.Times {
		finish := s.ready[j] + t
		lateness := lateWeight * max(finish*perTime-1, 0)
		if lateness > maxLateReducedCost {
			continue
		}
		onlyCutOff := s.pays[j] == infinity && finish <= s.deadline && row.Costs[j] <= s.maxCost
		if !onlyCutOff {
			continue
		}

		pays := s.prices.Pays(Pair{Node: j, Time: t, Cost: row.Costs[j]}, s.model.Needs(i))
		reducedCost := max(pays-cheapest, 0) * perPay
		if key := reducedCost + lateness + lateJitter*noise(i, j); key <= maxLateReducedCost && best.admits(key) {
			best.insert(j, key)
		}
	}
	return s.nodes[:from+len(best.nodes)]
}
