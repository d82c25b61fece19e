// Package frame is the part of Solve that all planners share: the check of the options, the reasons not to search,
// the search's options, the fallback if a solution fails its check, and the statistics.
package frame

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/clock"
)

// targetTolerance is the share by which an objective may exceed Options.Target and still meet it. It allows for
// sums of the same terms in another order.
const targetTolerance = 1e-9

// A Call holds the arguments of a planner's Solve.
type Call struct {
	Planner      string // the package's name, with which errors begin
	Tasks, Nodes int
	Solver       metasched.Solver // nil for the planner's default
	Options      metasched.Options
}

// A Planner is one call's state, once the problem is compiled and the initial solutions are made. It has solutions
// of the type S, and plans of the type P.
type Planner[S, P any] interface {
	// Start describes the best initial solution.
	Start() Start[S]

	// Search returns the best solution that it knows when it ends, also with an error.
	Search(ctx context.Context, search Search) (S, metasched.Stats, error)

	// Check turns the best solution into a plan, and returns its objective too. An error is a fault of the planner.
	Check(best S) (plan P, objective float64, err error)

	// Fallback returns a plan that needs no search, for when Check has failed.
	Fallback() (plan P, objective float64, err error)
}

// A Start is the best solution before a search, with what decides whether to make one.
type Start[S any] struct {
	Solution S

	// Cost is what the search would make of the solution. At Bound or below, nothing is better.
	Cost, Bound float64

	// Reserve is the time that the steps after a search need, and Overhead the least that makes one worthwhile.
	Reserve, Overhead time.Duration
}

// Solve is the order of the steps: options, initial solutions, search, check. It returns the zero plan with an
// error from before the search, and the best plan with any other.
func Solve[S, P any](
	ctx context.Context, call Call, prepare func(clock.Clock) (Planner[S, P], error),
) (P, metasched.Stats, error) {
	var none P
	c := clock.Start(ctx, call.Options.Time, call.Options.Workers)
	if err := call.validate(); err != nil {
		return none, metasched.Stats{}, err
	}
	planner, err := prepare(c)
	if err != nil {
		return none, metasched.Stats{}, err
	}

	start := planner.Start()
	best := start.Solution
	goal := max(start.Bound, call.target())
	stats := metasched.Stats{Stop: whyNotSearch(c, start, goal)}
	var searchErr error
	if stats.Stop == 0 {
		search := Search{call: call, clock: c, goal: goal, reserve: start.Reserve}
		best, stats, searchErr = planner.Search(ctx, search)
	}

	plan, objective, err := planner.Check(best)
	if err != nil {
		plan, objective, err = planner.Fallback()
	}
	if err != nil {
		return none, metasched.Stats{}, err
	}
	return plan, call.finish(c, stats, objective), cmp.Or(searchErr, c.Err())
}

func (call Call) validate() error {
	if elite := call.Options.Elite; elite != 0 {
		return metasched.Invalidf("%s: Options.Elite is %d, want 0, since there is one plan", call.Planner, elite)
	}
	outOfRange := func(node int) bool { return node < -1 || node >= call.Nodes }
	for k, assignment := range call.Options.Starts {
		if len(assignment) != call.Tasks {
			return metasched.Invalidf("%s: Options.Starts[%d] has %d nodes, want one for each of the %d tasks",
				call.Planner, k, len(assignment), call.Tasks)
		}
		if i := slices.IndexFunc(assignment, outOfRange); i >= 0 {
			return metasched.Invalidf("%s: Options.Starts[%d] has node %d for task %d, want -1 to %d",
				call.Planner, k, assignment[i], i, call.Nodes-1)
		}
	}
	if call.Solver == nil {
		return call.Options.Validate()
	}
	return cmp.Or(call.Options.Validate(), metasched.ValidateSolver(call.Solver))
}

// target returns the highest objective that meets the user's target. No objective is below 0.
func (call Call) target() float64 {
	return *cmp.Or(call.Options.Target, new(0.0)) * (1 + targetTolerance)
}

// whyNotSearch returns the reason to end at once, or 0.
func whyNotSearch[S any](c clock.Clock, start Start[S], goal float64) metasched.Stop {
	switch {
	case start.Cost <= goal:
		return metasched.StopTarget
	case !c.HasRoomFor(start.Reserve + start.Overhead):
		return Expired(c)
	}
	return 0
}

// Expired returns the reason to stop for a planner that has run out of time, or whose context has ended.
func Expired(c clock.Clock) metasched.Stop {
	if c.Err() != nil {
		return metasched.StopContext
	}
	return metasched.StopTime
}

// finish turns a search's statistics into the plan's, and makes the last progress report.
func (call Call) finish(c clock.Clock, stats metasched.Stats, objective float64) metasched.Stats {
	stats.Cost = objective
	stats.Elapsed = c.Elapsed()
	targetMet := call.Options.Target != nil && objective <= call.target()
	if stats.Stop == metasched.StopTarget && !targetMet {
		stats.Stop = metasched.StopFinished // it has reached the bound
	}
	if call.Options.Progress != nil {
		call.Options.Progress(stats)
	}
	return stats
}
