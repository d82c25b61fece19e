package schedule

import (
	"cmp"
	"slices"
)

// A guide is a space of shortlisted options, with what the prices say about each.
// Its figures are in units of the typical task's priced cost, so that the search
// is the same at every scale. A task's options are in rising order of regret.
type guide struct {
	*space
	market *market

	hints []hint    // of each option
	rate  []float64 // of each lane: turns time into size
	worth []float64 // of each lane: its price as a share of its rate

	aim     float64 // the makespan that a good plan is expected to have
	weight  float64 // the part of the time prices that stands for makespan
	crowded bool    // whether leaving a task out is among the moves
	queue   []int   // the tasks in the order in which they are best placed
}

type hint struct {
	regret float64 // the reduced cost: what the option pays above the task's cheapest
	energy float64 // what it adds to the walker's energy, its lane's penalty aside
	size   float64 // its time, at its lane's rate
}

// omission is the energy of leaving out a task of the lowest priority.
const omission = 1000

// newGuide returns the space of the market's shortlist, widened so that it holds the
// given drafts. It returns nil if the clock expires first.
func newGuide(k *market, drafts []draft, c clock) *guide {
	// A node needs no more lanes than there are tasks that may come.
	wanted := make([]int, len(k.Nodes))
	for i := range k.Tasks {
		for _, candidate := range k.shortlist.of(i) {
			wanted[candidate.node]++
		}
	}
	for _, d := range drafts {
		for i, j := range d.node {
			if j != none {
				wanted[j] = max(wanted[j], d.rank[i]+1)
			}
		}
	}
	for j := range wanted {
		wanted[j] = min(wanted[j], k.slots[j].count)
	}
	sp, firstLane := k.newSpace(wanted)
	g := &guide{space: sp, market: k, aim: k.aim(), crowded: k.floor.crowded()}
	if k.pressure > 0 {
		g.weight = k.makespanWeight / k.pressure
	}

	options := len(k.Tasks) * len(drafts)
	for _, count := range k.shortlist.count {
		options += int(count)
	}
	g.options = make([]option, 0, options) // enough unless nodes have several slots
	lister := optionLister{guide: g, drafts: drafts, firstLane: firstLane, lanes: wanted, turn: make([]int, len(wanted))}
	for i := range k.Tasks {
		if c.every(i, 64) {
			return nil
		}
		lister.list(i)
	}
	enqueue := func() { g.queue = g.byPriority(descending(k.cheapest)) }
	for _, step := range []func(){g.complete, g.setRates, g.setEnergies, enqueue} {
		if step(); c.expired() {
			return nil
		}
	}
	return g
}

// An optionLister turns each task's candidate nodes into options.
type optionLister struct {
	*guide
	drafts    []draft
	firstLane []int32
	lanes     []int // how many each node has
	turn      []int // of each node: the lane that the next task is offered first
	buffer    []option
}

func (l *optionLister) list(i int) {
	k, own := l.market, l.buffer[:0]
	offer := func(j, rank int, time, cost float64) {
		own = append(own, option{l.firstLane[j] + int32(rank), int32(i), time, cost})
	}
	// A node may have more lanes than a task can list, so tasks take them in turn.
	candidates := k.shortlist.of(i)
	for _, c := range candidates {
		_, usable := k.slots[c.node].supply(k.deadline - c.time)
		usable = min(usable, l.lanes[c.node])
		for range min(usable, max(k.searchSelection().most/len(candidates), 2)) {
			offer(c.node, l.turn[c.node]%usable, c.time, c.cost)
			l.turn[c.node]++
		}
	}
	for _, d := range l.drafts {
		j := d.node[i]
		if j != none && !slices.ContainsFunc(own, func(o option) bool { return o.lane == l.firstLane[j]+int32(d.rank[i]) }) {
			time, cost := k.measure(i, j)
			offer(j, d.rank[i], time, cost)
		}
	}
	if len(own) == 0 || len(k.needs[i]) > 0 {
		own = append(own, option{lane: l.outside(), task: int32(i)})
	}

	slices.SortStableFunc(own, func(a, b option) int { return cmp.Compare(l.regret(a), l.regret(b)) })
	l.addTask(own)
	l.buffer = own
}

// regret returns an option's reduced cost, with its overshoot. While tasks are crowded out,
// prices do not say which should be, nor where those that are out might fit.
func (g *guide) regret(o option) float64 {
	k, i, j := g.market, int(o.task), g.lanes[o.lane].node
	switch {
	case j == none && !g.crowded:
		return infinity
	case j == none || k.floor.Assignment[i] == none:
		return 0
	}
	return (max(k.priced(i, j, o.time, o.cost)-k.cheapest[i], 0) + k.overshoot(g.lanes[o.lane].ready+o.time)) / k.typical
}

// setRates sets each lane's rate to its node's price. A node that is all but free
// must still not be overloaded, so a rate has a floor that follows from the times.
func (g *guide) setRates() {
	k := g.market
	times, counts := make([]float64, len(g.Nodes)), make([]float64, len(g.Nodes))
	for _, o := range g.options {
		if j := g.lanes[o.lane].node; j != none {
			times[j], counts[j] = times[j]+o.time, counts[j]+1
		}
	}
	g.rate, g.worth = make([]float64, len(g.lanes)), make([]float64, len(g.lanes))
	for l, lane := range g.lanes[:g.outside()] {
		j := lane.node
		price := k.time[j] / k.typical
		g.rate[l] = max(price, rateFloor*counts[j]/max(times[j], 1))
		if price > 0 {
			g.worth[l] = price / g.rate[l]
		}
	}
}

func (g *guide) setEnergies() {
	k := g.market
	g.hints = make([]hint, len(g.options))
	for at, o := range g.options {
		h, i := &g.hints[at], int(o.task)
		h.regret, h.size = g.regret(o), g.rate[o.lane]*o.time
		if lowest := g.regret(g.options[g.first[i]]); lowest < infinity {
			h.regret -= lowest
		}
		if j := g.lanes[o.lane].node; j != none {
			h.energy = (o.cost + g.weight*k.time[j]*k.tilted(j, o.time) + k.rent(i, j)) / k.typical
		} else if g.points != nil {
			h.energy = omission * g.points[i]
		}
	}
}
