package sa

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
)

// A score is what Cost and Violation say of a state.
type score struct{ cost, violation float64 }

// unscored stands for a score that is not known yet.
func unscored() score { return score{cost: math.NaN()} }

func (s score) known() bool { return !math.IsNaN(s.cost) }

// A plainMover is the mover of a problem that has no walker. It scores each neighbour afresh.
type plainMover[S any] struct {
	cost, violation func(S) float64 // violation may be nil

	// neighbour may reuse the memory of spare.
	neighbour func(rng *rand.Rand, state, spare S) (S, error)
	arrive    func(S)
	fail      func(error)

	state, next   S
	here, nearest score // of those two
}

// standOn returns the mover, on a state that is its own.
func (w *plainMover[S]) standOn(state S, known score) *plainMover[S] {
	if w.state, w.here = state, known; !known.known() {
		w.here = w.score(state)
	}
	w.arrive(state)
	return w
}

func (w *plainMover[S]) score(state S) score {
	s := score{cost: w.cost(state)}
	if w.violation != nil {
		s.violation = w.violation(state)
	}
	if !(s.cost > math.Inf(-1)) {
		w.fail(fmt.Errorf("%w: Cost returned %v, want a number or +Inf", metasched.ErrCost, s.cost))
	} else if !(s.violation >= 0) {
		w.fail(fmt.Errorf("%w: Violation returned %v, want at least 0", metasched.ErrCost, s.violation))
		return score{cost: math.Inf(1)}
	}
	return s
}

func (w *plainMover[S]) Propose(rng *rand.Rand) (delta float64, ok bool) {
	var err error
	if w.next, err = w.neighbour(rng, w.state, w.next); err != nil {
		w.fail(err)
		return 0, false
	}
	w.nearest = w.score(w.next)
	return change(w.here.cost, w.nearest.cost), true
}

func (w *plainMover[S]) Accept() {
	w.state, w.next, w.here = w.next, w.state, w.nearest
	w.arrive(w.state)
}

func (w *plainMover[S]) Cost() float64 { return w.here.cost }

func (w *plainMover[S]) Violation() (current, proposed float64) {
	return w.here.violation, w.nearest.violation
}

// newVectorMover returns the plain mover of a problem over vectors.
func newVectorMover(problem metasched.Problem, moves neighbourhood, fail func(error)) *plainMover[[]int] {
	return &plainMover[[]int]{
		cost: problem.Cost, violation: problem.Violation, arrive: moves.arrive, fail: fail,
		neighbour: func(rng *rand.Rand, x, spare []int) ([]int, error) {
			next := append(slices.Grow(spare[:0], len(x)), x...)
			if moves.step(rng, next); problem.Repair == nil {
				return next, nil
			}
			problem.Repair(rng, next)
			return next, problem.Check(next)
		},
	}
}

// change is to − from, except that a step between infeasible states is level, so
// that a chain can wander until it finds a feasible one.
func change(from, to float64) float64 {
	if math.IsInf(from, 1) && math.IsInf(to, 1) {
		return 0
	}
	return to - from
}
