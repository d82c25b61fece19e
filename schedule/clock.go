package schedule

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/metasched/metasched/internal/parallel"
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

func (c clock) expired() bool {
	return c.limit > 0 && time.Since(c.began) >= c.limit || c.err() != nil
}

// every reports whether the clock has expired, looking only at every so many steps
// of the given size, so that looking costs little beside the work.
func (c clock) every(step, size int) bool {
	const workPerLook = 1 << 12
	return step%(workPerLook/(size+1)+1) == 0 && c.expired()
}

// blockCount returns into how many ranges eachRow splits the tasks. It depends on
// the problem alone, so that sums taken block by block are the same for any number
// of workers.
func (m *model) blockCount() int {
	const pairsPerBlock, most = 1 << 14, 32
	return int(min(int64(len(m.Tasks))*int64(len(m.Nodes))/pairsPerBlock+1, most))
}

// eachRow measures every task on every node, in parallel. For each block it calls
// begin, and then the func that this returns with each row. It reports whether it
// got through before the clock expired.
func (m *model) eachRow(c clock, begin func(block int) func(task int, r row)) bool {
	var cut atomic.Bool
	n, blocks := len(m.Tasks), m.blockCount()
	size := (n + blocks - 1) / blocks
	parallel.For(c.workers, blocks, func(b int) {
		r, visit := m.newRow(), begin(b)
		for i := b * size; i < min(n, (b+1)*size) && !cut.Load(); i++ {
			if c.every(i, len(m.Nodes)) {
				cut.Store(true)
				return
			}
			m.fill(r, i)
			visit(i, r)
		}
	})
	return !cut.Load()
}
