package greedy

import (
	"cmp"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// Consolidate empties nodes into the others that are in use, beginning with the nodes that save most for each move. It
// gives up between two nodes if stop says so.
func (p *Placer) Consolidate(stop func() bool) {
	s := p.State
	nodes := p.nodesBySaving()
	queued := p.likelyEmptied(nodes)

	var before, after state.Score
	for _, j := range nodes {
		if s.Moved.Len() == p.model.MaxMoves || stop() {
			return
		}
		queued[j] = false

		mark := s.Mark()
		before = s.ScoreReusing(before)
		emptied := p.empty(j, queued)
		after = s.ScoreReusing(after)

		improved := emptied && after.Compare(before) < 0
		if !improved || !s.RulesHold(mark) || !s.MovesFeasible() {
			s.Undo(mark)
		}
	}
}

// nodesBySaving returns the nodes that could be emptied, by the cost saved for each move, and then the lightest first.
func (p *Placer) nodesBySaving() []int {
	m, s := p.model, p.State
	nodes := slices.DeleteFunc(slices.Clone(s.InUse.Items()), func(j int) bool { return m.Nodes[j].AlwaysInUse })
	saving := make([]float64, len(m.Nodes))
	load := make([]float64, len(m.Nodes))
	for _, j := range nodes {
		saving[j] = m.Nodes[j].Cost / float64(len(s.On[j]))
		for _, i := range s.On[j] {
			load[j] += m.Tasks[i].Size
		}
	}
	slices.SortFunc(nodes, func(a, b int) int {
		return cmp.Or(cmp.Compare(saving[b], saving[a]), cmp.Compare(load[a], load[b]), a-b)
	})
	return nodes
}

// likelyEmptied reports, by node, whether it is in the first half of a list and the moves suffice to get that far.
func (p *Placer) likelyEmptied(nodes []int) []bool {
	likely := make([]bool, len(p.model.Nodes))
	moves := 0
	for _, j := range nodes[:len(nodes)/2] {
		moves += len(p.State.On[j])
		likely[j] = moves <= p.model.MaxMoves
	}
	return likely
}

// empty moves a node's tasks to other nodes in use. A node that is queued to be emptied takes a task only if no other
// can. If a task finds no node, or the moves run out, empty returns false and leaves the caller to undo its changes.
func (p *Placer) empty(node int, queued []bool) bool {
	s := p.State
	p.Excluded = node
	defer func() { p.Excluded = model.None }()

	isQueued := func(j int) bool { return queued[j] }
	for _, i := range slices.SortedFunc(slices.Values(s.On[node]), p.model.MoreConstrainedFirst) {
		s.Remove(i)
		p.banned = isQueued
		c := p.Scan(i, s.InUse.Items(), Nowhere)
		p.banned = nil
		if !c.Found() {
			c = p.Scan(i, s.InUse.Items(), Nowhere)
		}
		if !c.Found() {
			return false
		}

		s.Put(i, c.Node, c.Cards)
		if s.Moved.Len() > p.model.MaxMoves {
			return false
		}
	}
	return true
}
