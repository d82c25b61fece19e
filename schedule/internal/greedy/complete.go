package greedy

import (
	"slices"

	"github.com/metasched/metasched/schedule/internal/model"
)

// Complete returns what can be kept of a, with every other task where it finishes first. A task
// that finds no room takes it from tasks of lower priority, so no task is left out for their sake.
func Complete(m *model.Model, a model.Assignment) model.Assignment {
	return partialOf(m, a).complete()
}

// OnNodes is [Complete] for tasks that have nodes but no slots. They are dealt to their
// nodes' slots longest first.
func OnNodes(m *model.Model, nodes []int) model.Assignment {
	p := newPartial(m)
	for _, i := range m.ByPriority(m.Summary.Fastest) {
		if j := nodes[i]; j != none && p.canPlace(i, j) {
			p.place(i, j)
		}
	}
	return p.complete()
}

func (p *partial) complete() model.Assignment {
	m := p.model
	if !m.Crowded(p.result) {
		return p.result
	}
	nodes := p.result.Node
	order := m.ByPriority(m.Summary.Fastest)
	holders := p.holders(order)

	// Invariant: unclaimed is the room that the priority levels so far leave. It only shrinks, so a task
	// that does not fit it in its turn never will.
	unclaimed := m.Resources.Room.Clone()
	for level := range m.Levels(order) {
		for _, i := range level {
			if nodes[i] != none {
				unclaimed.Take(nodes[i], m.Needs(i))
			}
		}
		for _, i := range level {
			if nodes[i] != none || !m.Placeable(i) {
				continue
			}
			j := p.earliestFinish(i)
			if j == none {
				j = p.earliestFinishIn(unclaimed, i)
				if j == none {
					continue
				}
				holders[j] = p.preempt(i, j, holders[j])
			}
			p.place(i, j)
			unclaimed.Take(j, m.Needs(i))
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

// preempt makes room for task i on node j by removing the node's holders, last first. It spares
// the tasks that hold nothing which i lacks, and returns the holders that are left.
func (p *partial) preempt(i, j int, holders []int) []int {
	needs := p.model.Needs(i)
	from := len(holders)
	for !p.room.Fits(j, needs) {
		from--
		if p.holdsWhatIsLacking(holders[from], needs) {
			p.remove(holders[from])
		}
	}
	spared := slices.DeleteFunc(holders[from:], func(k int) bool { return p.result.Node[k] != j })
	return holders[:from+len(spared)]
}

// holdsWhatIsLacking reports whether task k holds a resource of which its node has too little for the needs.
func (p *partial) holdsWhatIsLacking(k int, needs []model.Need) bool {
	room := p.room.On(p.result.Node[k])
	for _, held := range p.model.Needs(k) {
		for _, need := range needs {
			if need.Resource == held.Resource && need.Amount > room[need.Resource] {
				return true
			}
		}
	}
	return false
}
