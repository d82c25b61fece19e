package sa

import (
	"math"
	"math/rand/v2"
)

// A constrainedMover is a [metasched.ConstrainedWalker] over states of any type.
type constrainedMover interface {
	mover
	Violation() (current, proposed float64)
}

// A penalty is the weight of violation against cost, which a chain adapts as it goes.
type penalty struct {
	weight, first float64 // 0 until the first moves have shown how the two compare

	costs, violations float64 // the sums of those moves' absolute changes
	samples           int
}

// penalised adds the penalty to the deltas of a mover. An infeasible state costs +Inf, so
// that a chain never takes one for its best.
type penalised struct {
	inner   constrainedMover
	penalty *penalty

	// strict puts violation before cost, so that a descent's finite deltas hold no penalty.
	strict bool

	violation, proposed float64
	moves, feasible     int // in this stage: all moves, and the ones from a feasible state
}

func newPenalised(inner constrainedMover, p *penalty) *penalised {
	violation, _ := inner.Violation()
	return &penalised{inner: inner, penalty: p, violation: violation}
}

func (w *penalised) Propose(rng *rand.Rand) (float64, bool) {
	delta, ok := w.inner.Propose(rng)
	if !ok {
		return 0, false
	}
	w.violation, w.proposed = w.inner.Violation()
	if math.IsNaN(w.proposed) || w.proposed < 0 {
		return math.NaN(), true
	}
	excess := change(w.violation, w.proposed)
	if w.penalty.weight == 0 {
		w.sample(delta, excess)
	}
	w.moves++
	if w.violation == 0 {
		w.feasible++
	}

	switch {
	case excess == 0 || math.IsInf(delta, 0) || math.IsNaN(delta):
		return delta, true
	case w.strict || math.IsInf(excess, 0):
		return math.Copysign(math.Inf(1), excess), true
	}
	return delta + w.penalty.weight*excess, true
}

// sample notes how a move's changes in cost and in violation compare.
func (w *penalised) sample(delta, excess float64) {
	if math.IsInf(delta, 0) || math.IsInf(excess, 0) {
		return
	}
	p := w.penalty
	p.costs += math.Abs(delta)
	p.violations += math.Abs(excess)
	p.samples++
	if !w.strict {
		p.settle()
	}
}

// settle sets the first weight. If no move has changed the cost, violation takes its place.
func (p *penalty) settle() {
	if p.violations == 0 || p.weight > 0 {
		return
	}
	p.first = min(p.costs/p.violations, 1e200)
	if p.first == 0 || math.IsNaN(p.first) {
		p.first = 1
	}
	p.weight = p.first
}

// adapt ends a stage. It steers the weight so that the chain is feasible for a small share of its time.
func (w *penalised) adapt() {
	if p := w.penalty; p.costs > 0 && w.moves > 0 {
		factor := weightStep
		if float64(w.feasible) > feasibleShare*float64(w.moves) {
			factor = 1 / weightStep
		}
		p.weight = min(max(p.weight*factor, p.first/weightRange), p.first*weightRange)
	}
	w.moves = 0
	w.feasible = 0
}

func (w *penalised) Accept() {
	w.inner.Accept()
	w.violation = w.proposed
}

func (w *penalised) Cost() float64 {
	cost := w.inner.Cost()
	if w.violation > 0 && cost > math.Inf(-1) {
		return math.Inf(1)
	}
	return cost
}
