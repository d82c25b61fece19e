package greedy

import (
	"cmp"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/waves"
)

// extensions is how many more nodes a migration takes on for one task, before it keeps the task's own.
const extensions = 3

// Migrate is for when moves are plentiful. It keeps the nodes that cost least for their room, in use or not, as far as
// they are needed, and moves the tasks of all others onto them. The result may be worse than the state was.
func (p *Placer) Migrate(guard *waves.Guard) {
	s, m := p.State, p.model
	g := migration{placer: p, isKept: make([]bool, len(m.Nodes)), spare: p.nodesByValue()}
	g.keepEnough()

	var tasks []int
	for _, j := range g.spare {
		tasks = append(tasks, s.On[j]...)
	}
	slices.SortFunc(tasks, m.HarderFirst)
	for _, i := range tasks {
		if p.Poll.Stopped() {
			break
		}
		if g.isKept[s.Node[i]] || m.Tasks[i].Daemon {
			continue
		}

		mark := s.Mark()
		if moved := g.move(i); moved {
			guard.Keep(mark)
		} else {
			g.keep(s.Node[i])
		}
	}
	guard.Flush()
}

// nodesByValue returns the open nodes and those in use, by their cost for the room that the tasks could use. Among
// equals, those that have most tasks come first.
func (p *Placer) nodesByValue() (nodes []int) {
	s, m := p.State, p.model
	price := make([]float64, len(m.Nodes))
	for j := range m.Nodes {
		n := &m.Nodes[j]
		if n.Closed && s.Empty.Has(j) {
			continue
		}
		nodes = append(nodes, j)
		if !n.AlwaysInUse {
			price[j] = n.Cost / (p.usableRoom(n.Free) + epsilon)
		}
	}
	slices.SortFunc(nodes, func(a, b int) int {
		return cmp.Or(cmp.Compare(price[a], price[b]), len(s.On[b])-len(s.On[a]), a-b)
	})
	return nodes
}

// A migration holds the nodes that are to be kept.
type migration struct {
	placer *Placer
	kept   []int
	isKept []bool
	spare  []int // the others, the best first. Some of them may have been kept since
}

func (g *migration) keep(j int) {
	if !g.isKept[j] {
		g.isKept[j] = true
		g.kept = append(g.kept, j)
	}
}

// keepEnough keeps the best nodes that have something that is still lacking, until they have all that the tasks demand.
func (g *migration) keepEnough() {
	m := g.placer.model
	lacking := slices.Clone(m.Demand)
	for _, j := range g.spare {
		n := &m.Nodes[j]
		helps := n.AlwaysInUse
		for r, free := range n.Free {
			helps = helps || free > 0 && lacking[r] > 0 && !n.Closed
		}
		if !helps {
			continue
		}
		g.keep(j)
		for r, free := range n.Free {
			lacking[r] -= float64(max(free, 0))
		}
	}
	g.spare = slices.DeleteFunc(g.spare, func(j int) bool { return g.isKept[j] })
}

// move takes a task to a node that is kept, and keeps a few more if it has to. It reports whether it found one.
func (g *migration) move(i int) bool {
	for k := 0; ; k++ {
		if moved := g.moveToKept(i); moved {
			return true
		}
		if k == extensions || len(g.spare) == 0 || g.isKept[g.placer.State.Node[i]] {
			return false
		}
		g.keep(g.spare[0])
		g.spare = g.spare[1:]
	}
}

// moveToKept moves a task, alone or else with its companions, if that leaves all but the objective as good as it was.
func (g *migration) moveToKept(i int) bool {
	p, s := g.placer, g.placer.State
	mark, before := s.Mark(), s.Totals()
	isSpare := func(j int) bool { return !g.isKept[j] }
	moved := p.moveAmong(i, g.kept, isSpare)
	if !moved && p.model.Tasks[i].Group != model.None {
		p.banned = isSpare
		moved = p.MoveGroup(i)
		p.banned = nil
	}

	after := s.Totals()
	after.Objective = before.Objective
	if !moved || !s.LegalSince(mark) || after.CompareResult(before) > 0 {
		s.Undo(mark)
		return false
	}
	return true
}
