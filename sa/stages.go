package sa

import (
	"math"

	"github.com/metasched/metasched"
)

// A cooling is one descent of the temperature. It ends after its moves, or sooner
// if the budget requires.
type cooling struct {
	number      int     // from 1
	moves       float64 // its length, were the budget no limit
	from, until float64 // the part of the budget that it may use
	progress    float64 // where on the way from start to end it begins
	stages      int
	next        int // the next stage

	start, end float64 // the landscape's own temperatures
	uphill     []float64
}

// A stage is a series of moves at one temperature.
type stage struct {
	temperature float64
	moves       int64   // still to be made
	until       float64 // the share of the budget at which it ends at the latest
	calibrating bool
}

// nextStage lowers the temperature, or reheats a chain that is cold.
func (c *chain[S]) nextStage() {
	k := &c.cooling
	if c.stage.calibrating {
		k.start, k.end = calibrate(k.uphill)
		k.from = c.used()
	}
	if k.next == k.stages {
		if c.nextCooling(); c.stage.calibrating {
			return
		}
	}
	c.keep(c.mover.Cost())

	// Stages whose part of the budget has passed are skipped.
	used, span := c.used(), (k.until-k.from)/float64(k.stages)
	if span > 0 {
		k.next = max(k.next, int(min((used-k.from)/span, float64(k.stages-1))))
	}
	progress := k.progress + (1-k.progress)*float64(k.next)/float64(k.stages-1)
	k.next++
	start, end := c.team.settings.temperatures(k.start, k.end)
	temperature := c.team.settings.Cooling(start, end, min(progress, 1))
	if !(temperature >= 0 && temperature < math.Inf(1)) {
		c.err = metasched.Invalidf("sa: Cooling gave %v, want a finite temperature of at least 0", temperature)
		return
	}
	c.stage = c.fit(k.moves/float64(k.stages), k.from+span*float64(k.next))
	c.stage.temperature = temperature

	if guided, ok := c.mover.(metasched.GuidedWalker); ok {
		if k.start > k.end {
			progress = math.Log(k.start/temperature) / math.Log(k.start/k.end)
		}
		guided.Begin(metasched.Stage{
			Temperature: temperature,
			Cooled:      min(max(progress, 0), 1),
			Best:        min(c.best().cost, c.team.best),
		})
	}
}

// fit returns a stage of so many moves, or of as many as there is room for until a
// share of the budget is used.
func (c *chain[S]) fit(moves, until float64) stage {
	if c.team.perMove > 0 {
		moves = min(moves, (until-c.used())/c.team.perMove)
	}
	return stage{moves: int64(min(max(math.Ceil(moves), 1), 1<<62)), until: until}
}

// nextCooling begins the first cooling, reheats, or begins afresh if reheating has long
// been fruitless. If the temperatures have to be calibrated, it also begins the stage that
// does so: a descent that notes the uphill moves it refuses.
func (c *chain[S]) nextCooling() {
	t, k := c.team, &c.cooling
	*k = cooling{number: k.number + 1, from: c.used(), until: 1, uphill: k.uphill[:0]}
	reheat := false
	if k.number == 1 {
		c.standOn(t.start(c.index, c.rng))
	} else if c.keep(c.mover.Cost()); c.fruitless >= patience || math.IsInf(c.lead.cost, 1) {
		c.abandon()
		c.standOn(t.draw(c.rng))
	} else {
		c.fruitless, reheat = c.fruitless+1, true
		c.standOn(c.lead.state)
	}
	guided, isGuided := c.mover.(metasched.GuidedWalker)
	s := seriesFor(isGuided)
	if reheat {
		k.progress = s.hottestReheat + (s.coldestReheat-s.hottestReheat)*c.rng.Float64()
	}
	k.stages = max(2, int(s.stages*(1-k.progress)))
	k.moves = s.first * float64(t.size) * math.Pow(float64(k.number), s.growth)
	if t.settings.Reheats != nil {
		k.moves = math.Inf(1)
		k.until = min(float64(k.number)/(float64(*t.settings.Reheats)+1), 1)
	}

	c.stage = stage{}
	if isGuided {
		k.start, k.end = guided.Temperatures()
		if !(k.end > 0 && k.end <= k.start && k.start < math.Inf(1)) {
			c.err = metasched.Invalidf("sa: the walker's Temperatures are %v and %v, want +Inf > start >= end > 0", k.start, k.end)
		}
	} else if t.settings.StartTemperature == 0 || t.settings.EndTemperature == 0 {
		c.stage = c.fit(calibrationMoves, k.from+(k.until-k.from)/10)
		c.stage.calibrating = true
	}
}
