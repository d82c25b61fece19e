package sa

import (
	"context"
	"math"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/surrogate"
)

// A Solver is simulated annealing. Its zero value works well.
//
// It uses the problem's Shape, Ordered, Link, Violation, Neighbor, NewWalker, Init and Repair. Cooling is fitted to
// the budget. If the problem has a local search, that improves the result of each annealing, which then takes 70% of
// what is left of the budget.
//
// Options.Stall and Options.Progress go by iterations. Here one lasts for a hundredth of Options.Evaluations, or for
// 5 to 100 ms under Options.Time.
//
// With a [metasched.Costly] problem, an iteration is a round of moves. If the problem has Ordered positions, the zero
// value needs no chain: it takes steps from the best vector, and tries the ones that a model of all trials so far finds
// most promising. Otherwise the chain takes the best move that passes the Metropolis rule, and carries the others that
// pass over to its new state.
type Solver struct {
	_ [0]func()

	// StartTemperature and EndTemperature are in the units of a move's delta: of cost,
	// or of a [metasched.GuidedWalker]'s energy. 0 means that a temperature is calibrated
	// by a short descent, or taken from such a walker. Each of several coolings spans
	// them, so set Reheats to 0 too if you want a single cooling over the whole budget.
	StartTemperature, EndTemperature float64

	// Cooling is the way from the one to the other. Nil means [Geometric].
	Cooling Cooling `json:",omitzero"`

	// Reheats is how often a chain, once cold, returns to its best state and is heated
	// again, part of the way; after reheating in vain it begins afresh instead.
	// The coolings share the budget equally. Nil means that a small budget goes to one cooling.
	// A large one goes to ever longer ones, which reheat and begin afresh in turn, so that
	// a good answer comes early and the whole budget is still put to use. A costly search then
	// always makes ever longer coolings, each from its best state.
	Reheats *int

	// Chains is the number of chains, up to 1,024. They run in parallel and share the
	// budget. 0 means one for each worker if Options.Time is set, and otherwise 1,
	// since then the result must not depend on the workers. In a costly search they share each
	// round, and 0 means 1.
	Chains int
}

const maxChains = 1024

// Validate returns an error that matches [metasched.ErrInvalid] if a setting is
// out of range. Solve calls it.
func (s Solver) Validate() error {
	switch {
	case !(s.StartTemperature >= 0 && s.StartTemperature < math.Inf(1)):
		return metasched.Invalidf("sa: StartTemperature is %v, want a finite number of at least 0", s.StartTemperature)
	case !(s.EndTemperature >= 0 && s.EndTemperature < math.Inf(1)):
		return metasched.Invalidf("sa: EndTemperature is %v, want a finite number of at least 0", s.EndTemperature)
	case s.StartTemperature > 0 && s.EndTemperature > s.StartTemperature:
		return metasched.Invalidf("sa: EndTemperature is %v, want at most StartTemperature, which is %v",
			s.EndTemperature, s.StartTemperature)
	case s.Reheats != nil && *s.Reheats < 0:
		return metasched.Invalidf("sa: Reheats is %d, want at least 0", *s.Reheats)
	case s.Chains < 0 || s.Chains > maxChains:
		return metasched.Invalidf("sa: Chains is %d, want 0 to %d", s.Chains, maxChains)
	}
	return nil
}

func (s Solver) withDefaults() Solver {
	if s.Cooling == nil {
		s.Cooling = Geometric
	}
	return s
}

func (s Solver) hasTemperatures() bool { return s.StartTemperature > 0 && s.EndTemperature > 0 }

// temperature lays the settings over a calibrated range, and returns the temperature at some progress through it.
func (s Solver) temperature(start, end, progress float64) (float64, error) {
	switch {
	case s.hasTemperatures():
		start = s.StartTemperature
		end = s.EndTemperature
	case s.StartTemperature > 0:
		start = s.StartTemperature
		end = min(end, start)
	case s.EndTemperature > 0:
		end = s.EndTemperature
		start = max(start, end)
	}
	temperature := s.Cooling(start, end, min(progress, 1))
	if !(temperature >= 0 && temperature < math.Inf(1)) {
		return 0, metasched.Invalidf("sa: Cooling gave %v, want a finite temperature of at least 0", temperature)
	}
	return temperature, nil
}

// Solve anneals from the warm starts, which the chains take in turn, best first,
// or else from random vectors.
func (s Solver) Solve(ctx context.Context, p metasched.Problem, options metasched.Options) (metasched.Result, error) {
	if err := s.Validate(); err != nil {
		return metasched.Result{}, err
	}
	return metasched.Search(ctx, p, options, func(run *metasched.Run) error {
		if run.Problem().NewLocalSearch != nil {
			return s.annealAndImprove(run)
		}
		return s.anneal(run)
	})
}

func (s Solver) anneal(run *metasched.Run) error {
	if surrogate.Suits(run) && !s.asksForAnnealing() {
		followModel(run)
		return nil
	}
	if run.Batch() > 0 {
		return newCostlyAnnealer(run, s).anneal()
	}
	return withChains(run.Budget, s, vectorSpace(run)).anneal()
}
