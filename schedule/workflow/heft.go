package workflow

import (
	"context"

	"github.com/metasched/metasched/schedule/workflow/internal/serial"
)

// HEFT is the greedy rule Heterogeneous Earliest Finish Time, of Topcuoglu, Hariri and Wu. It takes the tasks by the
// falling length of their longest path to the end, at mean times and bandwidths. Each goes to the
// node on which it finishes first, into a gap between earlier tasks if one has room and the node has no set-ups.
// It keeps every constraint, and pays no heed to due times, risk or costs. A task takes the mode that finishes
// first, of those that leave enough of the budgets for the other tasks.
//
// Only if a task would miss its deadline, or outlast its nodes, does it take such tasks first. If that fails too, or
// a budget is overspent, it returns an [InfeasibleError], and [Solve] may still find a plan.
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
