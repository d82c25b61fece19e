package sa

import (
	"math"

	"github.com/metasched/metasched"
)

// A cooling is one fall of the temperature. It ends after its moves, or sooner
// if the budget requires.
type cooling struct {
	number      int     // in this run, from 1
	moves       float64 // its length, were the budget no limit
	from, until float64 // the part of the budget that it may use
	progress    float64 // where on the way from start to end it begins
	heat        float64 // the factor by which it begins above the calibrated start temperature
	stages      int
	next        int // the next stage

	// While it seeks a feasible state it stays hot; see [penalty]. held is the share of its stages for which it has.
	seeking bool
	held    float64

	// The chain's moves when it began, and when it last took a worsening one.
	began, lastRise int64
}

// A stage is a series of moves at one temperature.
type stage struct {
	temperature float64
	moves       int64   // still to be made
	until       float64 // the share of the budget at which it ends at the latest
}

// nextStage goes on with the descent, lowers the temperature, or reheats a chain that is cold.
func (c *chain[S]) nextStage() {
	cold := c.cooling.next == c.cooling.stages || c.frozen()
	if c.descent == nil && cold {
		c.nextCooling()
	}
	if c.err != nil || c.finished {
		return
	}
	if c.descent != nil {
		c.continueDescent()
	}
	if c.descent == nil {
		c.lowerTemperature()
	}
}

// lowerTemperature begins the next stage of a cooling.
func (c *chain[S]) lowerTemperature() {
	c.keep(c.mover.Cost())
	if c.penalised != nil {
		c.adaptPenalty()
	}

	// Stages whose part of the budget has passed are skipped.
	k := &c.cooling
	span := (k.until - k.from) / float64(k.stages)
	if span > 0 {
		due := min((c.used()-k.from)/span, float64(k.stages-1))
		k.next = max(k.next, int(due))
	}
	elapsed := float64(k.next) / float64(k.stages-1)
	if k.seeking {
		k.held = min(elapsed, longestHold)
	}
	progress := k.progress + (1-k.progress)*(elapsed-k.held)/(1-k.held)
	k.next++

	start, end := c.calibration.start, c.calibration.end
	temperature, err := c.annealer.settings.temperature(start*k.heat, end, progress)
	if err != nil {
		c.fail(err)
		return
	}
	c.stage = c.fit(k.moves/float64(k.stages), k.from+span*float64(k.next))
	c.stage.temperature = temperature

	if c.guided != nil {
		if start > end {
			progress = math.Log(start/temperature) / math.Log(start/end)
		}
		c.guided.Begin(metasched.Stage{
			Temperature: temperature,
			Cooled:      min(max(progress, 0), 1),
			Best:        min(c.best().cost, c.annealer.best),
		})
	}
}

// adaptPenalty sets the weight of violation for the next stage, and notes whether the cooling still seeks a feasible
// state.
func (c *chain[S]) adaptPenalty() {
	k, p := &c.cooling, &c.calibration.penalty
	if c.penalised.feasible > 0 {
		k.seeking = false
	}
	elapsed := float64(k.next) / float64(k.stages)
	if k.seeking && elapsed < longestHold {
		c.penalised.seek(c.annealer.size)
	} else {
		c.penalised.adapt(elapsed >= lateFrom)
	}
	if k.next == 0 && k.progress == 0 && p.seeking > 0 {
		k.seeking = true
		p.weight = p.seeking
	}
}

// frozen reports whether a default cooling has long taken no worsening move, so that it might as well end.
func (c *chain[S]) frozen() bool {
	sinceRise := float64(c.made - c.cooling.lastRise)
	length := float64(c.made - c.cooling.began)
	return c.alternates() && sinceRise > max(frozenLength*c.calibration.unit, frozenShare*length)
}

// alternates reports whether the chain has the default coolings, which reheat and begin afresh in turn.
func (c *chain[S]) alternates() bool { return c.guided == nil && c.annealer.settings.Reheats == nil }

// fit returns a stage of so many moves, or of as many as there is room for until a
// share of the budget is used.
func (c *chain[S]) fit(moves, until float64) stage {
	if c.annealer.moveShare > 0 {
		moves = min(moves, (until-c.used())/c.annealer.moveShare)
	}
	return stage{moves: int64(min(max(math.Ceil(moves), 1), 1<<62)), until: until}
}

// nextCooling begins a cooling. If the temperatures have to be calibrated, it begins the descent instead.
func (c *chain[S]) nextCooling() {
	a, k := c.annealer, &c.cooling
	c.notePace()
	tooCold := k.number > 0 && k.lastRise == k.began && c.frozen()
	if tooCold {
		c.calibration.start = min(c.calibration.start*reheatFactor, hottest)
	}
	reheats := a.settings.Reheats
	if a.use != asSolver && reheats == nil && k.number >= c.series().perStep {
		c.finished = true
		return
	}

	*k = cooling{number: k.number + 1, from: c.used(), until: 1, heat: 1}
	if reheats != nil {
		k.until = min(float64(k.number)/(float64(*reheats)+1), 1)
	}
	c.stage = stage{}
	reheat := c.restart()
	c.chooseHeat(reheat)
	if c.err != nil {
		return
	}

	switch {
	case c.guided != nil:
		c.askTemperatures()
	case a.settings.hasTemperatures():
		c.calibration.unit = uncalibratedUnit * float64(a.size)
	case c.calibration.unit == 0 || c.calibration.start == c.calibration.end: // the latter if all was flat
		c.beginDescent(nil)
		return
	}
	c.planCooling()
}

// chooseHeat draws how hot a cooling begins.
func (c *chain[S]) chooseHeat(reheat bool) {
	s, start := c.series(), c.calibration.start
	switch {
	case reheat:
		c.cooling.progress = s.hottestReheat + (s.coldestReheat-s.hottestReheat)*c.rng.Float64()
	case c.calibration.top > start: // some problems have steps of many sizes
		c.cooling.heat = math.Pow(c.calibration.top/start, c.rng.Float64())
	}
}

// askTemperatures takes a guided walker's temperatures for the calibration.
func (c *chain[S]) askTemperatures() {
	start, end := c.guided.Temperatures()
	if !(end > 0 && end <= start && start < math.Inf(1)) {
		c.fail(metasched.Invalidf("sa: the walker's Temperatures are %v and %v, want +Inf > start >= end > 0",
			start, end))
	}
	c.calibration.start = start
	c.calibration.end = end
	c.calibration.unit = float64(c.annealer.size)
}

// restart moves the chain to where a cooling begins, and reports whether that is a state to reheat. By default,
// coolings take turns to reheat the best state and to begin afresh. Under guidance, or with Reheats set, a chain
// begins afresh only if reheating has long been fruitless.
func (c *chain[S]) restart() (reheat bool) {
	if c.cooling.number == 1 {
		return c.standOnStart()
	}
	c.keep(c.mover.Cost())
	afresh := c.fruitless >= patience && c.annealer.use == asSolver
	if c.alternates() {
		afresh = c.cooling.number%2 == 1
		if c.earlierBest.cost < c.restartBest.cost {
			c.restartBest, c.earlierBest = c.earlierBest, c.restartBest
		}
	}
	from, found := c.fallback()
	if afresh || !found {
		c.beginAfresh()
		return false
	}
	c.fruitless++
	c.standOn(from)
	return true
}

// standOnStart is restart for the first cooling of a call.
func (c *chain[S]) standOnStart() (reheat bool) {
	starts := c.annealer.starts
	if len(starts) == 0 {
		c.standAtRandom()
		return false
	}
	c.standOn(starts[c.index%len(starts)])

	// A stepwise solver's start may be in the wrong valley altogether, so some are heated all the way.
	earlier := c.calibration.coolings
	fullHeat := c.guided == nil && (earlier+c.index)%hotEvery == 0
	return earlier > 0 && !fullHeat
}

func (c *chain[S]) series() series { return seriesFor(c.guided != nil, c.annealer.use) }

// notePace notes how long a move takes.
func (c *chain[S]) notePace() {
	if budget := c.annealer.budget; c.annealer.timed && c.made > 0 {
		c.calibration.pace = budget.Used() * float64(budget.Options().Time) / float64(c.made)
	}
}

// moveShare returns the share of the budget that a move of every chain takes, or 0 if that is not known yet.
func (c *chain[S]) moveShare() float64 {
	a := c.annealer
	if a.timed {
		return max(a.moveShare, c.calibration.pace/float64(a.budget.Options().Time))
	}
	return a.moveShare
}

// planCooling sets the length of a cooling. One that would leave too little for the next takes all that is left.
func (c *chain[S]) planCooling() {
	a, k := c.annealer, &c.cooling
	s := c.series()
	c.notePace()
	c.calibration.coolings++
	k.began = c.made
	k.lastRise = c.made
	k.stages = max(2, int(s.stages*(1-k.progress)))
	k.moves = s.first * c.calibration.unit * math.Pow(float64(c.calibration.coolings), s.growth)

	moveShare := c.moveShare()
	if moveShare > 0 {
		k.moves = max(k.moves, s.leastShare/moveShare)
	}
	wanted := stretch * k.moves
	if c.calibration.coolings == 1 || a.use == asSolver { // a few short ones are worse than one
		wanted = max(wanted, leastSplit*c.calibration.unit)
	}
	last := c.guided == nil && wanted*moveShare > 1-k.from
	if a.settings.Reheats != nil || last {
		k.moves = math.Inf(1)
	}
}
