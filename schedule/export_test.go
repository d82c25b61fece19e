package schedule

import (
	"testing"

	"github.com/metasched/metasched/schedule/internal/model"
)

// The check behind every plan is a safety net, so in tests nothing may fall into it.
func init() {
	onRejection = func(err error) { panic("the check refused an assignment: " + err.Error()) }
}

// LowerThresholds makes a handful of tasks take the paths of large problems, until the test ends.
func LowerThresholds(tb testing.TB) {
	tb.Helper()
	thresholds = model.Thresholds{BlockPairs: 2, BlockTasks: 2, SampleTasks: 1, SpareItems: 1, KnapsackSteps: 2, MinPairs: 3, UsualPairs: 2}
	tb.Cleanup(func() { thresholds = model.DefaultThresholds() })
}

// CountRejections lets assignments fail the check until the test ends, and counts them.
func CountRejections(tb testing.TB) *int {
	tb.Helper()
	count, strict := 0, onRejection
	onRejection = func(error) { count++ }
	tb.Cleanup(func() { onRejection = strict })
	return &count
}
