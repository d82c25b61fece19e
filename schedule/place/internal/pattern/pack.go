// Package pattern packs many tasks of few sizes, as a cutting-stock problem (Gilmore and Gomory, 1961). A pattern says
// how many tasks of each size share one node. A linear programme decides how often to use each, and its prices lead to
// new patterns. The result is rounded down, and leaves the last few tasks to a greedy rule.
//
// Patterns know nothing of most rules. The rules are asked as the tasks take their places in the patterns.
package pattern

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
	"github.com/metasched/metasched/schedule/place/internal/waves"
)

// Pack returns a state in which most tasks have been placed or moved by patterns, and the moves have an order. Some
// gangs may be incomplete. It returns nil at once unless the tasks have few sizes. It uses the patterns that it has
// found when stop says so.
func Pack(m *model.Model, sequencer *waves.Sequencer, stop func() bool) *state.State {
	p := newProblem(m, stop)
	if p == nil {
		return nil
	}
	s := state.New(m)
	l := &layout{
		problem: p,
		state:   s,
		guard:   waves.NewLenientGuard(s, sequencer),
		poll:    model.Poll{Stop: stop},
		slots:   p.filled,
		offers:  make([][]int, len(p.kinds)),
	}
	l.assignNodes(p.solve(stop))
	l.moveResidents()
	l.placeNewTasks()
	return s
}

// A layout carries patterns out.
type layout struct {
	*problem
	state *state.State
	guard *waves.Guard
	poll  model.Poll

	slots  [][]entry // by node: the places that are still open
	offers [][]int   // by kind: the nodes that have room for such a place now
	cursor int       // goes round the offers, so that the replicas of a service go to different nodes
}

// assignNodes gives each use of a pattern a node of its stock: of those that have most tasks, the one that has most of
// the pattern's. Other things being equal it takes the nodes in a random order, so that the patterns are spread over
// the domains.
func (l *layout) assignNodes(uses []use) {
	const mostCompared = 128

	rng := rand.New(rand.NewPCG(1, 1))
	unused := make([][]int, len(l.stocks))
	for k, stock := range l.stocks {
		nodes := slices.Clone(stock.nodes)
		rng.Shuffle(len(nodes), func(a, b int) { nodes[a], nodes[b] = nodes[b], nodes[a] })
		slices.SortStableFunc(nodes, func(a, b int) int { return cmp.Compare(len(l.state.On[a]), len(l.state.On[b])) })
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
			l.slots[nodes[best]] = slices.Clone(u.entries)
			unused[u.stock] = slices.Delete(nodes, best, best+1)
		}
	}
}

// overlap returns how many of a node's tasks could stay under a pattern. It needs a count for each kind, all 0, and
// leaves them so.
func (l *layout) overlap(j int, p pattern, left []int) (kept int) {
	if len(l.state.On[j]) == 0 {
		return 0
	}
	for _, e := range p.entries {
		left[e.kind] = e.count
	}
	for _, i := range l.state.On[j] {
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

// takeSlot uses up a place for a kind on a node, and reports whether there was one.
func (l *layout) takeSlot(j, kind int) bool {
	at := slices.IndexFunc(l.slots[j], func(e entry) bool { return e.kind == kind })
	if at < 0 {
		return false
	}
	l.slots[j][at].count--
	if l.slots[j][at].count == 0 {
		l.slots[j] = slices.Delete(l.slots[j], at, at+1)
	}
	return true
}

// offer lets tasks take the open places of a node.
func (l *layout) offer(j int) {
	for _, e := range l.slots[j] {
		l.offers[e.kind] = append(l.offers[e.kind], j)
	}
}

const (
	mostTries  = 64 // the places that a task tries, if rules keep refusing it
	workPerTry = 64 // in looks at whether a node has room
)

// place puts or moves a task to a place that is on offer for its kind, and reports whether it found one.
func (l *layout) place(i int) bool {
	kind := l.kindOf[i]
	if kind == model.None || l.poll.Stopped() {
		return false
	}
	nodes := l.offers[kind]
	for range min(len(nodes), mostTries) {
		l.cursor++
		at := l.cursor % len(nodes)
		j := nodes[at]
		if taken := l.tryNode(i, j); !taken {
			continue
		}

		l.takeSlot(j, kind)
		if !slices.ContainsFunc(l.slots[j], func(e entry) bool { return e.kind == kind }) {
			nodes[at] = nodes[len(nodes)-1]
			l.offers[kind] = nodes[:len(nodes)-1]
		}
		return true
	}
	return false
}

// tryNode puts or moves a task to a node, if that makes no rule worse, and reports whether it did.
func (l *layout) tryNode(i, j int) bool {
	s := l.state
	l.poll.Count(workPerTry)
	cards, ok := s.Fit(i, j)
	if !ok || s.Node[i] == j {
		return false
	}

	if s.Node[i] == model.None {
		ok = harmless(s.Probe(i, j, state.Relaxation{}))
		if ok {
			s.Put(i, j, cards)
		}
		return ok
	}

	ok = s.CanAffordMove(i) && harmless(s.ProbeExchange(i, j, model.None))
	if ok {
		mark := s.Mark()
		s.Put(i, j, cards)
		l.guard.Keep(mark)
	}
	return ok
}

func harmless(e state.Effect) bool { return e.Illegal == 0 && e.Broken <= 0 && e.Penalty <= 0 }

// placeNewTasks goes through the tasks that wait again and again, since a rule may need another to go first.
func (l *layout) placeNewTasks() {
	s := l.state
	for before := -1; s.Waiting.Len() != before; {
		before = s.Waiting.Len()
		for k := range l.kinds {
			for _, i := range l.kinds[k].tasks {
				if s.Waiting.Has(i) {
					l.place(i)
				}
			}
		}
	}
}
