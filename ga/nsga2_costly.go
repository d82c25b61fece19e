package ga

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/costly"
)

// solveCostly runs the search through a cache, whose counts of replayed and failed evaluations it adds.
func (s NSGA2) solveCostly(ctx context.Context, p MultiProblem, options metasched.Options) (front Front, err error) {
	settings := *cmp.Or(p.Costly, &metasched.Costly{})
	s.Population = cmp.Or(s.Population, max(cmp.Or(settings.Batch, costly.DefaultBatch), 2))
	cache, err := p.openCache(settings, options.Workers)
	if err != nil {
		return Front{}, err
	}
	defer func() { err = cmp.Or(err, cache.Close()) }()

	counter := cache.NewCounter()
	withCounts := func(stats metasched.Stats) metasched.Stats {
		stats.Replayed = counter.Current().Replayed
		stats.Failures = counter.Current().Failures
		return stats
	}
	if progress := options.Progress; progress != nil {
		options.Progress = func(stats metasched.Stats) { progress(withCounts(stats)) }
	}
	earlier, err := cache.Begin(ctx)
	if err != nil {
		return Front{}, err
	}
	began := time.Now()
	evaluator := &costlyEvaluator{
		problem:   p,
		cache:     cache,
		counter:   counter,
		limit:     options.Evaluations,
		outOfTime: func() bool { return options.Time > 0 && time.Since(began) >= options.Time },
		earlier:   earlier,
		round:     func(round costly.Round) error { return cache.Evaluate(ctx, round) },
	}
	front, err = s.search(ctx, p, evaluator, options)
	front.Stats = withCounts(front.Stats)
	if failures := counter.Failures(); failures != nil && errors.Is(err, metasched.ErrInfeasible) {
		err = fmt.Errorf("%w; %w", err, failures)
	}
	return front, err
}

// A costlyEvaluator hands each batch to a cache, as one round.
type costlyEvaluator struct {
	problem MultiProblem
	cache   *costly.Cache
	counter *costly.Counter
	limit   int64 // on the evaluations; 0 means none

	outOfTime func() bool // unlike the budget, it may be asked while the search goes on

	earlier []costly.Trial           // the results to start from
	round   func(costly.Round) error // under the context of the search

	violation float64 // the search's lowest, when its evaluations were last counted
}

func (e *costlyEvaluator) begin(budget *metasched.Budget) (starts [][]int) {
	for _, trial := range e.earlier {
		starts = append(starts, trial.X)
	}
	e.charge(budget)
	return starts
}

func (e *costlyEvaluator) end(budget *metasched.Budget) (outcomes []outcome, err error) {
	for _, trial := range slices.AppendSeq(e.cache.Drain(), e.cache.Unasked()) {
		outcomes = append(outcomes, e.newOutcome(trial.X, trial.Values))
	}
	e.charge(budget)
	return outcomes, e.cache.Err()
}

// charge brings the budget's count up to date.
func (e *costlyEvaluator) charge(budget *metasched.Budget) {
	stats := budget.Stats()
	if stats.Violation != e.violation { // the search is getting somewhere for free
		e.violation = stats.Violation
		e.counter.ResetPatience()
	}
	budget.Count(e.counter.Update(0).Evaluations-stats.Evaluations, 0)
}

// newOutcome leaves a vector that has a violation to be ranked by that alone, since it was not evaluated.
func (e *costlyEvaluator) newOutcome(x []int, costs []float64) outcome {
	if violation := e.problem.Violation; violation != nil && violation(x) > 0 {
		costs = make([]float64, len(costs))
	}
	return e.problem.newOutcome(x, costs)
}

func (e *costlyEvaluator) exhausted() bool { return e.counter.Exhausted() }

// evaluate makes the whole batch, whatever the budget. So a small budget makes the first evaluations of a large
// one, and a journal serves both.
func (e *costlyEvaluator) evaluate(budget *metasched.Budget, b batch) ([]outcome, error) {
	if !b.required && budget.Stopped() {
		return nil, nil
	}
	xs := make([][]int, b.size)
	errs := make([]error, b.size)
	budget.Parallel(b.size, func(k int) { xs[k], errs[k] = e.problem.newVector(b, k) })
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}

	width := e.problem.Objectives
	round := costly.Round{Vectors: xs, Values: make([]float64, b.size*width), Room: math.MaxInt64}
	if !b.required {
		round.Room = budget.EvaluationsLeft()
		round.Limit = e.limit
		round.Stopped = e.outOfTime
	}
	var badVector error
	if b.vary != nil {
		round.Vary = func(k, _ int) bool {
			b.vary(k, xs[k])
			badVector = e.problem.space().Check(xs[k])
			return badVector == nil
		}
	}
	err := e.round(round)
	e.charge(budget)

	outcomes := make([]outcome, b.size)
	budget.Parallel(b.size, func(k int) {
		if costs := round.Values[k*width:][:width]; !math.IsNaN(costs[0]) {
			outcomes[k] = e.newOutcome(xs[k], costs)
		}
	})
	return outcomes, cmp.Or(badVector, err)
}

// openCache returns the cache of a costly problem.
func (p MultiProblem) openCache(settings metasched.Costly, workers int) (*costly.Cache, error) {
	evaluate := p.Evaluate
	if evaluate == nil {
		settings.PerCall = 1
		evaluate = func(_ context.Context, xs [][]int) ([][]float64, error) { return [][]float64{p.Cost(xs[0])}, nil }
	}
	known := make([]costly.Trial, len(settings.Known))
	for k, trial := range settings.Known {
		known[k] = costly.Trial{X: trial.Vector, Values: trialCosts(trial)}
	}
	return costly.Open(costly.Config{
		Sizes:     p.Sizes,
		Shape:     int(p.Shape),
		Values:    p.Objectives,
		Evaluate:  evaluate,
		Violation: p.Violation,
		Workers:   workers,
		Journal:   settings.Journal,
		Name:      settings.Name,
		PerCall:   settings.PerCall,
		Attempts:  settings.Attempts,
		Memory:    settings.Memory,
		Known:     known,
		Unchecked: settings.Unchecked,
		Async:     settings.Async,
	})
}
