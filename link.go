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
	model.Exact = p.Violation == nil && p.Repair == nil && r.costIsSumOfLinks(model)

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

// costIsSumOfLinks tries two tours. A random one is the likeliest to show any other term of the cost. A greedy one
// shows a small term, and is the likelier to have no forbidden link.
func (r *Run) costIsSumOfLinks(model *tour.Model) bool {
	x := r.rng.Perm(len(r.problem.Sizes))
	if !model.Explains(x, r.Evaluate(x)) || r.Stopped() {
		return false
	}
	model.Greedy(r.rng, x)
	return model.Explains(x, r.Evaluate(x))
}
