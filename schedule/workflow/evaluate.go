package workflow

import (
	"context"
	"time"

	"github.com/metasched/metasched/schedule/workflow/internal/serial"
)

// Evaluate checks and scores a plan from any source: each task's node, its slot there, and its start. The error for
// a broken constraint matches [ErrConstraint], and names the task and the cause. Given a plan's Assignment, Slots and Start, it
// returns the same plan, without Stats.
//
// With nil slots, each task gets the slot that has been free for longest, which may be the wrong one for
// its set-up. In a problem without nodes, the assignment may be nil too.
func Evaluate(ctx context.Context, p Problem, assignment, slots []int, start []time.Duration) (Plan, error) {
	pl, err := newPlanner(&p)
	if err != nil {
		return Plan{}, err
	}
	plan, err := pl.checker.begin(assignment, start)
	if err != nil {
		return Plan{}, err
	}
	if slots == nil {
		s := pl.model.NewSchedule()
		for _, i := range s.List {
			s.Node[i], s.Start[i], s.Finish[i] = plan.Assignment[i], int64(plan.Start[i]), int64(plan.Finish[i])
		}
		slots = pl.model.AssignSlots(s)
	}
	if plan, err = pl.complete(plan, slots); err != nil {
		return Plan{}, err
	}
	return plan, ctx.Err()
}

// HEFT is the greedy rule Heterogeneous Earliest Finish Time, of Topcuoglu, Hariri and Wu. It takes the tasks by the
// falling length of their longest path to the end, at mean times and bandwidths. Each goes to the
// node on which it finishes first, into a gap between earlier tasks if one has room and the node has no set-ups.
// It keeps every constraint, and pays no heed to due times, risk or costs. Only if it would strand a
// task whose nodes all become unavailable for good does it take such tasks first.
func HEFT(ctx context.Context, p Problem) (Plan, error) {
	pl, err := newPlanner(&p)
	if err != nil {
		return Plan{}, err
	}
	s, err := pl.heft(serial.NewGenerator(pl.layout))
	if err != nil {
		return Plan{}, err
	}
	plan, err := pl.check(s)
	if err != nil {
		return Plan{}, err
	}
	return plan, ctx.Err()
}
