package schedule

import (
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/internal/model"
	"github.com/metasched/metasched/schedule/internal/pricing"
	"github.com/metasched/metasched/schedule/internal/timing"
)

// pricingRequest returns the request for a bound on the plans that place the given tasks. It is called on the
// greedy incumbent only, so all such plans get the same bound, whatever their source.
func (s solution) pricingRequest(placed []int) pricing.Request {
	request := pricing.Request{Placed: placed, Incumbent: math.Inf(1)}
	if s.exists() && !s.plan.crowded() && slices.Equal(placed, s.assignment.Placed()) {
		request.Incumbent = s.plan.Objective * timing.Second
	}
	return request
}

// proveBound adds the bound to a plan that did not come from a search. If the context has ended, the plan
// comes with its error.
func (pl planner) proveBound(plan Plan) (Plan, error) {
	var initial initialSolutions
	if plan.placeableShare() == 0 { // only then can the incumbent matter
		initial.incumbent, _ = pl.greedyIncumbent()
	}
	plan = pl.withBound(plan, initial)
	return plan, pl.clock.Err()
}

// withBound returns plan with its bound. It takes the bound from the initial prices if they are for
// the same tasks, or if there is no time to find others.
func (pl planner) withBound(plan Plan, initial initialSolutions) Plan {
	placed := model.Assignment{Node: plan.Assignment}.Placed()
	var bound float64
	switch {
	case initial.prices != nil && initial.prices.Covers(placed):
		bound = initial.prices.Bound
	case initial.pairs != nil && pl.clock.Expired():
		bound = initial.prices.BoundFor(pl.model, placed)
	default:
		prices, _ := pricing.Relax(pl.model, pl.clock, initial.incumbent.pricingRequest(placed))
		bound = prices.Bound
	}

	plan.Bound = bound / timing.Second
	if plan.Objective <= plan.Bound*(1+pricing.Rounding) { // optimal, but for rounding
		plan.Bound = plan.Objective
	}
	return plan
}
