package search

import (
	"slices"

	"github.com/metasched/metasched/schedule/internal/model"
	"github.com/metasched/metasched/schedule/internal/pricing"
)

// A lister turns each task's cheap nodes into options, which are slots.
type lister struct {
	space  *Space
	prices *pricing.Result
	pairs  *pricing.Pairs
	starts []model.Assignment

	priced  []bool // of each task: whether the prices count it
	crowded bool   // whether they leave out a task that could be placed

	// For each node:
	firstSlot []int32
	slots     []int // how many it has in the space
	turn      []int // the one that the next task is offered first

	buffer []option
	keys   []float64
}

func newLister(m *model.Model, prices *pricing.Result, pairs *pricing.Pairs, starts []model.Assignment) *lister {
	l := &lister{prices: prices, pairs: pairs, starts: starts, priced: make([]bool, m.Tasks)}
	l.slots, l.turn = make([]int, m.Nodes), make([]int, m.Nodes)
	for _, i := range prices.Placed {
		l.priced[i] = true
	}

	// A node needs no more slots than there are tasks that may come.
	options := m.Tasks * len(starts)
	for i := range m.Tasks {
		l.crowded = l.crowded || !l.priced[i] && m.Placeable(i)
		for _, pair := range pairs.Of(i) {
			l.slots[pair.Node] = min(l.slots[pair.Node]+1, m.Slots[pair.Node].Count)
			options++
		}
	}
	countSlots(l.slots, starts...)
	l.space, l.firstSlot = newSpace(m, l.slots)
	l.space.options = make([]option, 0, options) // enough unless nodes have several slots
	return l
}

func (l *lister) list(i int) {
	m, own := l.space.model, l.buffer[:0]
	offer := func(j, rank int, time, cost float64) {
		own = append(own, option{l.firstSlot[j] + int32(rank), int32(i), time, cost})
	}
	// A node may have more slots than a task can list, so tasks take them in turn.
	pairs := l.pairs.Of(i)
	for _, pair := range pairs {
		j := pair.Node
		_, usable := m.Slots[j].Supply(l.prices.Deadline - pair.Time)
		usable = min(usable, l.slots[j])
		for range min(usable, max(l.prices.Breadth.MaxCandidates/len(pairs), 2)) {
			offer(j, l.turn[j]%usable, pair.Time, pair.Cost)
			l.turn[j]++
		}
	}
	for _, a := range l.starts {
		j := a.Node[i]
		if j != none && !slices.ContainsFunc(own, func(o option) bool { return o.slot == l.firstSlot[j]+int32(a.Rank[i]) }) {
			time, cost := m.Pair(i, j)
			offer(j, a.Rank[i], time, cost)
		}
	}
	if len(own) == 0 || len(m.Needs(i)) > 0 {
		own = append(own, option{slot: l.space.outside(), task: int32(i)})
	}

	l.sort(own)
	l.space.addTask(own)
	l.buffer = own
}

// sort puts options in rising order of reduced cost. They are nearly in it, so it sorts by insertion.
func (l *lister) sort(options []option) {
	keys := l.keys[:0]
	for at, o := range options {
		key := l.reducedCost(o)
		for keys = append(keys, key); at > 0 && keys[at-1] > key; at-- {
			keys[at], options[at] = keys[at-1], options[at-1]
		}
		keys[at], options[at] = key, o
	}
	l.keys = keys
}

// reducedCost includes the option's overshoot. While tasks are crowded out, prices do not
// say which should be, nor where those that are out might fit.
func (l *lister) reducedCost(o option) float64 {
	p, i, slot := l.prices, int(o.task), l.space.slots[o.slot]
	switch {
	case slot.node == none && !l.crowded:
		return infinity
	case slot.node == none || !l.priced[i]:
		return 0
	}
	pays := p.Prices.Pays(pricing.Pair{Node: slot.node, Time: o.time, Cost: o.cost}, l.space.model.Needs(i))
	return (max(pays-p.Cheapest[i], 0) + p.Estimate.Overshoot(slot.ready+o.time)) / p.Typical
}
