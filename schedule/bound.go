package schedule

import (
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/internal/model"
	"github.com/metasched/metasched/schedule/internal/pricing"
	"github.com/metasched/metasched/schedule/internal/timing"
)

// request returns the request for a bound on the plans that place the given tasks. Only the
// greedy incumbent goes into it, so all such plans get the same bound, whatever their source.
func (s solution) request(placed []int) pricing.Request {
	request := pricing.Request{Placed: placed, Incumbent: math.Inf(1)}
	if s.exists() && !s.plan.crowded() && slices.Equal(placed, s.assignment.Placed()) {
		request.Incumbent = s.plan.Objective * timing.Second
	}
	return request
}

// bounded returns a plan that did not come from a search with its bound, and with the error
// of a context that ended.
func (pl planner) bounded(plan Plan) (Plan, error) {
	var o outset
	if plan.placeableShare() == 0 { // only then can the incumbent matter
		o.incumbent, _ = pl.greedyIncumbent()
	}
	return pl.withBound(plan, o), pl.clock.Err()
}

// withBound returns plan with its bound. It takes that from the outset's prices if they are for
// the same tasks, or if there is no time for others.
func (pl planner) withBound(plan Plan, o outset) Plan {
	var bound float64
	switch placed := (model.Assignment{Node: plan.Assignment}).Placed(); {
	case o.prices != nil && o.prices.Covers(placed):
		bound = o.prices.Bound
	case o.pairs != nil && pl.clock.Expired():
		bound = o.prices.BoundFor(pl.model, placed)
	default:
		prices, _ := pricing.Relax(pl.model, pl.clock, o.incumbent.request(placed))
		bound = prices.Bound
	}
	if plan.Bound = bound / timing.Second; plan.Objective <= plan.Bound*(1+pricing.Rounding) {
		plan.Bound = plan.Objective
	}
	return plan
}
