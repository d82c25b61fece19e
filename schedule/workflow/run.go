package workflow

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"
)

// Run runs a workflow. It calls do for each task, on a goroutine of its own, once the task's parents have finished and
// there is room for it. It plans again as tasks finish, fail or run late; [Runner] has the rules.
//
// A job that returns an error is retried, and one that panics is not. See [ErrPermanent], [ErrNodeLost] and
// [LostOutputError] for errors that say more. If a task fails for good, the tasks that wait for it are skipped, the
// others go on, and the error is a [RunError]. To stop at the first failure, cancel ctx with that as its cause.
//
// A job's context ends with ctx, or when another job finds its node lost. The job should then return soon. Run starts
// no job after ctx has ended, and returns only when all its jobs have. If tasks are then left, the error matches ctx's
// error and its cause.
//
// The plan says what has happened, as in [Runner.Result], also with an error. The call of Run is at [Problem.Now].
func Run(ctx context.Context, p Problem, do func(context.Context, Job) error, options RunOptions) (Plan, error) {
	began := time.Now()
	if do == nil {
		return Plan{}, malformed(errors.New("workflow: Run has no func, want one that does a job"))
	}
	runner, err := NewRunner(ctx, p, options)
	if err != nil {
		return Plan{}, err
	}

	jobs := &jobGroup{do: do, running: map[int]runningJob{}, outcomes: make(chan outcome)}
	defer jobs.stop() // in case one of the problem's funcs panics
	now := func() time.Duration { return runner.setup.problem.Now + time.Since(began) }
	for ctx.Err() == nil && !runner.Done() {
		due, wake := runner.Next(now())
		for _, job := range due {
			jobs.start(ctx, job)
		}
		if runner.Done() {
			break
		}
		for _, o := range jobs.wait(ctx, wake-now()) {
			runner.take(ctx, now(), o)
		}
	}
	for len(jobs.running) > 0 {
		o := jobs.receive(<-jobs.outcomes)
		runner.take(ctx, now(), o)
	}

	plan, err := runner.Result()
	if !runner.Done() {
		err = errors.Join(whyEnded(ctx), err)
	}
	return plan, err
}

// whyEnded returns the error of a context that has ended, with its cause.
func whyEnded(ctx context.Context) error {
	cause := context.Cause(ctx)
	if errors.Is(cause, ctx.Err()) {
		return cause
	}
	return fmt.Errorf("%w: %w", ctx.Err(), cause)
}

// take reports an outcome. An error that comes after ctx has ended says nothing about the task, and is left out.
func (r *Runner) take(ctx context.Context, now time.Duration, o outcome) {
	if o.err == nil || ctx.Err() == nil || errors.Is(o.err, ErrPermanent) {
		r.report(now, o.job, o.err)
	}
}

// A jobGroup runs jobs on goroutines. Each sends one outcome, which the group's own goroutine has to receive.
type jobGroup struct {
	do       func(context.Context, Job) error
	running  map[int]runningJob // by task
	outcomes chan outcome
}

type runningJob struct {
	node   int
	cancel context.CancelCauseFunc
}

type outcome struct {
	job Job
	err error
}

func (g *jobGroup) start(ctx context.Context, job Job) {
	ctx, cancel := context.WithCancelCause(ctx)
	g.running[job.Task] = runningJob{node: job.Node, cancel: cancel}
	go func() {
		err := fmt.Errorf("%w: the job has ended its goroutine", ErrPermanent) // unless do returns or panics
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("%w: panic: %v\n%s", ErrPermanent, cause, debug.Stack())
			}
			g.outcomes <- outcome{job: job, err: err}
		}()

		if ctx.Err() != nil { // it has ended while the runner was deciding
			err = ctx.Err()
			return
		}
		err = g.do(ctx, job)
	}()
}

// wait returns the outcomes that have come, as soon as there is one. It returns none once the time is up or ctx ends.
func (g *jobGroup) wait(ctx context.Context, limit time.Duration) []outcome {
	timer := time.NewTimer(limit)
	defer timer.Stop()

	var outcomes []outcome
	select {
	case o := <-g.outcomes:
		outcomes = append(outcomes, g.receive(o))
	case <-timer.C:
	case <-ctx.Done():
	}
	for {
		select {
		case o := <-g.outcomes:
			outcomes = append(outcomes, g.receive(o))
		default:
			return outcomes
		}
	}
}

// receive notes that a job has ended, and returns its outcome. If it has found its node lost, it cancels the others
// there.
func (g *jobGroup) receive(o outcome) outcome {
	g.running[o.job.Task].cancel(nil)
	delete(g.running, o.job.Task)
	if errors.Is(o.err, ErrNodeLost) && o.job.Node >= 0 {
		for _, other := range g.running {
			if other.node == o.job.Node {
				other.cancel(ErrNodeLost)
			}
		}
	}
	return o
}

// stop cancels the jobs that are running, and waits for them.
func (g *jobGroup) stop() {
	for _, job := range g.running {
		job.cancel(nil)
	}
	for len(g.running) > 0 {
		g.receive(<-g.outcomes)
	}
}
