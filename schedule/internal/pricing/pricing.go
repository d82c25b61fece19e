// Package pricing is the Lagrangian relaxation of a scheduling problem.
//
// It puts a price on each node's time and resources, so that if every task took the node
// that is cheapest for it, no node would be overloaded. Any prices prove a lower bound on
// the objective. Good ones also tell a search which few pairs are worth trying: the pairs of
// low reduced cost, which is what a pair pays above its task's cheapest.
//
// Three refinements make up for the relaxation's splitting of tasks: a cutoff on long pairs
// (cutoff.go), a limit on each node's number of tasks (surrogate.go), and a second relaxation
// that keeps tasks whole (configuration.go).
package pricing

import (
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/model"
)

var infinity = math.Inf(1)

const (
	// Rounding is the relative error that the sums behind a bound are allowed.
	Rounding = 1e-10

	// NegligibleGap is the gap at which a plan counts as optimal.
	NegligibleGap = 1e-6
)

// A Request says what to price.
type Request struct {
	// Placed lists the tasks that count.
	Placed []int

	// Incumbent is the objective of a plan for them, or +Inf. The pairs that no plan as good
	// as that can use are ruled out.
	Incumbent float64

	// NeedPairs asks for the pairs even if the incumbent is proved optimal.
	NeedPairs bool

	// Rough asks for prices that only have to guide a search. It skips the last epochs, which add a little
	// to the bound, but in which prices can diverge if pairs have costs and slots have few tasks.
	Rough bool

	// HalfTime halves the share of a time limit in which prices are improved.
	HalfTime bool
}

// A Result is what a relaxation has found. Nothing changes it.
type Result struct {
	// Bound is proven: no plan for the placed tasks has a lower objective.
	Bound  float64
	Placed []int

	Prices   Prices
	Cheapest []float64 // what each task pays on its cheapest node
	Typical  float64   // the mean of Cheapest over the placed tasks, above 0

	// MakespanShare is the part of the time prices that stands for makespan. The rest
	// stands for response time.
	MakespanShare float64

	Estimate Estimate
	Deadline float64 // pairs that would finish later are ruled out
	Breadth  Breadth

	lowestCost []float64
	cutoff     float64 // the cutoff under which Cheapest holds
}

// An Estimate is the makespan that a good plan is expected to have.
type Estimate struct {
	Makespan float64
	weight   float64
}

// Overshoot returns what it costs to finish at a time, if that is past the estimate. It
// steers the search where prices do not, and is no part of any bound.
func (e Estimate) Overshoot(finish float64) float64 { return e.weight * max(finish-e.Makespan, 0) }

// Relax improves the prices, and with them the bound, until it is negligibly below the
// incumbent, the prices are as good as they get, or their share of the time is spent.
//
// It also returns the pairs that a search should consider. They are nil if the clock has
// expired, or if the incumbent is proved optimal and the request does not need them.
func Relax(m *model.Model, c clock.Clock, request Request) (*Result, *Pairs) {
	r := newRelaxation(m, request)
	improveClock := c
	if request.HalfTime {
		improveClock = c.Share(0.5)
	}

	// The plan that places nothing has the objective 0, which is already the bound. The steps that
	// improve prices take means over the placed tasks, and would make it NaN.
	if len(request.Placed) > 0 && !r.bounds.gapClosed() {
		r.improve(improveClock)
	}
	if r.bounds.gapClosed() && !request.NeedPairs {
		return r.result(), nil
	}
	done := r.listForSearch(c)
	if !done {
		return r.result(), nil
	}
	return r.result(), &r.pairs
}

// BoundFor returns a bound for other tasks, with no look at any pair. It is weaker than
// the bound from [Relax], but any prices prove something. The result must have come with pairs.
func (r *Result) BoundFor(m *model.Model, placed []int) float64 {
	other := newRelaxation(m, Request{Placed: placed, Incumbent: infinity})
	other.prices = r.Prices
	other.cheapest = r.Cheapest
	other.lowestCost = r.lowestCost
	other.cutoff.time = r.cutoff
	other.prove()
	return other.bounds.objective
}

// Covers reports whether the bound is for just these tasks.
func (r *Result) Covers(placed []int) bool { return slices.Equal(placed, r.Placed) }
