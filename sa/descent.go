package sa

import "math"

// beginDescent takes the descent that the chain has made before this one, if any.
func (c *chain[S]) beginDescent(earlier *descent) {
	c.descent = &descent{earlier: earlier}
	if c.penalised != nil {
		c.penalised.strict = true
	}
}

// continueDescent begins another stage of a descent, or else ends it.
//
// A descent that still gains briskly when its share of the budget is spent gets another, since annealing would
// only be slower.
//
// A warm start may be too good to show many gains. If there is time, a second descent from a random state shows
// them. Should that not come to its end, its gains would be far too large, and it is ignored.
func (c *chain[S]) continueDescent() {
	a, k := c.annealer, &c.cooling
	share := (k.until - k.from) * descentShare
	until := k.from + share*float64(1+c.descent.extensions)
	first := c.descent.earlier == nil
	ended := c.descent.ended(a.size)

	shareSpent := c.used() >= until && until < k.until
	infeasible := math.IsInf(c.mover.Cost(), 1)
	if first && !ended && shareSpent && c.descent.gainsBriskly(a.size, infeasible) {
		c.descent.extend()
		until += share
	}

	fromWarmStart := k.number == 1 && len(a.starts) > 0
	if first && ended && fromWarmStart && c.used() < k.from+share/2 {
		c.keep(c.mover.Cost())
		c.standAtRandom()
		c.beginDescent(c.descent)
		ended = false
	}

	if c.descent.moves == 0 || !ended && c.used() < until {
		c.stage = c.fit(float64(max(a.size/4, 16)), until)
		return
	}
	c.endDescent(ended)
}

// endDescent calibrates, and begins the first cooling. It hears whether the descent has come to its own end.
func (c *chain[S]) endDescent(complete bool) {
	d := c.descent
	stuck := c.penalised != nil && c.penalised.violation > 0
	if d.earlier != nil {
		c.keep(c.mover.Cost())
		if from, found := c.fallback(); found {
			c.standOn(from)
		}
		if !complete || d.gains.count <= d.earlier.gains.count {
			d = d.earlier
		}
	}
	c.calibrate(d, stuck)
	c.descent = nil
	c.cooling.from = c.used()
	c.planCooling()
}

// calibrate hears whether the descent has ended infeasible.
func (c *chain[S]) calibrate(d *descent, stuck bool) {
	learnt := &c.calibration
	learnt.start, learnt.end, learnt.top = d.temperatures()
	learnt.unit = float64(max(d.moves, int64(c.annealer.size)))
	if !stuck {
		c.narrowToBudget(d)
	}
	if c.penalised == nil {
		return
	}
	c.penalised.strict = false
	p := &learnt.penalty
	p.settle()
	switch {
	case p.costs == 0 && p.violations > 0: // only the violation varies
		learnt.start = p.violations / float64(p.samples) / 2
		learnt.end = learnt.start / 20
	case stuck:
		p.settleForSeeking(learnt.start)
	case p.violations > 0 && !d.hasSeveralScales():
		// Infeasible states lead round the barriers, and more heat would only drive up the weight.
		learnt.start, _ = d.fineTemperatures()
	}
}

// narrowToBudget draws the temperatures in toward the fine ones if the budget has few moves for each part of the state,
// since a chain would have no time to settle again after great heat.
func (c *chain[S]) narrowToBudget(d *descent) {
	a, learnt := c.annealer, &c.calibration
	largeSteps := a.incremental && a.movesPerEvaluation == 1 // which settle quickly
	if largeSteps || d.hasSeveralScales() {
		return
	}
	c.notePace()
	movesPerPart := 1 / (c.moveShare() * float64(a.size))
	narrowing := min(math.Log(wideAbove/movesPerPart)/math.Log(wideAbove/fineBelow), 1)
	if narrowing > 0 {
		start, end := d.fineTemperatures()
		learnt.start = Geometric(learnt.start, start, narrowing)
		learnt.end = Geometric(learnt.end, end, narrowing)
	}
}
