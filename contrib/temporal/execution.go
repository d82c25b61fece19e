package temporal

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"google.golang.org/grpc/codes"

	"github.com/metasched/metasched"
)

// requestTimeout limits the requests that outlast the caller's context.
const requestTimeout = 5 * time.Second

// An execution is the search's view of one workflow.
type execution struct {
	evaluator  *Evaluator
	vectors    [][]byte
	workflowID string
	afresh     bool               // whether to run it even if it has completed before
	run        client.WorkflowRun // nil until the server has confirmed a start
	stored     bool               // whether it had completed before that, so that its result is a stored one
}

func (e *Evaluator) newExecution(vectors [][]byte) *execution {
	return &execution{evaluator: e, vectors: vectors, workflowID: e.id.workflowID(vectors), afresh: e.refuted.Load()}
}

// await returns the workflow's result. If there is none, it cancels the workflow.
func (x *execution) await(ctx context.Context) (outcome, error) {
	result, err := x.poll(ctx)
	if err != nil {
		x.cancel(ctx)
	}
	return result, err
}

// poll waits for the result in turns, between which it makes sure that a worker is there.
func (x *execution) poll(ctx context.Context) (outcome, error) {
	e, began := x.evaluator, time.Now()
	turn := e.options.WorkerTimeout / 4
	silence := func() time.Duration { return min(time.Since(began), time.Since(*e.heard.Load())) }
	for ctx.Err() == nil {
		result, err := x.result(ctx, turn)
		switch {
		case err == nil:
			e.hear()
			return result, nil
		case !transient(err):
			return outcome{}, fmt.Errorf("%w: %w", metasched.ErrUnavailable, err)
		case x.run != nil && silence() >= turn:
			err = x.probe(ctx, turn)
		}
		if silence() >= e.options.WorkerTimeout {
			who := fmt.Sprintf("a worker on task queue %q", e.id.taskQueue())
			if x.run == nil || serviceerror.ToStatus(err).Code() == codes.Unavailable {
				who = "the server"
			}
			// The last error is not wrapped, or it would pass for a deadline of the caller's.
			return outcome{}, fmt.Errorf("%w: no answer in %v from %s (%s)", metasched.ErrUnavailable, e.options.WorkerTimeout, who, err.Error())
		}
	}
	return outcome{}, ctx.Err()
}

// result starts or joins the workflow, and waits for it for one turn. A transient error takes all
// of the turn, so that an outage causes no busy loop.
func (x *execution) result(ctx context.Context, turn time.Duration) (result outcome, err error) {
	ctx, cancel := context.WithTimeout(ctx, turn)
	defer cancel()
	if x.run == nil {
		err = x.start(ctx)
	}
	if err == nil {
		err = x.run.Get(ctx, &result)
	}
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return outcome{Failure: failure.Message(), Unavailable: isUnavailable(failure)}, nil
	}
	if temporal.IsCanceledError(err) {
		return outcome{}, nil
	}
	if transient(err) {
		<-ctx.Done()
	}
	return result, err
}

// start joins a workflow that runs or has completed, and otherwise starts one. It is not
// cancelled, or its request might reach the server after the one to cancel the workflow.
func (x *execution) start(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	e := x.evaluator
	reuse := enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE_FAILED_ONLY
	if x.afresh {
		reuse = enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE
	}
	retries := policy{
		Attempts: int32(e.options.Attempts), Timeout: e.options.Timeout, HeartbeatTimeout: e.options.HeartbeatTimeout,
	}
	x.run, err = e.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID:                       x.workflowID,
		TaskQueue:                e.id.taskQueue(),
		WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
		WorkflowIDReusePolicy:    reuse,

		WorkflowExecutionErrorWhenAlreadyStarted: true,
	}, workflowType, x.vectors, retries)
	if completed, ok := errors.AsType[*serviceerror.WorkflowExecutionAlreadyStarted](err); ok {
		x.run = e.client.GetWorkflow(ctx, x.workflowID, completed.RunId)
		x.stored = true
		return nil
	}
	return err
}

// probe sends a query, which only a live worker can answer, and does even when its slots are full.
// The server's list of pollers would not do: it keeps dead workers for five minutes.
func (x *execution) probe(ctx context.Context, turn time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, turn)
	defer cancel()
	_, err := x.evaluator.client.QueryWorkflow(ctx, x.workflowID, x.run.GetRunID(), client.QueryTypeStackTrace)
	if err == nil {
		x.evaluator.hear()
	}
	return err
}

// cancel asks the workflow to end, with the costs that it has.
func (x *execution) cancel(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	// If this fails, the workflow has ended or the server is out of reach. Either way the caller has a better error.
	_ = x.evaluator.client.CancelWorkflow(ctx, x.workflowID, "")
}

// transient reports whether a request that failed is worth repeating.
func transient(err error) bool {
	switch serviceerror.ToStatus(err).Code() {
	case codes.Unavailable, codes.DeadlineExceeded, codes.Canceled, codes.ResourceExhausted, codes.Internal:
		return true
	}
	return false
}
