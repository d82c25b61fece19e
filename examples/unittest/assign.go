// Package unittest shows how to test code that calls the library. The lessons are in
// assign_test.go; run them with go test -v ./examples/unittest.
package unittest

import (
	"context"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule"
)

// Assign stands for your own code: it shares jobs between workers of the given speeds.
// It takes the solver and the options from its caller, so that production can pass a
// time limit and a test a seed and a count.
func Assign(ctx context.Context, jobs []time.Duration, speeds []float64, solver metasched.Solver, options metasched.Options) (schedule.Plan, error) {
	var problem schedule.Problem
	for _, job := range jobs {
		problem.Tasks = append(problem.Tasks, schedule.Task{Duration: job})
	}
	for _, speed := range speeds {
		problem.Nodes = append(problem.Nodes, schedule.Node{Speed: speed})
	}
	return schedule.Solve(ctx, problem, solver, options)
}
