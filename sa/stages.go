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
	heat        float64 // the factor by which it begins above the landscape's start temperature
	stages      int
	next        int // the next stage

	// The chain's moves when it began, and when it last took a worsening one.
	began, lastRise int64
}

// A stage is a series of moves at one temperature.
type stage struct {
	temperature float64
	moves       int64   // still to be made
	until       float64 // the share of the budget at which it ends at the latest
}

// experience is what a chain has learnt of the landscape.
type experience struct {
	start, end float64 // the landscape's own temperatures
	top        float64 // the temperature that would undo the descent's large gains
	unit       float64 // the moves in which a cooling's length is measured; 0 before the first
	coolings   int
	pace       float64 // the time of a move, in nanoseconds
	penalty    penalty
}

// nextStage goes on with the descent, lowers the temperature, or reheats a chain that is cold.
func (c *chain[S]) nextStage() {
	k, e := &c.cooling, &c.learnt
	if c.descent == nil && (k.next == k.stages || c.frozen()) {
		c.nextCooling()
	}
	if c.err != nil || c.finished || c.descent != nil && c.descend() {
		return
	}
	c.keep(c.mover.Cost())
	if w, ok := c.mover.(*penalised); ok {
		w.adapt()
	}

	// Stages whose part of the budget has passed are skipped.
	used, span := c.used(), (k.until-k.from)/float64(k.stages)
	if span > 0 {
		k.next = max(k.next, int(min((used-k.from)/span, float64(k.stages-1))))
	}
	progress := k.progress + (1-k.progress)*float64(k.next)/float64(k.stages-1)
	k.next++
	start, end := c.team.settings.temperatures(e.start*k.heat, e.end)
	temperature := c.team.settings.Cooling(start, end, min(progress, 1))
	if !(temperature >= 0 && temperature < math.Inf(1)) {
		c.fail(metasched.Invalidf("sa: Cooling gave %v, want a finite temperature of at least 0", temperature))
		return
	}
	c.stage = c.fit(k.moves/float64(k.stages), k.from+span*float64(k.next))
	c.stage.temperature = temperature

	if c.guided != nil {
		if e.start > e.end {
			progress = math.Log(e.start/temperature) / math.Log(e.start/e.end)
		}
		c.guided.Begin(metasched.Stage{
			Temperature: temperature,
			Cooled:      min(max(progress, 0), 1),
			Best:        min(c.best().cost, c.team.best),
		})
	}
}

// frozen reports whether a default cooling has long taken no worsening move, so that it might as well end.
func (c *chain[S]) frozen() bool {
	return c.guided == nil && c.team.settings.Reheats == nil && float64(c.made-c.cooling.lastRise) > frozenLength*c.learnt.unit
}

// fit returns a stage of so many moves, or of as many as there is room for until a
// share of the budget is used.
func (c *chain[S]) fit(moves, until float64) stage {
	if c.team.perMove > 0 {
		moves = min(moves, (until-c.used())/c.team.perMove)
	}
	return stage{moves: int64(min(max(math.Ceil(moves), 1), 1<<62)), until: until}
}

// nextCooling begins a cooling. If the temperatures have to be calibrated, it begins the descent instead.
func (c *chain[S]) nextCooling() {
	t, k, e := c.team, &c.cooling, &c.learnt
	c.notePace()
	if k.number > 0 && k.lastRise == k.began && c.frozen() { // it was too cold from the start
		e.start = min(e.start*thaw, math.MaxFloat64/32)
	}
	if t.stepwise && t.settings.Reheats == nil && k.number >= c.series().perStep {
		c.finished = true
		return
	}
	*k = cooling{number: k.number + 1, from: c.used(), until: 1, heat: 1}
	if t.settings.Reheats != nil {
		k.until = min(float64(k.number)/(float64(*t.settings.Reheats)+1), 1)
	}
	if reheat, s := c.takeStand(), c.series(); reheat {
		k.progress = s.hottestReheat + (s.coldestReheat-s.hottestReheat)*c.rng.Float64()
	} else if e.top > e.start { // some landscapes have steps of many sizes
		k.heat = math.Pow(e.top/e.start, c.rng.Float64())
	}

	switch c.stage = (stage{}); {
	case c.err != nil:
		return
	case c.guided != nil:
		e.start, e.end = c.guided.Temperatures()
		if e.unit = float64(t.size); !(e.end > 0 && e.end <= e.start && e.start < math.Inf(1)) {
			c.fail(metasched.Invalidf("sa: the walker's Temperatures are %v and %v, want +Inf > start >= end > 0", e.start, e.end))
		}
	case t.settings.StartTemperature > 0 && t.settings.EndTemperature > 0:
		e.unit = uncalibratedUnit * float64(t.size)
	case e.unit == 0 || e.start == e.end: // the latter if all that it saw was flat
		c.beginDescent(nil)
		return
	}
	c.plan()
}

// takeStand moves the chain to where a cooling begins, and reports whether that is a state to reheat.
// By default, coolings take turns to reheat the best state and to begin afresh. Under guidance, or with
// Reheats set, a chain begins afresh only if reheating has long been fruitless.
func (c *chain[S]) takeStand() (reheat bool) {
	t := c.team
	if c.cooling.number == 1 {
		c.standOn(t.start(c.index, c.rng))
		// A stepwise solver's start may be in the wrong valley altogether, so some are heated all the way.
		return c.learnt.coolings > 0 && len(t.starts) > 0 && (c.guided != nil || (c.learnt.coolings+c.index)%hotEvery != 0)
	}
	c.keep(c.mover.Cost())
	afresh := c.fruitless >= patience && !t.stepwise
	if c.guided == nil && t.settings.Reheats == nil {
		if afresh = c.cooling.number%2 == 1; c.record.cost < c.lead.cost {
			c.lead, c.record = c.record, c.lead
		}
	}
	if afresh || math.IsInf(c.lead.cost, 1) {
		c.abandon()
		c.standOn(t.random(c.rng))
		return false
	}
	c.fruitless++
	c.standOnLead()
	return true
}

func (c *chain[S]) standOnLead() { c.standOn(origin[S]{c.lead.state, score{cost: c.lead.cost}}, nil) }

func (c *chain[S]) series() series { return seriesFor(c.guided != nil, c.team.stepwise) }

// notePace notes how long a move takes.
func (c *chain[S]) notePace() {
	if t := c.team; t.timed && c.made > 0 {
		c.learnt.pace = t.run.Used() * float64(t.run.Options().Time) / float64(c.made)
	}
}

// plan sets the length of a cooling. One that would leave too little for the next takes all that is left.
func (c *chain[S]) plan() {
	t, k, e, s := c.team, &c.cooling, &c.learnt, c.series()
	c.notePace()
	e.coolings++
	k.began, k.lastRise = c.made, c.made
	k.stages = max(2, int(s.stages*(1-k.progress)))
	k.moves = s.first * e.unit * math.Pow(float64(e.coolings), s.growth)

	perMove := t.perMove
	if t.timed {
		perMove = max(perMove, e.pace/float64(t.run.Options().Time))
	}
	wanted := stretch * k.moves
	if e.coolings == 1 { // a few short ones are worse than one
		wanted = max(wanted, leastSplit*e.unit)
	}
	if t.settings.Reheats != nil || c.guided == nil && wanted*perMove > 1-k.from {
		k.moves = math.Inf(1)
	}
}
