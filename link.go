package metasched

import (
	"fmt"

	"github.com/metasched/metasched/internal/tour"
)

// A linkModel carries what a search has worked out from [Problem.Link], for its solvers and its phases.
type linkModel = tour.Carrier

// useLinks gives the run's problem what follows from its Link, unless an outer run has.
func (r *Run) useLinks() {
	p := &r.problem
	if p.Link == nil || tour.Of(p) != nil || len(p.Sizes) < tour.FewestValues || r.Stopped() {
		return
	}
	model, err := tour.NewModel(len(p.Sizes), p.Link, r.Budget)
	if err != nil {
		r.fail(fmt.Errorf("%w: %w", ErrCost, err))
	}
	if model == nil {
		return
	}
	model.Exact = p.Violation == nil && p.Repair == nil && r.costFollowsLinks(model)

	p.linkModel = tour.Carry(model)
	if p.Init == nil {
		p.Init = model.Greedy
	}
	if model.Exact && p.NewWalker == nil && p.Neighbor == nil {
		p.NewWalker = func(x []int) Walker { return model.NewWalker(x) }
		p.MovesPerEvaluation = 1
		r.movesPerEvaluation = 1
	}
}

// costFollowsLinks tries some tours. Random ones are the likeliest to show any other term of the cost, and greedy ones
// show a small term.
func (r *Run) costFollowsLinks(model *tour.Model) bool {
	const eachKind = 3
	var samples []tour.Sample
	for k := range 2 * eachKind {
		if r.Stopped() {
			return false
		}
		x := model.Probe(r.rng, k%2 == 0)
		samples = append(samples, model.Sample(x, r.Evaluate(x)))
	}
	return model.Fit(samples)
}
