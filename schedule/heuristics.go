package schedule

import (
	"context"

	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/greedy"
)

// FIFO is first come, first served: each task in turn takes the slot that is free
// first, however slow its node. That decides only where tasks go: as in every plan, a
// slot then runs its own shortest first.
//
// Like all the heuristics it places higher priorities first, keeps every hard
// constraint and looks only at times, whatever the objective. Its plan is scored
// and bounded as by [Evaluate]. If ctx ends before the plan is complete, there is
// only the error.
func FIFO(ctx context.Context, p Problem) (Plan, error) {
	return planByRule(ctx, &p, greedy.FIFO)
}

// MCT (minimum completion time) gives each task in turn the slot in which it
// finishes first. See [FIFO] for what the heuristics share.
func MCT(ctx context.Context, p Problem) (Plan, error) {
	return planByRule(ctx, &p, greedy.MCT)
}

// LongestFirst is [MCT] with the tasks in falling order of their fastest time. It is
// hard to beat on equal nodes.
func LongestFirst(ctx context.Context, p Problem) (Plan, error) {
	return planByRule(ctx, &p, greedy.LongestFirst)
}

// MinMin keeps placing the task that can finish first. Its time grows with the
// square of the tasks. See [FIFO] for what the heuristics share.
func MinMin(ctx context.Context, p Problem) (Plan, error) {
	return planByRule(ctx, &p, greedy.MinMin)
}

// MaxMin is [MinMin], except that it keeps placing the task whose earliest finish
// is last.
func MaxMin(ctx context.Context, p Problem) (Plan, error) {
	return planByRule(ctx, &p, greedy.MaxMin)
}

// Sufferage is [MinMin], except that it keeps placing the task that would lose most
// by going to its second-best node.
func Sufferage(ctx context.Context, p Problem) (Plan, error) {
	return planByRule(ctx, &p, greedy.Sufferage)
}

// planByRule returns the checked and bounded plan of one greedy rule.
func planByRule(ctx context.Context, p *Problem, rule greedy.Rule) (Plan, error) {
	pl, err := newPlanner(p, nil, clock.Start(ctx, 0, 1))
	if err != nil {
		return Plan{}, err
	}
	a, done := rule(pl.model, pl.clock)
	if !done {
		return Plan{}, pl.clock.Err()
	}
	s, err := pl.check(a)
	if err != nil {
		return Plan{}, err
	}
	return pl.proveBound(s.plan)
}
