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

	falls int // the stages in a row after which the weight has fallen

	// If the descent has ended infeasible, the violation has local minima, and has to be annealed itself. A cooling
	// then begins at the weight seeking, which is otherwise 0, and stays hot until a state is feasible.
	seeking float64
	gains   recent // of the violation, in the descent
}

// penalised adds the penalty to the deltas of a mover. An infeasible state costs +Inf, so
// that a chain never takes one for its best.
type penalised struct {
	inner   constrainedMover
	penalty *penalty

	// strict puts violation before cost, so that a descent's finite deltas hold no penalty.
	strict bool

	violation, proposed float64
	counts
}

// The counts of a stage.
type counts struct {
	moves, feasible int // all moves, and the ones from a feasible state
	rises           int // the moves that were taken and raised the violation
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

// settleForSeeking sets a weight at which a small rise of the violation is just within reach of a temperature.
func (p *penalty) settleForSeeking(temperature float64) {
	const lastGains = 8
	if steps := p.gains.tail(lastGains); len(steps) > 0 {
		p.seeking = min(max(p.first, seekingDepth*temperature/quantile(steps, 0.5)), p.first*weightRange)
	}
}

// adapt ends a stage. It steers the weight so that the chain is feasible for a small share of its time. A weight that
// is too high freezes the chain, so it falls faster than it rises, unless it is late in the cooling.
func (w *penalised) adapt(late bool) {
	p := w.penalty
	switch {
	case w.moves == 0:
	case late && w.feasible == 0:
		p.falls = 0
		p.scale(lateWeightStep)
	case float64(w.feasible) <= feasibleShare*float64(w.moves):
		p.falls = 0
		p.scale(weightStep)
	case p.seeking > 0: // once it is too low, a cold chain would not find its way back
		p.scale(1 / weightStep)
	default:
		p.falls = min(p.falls+1, mostStepsDown)
		p.scale(math.Pow(weightStep, -float64(p.falls)))
	}
	w.counts = counts{}
}

// seek ends a stage in which a hot chain has sought a feasible state of so many parts. It keeps the weight as high as
// it can be without freezing the violation in a local minimum.
func (w *penalised) seek(size int) {
	if float64(w.rises)*float64(size) < leastRises*float64(w.moves) {
		w.penalty.scale(1 / weightStep)
	} else {
		w.penalty.scale(seekingStep)
	}
	w.counts = counts{}
}

// scale changes the weight, unless only the violation varies.
func (p *penalty) scale(factor float64) {
	if p.costs > 0 {
		p.weight = min(max(p.weight*factor, p.first/weightRange), p.first*weightRange)
	}
}

func (w *penalised) Accept() {
	w.inner.Accept()
	if w.proposed > w.violation {
		w.rises++
	}
	if gain := w.violation - w.proposed; w.strict && gain > 0 && gain < math.Inf(1) {
		w.penalty.gains.add(gain)
	}
	w.violation = w.proposed
}

func (w *penalised) score() score { return score{cost: w.inner.Cost(), violation: w.violation} }

func (w *penalised) Cost() float64 {
	cost := w.inner.Cost()
	if w.violation > 0 && cost > math.Inf(-1) {
		return math.Inf(1)
	}
	return cost
}
