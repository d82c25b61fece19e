// Package search has the local searches for a placement. It makes an [ls.Problem] of one for the default search, and
// a [metasched.Problem] for other solvers.
package search

import (
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/ls"
	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// DefaultEvaluations returns a budget of some tenths of a second at most.
func DefaultEvaluations(m *model.Model) int64 {
	return min(evaluationsPerTask*int64(len(m.Tasks)+1), mostEvaluations)
}

// From returns the problem of improving a state, which the first of its searches takes for its own. Every other
// search has the overload search, or all if nothing else is needed.
func From(start *state.State) ls.Problem[state.Snapshot] {
	scalarizer := NewScalarizer(start.Model)
	allOverload := isBinPacking(start)
	return ls.Problem[state.Snapshot]{
		Start:   start.Snapshot().Clone(),
		Cost:    func(s state.Snapshot) float64 { return scalarizer.Cost(s.Score) },
		Compare: func(a, b state.Snapshot) int { return a.Score.Compare(b.Score) },
		Clone:   state.Snapshot.Clone,
		Round:   roundEvaluations,
		NewLocalSearch: func(k int, rng *rand.Rand, stop func() bool) metasched.LocalSearch[state.Snapshot] {
			c := &chain{state: start, scalarizer: scalarizer, stop: stop}
			if k > 0 {
				c.state = state.New(start.Model)
			}
			c.ruinRecreate = newRuinRecreate(c.state, rng)
			if k%2 == 0 || allOverload {
				c.overload = newOverloadSearch(c.state, rng)
			}
			return c
		},
	}
}

// isBinPacking reports whether the nodes are all alike, and a state has placed all tasks, which are all plain.
func isBinPacking(s *state.State) bool {
	m := s.Model
	special := func(t model.Task) bool { return !t.Unplaceable && !plain(&t) }
	differs := func(n model.Node) bool { return n.Cost != m.Nodes[0].Cost || !slices.Equal(n.Free, m.Nodes[0].Free) }
	return s.Waiting.Len() == 0 && !slices.ContainsFunc(m.Tasks, special) && !slices.ContainsFunc(m.Nodes, differs)
}
