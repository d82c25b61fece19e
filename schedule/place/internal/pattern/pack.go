// Package pattern packs many tasks of few sizes, as a cutting-stock problem (Gilmore and Gomory, 1961). A pattern says
// how many tasks of each size share one node. A linear programme decides how often to use each, and its prices lead to
// new patterns. The result is rounded down, and a greedy rule places the rest.
//
// Patterns know nothing of most rules. The rules are asked as the tasks take their places in the patterns.
package pattern

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/greedy"
	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// Pack returns a legal placement that pays no heed to the limits on moves or to their order, or nil. It returns nil at
// once unless the tasks have few sizes. It uses what it has found when stop says so.
func Pack(m *model.Model, stop func() bool) *state.State {
	s := state.New(m)
	for i, j := range s.Node {
		if j != model.None {
			s.Remove(i)
		}
	}
	placer := greedy.NewPlacer(s, greedy.BestFit)
	p := newProblem(s, placer)
	if p == nil {
		return nil
	}

	layout := layout{problem: p, state: s, open: make([][]slots, len(p.kinds))}
	layout.assignNodes(p.solve(stop))
	layout.placeTasks()

	placer.PlaceWaiting()
	if !placer.TrimRules() {
		return nil
	}
	s.Commit()
	s.Refresh()
	return s
}

// A layout carries patterns out.
type layout struct {
	*problem
	state *state.State
	open  [][]slots // by kind
}

// slots are so many places for tasks of one kind on a node.
type slots struct{ node, count int }

// assignNodes gives each use of a pattern a node of its stock: the one that has most of the pattern's tasks already.
// Other things being equal it takes the nodes in a random order, so that the patterns are spread over the domains.
func (l *layout) assignNodes(uses []use) {
	const mostCompared = 128

	rng := rand.New(rand.NewPCG(1, 1))
	unused := make([][]int, len(l.stocks))
	for k, stock := range l.stocks {
		nodes := slices.Clone(stock.nodes)
		rng.Shuffle(len(nodes), func(a, b int) { nodes[a], nodes[b] = nodes[b], nodes[a] })
		slices.SortStableFunc(nodes, func(a, b int) int {
			return cmp.Compare(len(l.model.Nodes[a].Residents), len(l.model.Nodes[b].Residents))
		})
		unused[k] = nodes
	}

	left := make([]int, len(l.kinds))
	for _, u := range uses {
		for range min(u.times, len(unused[u.stock])) {
			nodes := unused[u.stock]
			best, most := len(nodes)-1, 0
			for k := len(nodes) - 1; k >= max(len(nodes)-mostCompared, 0); k-- {
				if kept := l.overlap(nodes[k], u.pattern, left); kept > most {
					best = k
					most = kept
				}
			}
			for _, e := range u.entries {
				l.open[e.kind] = append(l.open[e.kind], slots{node: nodes[best], count: e.count})
			}
			unused[u.stock] = slices.Delete(nodes, best, best+1)
		}
	}
}

// overlap returns how many of a node's residents could stay under a pattern. It needs a count for each kind, all 0,
// and leaves them so.
func (l *layout) overlap(j int, p pattern, left []int) (kept int) {
	residents := l.model.Nodes[j].Residents
	if len(residents) == 0 {
		return 0
	}
	for _, e := range p.entries {
		left[e.kind] = e.count
	}
	for _, i := range residents {
		if k := l.kindOf[i]; k != model.None && left[k] > 0 {
			left[k]--
			kept++
		}
	}
	for _, e := range p.entries {
		left[e.kind] = 0
	}
	return kept
}

// placeTasks puts the tasks in the slots of their kinds: first those that can stay where they are, and then the rest.
func (l *layout) placeTasks() {
	for k := range l.kinds {
		for at := range l.open[k] {
			for _, i := range l.model.Nodes[l.open[k][at].node].Residents {
				if l.kindOf[i] == k {
					l.tryPut(i, &l.open[k][at])
				}
			}
		}
	}

	for before := -1; l.state.Waiting.Len() != before; { // a rule may need another task to go first
		before = l.state.Waiting.Len()
		for k := range l.kinds {
			l.fillSlots(k)
		}
	}
}

// fillSlots goes round the slots of a kind, so that the replicas of a service go to different nodes.
func (l *layout) fillSlots(kind int) {
	const mostTries = 256

	open := l.open[kind]
	at := 0
	for _, i := range l.kinds[kind].tasks {
		for tries := min(len(open), mostTries); tries > 0 && len(open) > 0 && l.state.Node[i] == model.None; tries-- {
			at %= len(open)
			l.tryPut(i, &open[at])
			if open[at].count == 0 {
				open[at] = open[len(open)-1]
				open = open[:len(open)-1]
			} else {
				at++
			}
		}
	}
	l.open[kind] = open
}

// tryPut puts a task in a slot, if it waits, and that makes no rule worse.
func (l *layout) tryPut(i int, place *slots) {
	s := l.state
	if place.count == 0 || s.Node[i] != model.None {
		return
	}
	cards, ok := s.Fit(i, place.node)
	if !ok {
		return
	}
	if e := s.Probe(i, place.node, state.Relaxation{}); e.Illegal == 0 && e.Broken <= 0 && e.Penalty <= 0 {
		s.Put(i, place.node, cards)
		place.count--
	}
}
