package temporal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/client"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/metasched/metasched"
)

// misused is the error of a call that cannot work as it was set up. It ends a search, which would
// otherwise go on to count every vector as infeasible.
func misused(format string, numbers ...any) error {
	return fmt.Errorf("%w%.0w", metasched.Invalidf(format, numbers...), metasched.ErrUnavailable)
}

// errCost matches the failure of one vector, which says nothing of the others.
var errCost = errors.New("temporal: a cost failed")

var errNoClient = metasched.Invalidf("temporal: the client is nil")

// An Evaluator is the search's side. It may be used from several goroutines at once, and keeps up
// to 10,000 evaluations queued or running; more wait their turn.
type Evaluator struct {
	client  client.Client
	id      ID
	options Options
	open    *semaphore.Weighted
	heard   atomic.Pointer[time.Time] // when a worker last gave a result or answered a query

	// Whether a cost that the server had stored has been found to be the same again, or to differ.
	confirmed, refuted atomic.Bool

	// kept holds the costs of a call that failed, by vector, until a call that succeeds returns them.
	// A search tries the vectors of such a call one by one, which gives them other workflow IDs.
	kept sync.Map
}

// NewEvaluator returns an Evaluator that gives vectors to the workers that have the same id.
func NewEvaluator(c client.Client, id ID, options Options) (*Evaluator, error) {
	if c == nil {
		return nil, errNoClient
	}
	options, err := options.resolve()
	if err := cmp.Or(id.validate(), err); err != nil {
		return nil, err
	}
	e := &Evaluator{client: c, id: id, options: options, open: semaphore.NewWeighted(maxOpenVectors)}
	e.hear()
	return e, nil
}

// Evaluate returns the cost of each vector, and is meant for [metasched.Problem.Evaluate].
//
// If a cost fails, the other vectors are finished before its error is returned, and they are not
// evaluated again. If ctx ends, so do the evaluations on the workers. If the server refuses the work, or it or the
// workers are silent for [Options.WorkerTimeout], the error matches [metasched.ErrUnavailable], as it does
// if that of a cost did.
func (e *Evaluator) Evaluate(ctx context.Context, xs [][]int) ([]float64, error) {
	values, err := e.EvaluateObjectives(ctx, xs)
	if err != nil {
		return nil, err
	}
	costs := make([]float64, len(xs))
	for k, v := range values {
		if len(v) != 1 {
			return nil, misused("temporal: the cost has %d values, want 1, or EvaluateObjectives", len(v))
		}
		costs[k] = v[0]
	}
	return costs, nil
}

// EvaluateObjectives is [Evaluator.Evaluate] for a cost that returns several values.
func (e *Evaluator) EvaluateObjectives(ctx context.Context, xs [][]int) ([][]float64, error) {
	all := make(batch, len(xs))
	for k, x := range xs {
		vector, err := encodeVector(x)
		if err != nil {
			return nil, err
		}
		all[k] = &item{vector: vector}
		if costs, ok := e.kept.Load(string(vector)); ok {
			all[k].costs = costs.([]byte)
		}
	}
	if err := e.finishAll(ctx, all.unfinished().split()); err != nil {
		for _, it := range all {
			if len(it.costs) > 0 {
				e.kept.Store(string(it.vector), it.costs)
			}
		}
		return nil, err
	}
	values := make([][]float64, len(xs))
	for k, it := range all {
		e.kept.Delete(string(it.vector))
		values[k] = decodeCosts(it.costs)
	}
	return values, nil
}

// finishAll runs batches at once. A cost's failure lets the others finish, and any other error cancels them.
func (e *Evaluator) finishAll(ctx context.Context, batches []batch) error {
	failures := make([]error, len(batches))
	group, groupCtx := errgroup.WithContext(ctx)
	var interrupted error
	for k, b := range batches {
		weight := int64(max(len(b), maxOpenVectors/maxOpenWorkflows))
		if interrupted = e.open.Acquire(groupCtx, weight); interrupted != nil {
			break
		}
		group.Go(func() error {
			defer e.open.Release(weight)
			err := e.finish(groupCtx, b)
			if errors.Is(err, errCost) {
				failures[k], err = err, nil
			}
			return err
		})
	}
	return cmp.Or(group.Wait(), interrupted, cmp.Or(failures...))
}

// finish gives all of b their costs. A workflow that was cancelled, or in which a cost failed before this
// call, is followed by one for the vectors that it left.
func (e *Evaluator) finish(ctx context.Context, b batch) error {
	for ; len(b) > 0; b = b.unfinished() {
		x := e.newExecution(b.vectors())
		result, err := x.await(ctx)
		if err == nil && x.stored {
			result.Costs, err = e.verify(ctx, x.vectors, result.Costs)
		}
		if err != nil {
			return err
		}
		for k, costs := range result.Costs {
			b[k].costs = costs
		}
		if result.Failure != "" && !x.stored {
			kind := errCost
			if result.Unavailable {
				kind = metasched.ErrUnavailable
			}
			return fmt.Errorf("%w in workflow %s: %s", kind, x.workflowID, result.Failure)
		}
	}
	return nil
}

// hear records a sign of life from a worker.
func (e *Evaluator) hear() {
	e.heard.Store(new(time.Now()))
}
