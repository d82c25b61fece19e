package search

import (
	"math/rand/v2"

	"github.com/metasched/metasched/schedule/place/internal/overload"
	"github.com/metasched/metasched/schedule/place/internal/state"
	"github.com/metasched/metasched/schedule/place/internal/waves"
)

// A chain is the local search. It improves a state of its own, and never ends.
//
// Each round runs one of two searches: ruin and recreate, or the overload search. They share the rounds by how often
// each has gained of late.
type chain struct {
	state      *state.State
	scalarizer Scalarizer
	stop       func() bool

	ruinRecreate *ruinRecreate
	overload     *overload.Search // nil for a model that is too large for it

	// These are for ruin and recreate, and for the overload search.
	ruinGains, overloadGains float64 // the rounds in which it has gained, the older ones counting less

	owed float64 // the rounds that ruin and recreate is due
}

func newChain(s *state.State, scalarizer Scalarizer, rng *rand.Rand, stop func() bool) *chain {
	sequencer := waves.NewSequencer(s.Model)
	c := &chain{
		state:        s,
		scalarizer:   scalarizer,
		stop:         stop,
		ruinRecreate: newRuinRecreate(s, sequencer, rng),
		owed:         1,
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
	before := c.state.Score()
	gains := &c.overloadGains
	if c.overload == nil || c.owed >= 1 {
		gains = &c.ruinGains
		c.owed--
		c.runRuinRecreate(evaluations)
	} else if left := c.overload.Advance(evaluations*exchangesPerEvaluation, c.stop); left > 0 {
		c.owed += restRounds
		c.runRuinRecreate(left / exchangesPerEvaluation)
	}

	c.ruinGains *= creditDecay
	c.overloadGains *= creditDecay
	if c.state.Score().CompareResult(before) < 0 {
		*gains++
	}
	if c.owed < 1 {
		c.owed += c.ruinShare()
	}
	return evaluations, false
}

// ruinShare returns the share of the rounds that ruin and recreate is to have.
func (c *chain) ruinShare() float64 {
	s := c.state
	credit := c.ruinGains + repairCredit
	if onlyCost := s.Waiting.Len()+s.Overfull.Len()+s.Undrained.Len()+s.Unkept.Len() == 0; onlyCost {
		credit = c.ruinGains + packingCredit
	}
	return credit / (credit + c.overloadGains + overloadCredit)
}

// Best returns the chain's state, since neither search keeps a worse one.
func (c *chain) Best() (state.Snapshot, float64) {
	best := c.state.Snapshot()
	return best, c.scalarizer.Cost(best.Score)
}

func (c *chain) runRuinRecreate(evaluations int64) {
	r := c.ruinRecreate
	end := r.work() + evaluations*looksPerEvaluation
	for step := 0; r.work() < end; step++ {
		if step%stepsPerStopCheck == 0 && c.stop() {
			break
		}
		r.step()
	}
	r.guard.Flush()
	c.state.Refresh()
}
