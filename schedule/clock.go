package schedule

import (
	"context"
	"math/bits"
	"time"
)

// A clock is the budget of the work that comes before a search.
type clock struct {
	ctx     context.Context
	began   time.Time
	limit   time.Duration // 0 for none
	workers int
}

// newClock returns a clock that only the context stops.
func newClock(ctx context.Context) clock { return clock{ctx: ctx, began: time.Now(), workers: 1} }

// unstoppable returns the clock for work that has to be finished.
func (c clock) unstoppable() clock {
	c.ctx, c.limit = context.WithoutCancel(c.ctx), 0
	return c
}

// share returns the clock that ends at a share of c's limit.
func (c clock) share(share float64) clock {
	if c.limit > 0 {
		c.limit = max(time.Duration(share*float64(c.limit)), 1)
	}
	return c
}

// err returns the context's error. It reads the time too, because the context's
// own timer can be late when every processor is busy.
func (c clock) err() error {
	if deadline, ok := c.ctx.Deadline(); ok && c.ctx.Err() == nil && time.Until(deadline) <= 0 {
		return context.DeadlineExceeded
	}
	return c.ctx.Err()
}

func (c clock) hasRoomFor(work time.Duration) bool {
	return (c.limit == 0 || time.Since(c.began)+work < c.limit) && c.err() == nil
}

func (c clock) expired() bool { return !c.hasRoomFor(0) }

// every reports whether the clock has expired, looking only at every so many steps
// of the given size, so that looking costs little beside the work.
func (c clock) every(step, size int) bool {
	const workPerLook = 1 << 13
	return step&((workPerLook-1)>>bits.Len(uint(size))) == 0 && c.expired()
}
