package schedule

import (
	"context"
	"math"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/sa"
	"github.com/metasched/metasched/schedule/internal/frame"
	"github.com/metasched/metasched/schedule/internal/greedy"
	"github.com/metasched/metasched/schedule/internal/model"
	"github.com/metasched/metasched/schedule/internal/pricing"
	"github.com/metasched/metasched/schedule/internal/search"
	"github.com/metasched/metasched/schedule/internal/timing"
)

// steps is this package's part of [frame.Solve].
type steps struct {
	// In a replan these charge for moves. They are what the search and every comparison use.
	planner
	initial initialSolutions

	// These do not, and so prove the bound.
	prover        planner
	proverInitial initialSolutions
}

// newSteps makes the initial solutions and their prices.
func newSteps(pl planner, starts [][]int) (*steps, error) {
	initial, err := pl.initialSolutions(starts)
	if err != nil {
		return nil, err
	}
	request := initial.incumbent.pricingRequest(initial.best.assignment.Placed())
	request.HalfTime = pl.moveCost(initial.kept) > 0 // chargeForMoves needs the other half
	initial.prices, initial.pairs = pricing.Relax(pl.model, pl.clock, request)

	s := &steps{prover: pl, proverInitial: initial}
	s.planner, s.initial = pl.chargeForMoves(initial)
	return s, nil
}

func (s *steps) Start() frame.Start[solution] {
	const overhead = 5 // starting a search takes about as long as checking so many plans
	start := frame.Start[solution]{
		Solution: s.initial.best,
		Cost:     s.objective(s.initial.best),
		Bound:    s.initial.prices.Bound * (1 + pricing.NegligibleGap) / timing.Second,
		Reserve:  s.reserve(s.initial),
		Overhead: overhead * s.initial.incumbent.checkTime,
	}
	if s.initial.best.plan.crowded() { // it meets no target, and the bound does not hold for other choices of tasks
		start.Cost = math.Inf(1)
		start.Bound = 0
	}
	return start
}

func (s *steps) Search(ctx context.Context, within frame.Search) (solution, metasched.Stats, error) {
	best := s.initial.best
	starts := s.initial.searchStarts(s.model)
	var candidates *search.Candidates
	if s.initial.pairs != nil {
		candidates = search.NewCandidates(s.model, s.clock, s.initial.prices, s.initial.pairs, starts)
	}
	if candidates == nil {
		return best, metasched.Stats{Stop: frame.Expired(s.clock)}, nil
	}

	result, err := within.Solve(ctx, s.encoding(candidates, starts))
	worse := result.Cost > s.objective(best)*(1+pricing.Rounding) && !best.plan.crowded()
	if result.Best != nil && !worse {
		best = s.better(best, s.decode(candidates.Space(), result.Best))
	}
	return best, result.Stats, err
}

func (s *steps) encoding(candidates *search.Candidates, starts []model.Assignment) frame.Encoding {
	space := candidates.Space()
	vectors := [][]int{candidates.Greedy()}
	for _, a := range starts {
		vectors = append(vectors, space.Encode(a))
	}
	return frame.Encoding{
		Problem:            s.accelerated(candidates),
		Starts:             vectors,
		DefaultSolver:      sa.Solver{},
		DefaultEvaluations: space.DefaultEvaluations(),
		Objective:          space.Objective,
	}
}

// Check cannot fail, since every solution here has been checked already, to be compared.
func (s *steps) Check(best solution) (Plan, float64, error) {
	best = s.avoidNeedlessMoves(s.initial.kept, best)
	plan := s.prover.withBound(best.plan, s.proverInitial)
	return plan, plan.Objective, nil
}

func (s *steps) Fallback() (Plan, float64, error) { return s.Check(s.initial.best) }

// reserve returns the time to keep for the steps after a search, in multiples of a check.
func (pl planner) reserve(initial initialSolutions) time.Duration {
	checks := time.Duration(1)
	if initial.best.plan.crowded() {
		checks += 4 // to place what the search has left out
	}
	if pl.previous != nil {
		checks += 6 // to take needless moves back
	}
	return checks * initial.incumbent.checkTime
}

// decode returns the solution of a solver's vector, or none if that fails the check. There may be room for a
// task that it leaves out beside the task's candidates, or in the room of lower priorities.
func (pl planner) decode(space *search.Space, x []int) solution {
	a := space.Decode(x)
	if pl.model.Crowded(a) {
		a = greedy.Relocate(pl.model, pl.clock, a)
	}
	found, _ := pl.check(a)
	return found
}

// accelerated returns the problem that solvers get.
func (pl planner) accelerated(candidates *search.Candidates) metasched.Problem {
	problem := candidates.Problem()
	problem.Prior = pl.problem.prior(problem.Labels)
	return problem
}
