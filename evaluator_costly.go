package metasched

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/metasched/metasched/internal/costly"
)

// A costlyEvaluator sends the vectors of a run through the cache of its search, a round at a time.
type costlyEvaluator struct {
	run      *Run
	cache    *cache
	owner    bool            // whether the run is the whole search, and not a phase
	phaseCtx context.Context // the context of the run's phases

	own     plainMeter // the limit in the run's options
	counter *costly.Counter
	stage   *costly.Stage // nil unless the run is the whole search, and has a count for its budget

	// A vector with a violation is not evaluated. It is given the highest cost so far, to rank behind the feasible.
	highest float64 // −Inf until there is one

	violation float64 // the run's lowest, at the last update

	// Scratch.
	costs    []float64
	outcomes []outcome
}

// newCostlyEvaluator also gives the run the problem that its solver is to see.
func newCostlyEvaluator(r *Run) (evaluator, error) {
	e := &costlyEvaluator{run: r, cache: cacheOf(r.problem), phaseCtx: r.ctx, own: plainMeter{r.Budget}}
	e.highest = math.Inf(-1)
	if e.cache == nil {
		var err error
		e.cache, e.phaseCtx, err = openCache(r.ctx, r.problem, r.options)
		if err != nil {
			return nil, err
		}
		e.owner = true
	}
	r.problem = e.cache.attach(r.problem)
	e.counter = e.cache.NewCounter()
	if e.owner && r.options.ceiling == 0 && r.options.Time == 0 {
		e.stage = costly.NewStage(r.Batch())
	}
	if progress := r.options.Progress; progress != nil {
		r.options.Progress = func(stats Stats) { // a phase may have counted calls of Cost, and not vectors
			setCounts(&stats, e.counter.Current())
			progress(stats)
		}
	}
	return e, nil
}

// begin returns the best of the earlier results, enough for the elite and for a population.
func (e *costlyEvaluator) begin() ([][]int, error) {
	if !e.owner {
		return nil, nil
	}
	r := e.run
	earlier, err := e.cache.Begin(r.ctx)
	if err != nil {
		return nil, err
	}
	e.update(0)
	return bestVectors(&r.problem, earlier, max(r.options.Elite, r.Batch())), nil
}

func (e *costlyEvaluator) end() {
	if !e.owner {
		return
	}
	for _, trial := range e.cache.Drain() {
		e.keep(trial)
	}
	for trial := range e.cache.Unasked() {
		e.keep(trial)
	}
}

func (e *costlyEvaluator) keep(trial costly.Trial) {
	r, cost := e.run, trial.Values[0]
	if r.elite.admits(cost) && newOutcome(&r.problem, trial.X, cost).violation == 0 {
		r.Keep(trial.X, cost)
	}
}

func (e *costlyEvaluator) trials(from int) ([]Trial, int) {
	trials, next := e.cache.History(from)
	return newTrials(trials), next
}

func (e *costlyEvaluator) close() error {
	if !e.owner {
		return nil
	}
	return e.cache.close()
}

func setCounts(stats *Stats, counts costly.Counts) {
	stats.Evaluations = counts.Evaluations
	stats.Replayed = counts.Replayed
	stats.Failures = counts.Failures
}

func (e *costlyEvaluator) update(steps int64) {
	if violation := e.run.stats.Violation; violation != e.violation { // the search is getting somewhere for free
		e.violation = violation
		e.counter.ResetPatience()
	}
	setCounts(&e.run.stats, e.counter.Update(steps))
	e.run.fail(e.cache.Err())
}

// leftInSearch returns what was left of the whole search's budget at the last update.
func (e *costlyEvaluator) leftInSearch() int64 { return max(e.cache.limit-e.counter.Total(), 0) }

func (e *costlyEvaluator) left() int64 {
	return min(e.own.left(), e.leftInSearch(), e.stage.Left(e.run.stats.Evaluations))
}

func (e *costlyEvaluator) plan() (evaluations, left int64) {
	if e.stage == nil {
		return e.own.plan()
	}
	evaluations = e.stage.Plan()
	return evaluations, e.stage.Left(e.run.stats.Evaluations)
}

func (e *costlyEvaluator) exhausted() bool    { return e.counter.Exhausted() }
func (e *costlyEvaluator) failures() error    { return e.counter.Failures() }
func (e *costlyEvaluator) hasEvaluated() bool { return e.counter.Total() > 0 || len(e.run.kept()) > 0 }

// drive calls search once for each stage of the budget, with the elite of the earlier ones as its warm starts.
func (e *costlyEvaluator) drive(search func(*Run) error) {
	r := e.run
	if e.stage == nil {
		r.fail(search(r))
		return
	}
	for !r.Stopped() {
		e.stage.Begin(r.stats.Evaluations)
		r.fail(search(r))
		e.update(0)
		again := e.stage.End(r.stats.Evaluations)
		if !again || r.stats.Stop == StopStall {
			return
		}
		e.counter.ResetPatience() // a solver may run dry late in a stage, and not early in the next
		e.update(0)
		r.restartFromElite()
	}
}

func (e *costlyEvaluator) evaluateOne(x []int) outcome {
	return e.evaluate(costly.Round{Vectors: [][]int{x}, Room: 1, Limit: e.cache.limit})[0]
}

func (e *costlyEvaluator) evaluatePastLimits(xs [][]int) []outcome {
	if e.owner {
		return e.evaluate(costly.Round{Vectors: xs, Room: math.MaxInt64})
	}
	return e.evaluate(costly.Round{Vectors: xs, Room: e.leftInSearch()})
}

func (e *costlyEvaluator) evaluateBatch(xs [][]int, fill func(k int), vary func(k, tries int)) []outcome {
	r := e.run
	if r.Stopped() {
		return make([]outcome, len(xs))
	}
	if fill != nil {
		r.Parallel(len(xs), fill)
	}
	round := costly.Round{Vectors: xs, Room: e.left(), Limit: e.cache.limit, Stopped: r.outOfTime}
	if vary != nil {
		round.Vary = func(k, tries int) bool {
			vary(k, tries)
			r.fail(r.problem.check(produced, xs[k]))
			return r.err == nil
		}
	}
	return e.evaluate(round)
}

// evaluate takes a round that has all but its Values.
func (e *costlyEvaluator) evaluate(round costly.Round) []outcome {
	r, xs := e.run, round.Vectors
	e.outcomes = zeroed(e.outcomes, len(xs))
	for _, x := range xs {
		r.fail(r.problem.check(produced, x))
	}
	if r.err != nil {
		return e.outcomes
	}

	e.costs = zeroed(e.costs, len(xs))
	round.Values = e.costs
	r.fail(e.cache.evaluate(round))
	e.update(0)

	complete := func(k int) {
		if !math.IsNaN(e.costs[k]) {
			e.outcomes[k] = newOutcome(&r.problem, xs[k], e.costs[k])
		}
	}
	if r.problem.Violation != nil {
		r.Parallel(len(xs), complete)
		e.priceRefusals()
		return e.outcomes
	}
	for k := range xs {
		complete(k)
	}
	return e.outcomes
}

// priceRefusals gives a cost to the outcomes that have a violation.
func (e *costlyEvaluator) priceRefusals() {
	for _, o := range e.outcomes {
		if o.usable() && o.cost < math.Inf(1) {
			e.highest = max(e.highest, o.cost)
		}
	}
	price := e.highest
	if math.IsInf(price, -1) {
		price = 0
	}
	for k, o := range e.outcomes {
		if o.violation > 0 && math.IsInf(o.cost, 1) {
			e.outcomes[k].cost = price
		}
	}
}

// phaseEvaluations rounds a share up to whole rounds.
func (e *costlyEvaluator) phaseEvaluations(phase Phase) int64 {
	needsNoPlan := phase.Share == 0 && phase.Evaluations > 0
	if e.stage != nil && needsNoPlan {
		return e.stage.Left(e.run.stats.Evaluations)
	}
	_, left := e.plan()
	evaluations := part(left, cmp.Or(phase.Share, 1))
	if evaluations < left {
		batch := int64(e.run.Batch())
		toWholeRound := (batch - evaluations%batch) % batch
		evaluations += min(toWholeRound, left-evaluations)
	}
	return evaluations
}

func (e *costlyEvaluator) solvePhase(solver Solver, options Options) (Result, error) {
	options.ceiling = e.leftInSearch()
	result, err := solver.Solve(e.phaseCtx, e.run.problem, options)

	// The cache halts a phase by ending its context. The cause of that is the phase's real error.
	halted := e.phaseCtx.Err() != nil && errors.Is(err, context.Canceled)
	if cause := e.cache.Err(); cause != nil || halted {
		err = cause
	}
	return result, err
}
