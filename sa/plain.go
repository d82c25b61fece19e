package sa

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/moves"
)

// A score is what Cost and Violation say of a state.
type score struct{ cost, violation float64 }

// unscored stands for a score that is not known yet.
func unscored() score { return score{cost: math.NaN()} }

func (s score) known() bool { return !math.IsNaN(s.cost) }

// closerThan compares infeasible scores, by violation and then by cost.
func (s score) closerThan(other score) bool {
	return s.violation < other.violation || s.violation == other.violation && s.cost < other.cost
}

// farthest is a score that no other infeasible one is behind.
func farthest() score { return score{cost: math.Inf(1), violation: math.Inf(1)} }

// scoreOf takes a violation that may be nil.
func scoreOf[S any](state S, cost, violation func(S) float64) score {
	s := score{cost: cost(state)}
	if violation != nil {
		s.violation = violation(state)
	}
	return s
}

// A plainMover is the mover of a problem that has no walker. It scores each neighbour afresh.
type plainMover[S any] struct {
	cost, violation func(S) float64 // violation may be nil

	// neighbour may reuse the memory of spare.
	neighbour func(rng *rand.Rand, state, spare S) (S, error)
	arrive    func(S)
	fail      func(error)

	state, next           S
	stateScore, nextScore score
}

// standOn takes a state that becomes the mover's own, and its score if that is known.
func (w *plainMover[S]) standOn(state S, s score) {
	if !s.known() {
		s = w.score(state)
	}
	w.state = state
	w.stateScore = s
	w.arrive(state)
}

func (w *plainMover[S]) score(state S) score {
	s := scoreOf(state, w.cost, w.violation)
	if math.IsNaN(s.cost) || math.IsInf(s.cost, -1) {
		w.fail(fmt.Errorf("%w: Cost returned %v, want a number or +Inf", metasched.ErrCost, s.cost))
	} else if math.IsNaN(s.violation) || s.violation < 0 {
		w.fail(fmt.Errorf("%w: Violation returned %v, want at least 0", metasched.ErrCost, s.violation))
		return score{cost: math.Inf(1)}
	}
	return s
}

func (w *plainMover[S]) Propose(rng *rand.Rand) (delta float64, ok bool) {
	var err error
	w.next, err = w.neighbour(rng, w.state, w.next)
	if err != nil {
		w.fail(err)
		return 0, false
	}
	w.nextScore = w.score(w.next)
	return change(w.stateScore.cost, w.nextScore.cost), true
}

func (w *plainMover[S]) Accept() {
	w.state, w.next = w.next, w.state
	w.stateScore = w.nextScore
	w.arrive(w.state)
}

func (w *plainMover[S]) Cost() float64 { return w.stateScore.cost }

func (w *plainMover[S]) Violation() (current, proposed float64) {
	return w.stateScore.violation, w.nextScore.violation
}

// newVectorMover returns the plain mover of a problem over vectors.
func newVectorMover(problem metasched.Problem, near moves.Neighbourhood, fail func(error)) *plainMover[[]int] {
	return &plainMover[[]int]{
		cost:      problem.Cost,
		violation: problem.Violation,
		arrive:    near.Arrive,
		fail:      fail,
		neighbour: func(rng *rand.Rand, x, spare []int) ([]int, error) {
			next := append(slices.Grow(spare[:0], len(x)), x...)
			near.Step(rng, next)
			if problem.Neighbor == nil && problem.Repair == nil { // the library's own moves need no check
				return next, nil
			}
			if problem.Repair != nil {
				problem.Repair(rng, next)
			}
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
