package metasched

import (
	"cmp"
	"math"
	"slices"
)

// Evaluate returns the cost of x, and keeps a copy of x if it is among the best. If the run has no evaluation
// left or has failed, it returns +Inf without calling Cost. It does not look at the clock, so work done in time
// is not lost. A vector that does not pass [Problem.Check] fails the run.
//
// If x has a violation, the result includes a penalty for it, whose weight changes at each
// [Run.Next]. Evaluate such a vector again before comparing it with vectors of a later iteration.
func (r *Run) Evaluate(x []int) float64 {
	if r.err != nil || r.EvaluationsLeft() < 1 {
		return math.Inf(1)
	}
	return r.accept(x, r.evaluator.evaluateOne(x))
}

// EvaluateAll sets costs[k] to what [Run.Evaluate] gives xs[k], using all the workers. If fill
// is not nil, the same worker first calls fill(k) to produce xs[k]. Vectors that
// a limit leaves no room for are neither filled nor scored, and cost +Inf.
//
// In a costly run, xs is one round. All its vectors are filled first, and known ones need no room.
func (r *Run) EvaluateAll(xs [][]int, costs []float64, fill func(k int)) {
	r.EvaluateNew(xs, costs, fill, nil)
}

// EvaluateNew is [Run.EvaluateAll] for a solver that would rather try another vector than a known one, so that
// the rounds of a costly run stay full. While xs[k] is known, or equals an earlier one of xs, it calls vary to
// change xs[k] in place, with tries counting from 1. After some dozens it gives up. It also calls vary while xs[k] has
// a violation, some hundreds of times at most, and undoes each change that raises that. Other runs never call vary.
//
// With [Costly.Async] it waits for no particular vector. It gives xs[k] to a worker, and calls vary for more while
// workers are idle. Then it overwrites xs[k] with the vector that finishes next, which may be from an earlier call.
func (r *Run) EvaluateNew(xs [][]int, costs []float64, fill func(k int), vary func(k, tries int)) {
	for k, outcome := range r.evaluator.evaluateBatch(xs, fill, vary) {
		costs[k] = r.accept(xs[k], outcome)
	}
}

// evaluatePastLimits returns scored copies of xs, whatever is left of the budget. A vector that cannot be
// scored costs +Inf.
func (r *Run) evaluatePastLimits(xs [][]int) []scored {
	copies := make([]scored, len(xs))
	for k, outcome := range r.evaluator.evaluatePastLimits(xs) {
		r.accept(xs[k], outcome)
		copies[k] = scored{slices.Clone(xs[k]), score{cost: math.Inf(1)}}
		if outcome.usable() {
			copies[k].score = outcome.score
		}
	}
	return copies
}

// accept takes in what the evaluator has found out about x, and returns the figure that a solver gets.
func (r *Run) accept(x []int, o outcome) float64 {
	r.fail(o.err)
	if !o.usable() {
		return math.Inf(1)
	}
	if o.violation == 0 {
		r.Keep(x, o.cost)
	} else {
		r.keepInfeasible(x, o.score)
	}
	if r.err != nil {
		return math.Inf(1)
	}
	return r.penalty.apply(o.score)
}

// Keep is for a solver that calls Cost and Violation itself, and charges that with [Budget.Count].
// It takes a feasible vector with its cost, and keeps a copy if it is among the best.
func (r *Run) Keep(x []int, cost float64) {
	if !r.elite.admits(cost) {
		return
	}
	if err := r.problem.Check(x); err != nil {
		r.fail(err)
		return
	}
	r.elite.add(x, cost)
	r.recordCost(cost)
	r.leastViolating = scored{}
}

// keepInfeasible keeps a copy of x if it is the least violating vector so far, and none is feasible.
func (r *Run) keepInfeasible(x []int, s score) {
	r.recordViolation(s.violation)
	least := &r.leastViolating
	closer := least.x == nil || cmp.Or(cmp.Compare(s.violation, least.violation), cmp.Compare(s.cost, least.cost)) < 0
	if closer && len(r.elite.members) == 0 {
		*least = scored{append([]int{}, x...), s}
	}
}
