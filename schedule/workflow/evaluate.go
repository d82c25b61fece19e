package workflow

import (
	"context"
	"time"
)

// Evaluate checks and scores a plan from any source: each task's node, its slot there, and its start. The error for a
// broken constraint matches [ErrConstraint], and names the task and the cause. Given a plan's Assignment, Slots and
// Start, it returns the same plan, without Stats.
//
// With nil slots, each task gets the slot that has been free for longest, which may be the wrong one for
// its set-up. In a problem without nodes, the assignment may be nil too. If tasks have a choice of modes, use
// [EvaluatePlan].
func Evaluate(ctx context.Context, p Problem, assignment, slots []int, start []time.Duration) (Plan, error) {
	return EvaluatePlan(ctx, p, Plan{Assignment: assignment, Slots: slots, Start: start})
}

// EvaluatePlan is [Evaluate] for the Assignment, Slots, Start and Modes of a draft. It reads no other field.
// Modes may be nil if no task has a choice of them.
func EvaluatePlan(ctx context.Context, p Problem, draft Plan) (Plan, error) {
	pl, err := newPlanner(&p)
	if err != nil {
		return Plan{}, err
	}
	plan, err := pl.checker.checkEach(draft.Assignment, draft.Modes, draft.Start)
	if err != nil {
		return Plan{}, err
	}

	slots := draft.Slots
	if slots == nil {
		slots = pl.defaultSlots(&plan)
	}
	plan, err = pl.complete(plan, slots)
	if err != nil {
		return Plan{}, err
	}
	return plan, ctx.Err()
}

// defaultSlots gives each task of a plan from checkEach the slot that has been free for longest.
func (pl planner) defaultSlots(plan *Plan) []int {
	s := pl.model.NewSchedule()
	for _, i := range s.List {
		s.Node[i] = plan.Assignment[i]
		s.Start[i] = int64(plan.Start[i])
		s.Finish[i] = int64(plan.Finish[i])
	}
	return pl.model.AssignSlots(s)
}
