package metasched

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/metasched/metasched/internal/parallel"
)

// A Budget is the bookkeeping that every search needs, whatever its states are. It watches the limits, counts,
// reports progress, and hands out random streams and workers. [Spend] makes one, and each [Run] has one.
//
// Its methods belong to the goroutine that began the search. Inside [Budget.Parallel], only
// [Budget.Stopped] and [Budget.Used] may be called.
type Budget struct {
	ctx      context.Context
	deadline time.Time // of ctx; zero if it has none
	began    time.Time
	options  Options
	rng      *rand.Rand

	meter              meter
	movesPerEvaluation int64

	stats      Stats
	annotators []func(*Stats)
	stalled    int // iterations begun since the last gain
	err        error
}

// Spend is the frame of a search over states of any type, as [Search] is for vectors. It checks the options and
// calls search, which works for as long as [Budget.Next] says so. That charges its work with [Budget.Count], tells
// [Budget.Record] what it finds, and keeps its best state itself.
//
// The default budget is 20,000 evaluations, and a move counts as one. Options.Starts and Options.Elite are
// left to search. If nothing feasible was recorded, the error matches [ErrInfeasible].
func Spend(ctx context.Context, options Options, search func(*Budget) error) (Stats, error) {
	if err := options.Validate(); err != nil {
		return Stats{}, err
	}
	b := newBudget(ctx, options.withDefaults(1))
	b.fail(search(b))
	return b.finish()
}

func newBudget(ctx context.Context, options Options) *Budget {
	b := &Budget{
		ctx:                ctx,
		began:              time.Now(),
		options:            options,
		rng:                newRand(options.Seed),
		movesPerEvaluation: 1,
		stats:              Stats{Cost: math.Inf(1)},
	}
	b.deadline, _ = ctx.Deadline()
	b.meter = plainMeter{b}
	return b
}

// newRand returns the stream of a seed. PCG's first outputs are alike for nearby
// seeds unless the seed is spread over both halves of its state.
func newRand(seed uint64) *rand.Rand {
	const golden = 0x9e3779b97f4a7c15
	return rand.New(rand.NewPCG(seed*golden+1, seed^golden))
}

// Next begins an iteration and reports progress. It returns false once a limit, [Options.Stall] included,
// is reached.
func (b *Budget) Next() bool {
	b.meter.update(1)
	if b.Stopped() {
		return false
	}
	if b.options.Stall > 0 && b.stalled >= b.options.Stall {
		b.stats.Stop = StopStall
		return false
	}
	b.stats.Stop = 0
	b.report(b.stats)
	b.stalled++
	b.stats.Iterations++
	return true
}

// Count charges work that the budget did not see: a solver's own calls of Cost, and its calls of
// [Walker.Propose]. A costly run charges only the new vectors that its Cost has had.
func (b *Budget) Count(evaluations, moves int64) {
	b.stats.Evaluations += evaluations
	b.stats.Moves += moves
	b.meter.update(evaluations)
}

// Record takes the cost and the violation of a state, and reports whether it is feasible and the best so far.
// Until a state is feasible, a lower violation counts as a gain too. Figures that [Problem.Cost] or
// [Problem.Violation] may not give end the search with [ErrCost].
//
// It is for [Spend]. A Run has to keep the vector too, so use [Run.Evaluate] or [Run.Keep] there.
func (b *Budget) Record(cost, violation float64) (best bool) {
	if err := (score{cost, violation}).check(); err != nil {
		b.fail(err)
		return false
	}
	if violation > 0 {
		b.recordViolation(violation)
		return false
	}
	return b.recordCost(cost)
}

func (b *Budget) recordCost(cost float64) (best bool) {
	if cost >= b.stats.Cost {
		return false
	}
	b.stats.Cost = cost
	b.stats.Violation = 0
	b.ResetStall()
	return true
}

func (b *Budget) recordViolation(violation float64) {
	nothingFeasible := math.IsInf(b.stats.Cost, 1)
	lowest := b.stats.Violation == 0 || violation < b.stats.Violation
	if violation > 0 && nothingFeasible && lowest {
		b.stats.Violation = violation
		b.ResetStall()
	}
}

// ResetStall tells [Options.Stall] of a gain that does not show in the cost, such as a wider front.
func (b *Budget) ResetStall() { b.stalled = 0 }

// Annotate adds a func that sets a solver's own figures, such as [Stats.Temperature], in each
// progress report but the last. It is never called if nobody asks for progress.
func (b *Budget) Annotate(set func(*Stats)) { b.annotators = append(b.annotators, set) }

// Options returns the options, with the defaults filled in: Workers and Elite are at least 1, and Time or
// Evaluations is set. In a Run, Starts is nil; see [Run.Starts]. In a costly search, Evaluations is the length
// of the current stage of the budget; see [Search].
func (b *Budget) Options() Options {
	options := b.options
	options.Evaluations, _ = b.meter.plan()
	return options
}

// Stats returns the figures so far.
func (b *Budget) Stats() Stats {
	stats := b.stats
	stats.Elapsed = time.Since(b.began)
	return stats
}

// Rand returns the search's random stream.
func (b *Budget) Rand() *rand.Rand { return b.rng }

// NewRand returns a further stream, seeded from [Budget.Rand]. Give one to each chain, ant or individual that
// runs in parallel, never to a worker, and the result will not depend on the number of workers.
func (b *Budget) NewRand() *rand.Rand {
	// The padding keeps streams that different cores use off one cache line.
	source := new(struct {
		rand.PCG
		_ [112]byte
	})
	source.Seed(b.rng.Uint64(), b.rng.Uint64())
	return rand.New(&source.PCG)
}

// Parallel calls do(0) to do(n-1) on up to [Options.Workers] goroutines and waits
// for them. A panic in do continues on the caller's goroutine.
func (b *Budget) Parallel(n int, do func(k int)) { parallel.For(b.options.Workers, n, do) }

// fail keeps the first error.
func (b *Budget) fail(err error) {
	if b.err == nil {
		b.err = err
	}
}

func (b *Budget) report(stats Stats) {
	if b.options.Progress == nil {
		return
	}
	if stats.Stop == 0 {
		for _, annotate := range b.annotators {
			annotate(&stats)
		}
	}
	stats.Elapsed = time.Since(b.began)
	b.options.Progress(stats)
}

// finish makes the last report, and returns the figures and the error of the search.
func (b *Budget) finish() (Stats, error) {
	b.stats.Stop = cmp.Or(b.limit(), b.stats.Stop, StopFinished)
	b.report(b.stats)
	switch {
	case b.stats.Stop == StopContext:
		return b.Stats(), b.contextErr()
	case b.err == nil && math.IsInf(b.stats.Cost, 1):
		return b.Stats(), fmt.Errorf("%w: %w", ErrInfeasible, b.whyInfeasible())
	}
	return b.Stats(), b.err
}

func (b *Budget) whyInfeasible() error {
	s := b.stats
	if s.Violation > 0 {
		const text = "after %d evaluations and %d moves, a violation of %v is left"
		return fmt.Errorf(text, s.Evaluations, s.Moves, s.Violation)
	}
	return cmp.Or(b.meter.failures(), fmt.Errorf("the cost was +Inf in all %d evaluations", s.Evaluations))
}
