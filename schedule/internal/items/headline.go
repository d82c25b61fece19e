package items

import (
	"fmt"
	"time"

	"github.com/metasched/metasched/schedule/internal/timing"
)

// Headline returns the first line of the summary of a plan that has a makespan. If the objective is just
// the makespan, the bound is printed as a duration too.
func Headline(makespan time.Duration, objective, bound, gap float64) string {
	if objective == float64(makespan)/timing.Second {
		boundTime, _ := timing.Round(bound * timing.Second)
		return fmt.Sprintf("makespan %v, lower bound %v, gap %.2f%%", Brief(makespan), Brief(boundTime), 100*gap)
	}
	return fmt.Sprintf("makespan %v, objective %.6g, lower bound %.6g, gap %.2f%%",
		Brief(makespan), objective, bound, 100*gap)
}
