package workflow

import (
	"testing"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/workflow/internal/profile"
)

// The check behind every plan is a safety net, so in tests nothing may fall into it.
func init() {
	onRejection = func(err error) { panic("the check refused a schedule: " + err.Error()) }
}

// LowerThresholds makes a handful of tasks take the paths of large problems, until the test ends.
func LowerThresholds(tb testing.TB) {
	tb.Helper()
	pairs, limits := maxPairs, profile.DefaultLimits
	maxPairs, profile.DefaultLimits.Segments = 0, 2
	tb.Cleanup(func() { maxPairs, profile.DefaultLimits = pairs, limits })
}

// NewSequenceWalker returns the walker with which the default solver anneals the sequences of the slots.
func (e *Encoding) NewSequenceWalker(x []int) metasched.Walker { return e.space.NewSequenceWalker(x) }

// NewJobWalker returns the walker with which the default solver anneals the order of the jobs.
func (e *Encoding) NewJobWalker(x []int) metasched.Walker { return e.space.NewJobWalker(x) }
