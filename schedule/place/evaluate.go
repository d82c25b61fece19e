package place

import (
	"context"
	"slices"

	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/place/internal/greedy"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// Evaluate checks and scores a plan from any source: each task's node or -1, and its cards there. Devices may be nil if
// no task has any. The error for a broken constraint matches [ErrConstraint], and names the task and the cause. Given a
// plan's Assignment and Devices, it returns the same plan, without Stats.
//
// It looks for the waves of the moves greedily, so it may refuse moves that only a clever order can make.
func Evaluate(ctx context.Context, p Problem, assignment []int, devices [][]int) (Plan, error) {
	pl, err := newPlanner(&p)
	if err != nil {
		return Plan{}, err
	}

	// The plan keeps its slices, so it gets copies.
	if devices == nil {
		devices = make([][]int, len(p.Tasks))
	} else {
		devices = slices.Clone(devices)
	}
	for i, cards := range devices {
		devices[i] = slices.Clone(cards)
	}
	assignment = append([]int{}, assignment...)

	getState := func() *state.State { return pl.stateOf(assignment, devices) }
	plan, err := pl.evaluate(assignment, devices, getState, untimed(ctx))
	if err != nil {
		return Plan{}, err
	}
	return plan, ctx.Err()
}

// BestFit is the greedy rule best fit decreasing. It takes the new tasks by priority and age, and then those with few
// nodes to choose from and the large ones first. Of the nodes that are best for its soft rules, each goes to the one in
// use that it leaves least room on, or else opens the one that costs least for its room. For balance, each goes where
// the objective rises least. It keeps every constraint, and moves nothing.
func BestFit(ctx context.Context, p Problem) (Plan, error) {
	pl, err := newPlanner(&p)
	if err != nil {
		return Plan{}, err
	}
	plan, err := pl.bestFit(untimed(ctx))
	if err != nil {
		return Plan{}, err
	}
	return plan, ctx.Err()
}

func (pl planner) bestFit(c clock.Clock) (Plan, error) {
	s := state.New(pl.model)
	fillByUrgency(newPlacer(s, greedy.BestFit, whenCancelled(c)))
	return pl.check(s, c)
}
