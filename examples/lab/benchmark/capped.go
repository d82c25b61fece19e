package main

import (
	"context"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule"
)

// solveCapped divides its time among several runs of the default solver. After the first, they may use
// no pair that takes more than some share of the best makespan. If that helps, the solver has
// been misled by long pairs. Only the first run's bound holds for the whole problem.
func solveCapped(ctx context.Context, p schedule.Problem, options metasched.Options) (answer, error) {
	shares := []float64{1, 0.7, 0.5, 0.25}
	options.Time /= time.Duration(1 + len(shares))
	return observe(func() (schedule.Plan, error) {
		best, err := schedule.Solve(ctx, p, nil, options)
		for k := 0; k < len(shares) && err == nil && best.Gap() > 0; k++ {
			var plan schedule.Plan
			plan, err = schedule.Solve(ctx, capped(p, time.Duration(shares[k]*float64(best.Makespan))), nil, options)
			if err == nil && plan.Makespan < best.Makespan {
				plan.Bound = best.Bound
				best = plan
			}
		}
		return best, err
	})
}

// capped rules out the pairs that take longer than most, but for each task's fastest.
func capped(p schedule.Problem, most time.Duration) schedule.Problem {
	limits := make([]time.Duration, len(p.Tasks))
	for i := range limits {
		fastest := schedule.Never
		for j := range p.Nodes {
			if t, ok := timeOf(p, i, j); ok {
				fastest = min(fastest, t)
			}
		}
		limits[i] = max(fastest, most)
	}
	return schedule.Problem{Tasks: make([]schedule.Task, len(p.Tasks)), Nodes: p.Nodes, Time: func(i, j int) (time.Duration, bool) {
		t, ok := timeOf(p, i, j)
		return t, ok && t <= limits[i]
	}}
}
