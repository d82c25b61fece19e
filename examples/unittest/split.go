// Package unittest shows how to get the same plan every time, and how to test code that calls the library. Read this
// file and then its test, which you can run with go test -v ./examples/unittest.
package unittest

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule"
)

// Split stands for your own code. It shares a test suite between equal CI machines, given how long each package took
// last time. Each machine calls it by itself and runs its own part, so all of them must arrive at the same plan.
//
// They do if three things hold. The problem is the same, down to the order of its tasks. The options limit the search
// by a count and not by time, which buys more on a faster machine. And all run the same build on the same architecture.
func Split(
	ctx context.Context, timings map[string]time.Duration, machines int, options metasched.Options,
) (schedule.Plan, error) {
	problem := schedule.Problem{Nodes: make([]schedule.Node, machines)}
	for _, name := range slices.Sorted(maps.Keys(timings)) { // a map's own order is random
		problem.Tasks = append(problem.Tasks, schedule.Task{Name: name, Duration: timings[name]})
	}
	return schedule.Solve(ctx, problem, nil, options)
}
