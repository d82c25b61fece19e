package place

import (
	"context"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/place/internal/bound"
	"github.com/metasched/metasched/schedule/place/internal/search"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// An Encoding is a placement as a [metasched.Problem], for running solvers on it directly, as when
// comparing them. Unlike [Solve], it gives them no warm start and no greedy plan to fall back on.
type Encoding struct {
	// Problem has a position for each task that is new or may move. It suggests a node for the task, counted from 1.
	// At 0, or where that would break a constraint, a task stays where it is or goes where it fits best.
	//
	// So every vector stands for a plan that breaks no constraint. Its cost is the objective, plus a high price for
	// all that outranks it. Its local search is the one that [Solve] makes by default.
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
	ideal := bound.Ideal(state.New(pl.model))
	space := search.NewSpace(pl.model, search.NewScalarizer(pl.model, ideal))
	return &Encoding{Problem: space.Problem(), planner: pl, space: space}, nil
}

// Decode returns the node and the cards of each task under x, ready for [Evaluate].
func (e *Encoding) Decode(x []int) (assignment []int, devices [][]int, err error) {
	if err := e.Problem.Check(x); err != nil {
		return nil, nil, err
	}
	plan, err := e.planner.check(e.space.Decode(x), untimed(context.Background()))
	return plan.Assignment, plan.Devices, err
}
