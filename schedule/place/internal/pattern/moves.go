package pattern

import (
	"cmp"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// moveResidents brings the tasks that have a node into the patterns. A node offers its places only once the tasks that
// its pattern has no place for have left, so no moves wait for each other in a circle. Where no node can be cleared,
// one hands its pattern to a spare node.
func (l *layout) moveResidents() {
	var crowded []crowdedNode
	var spares, aside []int
	for j, on := range l.state.On {
		pattern := slices.Clone(l.slots[j])
		surplus := slices.DeleteFunc(slices.Clone(on), func(i int) bool {
			return l.kindOf[i] == model.None || l.takeSlot(j, l.kindOf[i])
		})
		switch {
		case len(pattern) == 0 && len(on) == 0 && !l.model.Nodes[j].Closed:
			spares = append(spares, j)
		case len(l.slots[j]) == 0:
			aside = append(aside, surplus...)
		default:
			crowded = append(crowded, crowdedNode{node: j, pattern: pattern, surplus: surplus})
		}
	}
	slices.SortStableFunc(spares, func(a, b int) int { return cmp.Compare(l.model.Nodes[a].Cost, l.model.Nodes[b].Cost) })

	for len(crowded) > 0 && !l.poll.Stopped() {
		before := len(crowded)
		crowded = slices.DeleteFunc(crowded, l.clear)
		if len(crowded) < before {
			continue
		}

		// The nodes are in a random order, as far as their patterns go.
		stuck := crowded[before-1]
		crowded = crowded[:before-1]
		at := slices.IndexFunc(spares, func(j int) bool { return l.holds(j, stuck.pattern) })
		if at < 0 {
			continue
		}
		l.slots[spares[at]] = stuck.pattern
		l.offer(spares[at])
		spares = slices.Delete(spares, at, at+1)
		aside = append(aside, l.state.On[stuck.node]...)
	}

	for _, i := range aside {
		l.place(i)
	}
	l.guard.Flush()
}

// A crowdedNode has places that are open, and may have tasks that are in their way.
type crowdedNode struct {
	node    int
	pattern []entry
	surplus []int
}

// clear moves a node's surplus away, if each kind of it has a place on offer. It then offers the node's own places, and
// reports whether it did.
func (l *layout) clear(c crowdedNode) bool {
	l.poll.Count(workPerTry)
	remains := func(i int) bool { return l.state.Node[i] == c.node }
	for _, i := range c.surplus {
		if remains(i) && len(l.offers[l.kindOf[i]]) == 0 {
			return false
		}
	}
	for _, i := range c.surplus {
		if remains(i) && !l.place(i) {
			return false
		}
	}
	l.offer(c.node)
	return true
}

// holds reports whether an empty node has room for a pattern, and may take its kinds.
func (l *layout) holds(j int, pattern []entry) bool {
	l.poll.Count(workPerTry)
	free := slices.Clone(l.state.Free(j))
	for _, e := range pattern {
		k := &l.kinds[e.kind]
		if !k.Class.Has(j) || timesThatFit(k.Needs, free) < e.count {
			return false
		}
		subtract(free, k.Needs, e.count)
	}
	return true
}
