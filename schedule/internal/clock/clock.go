// Package clock is the budget of a planner's own steps: a context, a time limit and a
// number of workers.
package clock

import (
	"context"
	"math/bits"
	"time"
)

// A Clock tells when work has to stop. It is a value, which lives for one call of a planner.
type Clock struct {
	ctx     context.Context
	began   time.Time
	limit   time.Duration // 0 for none
	workers int
}

// Start returns a clock that expires after limit, unless that is 0, or when ctx ends.
func Start(ctx context.Context, limit time.Duration, workers int) Clock {
	return Clock{ctx: ctx, began: time.Now(), limit: limit, workers: max(workers, 1)}
}

// Workers returns how many goroutines may work at once.
func (c Clock) Workers() int { return c.workers }

// Timed reports whether there is a time limit.
func (c Clock) Timed() bool { return c.limit > 0 }

// Elapsed returns the time since [Start].
func (c Clock) Elapsed() time.Duration { return time.Since(c.began) }

// Unstoppable returns the clock for work that has to be finished.
func (c Clock) Unstoppable() Clock {
	c.ctx = context.WithoutCancel(c.ctx)
	c.limit = 0
	return c
}

// Share returns the clock that expires at a share of c's limit.
func (c Clock) Share(share float64) Clock {
	if c.limit > 0 {
		c.limit = max(time.Duration(share*float64(c.limit)), 1)
	}
	return c
}

// Err returns the context's error. It reads the time too, because the context's
// own timer can be late when every processor is busy.
func (c Clock) Err() error {
	if err := c.ctx.Err(); err != nil {
		return err
	}
	if deadline, ok := c.ctx.Deadline(); ok && time.Until(deadline) <= 0 {
		return context.DeadlineExceeded
	}
	return nil
}

// HasRoomFor reports whether work that begins now would end before the clock expires.
func (c Clock) HasRoomFor(work time.Duration) bool {
	withinLimit := c.limit == 0 || c.Elapsed()+work < c.limit
	return withinLimit && c.Err() == nil
}

// Expired reports whether the limit has passed or the context has ended.
func (c Clock) Expired() bool { return !c.HasRoomFor(0) }

// ExpiredAt is [Clock.Expired] for a loop whose steps each handle about size items. It
// reads the clock only once in several steps, so that reading it costs little beside the work.
func (c Clock) ExpiredAt(step, size int) bool {
	const itemsPerReading = 1 << 13
	stepMask := (itemsPerReading - 1) >> bits.Len(uint(size))
	return step&stepMask == 0 && c.Expired()
}
