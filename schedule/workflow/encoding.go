package workflow

import (
	"context"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
	"github.com/metasched/metasched/schedule/workflow/internal/search"
)

// An Encoding is a workflow as a [metasched.Problem], for running solvers on it directly, as when
// comparing them. Unlike [Solve], it gives them no warm start and no greedy plan to fall back on.
type Encoding struct {
	// Problem has two positions for each task: first all the priorities, and then all the places. Tasks are taken
	// by rising priority, though never before their parents, and each starts as early as it can in its place.
	// A place is a node, or one slot of a node with set-ups, counted from 1. At 0, or where the
	// task cannot run, it takes the best that it can get.
	//
	// If tasks have a choice of modes, a third position for each task follows. It counts the modes that fit some node,
	// from 1. At 0 the task takes the best mode that the budgets allow.
	//
	// So every vector stands for a plan, and its cost is the objective. That plan can break only deadlines and
	// budgets, and a problem that has those has a Violation. Init draws an order near the one that [HEFT] uses, and
	// Repair closes gaps by moving all tasks right and then left. It also has a walker, a local search, a crossover and
	// a distance. The default solver uses those, and on some problems quicker ones that price only part of a plan.
	Problem metasched.Problem

	planner planner
	space   *search.Space
}

// Encode returns the encoding that [Solve] gives to a solver.
func Encode(ctx context.Context, p Problem) (*Encoding, error) {
	pl, err := newPlanner(&p)
	if err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	space := search.NewSpace(pl.model, pl.layout, nil, pl.makespanBound)
	return &Encoding{Problem: space.Problem(), planner: pl, space: space}, nil
}

// Plan returns the checked plan of x. If x has a violation, the error is an [InfeasibleError].
func (e *Encoding) Plan(x []int) (Plan, error) {
	if err := e.Problem.Check(x); err != nil {
		return Plan{}, err
	}

	s := e.space.Decode(x)
	if s.Makespan >= model.Horizon {
		return Plan{}, metasched.Invalidf("workflow: the vector's plan would not finish within %s", horizonInWords)
	}
	return e.planner.check(s)
}

// Decode returns the node, the slot and the start of each task under x, ready for [Evaluate]. For the modes too, use
// [Encoding.Plan].
func (e *Encoding) Decode(x []int) (assignment, slots []int, start []time.Duration, err error) {
	plan, err := e.Plan(x)
	return plan.Assignment, plan.Slots, plan.Start, err
}
