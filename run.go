package metasched

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/metasched/metasched/internal/parallel"
)

// A Run does the bookkeeping of one call of [Search]: it keeps the best vectors,
// counts, watches the limits and reports progress.
//
// Its methods belong to the goroutine that called Search. Inside [Run.Parallel],
// only [Run.Stopped] and [Run.Used] may be called.
type Run struct {
	ctx      context.Context
	deadline time.Time // of ctx; zero if it has none
	problem  Problem
	options  Options
	began    time.Time
	rng      *rand.Rand

	starts  []scored // best first
	elite   elite
	stats   Stats
	stalled int // iterations begun since the last improvement
	err     error
}

// Next begins an iteration and reports progress. It returns false once a limit,
// [Options.Stall] included, is reached.
func (r *Run) Next() bool {
	if r.Stopped() {
		return false
	}
	if r.options.Stall > 0 && r.stalled >= r.options.Stall {
		r.stats.Stop = StopStall
		return false
	}
	r.stats.Stop = 0
	r.report(r.stats)
	r.stalled++
	r.stats.Iterations++
	return true
}

// Evaluate returns the cost of x, and keeps a copy of x if it is among the best.
// If the run has no evaluation left or has failed, it returns +Inf without
// calling Cost. It does not look at the clock, so work done in time is not lost.
func (r *Run) Evaluate(x []int) float64 {
	if r.err != nil || r.EvaluationsLeft() < 1 {
		return math.Inf(1)
	}
	return r.score(x)
}

// EvaluateAll sets costs[k] to the cost of xs[k], using all the workers. If fill
// is not nil, the same worker first calls fill(k) to produce xs[k]. Vectors that
// a limit leaves no room for are neither filled nor scored, and cost +Inf.
func (r *Run) EvaluateAll(xs [][]int, costs []float64, fill func(k int)) {
	const skipped = math.MaxUint64 // a NaN that no arithmetic produces
	for k := range xs {
		costs[k] = math.Float64frombits(skipped)
	}
	r.Parallel(int(min(int64(len(xs)), r.EvaluationsLeft())), func(k int) {
		if r.Stopped() {
			return
		}
		if fill != nil {
			fill(k)
		}
		costs[k] = r.problem.Cost(xs[k])
	})
	for k, x := range xs {
		if math.Float64bits(costs[k]) == skipped {
			costs[k] = math.Inf(1)
		} else {
			costs[k] = r.record(x, costs[k])
		}
	}
}

func (r *Run) score(x []int) float64 { return r.record(x, r.problem.Cost(x)) }

func (r *Run) record(x []int, cost float64) float64 {
	r.stats.Evaluations++
	if !(cost > math.Inf(-1)) {
		r.fail(fmt.Errorf("%w: Cost returned %v, want a number or +Inf", ErrCost, cost))
		return math.Inf(1)
	}
	if r.keep(x, cost); r.err != nil {
		return math.Inf(1)
	}
	return cost
}

func (r *Run) keep(x []int, cost float64) {
	if !r.elite.admits(cost) {
		return
	}
	if err := r.problem.checkVector("a vector from Init, Repair, a Walker or an operator", x); err != nil {
		r.fail(err)
		return
	}
	r.elite.add(x, cost)
	if cost < r.stats.Cost {
		r.stats.Cost = cost
		r.stalled = 0
	}
}

// fail keeps the first error.
func (r *Run) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *Run) report(stats Stats) {
	if r.options.Progress != nil {
		stats.Elapsed = time.Since(r.began)
		r.options.Progress(stats)
	}
}

// Count charges to the budget work that the run did not see: a solver's own calls
// of Cost, and its calls of [Walker.Propose].
func (r *Run) Count(evaluations, moves int64) {
	r.stats.Evaluations += evaluations
	r.stats.Moves += moves
}

// Problem returns the problem that is being solved.
func (r *Run) Problem() Problem { return r.problem }

// Options returns the run's options, with the defaults filled in: Workers and
// Elite are at least 1, and Time or Evaluations is set. Starts is nil; see
// [Run.Starts].
func (r *Run) Options() Options { return r.options }

// Stats returns the figures so far.
func (r *Run) Stats() Stats {
	stats := r.stats
	stats.Elapsed = time.Since(r.began)
	return stats
}

// Best returns a copy of the best vector so far, or nil if none was feasible.
func (r *Run) Best() []int {
	if len(r.elite.members) == 0 {
		return nil
	}
	return copyVectors(r.elite.members[:1])[0]
}

// Elite returns copies of the best distinct vectors so far, best first.
func (r *Run) Elite() [][]int { return copyVectors(r.elite.members) }

// Starts returns copies of the warm starts, best first.
func (r *Run) Starts() [][]int { return copyVectors(r.starts) }

// Rand returns the run's random stream.
func (r *Run) Rand() *rand.Rand { return r.rng }

// NewRand returns a further stream, seeded from [Run.Rand]. Give one to each
// chain, ant or individual that runs in parallel, never to a worker, and the
// result will not depend on the number of workers.
func (r *Run) NewRand() *rand.Rand {
	// The padding keeps streams that different cores use off one cache line.
	source := new(struct {
		rand.PCG
		_ [112]byte
	})
	source.Seed(r.rng.Uint64(), r.rng.Uint64())
	return rand.New(&source.PCG)
}

// Parallel calls do(0) to do(n-1) on up to [Options.Workers] goroutines and waits
// for them. A panic in do continues on the caller's goroutine.
func (r *Run) Parallel(n int, do func(k int)) { parallel.For(r.options.Workers, n, do) }
