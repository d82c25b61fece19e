package search

import (
	"slices"

	"github.com/metasched/metasched/schedule/internal/model"
	"github.com/metasched/metasched/schedule/internal/pricing"
)

// An optionLister turns each task's cheap nodes into options, which are slots.
type optionLister struct {
	space  *Space
	prices *pricing.Result
	pairs  *pricing.Pairs
	starts []model.Assignment

	counted []bool // for each task: whether the prices count it
	crowded bool   // whether they leave out a task that could be placed

	// For each node:
	firstSlot []int32
	slots     []int // how many it has in the space
	offered   []int // how many times its slots have been offered, which decides whose turn is next

	// Scratch, for the task that is being listed:
	options []option
	keys    []float64
}

func newOptionLister(
	m *model.Model, prices *pricing.Result, pairs *pricing.Pairs, starts []model.Assignment,
) *optionLister {
	l := &optionLister{
		prices:  prices,
		pairs:   pairs,
		starts:  starts,
		counted: make([]bool, m.Tasks),
		slots:   make([]int, m.Nodes),
		offered: make([]int, m.Nodes),
	}
	for _, i := range prices.Placed {
		l.counted[i] = true
	}
	for i, counted := range l.counted {
		if !counted && m.Placeable(i) {
			l.crowded = true
		}
	}

	// A node needs no more slots than there are tasks that may come.
	options := m.Tasks * len(starts)
	for i := range m.Tasks {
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

// list adds task i to the space, with its options. It must be called for the tasks in their order.
func (l *optionLister) list(i int) {
	l.options = l.options[:0]
	l.offerCheapNodes(i)
	l.offerStarts(i)
	mayBeLeftOut := len(l.options) == 0 || len(l.space.model.Needs(i)) > 0
	if mayBeLeftOut {
		l.options = append(l.options, option{slot: l.space.unplacedSlot(), task: int32(i)})
	}
	l.sort()
	l.space.addTask(l.options)
}

// offerCheapNodes offers task i some slots on each of its listed nodes. A node may have more slots than
// a task can list, so tasks take them in turn.
func (l *optionLister) offerCheapNodes(i int) {
	pairs := l.pairs.Of(i)
	for _, pair := range pairs {
		j := pair.Node
		_, inTime := l.space.model.Slots[j].Supply(l.prices.Deadline - pair.Time)
		usable := min(inTime, l.slots[j])
		wanted := max(l.prices.Breadth.MaxCandidates/len(pairs), minSlotsOffered)
		for range min(usable, wanted) {
			slot := l.firstSlot[j] + int32(l.offered[j]%usable)
			l.options = append(l.options, option{slot: slot, task: int32(i), time: pair.Time, cost: pair.Cost})
			l.offered[j]++
		}
	}
}

// offerStarts offers task i the slots that it has in the starts.
func (l *optionLister) offerStarts(i int) {
	for _, a := range l.starts {
		j := a.Node[i]
		if j == none {
			continue
		}
		slot := l.firstSlot[j] + int32(a.Rank[i])
		if !slices.ContainsFunc(l.options, func(o option) bool { return o.slot == slot }) {
			time, cost := l.space.model.Pair(i, j)
			l.options = append(l.options, option{slot: slot, task: int32(i), time: time, cost: cost})
		}
	}
}

// sort puts the options in rising order of reduced cost. They are nearly in it, so it sorts by insertion.
func (l *optionLister) sort() {
	options, keys := l.options, l.keys[:0]
	for at, o := range options {
		key := l.reducedCost(o)
		keys = append(keys, key)
		for ; at > 0 && keys[at-1] > key; at-- {
			keys[at] = keys[at-1]
			options[at] = options[at-1]
		}
		keys[at] = key
		options[at] = o
	}
	l.keys = keys
}

// reducedCost includes the option's overshoot. While tasks are crowded out, prices do not
// say which tasks should be left out, nor where those that are out might fit.
func (l *optionLister) reducedCost(o option) float64 {
	i := int(o.task)
	slot := l.space.slots[o.slot]
	switch {
	case slot.node == none && !l.crowded:
		return infinity
	case slot.node == none || !l.counted[i]:
		return 0
	}
	p := l.prices
	pays := p.Prices.Pays(pricing.Pair{Node: slot.node, Time: o.time, Cost: o.cost}, l.space.model.Needs(i))
	return (max(pays-p.Cheapest[i], 0) + p.Estimate.Overshoot(slot.ready+o.time)) / p.Typical
}
