package metasched

import (
	"cmp"
	"errors"
	"math"
	"time"
)

// A Phase describes the part of a run that [Run.Sub] hands to an inner solver.
type Phase struct {
	_ [0]func()

	// Share is the phase's part, up to 1, of what is left of the budget. However small, it is worth one
	// evaluation, and in a costly run it is rounded up to whole rounds. 0 means all that is left.
	Share float64

	// Evaluations further limits the phase. 0 means no further limit.
	Evaluations int64

	// Starts holds the phase's warm starts, best first. Nil means none;
	// [Run.Elite] passes on what earlier phases found.
	Starts [][]int

	// Elite is the most vectors that the phase's [Result.Elite] holds.
	// 0 means the run's [Options.Elite].
	Elite int
}

// Sub runs solver on the run's problem as one phase of it. The phase draws on the
// run's time and evaluations, stops at its target, and adds to its counts, its
// elite and its progress reports. A stall ends only the phase.
//
// The result is the phase's own. Its Best is nil if the phase found nothing
// feasible or the run had already stopped; neither is an error.
func (r *Run) Sub(solver Solver, phase Phase) (Result, error) {
	if err := cmp.Or(ValidateSolver(solver), phase.validate()); err != nil {
		return Result{}, err
	}
	if r.Stopped() {
		return Result{Stats: Stats{Cost: math.Inf(1), Stop: r.limit()}}, nil
	}
	result, err := r.evaluator.solvePhase(solver, r.phaseOptions(phase))
	r.merge(result)
	if errors.Is(err, ErrInfeasible) || errors.Is(err, r.contextErr()) {
		err = nil // the run reports both itself, if they hold at its end
	}
	r.fail(err)
	return result, err
}

func (p Phase) validate() error {
	switch {
	case !(p.Share >= 0 && p.Share <= 1):
		return Invalidf("metasched: Phase.Share is %v, want 0 to 1", p.Share)
	case p.Evaluations < 0:
		return Invalidf("metasched: Phase.Evaluations is %d, want at least 0", p.Evaluations)
	case p.Elite < 0:
		return Invalidf("metasched: Phase.Elite is %d, want at least 0", p.Elite)
	}
	return nil
}

func (r *Run) phaseOptions(phase Phase) Options {
	options := r.options
	options.Seed = r.rng.Uint64()
	options.Starts = phase.Starts
	options.Elite = cmp.Or(phase.Elite, options.Elite)
	if options.Progress != nil {
		options.Progress = r.reportPhase
	}

	if options.Time > 0 {
		options.Time = part(options.Time-time.Since(r.began), cmp.Or(phase.Share, 1))
	}
	if options.Evaluations > 0 {
		options.Evaluations = r.evaluator.phaseEvaluations(phase)
	}
	if phase.Evaluations > 0 {
		options.Evaluations = min(phase.Evaluations, cmp.Or(options.Evaluations, math.MaxInt64))
	}
	if options.Evaluations > 0 {
		options.Starts = phase.Starts[:min(int64(len(phase.Starts)), options.Evaluations)]
	}
	return options
}

// part returns a share of a limit. It is never 0, which would mean no limit.
func part[T ~int64](limit T, share float64) T {
	if share < 1 {
		limit = T(share * float64(limit))
	}
	return max(limit, 1)
}

// reportPhase turns a phase's progress report into one of the whole run.
func (r *Run) reportPhase(stats Stats) {
	if stats.Stop != 0 {
		return
	}
	stats.addCounts(r.stats)
	stats.Cost = min(stats.Cost, r.stats.Cost)
	if stats.Cost < math.Inf(1) {
		stats.Violation = 0
	} else if earlier := r.stats.Violation; earlier > 0 {
		stats.Violation = min(cmp.Or(stats.Violation, earlier), earlier)
	}
	r.report(stats)
}

// merge takes over the counts and the vectors of a phase that has ended.
func (r *Run) merge(result Result) {
	r.stats.addCounts(result.Stats)
	r.evaluator.update(1)
	r.stats.Stop = 0
	if result.Stop == StopStall {
		r.stats.Stop = StopStall
	}

	r.recordViolation(result.Violation)
	if x := result.LeastViolating; x != nil && r.problem.Check(x) == nil {
		r.keepInfeasible(x, score{cost: result.leastViolatingCost, violation: result.Violation})
	}
	if result.Best != nil {
		r.Keep(result.Best, result.Cost)
	}
	for k := range min(len(result.Elite), len(result.EliteCosts)) {
		r.Keep(result.Elite[k], result.EliteCosts[k])
	}
}

func (s *Stats) addCounts(more Stats) {
	s.Evaluations += more.Evaluations
	s.Moves += more.Moves
	s.Iterations += more.Iterations
}
