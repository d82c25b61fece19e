package sa

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/metasched/metasched"
)

// A chain is one Metropolis walk. It goes through coolings, a cooling through
// stages, and it can be paused after any move.
type chain[S any] struct {
	team  *team[S]
	index int
	rng   *rand.Rand

	mover  mover
	save   func(S) S
	guided metasched.GuidedWalker // the mover, if it is one

	// A chain reheats from its lead, the best state since it last began afresh.
	// When it gives up a lead, it keeps the best of those as its record.
	lead, record find[S]
	fruitless    int     // coolings since the lead improved
	credit       int64   // see note
	target       float64 // the cost at which it pauses, for the run to look at its lead

	cooling  cooling
	stage    stage
	descent  *descent // while it calibrates
	learnt   experience
	finished bool // with its part of a stepwise solver's call

	offered, taken int64 // worsening moves, since the last progress report
	made           int64 // moves in all
	spent          int64 // moves made in this round
	stride         int64 // moves between two looks at the clock
	err            error

	_ [64]byte // keeps the next chain off this one's cache line
}

type find[S any] struct {
	state S
	cost  float64
}

func newChain[S any](t *team[S], index int) *chain[S] {
	nothing := find[S]{cost: math.Inf(1)}
	return &chain[S]{team: t, index: index, rng: t.run.NewRand(), lead: nothing, record: nothing, target: t.target, stride: 1}
}

// advance makes up to quota moves, for at most the time slice if there is one.
// The clock may cut a round short, but without a time limit it changes nothing else.
func (c *chain[S]) advance(quota int64, slice time.Duration) {
	const glance = 50 * time.Microsecond // the time wanted between looks at the clock
	longestStride := int64(8)            // however quick moves have been, they may turn slow
	if c.team.incremental {
		longestStride = 64
	}
	began := time.Now()
	var elapsed time.Duration
	for c.spent < quota && c.err == nil && !c.finished && c.lead.cost > c.target && !c.team.run.Stopped() {
		if c.stage.moves <= 0 || c.team.timed && c.used() >= c.stage.until {
			if c.nextStage(); c.finished || c.err != nil {
				break
			}
		}
		c.walk(min(c.stride, c.stage.moves, quota-c.spent))

		now := time.Since(began)
		if now-elapsed < glance {
			c.stride = min(2*c.stride, longestStride)
		} else if now-elapsed > 2*glance {
			c.stride = max(c.stride/2, 1)
		}
		if elapsed = now; slice > 0 && elapsed >= slice {
			break
		}
	}
	if c.mover != nil {
		c.keep(c.mover.Cost())
	}
}

// used returns the share of the budget that is spent, this round included.
func (c *chain[S]) used() float64 {
	return c.team.run.Used() + float64(c.spent)*c.team.perMove
}

// walk is the Metropolis loop.
func (c *chain[S]) walk(moves int64) {
	w, rng, temperature := c.mover, c.rng, c.stage.temperature
	for ; moves > 0 && c.err == nil && c.lead.cost > c.target; moves-- {
		c.spent++
		c.credit++
		c.made++
		c.stage.moves--
		delta, ok := w.Propose(rng)
		if c.descent != nil {
			c.descent.note(delta, ok)
		}
		if !ok {
			continue
		}
		if delta > 0 {
			c.offered++
		}
		if Metropolis(rng, delta, temperature) {
			if w.Accept(); delta > 0 {
				c.taken++
				c.cooling.lastRise = c.made
			}
			if cost := w.Cost(); !(cost >= c.lead.cost) {
				c.note(cost)
			}
		} else if math.IsNaN(delta) {
			c.fail(fmt.Errorf("%w: a move's delta is NaN, or its violation is NaN or below 0, want numbers", metasched.ErrCost))
		}
	}
}

// fail keeps the first error.
func (c *chain[S]) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// note keeps a new best state if the chain can afford the copy. In the long
// descent of a large problem nearly every move is a new best, and copying each
// would cost more than the moves do. So moves earn credit, and copies spend it.
func (c *chain[S]) note(cost float64) {
	const partsPerMove = 64 // about as many are copied in the time of a move
	price := int64(c.team.size / partsPerMove)
	if c.credit >= price || !c.team.incremental || !(cost > c.target) {
		c.credit -= price
		c.keep(cost)
	}
}

// keep makes the current state, of the given cost, the lead if it is better.
func (c *chain[S]) keep(cost float64) {
	switch {
	case !(cost > math.Inf(-1)):
		c.fail(fmt.Errorf("%w: a state's cost is %v, want a number or +Inf", metasched.ErrCost, cost))
	case cost < c.lead.cost:
		c.lead, c.fruitless = find[S]{c.save(c.lead.state), cost}, 0
	}
}

// standOn moves the chain to a state, unless there was an error in drawing it.
func (c *chain[S]) standOn(from origin[S], err error) {
	if c.fail(err); err != nil {
		return
	}
	w, save := c.team.walk(from, c.fail)
	if !c.team.incremental && !from.score.known() {
		c.spent++
	}
	c.guided, _ = w.(metasched.GuidedWalker)
	if c.team.constrained {
		inner, ok := w.(constrainedMover)
		if !ok {
			c.fail(metasched.Invalidf("sa: the walker is a %T, want a ConstrainedWalker, since Problem.Violation is set", w))
			return
		}
		violation, _ := inner.Violation()
		w = &penalised{inner: inner, penalty: &c.learnt.penalty, violation: violation}
	}
	c.mover, c.save = w, save
	c.keep(w.Cost())
}

// best returns the better of the lead and the record.
func (c *chain[S]) best() find[S] {
	if c.lead.cost < c.record.cost {
		return c.lead
	}
	return c.record
}

// abandon gives up the lead.
func (c *chain[S]) abandon() {
	if c.lead.cost < c.record.cost {
		c.lead, c.record = c.record, c.lead
	}
	c.lead.cost, c.fruitless = math.Inf(1), 0
}
