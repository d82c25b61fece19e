package greedy

import (
	"cmp"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/waves"
)

// Consolidate empties nodes into the others that are in use, beginning with the nodes that save most for their moves.
func (p *Placer) Consolidate(guard *waves.Guard) {
	s := p.State
	nodes := p.nodesBySaving()
	queued := p.likelyEmptied(nodes)
	for _, j := range nodes {
		if s.Moved.Len() == p.model.MaxMoves || p.Poll.Stopped() {
			break
		}
		queued[j] = false

		before := s.Checkpoint()
		if emptied := p.emptyNode(j, queued); emptied && s.ImprovedSince(&before) {
			guard.Keep(before.Mark)
		} else {
			s.Undo(before.Mark)
		}
	}
	guard.Flush()
}

// nodesBySaving returns the nodes that could be emptied, by what they save for their share of the limits on moves, and
// then by the size of their moves and by their load.
func (p *Placer) nodesBySaving() []int {
	m, s := p.model, p.State
	savesNothing := func(j int) bool { return m.Nodes[j].AlwaysInUse || m.Nodes[j].Cost == 0 }
	nodes := slices.DeleteFunc(slices.Clone(s.InUse.Items()), savesNothing)
	saving := make([]float64, len(m.Nodes))
	size := make([]float64, len(m.Nodes))
	load := make([]float64, len(m.Nodes))
	for _, j := range nodes {
		gain := m.Nodes[j].Cost
		for _, i := range s.On[j] {
			t := &m.Tasks[i]
			load[j] += t.Size
			gain -= m.PriceOfMove(t)
			size[j] += float64(t.MoveSize)
		}
		saving[j] = gain / max(float64(len(s.On[j]))/float64(m.MaxMoves), size[j]/float64(m.MaxMoveSize))
	}
	slices.SortFunc(nodes, func(a, b int) int {
		bySaving := cmp.Compare(saving[b], saving[a])
		return cmp.Or(bySaving, cmp.Compare(size[a], size[b]), cmp.Compare(load[a], load[b]), a-b)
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

// emptyNode moves a node's tasks to other nodes. A node that is queued to be emptied takes a task only if no other can.
// If a task finds no node, or the moves run out, emptyNode returns false and leaves the caller to undo its changes.
func (p *Placer) emptyNode(node int, queued []bool) bool {
	s, m := p.State, p.model
	p.Excluded = node
	defer func() { p.Excluded = model.None }()

	isEmpty := func(j int) bool { return !s.InUse.Has(j) }
	isEmptyOrQueued := func(j int) bool { return isEmpty(j) || queued[j] }
	for _, i := range slices.SortedFunc(slices.Values(s.On[node]), m.HarderFirst) {
		if s.Node[i] != node || m.Tasks[i].Daemon {
			continue
		}
		moved := p.moveAmong(i, nil, isEmptyOrQueued) || p.moveAmong(i, nil, isEmpty)
		if !moved && m.Tasks[i].Group != model.None {
			moved = p.MoveGroup(i)
		}
		if !moved || s.Moved.Len() > m.MaxMoves {
			return false
		}
	}
	return true
}

// moveAmong moves a task to the best of some nodes that is not banned, if that leaves the rules legal. Nil nodes are
// those in use. The ban must cover all others. It reports whether it moved the task.
func (p *Placer) moveAmong(i int, nodes []int, banned func(node int) bool) bool {
	s := p.State
	mark := s.Mark()
	s.Remove(i)
	p.Begin(i)
	if attracting, exclusive := p.attractingNodes(i); exclusive {
		nodes = attracting
	} else if nodes == nil {
		nodes = s.InUse.Items()
	}
	p.banned = banned
	c := p.scan(i, nodeList{nodes: nodes}, Nowhere, p.MaxCandidates)
	p.banned = nil

	if c.Found() {
		s.Put(i, c.Node, c.Cards)
	}
	if !c.Found() || s.Illegal.Len() > 0 {
		s.Undo(mark)
		return false
	}
	return true
}
