package sa

import "math"

// beginDescent takes the descent that the chain has made before this one, if any.
func (c *chain[S]) beginDescent(earlier *descent) {
	c.descent = &descent{earlier: earlier}
	if w, ok := c.mover.(*penalised); ok {
		w.strict = true
	}
}

// descend begins another stage of a descent and returns true, or else calibrates.
//
// One that still gains briskly when its share is spent gets another, since annealing would only be slower.
//
// A warm start may be too good to show many gains. If there is time, a second descent from a random state
// shows them. Should that not come to its end, its gains would be far too large, and it is ignored.
func (c *chain[S]) descend() bool {
	t, k, d := c.team, &c.cooling, c.descent
	share, ended := (k.until-k.from)*descentShare, d.ended(t.size)
	until := k.from + share*float64(1+d.extensions)
	if !ended && d.earlier == nil && c.used() >= until && until < k.until && d.extend(t.size, math.IsInf(c.mover.Cost(), 1)) {
		until += share
	}
	if ended && d.earlier == nil && k.number == 1 && len(t.starts) > 0 && c.used() < k.from+share/2 {
		c.keep(c.mover.Cost())
		c.standOn(t.random(c.rng))
		c.beginDescent(d)
		d, ended = c.descent, false
	}
	if d.moves == 0 || !ended && c.used() < until {
		c.stage = c.fit(float64(max(t.size/4, 16)), until)
		return true
	}
	if d.earlier != nil {
		if c.keep(c.mover.Cost()); c.lead.cost < math.Inf(1) {
			c.standOnLead()
		}
		if !ended || d.gains.count <= d.earlier.gains.count {
			d = d.earlier
		}
	}
	c.calibrate(d)
	c.descent, k.from = nil, c.used()
	c.plan()
	return false
}

func (c *chain[S]) calibrate(d *descent) {
	e := &c.learnt
	e.start, e.end, e.top = d.temperatures()
	e.unit = float64(max(d.moves, int64(c.team.size)))
	w, ok := c.mover.(*penalised)
	if !ok {
		return
	}
	w.strict = false
	if e.penalty.settle(); e.penalty.costs == 0 && e.penalty.violations > 0 { // only violation varies
		e.start = e.penalty.violations / float64(e.penalty.samples) / 2
		e.end = e.start / 20
	}
}
