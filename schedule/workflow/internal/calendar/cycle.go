package calendar

import "fmt"

// maxBreaksPerCycle bounds the memory of a cycle.
const maxBreaksPerCycle = 100_000

var errLongCycle = fmt.Errorf(
	"the periods that repeat have over %d breaks before their pattern recurs, want Every values with a smaller "+
		"common multiple", maxBreaksPerCycle)

// A cycle is a pattern of breaks that repeats without beginning or end. The nil cycle has no breaks.
type cycle struct {
	length int64

	// breaks covers two turns from time 0, so a search that begins in the first turn ends within them.
	breaks breaks

	open       int64 // in one turn
	longestGap int64
}

// newCycle returns the cycle of some periods that repeat, or nil if there are none.
func newCycle(periods []Period) (*cycle, error) {
	if len(periods) == 0 {
		return nil, nil
	}

	c := &cycle{length: 1}
	for _, p := range periods {
		c.length = commonMultiple(c.length, p.Every)
	}

	var spans []span
	count := int64(0)
	for _, p := range periods {
		count += c.length / p.Every
		if count > max(maxBreaksPerCycle, int64(len(periods))) {
			return nil, errLongCycle
		}
		_, first := divide(p.Start, p.Every)
		for start := first - p.Every; start < 2*c.length; start += p.Every {
			spans = append(spans, span{start: start, end: start + (p.End - p.Start)})
		}
	}

	c.breaks = merge(spans, 0, 2*c.length)
	c.breaks.linkLongerGaps()
	c.measure()
	return c, nil
}

// measure sets the figures that follow from the breaks.
func (c *cycle) measure() {
	closed := int64(0)
	for k := range c.breaks {
		b := &c.breaks[k]
		b.openBefore = b.start - closed
		closed += b.end - b.start
		if k > 0 {
			c.longestGap = max(c.longestGap, c.breaks.gap(k-1))
		}
	}
	c.open = c.openWithin(c.length)
}

// commonMultiple returns the least common multiple of two numbers, or the horizon if that is less.
func commonMultiple(a, b int64) int64 {
	divisor := a
	for rest := b; rest != 0; {
		divisor, rest = rest, divisor%rest
	}
	if a/divisor > Horizon/b {
		return Horizon
	}
	return a / divisor * b
}

// divide rounds down, so that the remainder is never below 0.
func divide(a, b int64) (quotient, remainder int64) {
	quotient = a / b
	remainder = a % b
	if remainder < 0 {
		return quotient - 1, remainder + b
	}
	return quotient, remainder
}

// earliest returns the first time, from the given one, that begins a gap of some length, or else the horizon.
func (c *cycle) earliest(from, length int64) int64 {
	if length > c.longestGap {
		return max(from, Horizon)
	}
	_, phase := divide(from, c.length)
	return from - phase + c.breaks.earliest(phase, length)
}

// latest returns the last time, up to the given one, that ends a gap of some length, or else minus the horizon.
func (c *cycle) latest(until, length int64) int64 {
	if length > c.longestGap {
		return min(until, -Horizon)
	}
	_, phase := divide(until, c.length)
	phase += c.length // in the second turn
	return until - phase + c.breaks.latest(phase, length)
}

// nextBreak returns the first time, from the given one, that is in a break.
func (c *cycle) nextBreak(from int64) int64 {
	_, phase := divide(from, c.length)
	next := c.breaks[c.breaks.firstEndingAfter(phase)]
	return from + max(next.start-phase, 0)
}

// openUntil returns the open time between 0 and a time. It is negative before 0.
func (c *cycle) openUntil(time int64) int64 {
	if c == nil {
		return time
	}
	turns, phase := divide(time, c.length)
	return turns*c.open + c.openWithin(phase)
}

// openWithin is openUntil for a time in the first two turns.
func (c *cycle) openWithin(phase int64) int64 {
	k := c.breaks.lastStartingBefore(phase)
	if k < 0 {
		return phase
	}
	return c.breaks[k].openBefore + max(phase-c.breaks[k].end, 0)
}

// reaches returns the first time at which openUntil is so much. It gives up some way past the horizon.
func (c *cycle) reaches(open int64) int64 {
	if c == nil {
		return open
	}
	if c.open == 0 {
		return Horizon
	}

	turns, rest := divide(open-1, c.open)
	rest++ // from 1 to c.open, so that a turn's last open moment is not put off to the next turn
	mostTurns := Horizon/c.length + 1
	turnStart := min(max(turns, -mostTurns-1), mostTurns) * c.length

	k := c.breaks.lastBefore(rest)
	if k < 0 {
		return turnStart + rest
	}
	return turnStart + c.breaks[k].end + rest - c.breaks[k].openBefore
}
