package waves

import (
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/state"
)

const (
	// movesPerStep is how many moves can be ordered in about the time that it takes to find one step worth keeping.
	movesPerStep = 4

	// selectiveTries is how often a guard drops just the steps with blocked tasks, before it drops the latest half.
	selectiveTries = 3
)

// A Guard keeps a state's moves in a shape that has an order, while the state goes through many small steps. To look
// for an order takes time in proportion to all the moves, so the guard looks only now and then. If it finds none, it
// takes back the steps that are to blame.
//
// The guard commits the state. Its user must hold no mark across a call.
type Guard struct {
	*Sequencer
	state   *state.State
	lenient bool // whether the state may get worse

	marks    []int // one from before each step that is not yet known to be safe
	interval int   // the number of such steps at which to look
}

// NewGuard returns a guard for a state whose moves have an order, and for steps that make it no worse.
func NewGuard(s *state.State, q *Sequencer) *Guard {
	return &Guard{Sequencer: q, state: s, interval: 1}
}

// NewLenientGuard is [NewGuard] for steps that may make the state worse.
func NewLenientGuard(s *state.State, q *Sequencer) *Guard {
	return &Guard{Sequencer: q, state: s, lenient: true, interval: 1}
}

// Keep accepts the changes since a mark as one step. It must leave the state legal, and may be taken back now or later.
func (g *Guard) Keep(mark int) {
	g.marks = append(g.marks, mark)
	if len(g.marks) >= g.interval {
		g.Flush()
	}
}

// Flush makes sure that the moves have an order, and commits the state.
func (g *Guard) Flush() {
	g.interval = min(2*g.interval, 1+g.state.Moved.Len()/movesPerStep)
	for tries := 0; len(g.marks) > 0; tries++ {
		blocked := g.Blocked(g.state)
		if len(blocked) == 0 {
			break
		}
		if tries < selectiveTries && g.dropSteps(blocked) {
			continue
		}

		half := len(g.marks) / 2
		g.state.Undo(g.marks[half])
		g.marks = g.marks[:half]
		g.interval = max(g.interval/2, 1)
	}
	g.marks = g.marks[:0]
	g.state.Commit()
}

// dropSteps takes back the steps that have changed one of some sorted tasks, and those that cannot do without them. It
// reports whether there were any.
func (g *Guard) dropSteps(tasks []int) bool {
	touches := func(c state.Change) bool {
		_, found := slices.BinarySearch(tasks, c.Task)
		return found
	}
	changes := slices.Clone(g.state.ChangesSince(0))
	if !slices.ContainsFunc(changes[g.marks[0]:], touches) {
		return false
	}

	ends := append(slices.Clone(g.marks[1:]), len(changes))
	begin := g.marks[0]
	g.state.Undo(begin)
	g.marks = g.marks[:0]
	for _, end := range ends {
		if step := changes[begin:end]; !slices.ContainsFunc(step, touches) {
			g.replay(step)
		}
		begin = end
	}
	return true
}

// replay makes a step again, if its tasks are where they were and it is still legal and no worse.
func (g *Guard) replay(step []state.Change) {
	s := g.state
	before := s.Checkpoint()
	for _, c := range step {
		if s.Node[c.Task] != c.From {
			s.Undo(before.Mark)
			return
		}
		s.Put(c.Task, c.To, c.ToCards)
	}

	if s.LegalSince(before.Mark) && (g.lenient || s.CompareSince(&before) <= 0) {
		g.marks = append(g.marks, before.Mark)
	} else {
		s.Undo(before.Mark)
	}
}
