package costly

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/metasched/metasched/internal/parallel"
)

// grace is how long a failure waits to count. Ctrl-C also kills the programs that a cost runs, and
// their errors can arrive before the context has ended.
const grace = 50 * time.Millisecond

// dispatch spreads tasks over the workers. If failures are retried, the tasks of a call that failed are
// then tried one by one, so that the fate of each does not depend on how the round was cut.
func (c *Cache) dispatch(ctx context.Context, tasks []task, stopped func() bool) {
	proceed := func() bool { return c.mayCall(ctx, stopped) }
	var waiting sync.WaitGroup
	defer waiting.Wait()
	for size := c.config.PerCall; len(tasks) > 0; size = 1 {
		calls := slices.Collect(slices.Chunk(tasks, min(size, len(tasks))))
		parallel.For(c.config.Workers, len(calls), func(k int) {
			split := c.attempt(ctx, calls[k], proceed, &waiting)
			if !split {
				calls[k] = nil
			}
		})
		tasks = slices.Concat(calls...)
	}
}

func (c *Cache) mayCall(ctx context.Context, stopped func() bool) bool {
	return c.Err() == nil && ContextErr(ctx) == nil && (stopped == nil || !stopped())
}

// call calls Evaluate. It waits its turn where earlier rounds may have left calls under way.
func (c *Cache) call(ctx context.Context, xs [][]int) ([][]float64, error) {
	if c.config.Async {
		c.calls <- struct{}{}
		defer func() { <-c.calls }()
	}
	return c.config.Evaluate(ctx, xs)
}

// attempt evaluates tasks in one call, which it repeats for a single task. It reports whether they have to be split.
func (c *Cache) attempt(ctx context.Context, tasks []task, proceed func() bool, waiting *sync.WaitGroup) (split bool) {
	for attempts := 1; proceed(); attempts++ {
		xs := make([][]int, len(tasks))
		for k, t := range tasks {
			xs[k] = append([]int{}, t.x...)
		}
		values, err := c.call(ctx, xs)
		switch {
		case err == nil:
			c.accept(tasks, values)
		case ContextErr(ctx) != nil: // the vectors are not to blame
		case c.config.Attempts == 0, errors.Is(err, ErrUnavailable):
			c.Fail(fmt.Errorf("metasched: evaluating %s: %w", name(tasks), err))
		case len(tasks) > 1:
			return true
		case attempts < c.config.Attempts:
			continue
		default:
			c.storeFailure(ctx, tasks, err, waiting)
		}
		break
	}
	return false
}

// storeFailure makes a vector infeasible, unless the context ends within the grace. The wait holds up no worker.
func (c *Cache) storeFailure(ctx context.Context, tasks []task, cause error, waiting *sync.WaitGroup) {
	store := func() {
		infeasible := slices.Repeat([]float64{math.Inf(1)}, c.config.Values)
		c.store(tasks, [][]float64{infeasible}, fmt.Errorf("evaluating %s: %w", name(tasks), cause))
	}
	if ctx.Done() == nil {
		store()
		return
	}
	waiting.Go(func() {
		select {
		case <-ctx.Done():
		case <-time.After(grace):
			store()
		}
	})
}

// accept stores a call's sound results. Any other ends the search.
func (c *Cache) accept(tasks []task, results [][]float64) {
	if len(results) != len(tasks) {
		c.Fail(badResult(tasks, fmt.Sprintf("%d results, want %d", len(results), len(tasks))))
		return
	}
	var sound []task
	var values [][]float64
	for k, result := range results {
		bad := slices.IndexFunc(result, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, -1) })
		switch {
		case len(result) != c.config.Values:
			c.Fail(badResult(tasks[k:k+1], fmt.Sprintf("%d values, want %d", len(result), c.config.Values)))
		case bad >= 0:
			c.Fail(badResult(tasks[k:k+1], fmt.Sprintf("%v, want a number or +Inf", result[bad])))
		default:
			sound = append(sound, tasks[k])
			values = append(values, result)
		}
	}
	c.store(sound, values, nil)
}

func badResult(tasks []task, what string) error {
	return fmt.Errorf("%w: evaluating %s gave %s", ErrCost, name(tasks), what)
}

// store writes results to the journal, and to the table even if that fails.
func (c *Cache) store(tasks []task, values [][]float64, failure error) {
	if c.journal != nil {
		var records []byte
		for k, t := range tasks {
			records = appendRecord(c.packing.appendKey(records, t.x), len(records), values[k], failure != nil)
		}
		c.Fail(c.journal.append(records))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for k, t := range tasks {
		copy(c.table.valuesOf(t.id), values[k])
		c.table.entries[t.id].failed = failure != nil
		c.count(t.id)
		c.pending--
	}
	if failure != nil {
		c.failure = failure
	}
}

// name names the vectors of a call in an error.
func name(tasks []task) string {
	text := abridge(fmt.Sprint(tasks[0].x))
	if len(tasks) > 1 {
		text += fmt.Sprintf(" and %d more in one call", len(tasks)-1)
	}
	return text
}

// ContextErr is ctx.Err, but reads the clock as well. A context's timer can fire late, after a
// remote side that shares its deadline has already answered with an error.
func ContextErr(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) <= 0 {
		return context.DeadlineExceeded
	}
	return nil
}
