package metasched

import (
	"context"
	"math"
	"time"
)

// Stopped reports whether the search is over: its time or evaluations are spent, the target is reached, the
// context has ended or an error has occurred. A stall is not among these, since it ends only a phase.
func (b *Budget) Stopped() bool { return b.limit() != 0 }

// limit returns the reason why the search is over, or 0.
func (b *Budget) limit() Stop {
	switch {
	case b.err != nil:
		return StopError
	case b.options.Target != nil && b.stats.Cost <= *b.options.Target:
		return StopTarget
	case b.contextErr() != nil:
		return StopContext
	case b.EvaluationsLeft() < 1:
		return StopEvaluations
	case b.outOfTime():
		return StopTime
	case b.meter.exhausted():
		return StopFinished
	}
	return 0
}

func (b *Budget) outOfTime() bool { return b.options.Time > 0 && time.Since(b.began) >= b.options.Time }

// contextErr reads the clock as well as the context, because a context's timer
// can fire milliseconds late while the workers keep every processor busy.
func (b *Budget) contextErr() error {
	if err := b.ctx.Err(); err != nil {
		return err
	}
	if !b.deadline.IsZero() && time.Until(b.deadline) <= 0 {
		return context.DeadlineExceeded
	}
	return nil
}

// Used returns the share of the budget that is spent, from 0 to 1. With limits on both time and evaluations it
// is the larger of the two shares. In a costly search it is the share of the current stage; see [Search].
func (b *Budget) Used() float64 {
	used := 0.0
	if evaluations, left := b.meter.plan(); evaluations > 0 {
		used = 1 - float64(left)/float64(evaluations)
	}
	if b.options.Time > 0 {
		used = max(used, float64(time.Since(b.began))/float64(b.options.Time))
	}
	return min(used, 1)
}

// EvaluationsLeft returns how many evaluations the budget still has room for:
// [math.MaxInt64] if they are not limited.
func (b *Budget) EvaluationsLeft() int64 { return b.meter.left() }

// A meter tells a budget how many evaluations are left.
type meter interface {
	// update brings the budget's counts up to date, after a solver has taken so many steps of its own.
	update(steps int64)

	left() int64

	// plan returns the evaluations by which a solver should plan, or 0 if there is no limit, and how many of
	// them are left.
	plan() (evaluations, left int64)

	// exhausted reports whether there is no hope of a new vector.
	exhausted() bool

	// failures describes the evaluations that have failed, or is nil.
	failures() error
}

// A plainMeter holds the budget's own counts against Options.Evaluations.
type plainMeter struct{ budget *Budget }

func (m plainMeter) left() int64 {
	b := m.budget
	if b.options.Evaluations == 0 {
		return math.MaxInt64
	}
	spent := b.stats.Evaluations
	if b.stats.Moves > 0 {
		spent += (b.stats.Moves + b.movesPerEvaluation - 1) / b.movesPerEvaluation
	}
	return max(b.options.Evaluations-spent, 0)
}

func (m plainMeter) plan() (evaluations, left int64) { return m.budget.options.Evaluations, m.left() }

func (plainMeter) update(int64)    {}
func (plainMeter) exhausted() bool { return false }
func (plainMeter) failures() error { return nil }
