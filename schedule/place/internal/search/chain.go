package search

import (
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// A chain is the local search. It improves a state of its own, and never ends.
type chain struct {
	state      *state.State
	scalarizer Scalarizer
	stop       func() bool

	ruinRecreate *ruinRecreate
	overload     *overloadSearch // nil for a chain that only ruins and recreates
	attempting   bool            // whether an attempt of the overload search is under way
	rest         int             // the rounds for which the overload search still rests; it runs below 0
}

func (c *chain) Begin(from state.Snapshot) {
	c.state.Restore(from)
	c.attempting = false
}

// Advance is one round. It runs the overload search if that has something to try, and otherwise ruin and recreate.
func (c *chain) Advance(evaluations int64) (spent int64, ended bool) {
	c.rest--
	if c.overloadDue() {
		c.runOverload(evaluations * workPerEvaluation)
	}
	if !c.overloadDue() { // it may just have begun to rest
		c.runRuinRecreate(evaluations)
	}
	c.state.Refresh()
	return evaluations, false
}

// Best returns the chain's state, since neither search keeps a worse one.
func (c *chain) Best() (state.Snapshot, float64) {
	best := c.state.Snapshot()
	return best, c.scalarizer.Cost(best.Score)
}

func (c *chain) overloadDue() bool { return c.overload != nil && c.rest < 0 }

// runOverload makes one attempt after another, until the work is done. If there is none to make, the search rests.
func (c *chain) runOverload(work int64) {
	for work > 0 && !c.stop() {
		if !c.attempting {
			work -= int64(len(c.state.Node)) // begin looks at every task
			c.attempting = c.overload.begin()
			if !c.attempting {
				c.rest = restRounds
				return
			}
		}

		spent, ended := c.overload.advance(max(work, 1))
		work -= spent + workPerEvaluation // even an attempt that ends at once takes time
		c.attempting = !ended
	}
}

func (c *chain) runRuinRecreate(steps int64) {
	for k := range steps {
		if k%stepsPerStopCheck == 0 && c.stop() {
			return
		}
		c.ruinRecreate.step()
	}
}
