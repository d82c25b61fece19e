package sa

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched/internal/moves"
)

// A costlyChain is a Metropolis walk that tries a round of moves at once. Taking only the best move that
// passes would waste the others, so it carries them over to the new state. Its next moves start from a base that
// already has the gains among them, and the same round evaluates that base to see whether they add up.
type costlyChain struct {
	annealer *costlyAnnealer
	rng      *rand.Rand
	moves    moves.Neighbourhood

	x, best   []int // the state, nil before the first round, and the best state
	base      []int // where this round's moves start
	trials    []trial
	exhausted bool // whether the last round found no new vector one move from its base

	// The moves to carry over, best first, led from origin to these vectors. So many of them were gains.
	origin  []int
	carried [][]int
	gains   int
	trust   int // the most gains that go into a base. It grows while they add up

	descent               *descent // while it calibrates
	calibration           calibration
	temperature, progress float64
	reheats               float64
	finished              bool // with its part of a stepwise solver's call
	acceptance            acceptance
}

// A trial is a chain's place in a round.
type trial struct {
	chain  *costlyChain
	x      []int
	cost   float64
	single bool // whether x is one move from the chain's base
}

func (c *costlyChain) standOn(x []int) {
	c.x = append(c.x[:0], x...)
	c.carried = c.carried[:0]
	if c.best == nil {
		c.best = slices.Clone(x)
	}
}

// propose fills the trials: with the base, with all the carried moves together, and with new moves.
func (c *costlyChain) propose() {
	trials := c.trials
	if c.x != nil {
		c.base = append(c.base[:0], c.x...)
		trusted := min(c.gains, c.trust, len(c.carried))
		if len(trials) > 1 && trials[0].merge(c.carried[:trusted]) {
			copy(c.base, trials[0].x)
			trials = trials[1:]
		}
		if len(trials) > 1 && trials[0].merge(c.carried[trusted:]) {
			trials = trials[1:]
		}
		c.moves.Arrive(c.base)
	}
	for k := range trials {
		t := &trials[k]
		if guide := c.annealer.guide; guide != nil {
			guide.Screen(t.x, func() { t.vary(0) })
		} else {
			t.vary(0)
		}
	}
}

// merge makes the trial the base with as many of the carried moves as fit, and reports whether any did.
func (t *trial) merge(carried [][]int) (merged bool) {
	c := t.chain
	copy(t.x, c.base)
	for _, to := range carried {
		if c.annealer.carry(t.x, c.origin, to) {
			merged = true
		}
	}
	t.single = false
	if !merged {
		return false
	}
	t.repair()
	return c.annealer.problem.Check(t.x) == nil // no move may start from a bad vector
}

// vary makes the trial a random neighbour of the base. Once several of those were known, it walks on from the last.
func (t *trial) vary(tries int) {
	c := t.chain
	if c.x == nil {
		c.annealer.problem.Draw(c.rng, t.x)
		return
	}
	t.single = tries == 0 || tries < nearTries && !c.exhausted
	if t.single {
		copy(t.x, c.base)
	}
	c.moves.Step(c.rng, t.x)
	t.repair()
}

func (t *trial) repair() {
	if repair := t.chain.annealer.problem.Repair; repair != nil {
		repair(t.chain.rng, t.x)
	}
}

// move ends a round whose trials have their costs.
func (c *costlyChain) move() {
	if c.x == nil {
		c.standOn(slices.MinFunc(c.trials, func(a, b trial) int { return cmp.Compare(a.cost, b.cost) }).x)
		return
	}
	c.exhausted = !slices.ContainsFunc(c.trials, func(t trial) bool { return t.single })

	// These vectors are known, but their penalties change.
	run := c.annealer.run
	here := run.Evaluate(c.x)
	base := run.Evaluate(c.base)
	best := run.Evaluate(c.best)

	passed := c.judge(here, base)
	if base > here { // a move from there may only mend the base, so it must also beat the state
		c.trust = min(c.trust, c.gains) / 2
		passed = slices.DeleteFunc(passed, func(t *trial) bool { return t.cost >= here })
	} else if c.gains > 0 {
		c.trust = min(max(2*c.trust, 1), len(c.trials))
	}

	c.carried = c.carried[:0]
	c.gains = 0
	if len(passed) == 0 {
		return
	}
	c.standOn(passed[0].x)
	if passed[0].cost <= best {
		copy(c.best, c.x)
	}
	c.carryOver(passed[1:], base)
}

// carryOver notes the single moves among some trials, for the next round. It takes the cost of the base.
func (c *costlyChain) carryOver(trials []*trial, base float64) {
	c.origin = append(c.origin[:0], c.base...)
	for _, t := range trials {
		if !t.single {
			continue
		}
		c.carried = append(c.carried, slices.Clone(t.x))
		if t.cost < base {
			c.gains++
		}
	}
}

// judge returns the trials that pass the Metropolis rule, best first. It takes the costs of the state and the base.
func (c *costlyChain) judge(here, base float64) (passed []*trial) {
	for k := range c.trials {
		t, from := &c.trials[k], here
		if t.single {
			from = base
		}
		delta := change(from, t.cost)
		if c.descent != nil {
			c.descent.note(delta, t.single)
		}
		if delta > 0 {
			c.acceptance.offered++
		}
		if !Metropolis(c.rng, delta, c.temperature) {
			continue
		}
		passed = append(passed, t)
		if delta > 0 {
			c.acceptance.taken++
		}
	}
	slices.SortStableFunc(passed, func(a, b *trial) int { return cmp.Compare(a.cost, b.cost) })
	return passed
}
