package metasched

import (
	"slices"
	"sync/atomic"

	"github.com/metasched/metasched/internal/vector"
)

// A memo spares a phase the scoring of warm starts that the run has scored already. It stands
// in front of Cost, so it holds whatever a solver then makes of the problem.
type memo struct {
	byHash map[uint64]scored
	known  int64 // how many of the phase's starts it has

	// A search scores its starts first, so only so many calls are looked up.
	lookups     int64
	calls, hits atomic.Int64
}

// newMemo takes the phase's starts, and lists of the vectors that have been scored.
func newMemo(starts [][]int, lists ...[]scored) *memo {
	m := &memo{lookups: int64(len(starts))}
	if len(starts) == 0 {
		return m
	}
	m.byHash = map[uint64]scored{}
	for _, s := range slices.Concat(lists...) {
		m.byHash[vector.Hash(s.x)] = s
	}
	for _, x := range starts {
		if _, ok := m.costOf(x); ok {
			m.known++
		}
	}
	return m
}

func (m *memo) costOf(x []int) (float64, bool) {
	s, ok := m.byHash[vector.Hash(x)]
	return s.cost, ok && slices.Equal(s.x, x)
}

// before returns a Cost that asks the memo first.
func (m *memo) before(cost func([]int) float64) func([]int) float64 {
	return func(x []int) float64 {
		if !m.takeLookup() {
			return cost(x)
		}
		known, ok := m.costOf(x)
		if !ok {
			return cost(x)
		}
		m.hits.Add(1)
		return known
	}
}

// takeLookup reads before it writes, so that later calls do not contend for the counter.
func (m *memo) takeLookup() bool { return m.calls.Load() < m.lookups && m.calls.Add(1) <= m.lookups }
