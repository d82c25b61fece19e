package greedy

import (
	"slices"

	"github.com/metasched/metasched/schedule/internal/model"
)

// Complete returns what can be kept of a, with every other task where it finishes first. A task
// that finds no room takes that of lower priorities, so none is left out for their sake.
func Complete(m *model.Model, a model.Assignment) model.Assignment {
	return partialOf(m, a).complete()
}

// OnNodes is [Complete] for tasks that have nodes but no slots. They are dealt to their
// nodes' slots longest first.
func OnNodes(m *model.Model, nodes []int) model.Assignment {
	p := newPartial(m)
	for _, i := range m.ByPriority(m.Summary.Fastest) {
		if j := nodes[i]; j != none && p.time(i, j) < infinity {
			p.place(i, j)
		}
	}
	return p.complete()
}

func (p *partial) complete() model.Assignment {
	m, nodes := p.model, p.result.Node
	if !m.Crowded(p.result) {
		return p.result
	}
	order := m.ByPriority(m.Summary.Fastest)
	holders := p.holders(order)

	// Invariant: firm is the room that the levels so far leave. It only shrinks, so a task that
	// does not fit it in its turn never will.
	firm := m.Resources.Room.Clone()
	for level := range m.Levels(order) {
		for _, i := range level {
			if nodes[i] != none {
				firm.Take(nodes[i], m.Needs(i))
			}
		}
		for _, i := range level {
			if nodes[i] != none || !m.Placeable(i) {
				continue
			}
			j := p.soonest(i)
			if j == none {
				if j = p.soonestIn(firm, i); j == none {
					continue
				}
				holders[j] = p.preempt(i, j, holders[j])
			}
			p.place(i, j)
			firm.Take(j, m.Needs(i))
		}
	}
	return p.result
}

// holders returns the tasks that hold resources on each node, in the given order.
func (p *partial) holders(order []int) [][]int {
	holders := make([][]int, p.model.Nodes)
	for _, i := range order {
		if j := p.result.Node[i]; j != none && len(p.model.Needs(i)) > 0 {
			holders[j] = append(holders[j], i)
		}
	}
	return holders
}

// preempt makes room for task i on node j, by removing holders from the last back. It spares
// those that hold nothing which i lacks, and returns the holders that are left.
func (p *partial) preempt(i, j int, holders []int) []int {
	needs, room := p.model.Needs(i), p.room.On(j)
	lacking := func(held model.Need) bool {
		return slices.ContainsFunc(needs, func(n model.Need) bool { return n.Resource == held.Resource && n.Amount > room[n.Resource] })
	}
	from := len(holders)
	for !p.room.Fits(j, needs) {
		if from--; slices.ContainsFunc(p.model.Needs(holders[from]), lacking) {
			p.remove(holders[from])
		}
	}
	spared := slices.DeleteFunc(holders[from:], func(k int) bool { return p.result.Node[k] != j })
	return holders[:from+len(spared)]
}
