package schedule

import (
	"context"

	"github.com/metasched/metasched/schedule/internal/clock"
)

// Evaluate checks and scores an assignment from any source: a node for each task,
// or -1 to leave it out, and its slot on that node. slots may be nil if every node
// that is used has one slot.
//
// Given a plan's Assignment and Slots it returns the same plan, without Stats. The
// bound is the same too, unless a time limit or a context cut its proof short.
// Proving it takes about as long as the set-up of [Solve].
func Evaluate(ctx context.Context, p Problem, assignment, slots []int) (Plan, error) {
	pl, err := newPlanner(&p, clock.Start(ctx, 0, 1))
	if err != nil {
		return Plan{}, err
	}
	plan, err := pl.scorer.score(assignment, slots)
	if err != nil {
		return Plan{}, err
	}
	return pl.withOwnBound(plan)
}
