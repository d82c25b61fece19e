package pricing

import (
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/internal/model"
	"github.com/metasched/metasched/schedule/internal/timing"
)

// shortlist returns the nodes of task i that the selection lists, in no order. It must follow
// [picker.price], and takes the least that the task pays.
func (p *picker) shortlist(i int, row *model.Row, cheapest float64) []int {
	if !p.choice.forSearch {
		return p.cheap(i, cheapest, 1)
	}
	if p.model.HasCosts {
		for j, ready := range p.ready {
			p.pays[j] += p.aim.Overshoot(min(ready+row.Times[j], timing.MaxCost))
		}
		cheapest = least(p.pays)
	}
	// The tasks that pay most decide the makespan, so they get more choice.
	scale := min(max(cheapest/p.typical/dearTask, 1), mostScale)
	nodes := p.cheap(i, cheapest, scale)
	p.vary(i, nodes, row, cheapest)
	nodes = p.addShorter(i, nodes, row, cheapest)
	if p.cutoff < p.deadline {
		nodes = p.addLate(i, nodes, row, cheapest, int(scale*float64(p.choice.late)))
	}
	return nodes
}

// cheap returns the nodes on which task i pays least: so many times as many as the selection says.
func (p *picker) cheap(i int, cheapest, scale float64) []int {
	nodes, most := p.within(min(cheapest*(1+p.choice.relative)+p.choice.absolute, math.MaxFloat64)), int(scale*float64(p.choice.most))
	if fewest := int(scale * float64(p.choice.least)); len(nodes) < fewest {
		nodes, most = p.within(math.MaxFloat64), fewest
	}
	if len(nodes) <= most {
		return nodes
	}
	best, jitter := ranking{nodes[:0:most], p.keys}, p.choice.jitter*(cheapest+1e-9)
	for _, j := range nodes {
		if key := p.pays[j] + jitter*scatter(i, j); best.admits(key) {
			best.insert(j, key)
		}
	}
	return nodes[:most]
}

func (p *picker) within(dearest float64) []int {
	nodes, count := p.nodes, 0
	for j, price := range p.pays {
		nodes[count] = j
		if price <= dearest {
			count++
		}
	}
	return nodes[:count]
}

// vary gives the last place of a full list to another type of node, if twins, on which the
// task takes the same time, have crowded all others out. Work could not pass between types otherwise.
func (p *picker) vary(i int, nodes []int, row *model.Row, cheapest float64) {
	if len(nodes) < p.choice.most || slices.ContainsFunc(nodes, func(j int) bool { return row.Times[j] != row.Times[nodes[0]] }) {
		return
	}
	twins, lowest := row.Times[nodes[0]], cheapest+p.choice.absolute
	for j, pays := range p.pays {
		if key := pays + p.choice.jitter*cheapest*scatter(i, j); key < lowest && row.Times[j] != twins {
			nodes[len(nodes)-1], lowest = j, key
		}
	}
}

// addShorter gives a task whose cheap pairs are all long some shorter ones: the cheapest of each
// class of times, from the longest down. Slots cannot hold as many long pairs as prices believe.
func (p *picker) addShorter(i int, nodes []int, row *model.Row, cheapest float64) []int {
	shortest := infinity
	for _, j := range nodes {
		shortest = min(shortest, row.Times[j])
	}
	if shortest < longShare*p.aim.Makespan {
		return nodes
	}
	// The bits of a float grow as its logarithm does, so this makes two classes of each doubling.
	const classes, classBits = 16, 51
	var best [classes]struct {
		found bool
		node  int
		key   float64
	}
	for j, t := range row.Times {
		if t < shortest && p.pays[j] < infinity {
			b := &best[min((math.Float64bits(shortest)-math.Float64bits(t))>>classBits, classes-1)]
			if key := p.pays[j] + p.choice.jitter*cheapest*scatter(i, j); !b.found || key < b.key {
				b.found, b.node, b.key = true, j, key
			}
		}
	}
	most := len(nodes) + p.choice.shorter
	for _, b := range best {
		if b.found && len(nodes) < most {
			nodes = append(nodes, b.node)
		}
	}
	return nodes
}

// addLate adds some pairs past the cutoff, since the best plan may end after it. Prices are not
// balanced for those, so one that looks cheaper than the cheapest gains nothing by that.
func (p *picker) addLate(i int, nodes []int, row *model.Row, cheapest float64, most int) []int {
	from := len(nodes)
	best := ranking{p.nodes[from:from:min(from+most, len(p.nodes))], p.keys}
	perPay, perTime := 1/max(p.typical, cheapest), 1/max(p.cutoff, p.aim.Makespan, 1)
	for j, t := range row.Times {
		finish := p.ready[j] + t
		lateness := lateWeight * max(finish*perTime-1, 0)
		if lateness > lateReach || p.pays[j] < infinity || finish > p.deadline || row.Costs[j] > p.dearest {
			continue
		}
		extra := max(p.prices.Pays(Pair{j, t, row.Costs[j]}, p.model.Needs(i))-cheapest, 0) * perPay
		if key := extra + lateness + lateJitter*scatter(i, j); key <= lateReach && best.admits(key) {
			best.insert(j, key)
		}
	}
	return p.nodes[:from+len(best.nodes)]
}

// A ranking keeps the nodes of the lowest keys, in order: as many as its slice has room for.
type ranking struct {
	nodes []int
	keys  []float64
}

func (r *ranking) admits(key float64) bool {
	return len(r.nodes) < cap(r.nodes) || key < r.keys[len(r.nodes)-1]
}

func (r *ranking) insert(node int, key float64) {
	r.nodes = r.nodes[:min(len(r.nodes)+1, cap(r.nodes))]
	at := len(r.nodes) - 1
	for ; at > 0 && r.keys[at-1] > key; at-- {
		r.keys[at], r.nodes[at] = r.keys[at-1], r.nodes[at-1]
	}
	r.keys[at], r.nodes[at] = key, node
}
