package waves

import "github.com/metasched/metasched/schedule/place/internal/state"

// movesPerChange is how many moves can be ordered in about the time that it takes to find one change worth keeping.
const movesPerChange = 4

// A Guard keeps a state's moves in a shape that has an order, while the state goes through many small changes. To look
// for an order takes time in proportion to all the moves, so the guard looks less often while it keeps finding one, and
// takes back the latest changes when it does not.
//
// The guard commits the state. Its user must hold no mark across a call.
type Guard struct {
	*Sequencer
	state *state.State

	marks    []int // one from before each change that is not yet known to be safe
	interval int   // the number of such changes at which to look
}

// NewGuard returns a guard for a state whose moves have an order.
func NewGuard(s *state.State, q *Sequencer) *Guard {
	return &Guard{Sequencer: q, state: s, interval: 1}
}

// Keep accepts the changes since a mark, which must leave the state legal. They may be taken back now or later. It
// returns false if it takes any changes back.
func (g *Guard) Keep(mark int) bool {
	g.marks = append(g.marks, mark)
	if len(g.marks) < g.interval {
		return true
	}
	return g.Flush()
}

// Flush makes sure that the moves have an order, and commits the state. It returns false if it takes any changes back.
func (g *Guard) Flush() (keptAll bool) {
	keptAll = true
	for len(g.marks) > 0 && len(g.Blocked(g.state)) > 0 {
		half := len(g.marks) / 2
		g.state.Undo(g.marks[half])
		g.marks = g.marks[:half]
		keptAll = false
	}

	if keptAll {
		g.interval = min(2*g.interval, 1+g.state.Moved.Len()/movesPerChange)
	} else {
		g.interval = max(g.interval/4, 1)
	}
	g.marks = g.marks[:0]
	g.state.Commit()
	return keptAll
}
