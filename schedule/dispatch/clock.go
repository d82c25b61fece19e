package dispatch

import (
	"math"
	"time"
)

// never is a time that does not come.
var never = math.Inf(1)

// A clock counts seconds from the first time that it was given, like every time inside the package.
type clock struct {
	epoch, latest time.Time
	atEpoch       float64 // 0, unless a Duration could not hold the time since the first epoch

	started  bool
	restored bool // and not set since
	now      float64
	resumed  float64 // the end of the master's last pause
}

// set moves the clock forward to a time, and returns by how many seconds.
func (c *clock) set(now time.Time) (passed float64) {
	switch {
	case !c.started:
		c.epoch, c.latest = now, now
	case c.restored:
		// The new process has a monotonic clock of its own, and its wall clock may be behind the old one.
		elapsed := c.latest.Sub(c.epoch)
		c.epoch = now.Add(-max(now.Sub(c.epoch), elapsed))
		c.latest = c.epoch.Add(elapsed)
	}
	c.started, c.restored = true, false

	elapsed := now.Sub(c.epoch)
	seconds := c.atEpoch + elapsed.Seconds()
	if elapsed == math.MaxInt64 {
		c.epoch, c.atEpoch = now, seconds
	} else if seconds <= c.now {
		return 0
	}
	passed = seconds - c.now
	c.now = seconds
	c.latest = now
	return passed
}

// time returns the first time at which the clock has surely reached so many seconds.
func (c *clock) time(seconds float64) time.Time {
	if seconds <= c.now {
		return c.latest
	}
	return c.latest.Add(duration(seconds-c.now) + time.Microsecond)
}

// duration converts seconds, stopping short of overflow.
func duration(seconds float64) time.Duration {
	return time.Duration(min(seconds, 4e9) * float64(time.Second))
}
