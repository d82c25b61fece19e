// Package call begins and ends a call of a planner's Solve: it checks the options, and reports the last statistics.
package call

import (
	"cmp"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/clock"
)

// CheckOptions checks the options and the solver, which may be nil, for a problem of so many tasks and nodes.
// Its own errors begin with the planner's name.
func CheckOptions(planner string, tasks, nodes int, solver metasched.Solver, options metasched.Options) error {
	if options.Elite != 0 {
		return metasched.Invalidf("%s: Options.Elite is %d, want 0, since there is one plan", planner, options.Elite)
	}
	for k, assignment := range options.Starts {
		if len(assignment) != tasks || slices.ContainsFunc(assignment, func(j int) bool { return j < -1 || j >= nodes }) {
			return metasched.Invalidf("%s: Options.Starts[%d] is no assignment, want a node from -1 to %d for each of the %d tasks", planner, k, nodes-1, tasks)
		}
	}
	if solver == nil {
		return options.Validate()
	}
	return cmp.Or(options.Validate(), metasched.ValidateSolver(solver))
}

// Finish turns a search's statistics into those of the plan, and gives them to Options.Progress.
// An objective meets the target if it exceeds it by no more than the share rounding.
func Finish(c clock.Clock, stats metasched.Stats, objective, rounding float64, options metasched.Options) metasched.Stats {
	stats.Cost, stats.Elapsed = objective, c.Elapsed()
	if stats.Stop == metasched.StopTarget && !(options.Target != nil && objective <= *options.Target*(1+rounding)) {
		stats.Stop = metasched.StopFinished // the target was the bound
	}
	if options.Progress != nil {
		options.Progress(stats)
	}
	return stats
}
