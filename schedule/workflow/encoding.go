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
	// So every vector stands for a plan that breaks no constraint, and its cost is the objective. Init draws an
	// order near the one that [HEFT] uses, and Repair closes gaps by moving all tasks right and then left.
	// The walker, the local search, the crossover and the distance are the ones that [Solve] uses by default.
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

// Decode returns the node, the slot and the start of each task under x, ready for [Evaluate].
func (e *Encoding) Decode(x []int) (assignment, slots []int, start []time.Duration, err error) {
	if err := e.Problem.Check(x); err != nil {
		return nil, nil, nil, err
	}

	s := e.space.Decode(x)
	if s.Makespan >= model.Horizon {
		err := metasched.Invalidf("workflow: the vector's plan would not finish within %s", horizonInWords)
		return nil, nil, nil, err
	}
	plan, err := e.planner.check(s)
	return plan.Assignment, plan.Slots, plan.Start, err
}
