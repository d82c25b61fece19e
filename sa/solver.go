package sa

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
)

// A Solver is simulated annealing. Its zero value works well.
//
// It uses the problem's NewWalker, Init and Repair. Cooling is fitted to the
// budget, and an iteration is about a hundredth of it.
type Solver struct {
	_ [0]func()

	// Start and End are the first and the last temperature, in units of cost.
	// 0 means that the temperature is calibrated from a bounded sample of moves,
	// or taken from a [metasched.GuidedWalker].
	Start, End float64

	// Cooling is the way from Start to End. Nil means [Geometric].
	Cooling Cooling

	// Reheats is how often a chain, once cold, returns to its best state and is heated
	// again, part of the way; after several reheats in vain it begins afresh instead.
	// The coolings share the budget equally. Nil means that a short first cooling is
	// followed by ever longer ones, so that a good answer comes early and a large
	// budget is still put to use.
	Reheats *int

	// Chains is the number of chains, up to 1,024. They run in parallel and share the
	// budget. 0 means one for each worker if
	// Options.Time is set, and otherwise 1, since then the result must not depend
	// on the workers.
	Chains int
}

const maxChains = 1024

// Validate returns an error that matches [metasched.ErrInvalid] if a setting is
// out of range. Solve calls it.
func (s Solver) Validate() error {
	switch {
	case !(s.Start >= 0 && s.Start < math.Inf(1)):
		return metasched.Invalidf("sa: Start is %v, want a finite number of at least 0", s.Start)
	case !(s.End >= 0 && s.End < math.Inf(1)):
		return metasched.Invalidf("sa: End is %v, want a finite number of at least 0", s.End)
	case s.Start > 0 && s.End > s.Start:
		return metasched.Invalidf("sa: End is %v, want at most Start, which is %v", s.End, s.Start)
	case s.Reheats != nil && *s.Reheats < 0:
		return metasched.Invalidf("sa: Reheats is %d, want at least 0", *s.Reheats)
	case s.Chains < 0 || s.Chains > maxChains:
		return metasched.Invalidf("sa: Chains is %d, want 0 to %d", s.Chains, maxChains)
	}
	return nil
}

// Solve anneals from the warm starts, which the chains take in turn, best first,
// or else from random vectors.
func (s Solver) Solve(ctx context.Context, problem metasched.Problem, options metasched.Options) (metasched.Result, error) {
	if err := s.Validate(); err != nil {
		return metasched.Result{}, err
	}
	return metasched.Search(ctx, problem, options, func(run *metasched.Run) error {
		return anneal(run, s, vectors(run))
	})
}

// vectors describes the run's problem to the annealing loop.
func vectors(run *metasched.Run) landscape[[]int] {
	problem := run.Problem()
	newWalker := problem.NewWalker
	if newWalker == nil {
		newWalker = plainWalkers(problem)
	}
	return landscape[[]int]{
		size:        len(problem.Sizes),
		incremental: problem.NewWalker != nil,
		starts:      run.Starts(),
		draw: func(rng *rand.Rand) []int {
			x := make([]int, len(problem.Sizes))
			problem.Draw(rng, x)
			return x
		},
		walk: func(x []int) (mover, func([]int) []int) {
			walker := newWalker(slices.Clone(x))
			return walker, func(into []int) []int {
				into = slices.Grow(into[:0], len(x))[:len(x)]
				walker.CopyTo(into)
				return into
			}
		},
		submit: func(x []int) { run.Evaluate(x) },
	}
}
