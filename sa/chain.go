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
	annealer *annealer[S]
	index    int
	rng      *rand.Rand

	mover     mover
	save      func(S) S
	guided    metasched.GuidedWalker // the mover, if it is one
	penalised *penalised             // the mover, if the problem has a violation

	// A chain reheats from restartBest, the best state since it last began afresh.
	// When it begins afresh, it keeps the best of those as earlierBest.
	restartBest, earlierBest scored[S]
	fruitless                int     // coolings since restartBest improved
	credit                   int64   // see keepIfAffordable
	target                   float64 // the cost at which it pauses, for the search to look at its best

	// Until a state is feasible, it reheats from the least violating one, and of several such from the cheapest.
	// The violation is +Inf before the first such state, and 0 once one is feasible.
	leastViolating scored[S]

	cooling     cooling
	stage       stage
	descent     *descent // while it calibrates
	calibration calibration
	finished    bool // with its part of a stepwise solver's call

	acceptance acceptance
	made       int64 // moves in all
	spent      int64 // moves made in this round
	stride     int64 // moves between two looks at the clock
	err        error

	_ [64]byte // keeps the next chain off this one's cache line
}

func newChain[S any](a *annealer[S], index int, rng *rand.Rand) *chain[S] {
	c := &chain[S]{annealer: a, index: index, rng: rng, target: a.target, stride: 1}
	c.forget()
	return c
}

// forget gives up all the states that the chain has kept.
func (c *chain[S]) forget() {
	c.restartBest.cost = math.Inf(1)
	c.earlierBest.cost = math.Inf(1)
	c.leastViolating.score = farthest()
}

// advance makes up to quota moves, for at most the time slice if there is one.
// The clock may cut a round short, but without a time limit it changes nothing else.
func (c *chain[S]) advance(quota int64, slice time.Duration) {
	began := time.Now()
	var elapsed time.Duration
	for c.spent < quota && c.mayMove() && !c.annealer.budget.Stopped() {
		if c.stageEnded() {
			c.nextStage()
			if c.finished || c.err != nil {
				break
			}
		}
		c.walk(min(c.stride, c.stage.moves, quota-c.spent))

		now := time.Since(began)
		c.adaptStride(now - elapsed)
		elapsed = now
		if slice > 0 && elapsed >= slice {
			break
		}
	}
	if c.mover != nil {
		c.keep(c.mover.Cost())
	}
}

func (c *chain[S]) mayMove() bool {
	return c.err == nil && !c.finished && c.restartBest.cost > c.target
}

func (c *chain[S]) stageEnded() bool {
	return c.stage.moves <= 0 || c.annealer.timed && c.used() >= c.stage.until
}

// adaptStride takes the time of the last stride.
func (c *chain[S]) adaptStride(took time.Duration) {
	const wanted = 50 * time.Microsecond
	longest := int64(8) // however quick moves have been, they may turn slow
	if c.annealer.incremental {
		longest = 64
	}
	if took < wanted {
		c.stride = min(2*c.stride, longest)
	} else if took > 2*wanted {
		c.stride = max(c.stride/2, 1)
	}
}

// used returns the share of the budget that is spent, this round included.
func (c *chain[S]) used() float64 {
	return c.annealer.budget.Used() + float64(c.spent)*c.annealer.moveShare
}

// walk is the Metropolis loop.
func (c *chain[S]) walk(moves int64) {
	w, rng := c.mover, c.rng
	temperature := c.stage.temperature
	for range moves {
		if c.err != nil || c.restartBest.cost <= c.target {
			return
		}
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
			c.acceptance.offered++
		}
		if !Metropolis(rng, delta, temperature) {
			if math.IsNaN(delta) {
				c.fail(errBadDelta)
			}
			continue
		}

		w.Accept()
		if delta > 0 {
			c.acceptance.taken++
			c.cooling.lastRise = c.made
		}
		if cost := w.Cost(); cost < c.restartBest.cost || math.IsNaN(cost) || c.violatesLeast() {
			c.keepIfAffordable(cost)
		}
	}
}

var errBadDelta = fmt.Errorf("%w: a move's delta is NaN, or its violation is NaN or below 0, want numbers",
	metasched.ErrCost)

// fail keeps the first error.
func (c *chain[S]) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// keepIfAffordable keeps a new best state if the chain can afford the copy. In the long descent of a large problem
// nearly every move is a new best, and copying each would cost more than the moves do. So moves earn credit, and
// copies spend it.
func (c *chain[S]) keepIfAffordable(cost float64) {
	const partsPerMove = 64 // about as many are copied in the time of a quick move
	price := min(int64(c.annealer.size), c.annealer.movesPerEvaluation) / partsPerMove
	urgent := cost <= c.target || math.IsNaN(cost)
	if c.credit >= price || urgent {
		c.credit -= price
		c.keep(cost)
	}
}

// keep makes the current state, of the given cost, the restart's best or the least violating, if it is.
func (c *chain[S]) keep(cost float64) {
	switch {
	case math.IsNaN(cost) || math.IsInf(cost, -1):
		c.fail(fmt.Errorf("%w: a state's cost is %v, want a number or +Inf", metasched.ErrCost, cost))
	case cost < c.restartBest.cost:
		c.restartBest = scored[S]{c.save(c.restartBest.state), score{cost: cost}}
		c.fruitless = 0
		c.leastViolating.violation = 0
	case c.violatesLeast():
		c.leastViolating = scored[S]{c.save(c.leastViolating.state), c.penalised.score()}
	}
}

func (c *chain[S]) violatesLeast() bool {
	return c.penalised != nil && c.penalised.violation > 0 && c.penalised.score().closerThan(c.leastViolating.score)
}

// fallback returns the state from which to go on: the restart's best, or else the least violating.
func (c *chain[S]) fallback() (state scored[S], found bool) {
	if c.restartBest.cost < math.Inf(1) {
		return c.restartBest, true
	}
	return c.leastViolating, c.hasOnlyViolating()
}

func (c *chain[S]) hasOnlyViolating() bool {
	return c.leastViolating.violation > 0 && c.leastViolating.violation < math.Inf(1)
}

// standOn moves the chain to a state.
func (c *chain[S]) standOn(from scored[S]) {
	w, save := c.annealer.walk(from, c.fail)
	if !c.annealer.incremental && !from.known() {
		c.spent++
	}
	c.guided, _ = w.(metasched.GuidedWalker)
	if c.annealer.constrained {
		inner, ok := w.(constrainedMover)
		if !ok {
			const text = "sa: the walker is a %T, want a ConstrainedWalker, since Problem.Violation is set"
			c.fail(metasched.Invalidf(text, w))
			return
		}
		c.penalised = newPenalised(inner, &c.calibration.penalty)
		w = c.penalised
	}
	c.mover = w
	c.save = save
	c.keep(w.Cost())
}

// standAtRandom moves the chain to a random state, unless there is an error in drawing it.
func (c *chain[S]) standAtRandom() {
	state, err := c.annealer.draw(c.rng)
	if err != nil {
		c.fail(err)
		return
	}
	c.standOn(scored[S]{state, unscored()})
}

// best returns the best state of all its restarts.
func (c *chain[S]) best() scored[S] {
	if c.restartBest.cost < c.earlierBest.cost {
		return c.restartBest
	}
	return c.earlierBest
}

// beginAfresh gives up the restart's best state, and moves the chain to a random one.
func (c *chain[S]) beginAfresh() {
	if c.restartBest.cost < c.earlierBest.cost {
		c.restartBest, c.earlierBest = c.earlierBest, c.restartBest
	}
	c.restartBest.cost = math.Inf(1)
	c.fruitless = 0
	c.standAtRandom()
}
