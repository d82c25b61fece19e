package metasched

import (
	"cmp"
	"math"
	"time"

	"github.com/metasched/metasched/internal/budget"
)

// Options holds what all solvers have in common: the seed, the budget and where
// to start. The first limit that is reached ends the search.
//
// With neither Time nor Evaluations, the budget is 1,000 evaluations for each
// position, and at least 20,000. Long vectors get at most 50 million evaluations
// divided by their length, but never below 200. A [Costly] search has no default, and needs one of the two.
type Options struct {
	_ [0]func()

	// Seed selects the random streams; 0 is an ordinary seed. Unless Time or [Costly.Async] is
	// set, a seed gives the same result whatever the number of workers.
	Seed uint64

	// Workers is the most goroutines that work at once. 0 means 1.
	Workers int

	// Starts holds warm starts. All are scored, even past a limit, so the result
	// is never worse than any of them.
	Starts [][]int

	// Time limits the wall-clock time. 0 means no limit.
	Time time.Duration

	// Evaluations limits the calls of Cost. A [Walker]'s moves count too, by [Problem.MovesPerEvaluation], and so
	// does what a [LocalSearch] spends. A [Costly] search counts distinct vectors, with the ones from its journal.
	// 0 means no limit if Time is set, and otherwise the default budget.
	Evaluations int64

	// Stall ends the search, or the current phase of a hybrid, after this many
	// iterations in a row without a better cost. 0 means no limit.
	Stall int

	// Target ends the search at a cost this low or lower. Nil means no target.
	Target *float64

	// Elite is the most vectors that [Result.Elite] holds. 0 means 5.
	Elite int

	// Progress, if not nil, is called between iterations, and once at the end
	// with Stop set. It runs on the caller's goroutine and should be quick.
	Progress func(Stats) `json:",omitzero"`

	// ceiling, in a phase of a costly search, is what is really left of the budget. Evaluations
	// is the phase's part of a stage, and may reach past that.
	ceiling int64
}

// Validate returns an error that matches [ErrInvalid] if a field is out of range.
// [Search] calls it, and also checks Starts against the problem.
func (o Options) Validate() error {
	switch {
	case o.Workers < 0:
		return Invalidf("metasched: Options.Workers is %d, want at least 0", o.Workers)
	case o.Time < 0:
		return Invalidf("metasched: Options.Time is %v, want at least 0", o.Time)
	case o.Evaluations < 0:
		return Invalidf("metasched: Options.Evaluations is %d, want at least 0", o.Evaluations)
	case o.Stall < 0:
		return Invalidf("metasched: Options.Stall is %d, want at least 0", o.Stall)
	case o.Elite < 0:
		return Invalidf("metasched: Options.Elite is %d, want at least 0", o.Elite)
	case o.Target != nil && !(*o.Target < math.Inf(1)):
		return Invalidf("metasched: Options.Target is %v, want a number below +Inf", *o.Target)
	}
	return nil
}

// withDefaults fills in the defaults for a problem of so many positions.
func (o Options) withDefaults(positions int) Options {
	o.Workers = max(o.Workers, 1)
	o.Elite = cmp.Or(o.Elite, 5)
	if o.Time == 0 && o.Evaluations == 0 {
		o.Evaluations = budget.Evaluations(positions)
	}
	return o
}
