package greedy

import (
	"cmp"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// Consolidate empties nodes into the others that are in use, those first that save most for each move. It gives up
// between two nodes if stop says so.
func (p *Placer) Consolidate(stop func() bool) {
	m, s := p.model, p.State
	nodes := slices.DeleteFunc(slices.Clone(s.InUse.Items()), func(j int) bool { return m.Nodes[j].AlwaysInUse })
	worth, load := make([]float64, len(m.Nodes)), make([]float64, len(m.Nodes))
	for _, j := range nodes {
		worth[j] = m.Nodes[j].Cost / float64(len(s.On[j]))
		for _, i := range s.On[j] {
			load[j] += m.Tasks[i].Size
		}
	}
	slices.SortFunc(nodes, func(a, b int) int { return cmp.Or(cmp.Compare(worth[b], worth[a]), cmp.Compare(load[a], load[b]), a-b) })

	// A node that is next in line takes tasks only if no other can.
	inLine, moves := make([]bool, len(m.Nodes)), 0
	for _, j := range nodes[:len(nodes)/2] {
		moves += len(s.On[j])
		inLine[j] = moves <= m.MaxMoves
	}
	var before, after state.Score
	for _, j := range nodes {
		if s.Moved.Len() == m.MaxMoves || stop() {
			return
		}
		inLine[j] = false
		mark, tasks := s.Mark(), slices.SortedFunc(slices.Values(s.On[j]), m.MoreConstrainedFirst)
		before, p.Excluded = s.ScoreReusing(before), j
		emptied := !slices.ContainsFunc(tasks, func(i int) bool {
			s.Put(i, model.None, 0)
			p.banned = func(j int) bool { return inLine[j] }
			c := p.Scan(i, s.InUse.Items(), Nowhere)
			if p.banned = nil; c.Node == model.None {
				c = p.Scan(i, s.InUse.Items(), Nowhere)
			}
			s.Put(i, c.Node, c.Cards)
			return c.Node == model.None || s.Moved.Len() > m.MaxMoves
		})
		if after, p.Excluded = s.ScoreReusing(after), model.None; !emptied || after.Compare(before) >= 0 || s.BrokenRule(mark) != model.None || !s.MovesFeasible() {
			s.Undo(mark)
		}
	}
}
