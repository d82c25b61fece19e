package metasched

import (
	"cmp"
	"math"
)

// A plainEvaluator calls Cost for every vector.
type plainEvaluator struct {
	plainMeter
	run      *Run
	outcomes []outcome // scratch
}

func newPlainEvaluator(r *Run) *plainEvaluator {
	if r.options.ceiling > 0 { // a phase of a costly search that has made a plain problem of its own
		r.options.Evaluations = min(r.options.Evaluations, r.options.ceiling)
	}
	return &plainEvaluator{plainMeter: plainMeter{r.Budget}, run: r}
}

// score is the part of an evaluation that workers can do at once.
func (e *plainEvaluator) score(x []int) outcome {
	p := &e.run.problem
	if err := p.check(produced, x); err != nil {
		return outcome{err: err}
	}
	return newOutcome(p, x, p.Cost(x))
}

func (e *plainEvaluator) count(o outcome) {
	if o.evaluated {
		e.run.stats.Evaluations++
	}
}

func (e *plainEvaluator) evaluateOne(x []int) outcome {
	o := e.score(x)
	e.count(o)
	return o
}

func (e *plainEvaluator) evaluateBatch(xs [][]int, fill func(k int), _ func(k, tries int)) []outcome {
	e.outcomes = zeroed(e.outcomes, len(xs))
	affordable := int(min(int64(len(xs)), e.left()))
	e.run.Parallel(affordable, func(k int) {
		if e.run.Stopped() {
			return
		}
		if fill != nil {
			fill(k)
		}
		e.outcomes[k] = e.score(xs[k])
	})
	for _, o := range e.outcomes {
		e.count(o)
	}
	return e.outcomes
}

func (e *plainEvaluator) evaluatePastLimits(xs [][]int) []outcome {
	e.outcomes = zeroed(e.outcomes, len(xs))
	for k, x := range xs {
		e.outcomes[k] = e.evaluateOne(x)
	}
	return e.outcomes
}

func (*plainEvaluator) begin() ([][]int, error)         { return nil, nil }
func (*plainEvaluator) end()                            {}
func (*plainEvaluator) trials(int) ([]Trial, int)       { return nil, 0 }
func (e *plainEvaluator) hasEvaluated() bool            { return e.run.stats.Evaluations > 0 }
func (e *plainEvaluator) drive(search func(*Run) error) { e.run.fail(search(e.run)) }
func (*plainEvaluator) close() error                    { return nil }

func (e *plainEvaluator) phaseEvaluations(phase Phase) int64 {
	return part(e.left(), cmp.Or(phase.Share, 1))
}

// solvePhase neither scores again nor charges the starts that the run knows.
func (e *plainEvaluator) solvePhase(solver Solver, options Options) (Result, error) {
	r := e.run
	memo := newMemo(options.Starts, r.starts, r.elite.members) // which stay as they are during a phase
	if memo.known == 0 {
		return solver.Solve(r.ctx, r.problem, options)
	}

	problem := r.problem
	problem.Cost = memo.before(problem.Cost)
	if options.Evaluations > 0 {
		options.Evaluations += min(memo.known, math.MaxInt64-options.Evaluations)
	}
	if progress := options.Progress; progress != nil {
		options.Progress = func(stats Stats) {
			stats.Evaluations -= memo.hits.Load()
			progress(stats)
		}
	}
	result, err := solver.Solve(r.ctx, problem, options)
	result.Evaluations -= memo.hits.Load()

	// A phase that does nothing else still costs an evaluation, or a loop of them would never end.
	if result.Evaluations < 1 && result.Moves == 0 && result.Stop == StopFinished {
		result.Evaluations = 1
	}
	return result, err
}
