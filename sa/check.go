package sa

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
)

// ErrWalker matches the errors of [CheckWalker] about a walker that is wrong.
var ErrWalker = errors.New("sa: faulty walker")

// CheckWalker takes a problem's walker through so many random moves and compares
// it with Cost after each. It returns an error at the first disagreement: a wrong
// cost, a Propose that moves the walker, a value out of range, or a delta that is
// not the change in cost. The deltas of a [metasched.GuidedWalker] are exempt.
// Call it from a test of your walker.
func CheckWalker(problem metasched.Problem, seed uint64, moves int) error {
	if problem.NewWalker == nil || problem.Cost == nil {
		return metasched.Invalidf("sa: Problem.NewWalker or Problem.Cost is nil, want two funcs")
	}
	if moves < 1 {
		return metasched.Invalidf("sa: moves is %d, want at least 1", moves)
	}
	rng := rand.New(rand.NewPCG(seed, seed))
	x, after := make([]int, len(problem.Sizes)), make([]int, len(problem.Sizes))
	problem.Draw(rng, x)
	walker, cost := problem.NewWalker(slices.Clone(x)), problem.Cost(x)
	if !agree(walker.Cost(), cost, cost) {
		return fmt.Errorf("%w: its first Cost is %v, want %v", ErrWalker, walker.Cost(), cost)
	}
	guided, isGuided := walker.(metasched.GuidedWalker)

	for move := range moves {
		if isGuided && move%100 == 0 {
			start, end := guided.Temperatures()
			cooled := float64(move) / float64(moves)
			guided.Begin(metasched.Stage{Temperature: Geometric(start, end, cooled), Cooled: cooled, Best: cost})
		}
		walker.CopyTo(x)
		delta, ok := walker.Propose(rng)
		if walker.CopyTo(after); !slices.Equal(x, after) {
			return fmt.Errorf("%w: move %d: Propose changed the vector, want only Accept to", ErrWalker, move)
		}
		if !ok || rng.IntN(2) == 0 { // refused moves must leave no trace either
			continue
		}
		walker.Accept()
		walker.CopyTo(after)
		for i, v := range after {
			if v < 0 || v >= problem.Sizes[i] {
				return fmt.Errorf("%w: move %d: position %d is %d, want 0 to %d", ErrWalker, move, i, v, problem.Sizes[i]-1)
			}
		}
		before := cost
		cost = problem.Cost(after)
		scale := max(math.Abs(before), math.Abs(cost))
		if !agree(walker.Cost(), cost, scale) {
			return fmt.Errorf("%w: move %d: its Cost is %v, want %v", ErrWalker, move, walker.Cost(), cost)
		}
		if !isGuided && !agree(delta, change(before, cost), scale) {
			return fmt.Errorf("%w: move %d: delta is %v, but the cost went from %v to %v", ErrWalker, move, delta, before, cost)
		}
	}
	return nil
}

// agree allows for the rounding errors of sums of the given scale.
func agree(got, want, scale float64) bool {
	return got == want || !math.IsInf(want, 0) && math.Abs(got-want) <= 1e-9*(1+min(math.Abs(scale), math.MaxFloat64))
}
