package search

import (
	"math/rand/v2"

	"github.com/metasched/metasched/schedule/place/internal/overload"
	"github.com/metasched/metasched/schedule/place/internal/state"
	"github.com/metasched/metasched/schedule/place/internal/waves"
)

// A chain is the local search. It improves a state of its own, and never ends.
//
// Each round runs one of two searches. Ruin and recreate runs for as long as it gains. Each time that it does not, the
// overload search gets twice as many rounds before its next turn.
type chain struct {
	state      *state.State
	scalarizer Scalarizer
	stop       func() bool

	ruinRecreate *ruinRecreate
	overload     *overload.Search // nil for a model that is too large for it

	pause    int // the rounds of the overload search between two of ruin and recreate
	maxPause int
	turn     int // above 0, the rounds that the overload search has left. Below 0, those for which it rests
}

func newChain(s *state.State, scalarizer Scalarizer, rng *rand.Rand, stop func() bool) *chain {
	sequencer := waves.NewSequencer(s.Model)
	c := &chain{
		state:        s,
		scalarizer:   scalarizer,
		stop:         stop,
		ruinRecreate: newRuinRecreate(s, sequencer, rng),
		maxPause:     longestPause,
	}
	if overload.Applies(s.Model) {
		c.overload = overload.New(s, sequencer, rng)
	}
	return c
}

// Begin leaves an attempt of the overload search alone, since it may yet beat the new state.
func (c *chain) Begin(from state.Snapshot) { c.state.Restore(from) }

// Advance is one round.
func (c *chain) Advance(evaluations int64) (spent int64, ended bool) {
	left := evaluations
	if c.overload != nil && c.turn > 0 {
		c.turn--
		left = c.overload.Advance(evaluations*workPerEvaluation, c.stop) / workPerEvaluation
		if left > 0 {
			c.turn = -restRounds
		}
	}
	if left > 0 {
		c.runRuinRecreate(left)
	}
	return evaluations, false
}

// Best returns the chain's state, since neither search keeps a worse one.
func (c *chain) Best() (state.Snapshot, float64) {
	best := c.state.Snapshot()
	return best, c.scalarizer.Cost(best.Score)
}

func (c *chain) runRuinRecreate(steps int64) {
	before := c.state.Score()
	for k := range steps {
		if k%stepsPerStopCheck == 0 && c.stop() {
			break
		}
		c.ruinRecreate.step()
	}
	c.ruinRecreate.guard.Flush()
	c.state.Refresh()

	if gained := c.state.Score().CompareResult(before) < 0; gained {
		c.pause /= 4
	} else {
		c.pause = min(max(2*c.pause, 1), c.maxPause)
	}
	if c.turn < 0 {
		c.turn++
	} else {
		c.turn = c.pause
	}
}
