// Package search has the local searches for a placement. It makes an [ls.Problem] of one for the default search, and
// a [metasched.Problem] for other solvers.
package search

import (
	"math/rand/v2"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/ls"
	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// DefaultEvaluations returns a budget of some tenths of a second at most.
func DefaultEvaluations(m *model.Model) int64 {
	return min(evaluationsPerTask*int64(len(m.Tasks)+1), mostEvaluations)
}

// From returns the problem of improving a state, which the first of its searches takes for its own.
func From(start *state.State, scalarizer Scalarizer) ls.Problem[state.Snapshot] {
	m := start.Model
	return ls.Problem[state.Snapshot]{
		Start:   start.Snapshot().Clone(),
		Cost:    func(s state.Snapshot) float64 { return scalarizer.Cost(s.Score) },
		Compare: func(a, b state.Snapshot) int { return a.Score.Compare(b.Score) },
		Clone:   state.Snapshot.Clone,
		Round:   max(roundEvaluations, int64(len(m.Tasks)+len(m.Nodes))/itemsPerEvaluation),
		NewLocalSearch: func(k int, rng *rand.Rand, stop func() bool) metasched.LocalSearch[state.Snapshot] {
			if k == 0 {
				return newChain(start, scalarizer, rng, stop)
			}
			return newChain(state.New(m), scalarizer, rng, stop)
		},
	}
}

// SaveMoves looks for a placement with fewer moves, for a state that cannot be bettered otherwise. It ruins and
// recreates until a few rounds in a row have gained nothing.
func SaveMoves(s *state.State, scalarizer Scalarizer, stop func() bool) {
	c := newChain(s, scalarizer, rand.New(rand.NewPCG(1, 1)), stop)
	evaluations := min(int64(s.Moved.Len())*evaluationsPerMove, roundEvaluations)
	for round, idle := 0, 0; round < mostSavingRounds && idle < idleSavingRounds && !stop(); round++ {
		before := s.Totals()
		c.runRuinRecreate(evaluations)
		idle++
		if s.Totals().Compare(before) < 0 {
			idle = 0
		}
	}
}
