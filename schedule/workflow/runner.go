package workflow

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/items"
	"github.com/metasched/metasched/schedule/internal/timing"
	"github.com/metasched/metasched/schedule/workflow/internal/execution"
)

// A Job is one attempt at a task. Tasks, nodes and modes are indices into the problem's.
type Job struct {
	_ [0]func()

	Task int

	// Node and Slot are -1 in a problem without nodes.
	Node, Slot int

	// Mode is 0 for a task without Modes.
	Mode int

	// Attempt counts the task's jobs, from 1.
	Attempt int
}

// A Runner decides which task starts where while a workflow runs, for callers with a loop of their own. [Run] is such a
// loop. A runner reads no clock and starts no goroutine: you pass the time, as the problem counts it, and the same
// calls give the same answers. A time that is earlier than the last counts as the last. One goroutine may use a runner
// at a time.
//
// It follows the plan of [Solve] while the estimates hold. Once they do not, it plans again as [Replan] does whenever a
// task finishes, fails or runs late. It learns how wrong the estimates are, in all and on each node, and keeps that
// much room for errors. Tasks that have a choice avoid a node for a while once it has failed three jobs in a row.
//
// A job starts only when its parents have finished, and its node, its slot and its resources are free. It waits for its
// release, its lags and its set-up, and for a shift that it should fit. Some things differ from a plan:
//   - A job fetches its own input, and holds its slot meanwhile. Bytes and Bandwidth say how long that should take.
//   - A milestone counts as taking a millisecond, and needs room like any other task. It still has no part in set-ups.
//   - A task that can no longer meet its deadline runs all the same.
//   - Each attempt is charged to the budgets, which are never overspent.
//
// No job is ever interrupted. One that is Pausable has to pause by itself.
//
// With a thousand tasks left, a runner plans only now and then, and starts tasks greedily in between. With many
// thousands, it keeps the order of its first plan until fewer are left. A node that is lost does not come back.
type Runner struct {
	setup *runSetup
	run   *execution.Run
}

// NewRunner checks a problem and makes its first plan. The error is as from [Solve], except that deadlines which cannot
// be met are none.
//
// To resume a run, set [Problem.Now], and [Task.Begun] with a Finish for the tasks that have finished by then. Every
// other task runs. Do not change the problem while the runner is in use.
func NewRunner(ctx context.Context, p Problem, options RunOptions) (*Runner, error) {
	setup, err := newRunSetup(ctx, &p, options)
	if err != nil {
		return nil, err
	}
	return setup.newRunner(options.Search.Seed), nil
}

// Next returns the jobs that you are to start now. Call it at the beginning, after each report, and at the time that it
// returns if no report comes sooner. That time is [Never] if it waits only for reports. If several jobs end together,
// report them all first.
func (r *Runner) Next(now time.Duration) (jobs []Job, wake time.Duration) {
	r.run.Advance(int64(now))
	started, next := r.run.Next()
	for _, a := range started {
		jobs = append(jobs, r.setup.jobOf(a))
	}
	return jobs, time.Duration(next)
}

// Report says that a job has ended, with a nil error if it has succeeded. See [ErrPermanent], [ErrNodeLost] and
// [LostOutputError] for errors that say more. A second report of a job is ignored, and so is the report of a job that
// [Runner.LoseNode] has ended. It returns an error only for a job that is no task's.
func (r *Runner) Report(now time.Duration, job Job, err error) error {
	p := r.setup.problem
	if job.Task < 0 || job.Task >= len(p.Tasks) {
		return metasched.Invalidf("workflow: the job's Task is %d, want 0 to %d", job.Task, len(p.Tasks)-1)
	}
	r.report(now, job, err)
	return nil
}

// report takes a job whose task is in range.
func (r *Runner) report(now time.Duration, job Job, err error) {
	r.run.Advance(int64(now))
	i := job.Task
	if !r.run.IsRunning(i, job.Attempt) {
		return
	}
	if errors.Is(err, ErrNodeLost) && len(r.setup.problem.Nodes) > 0 {
		r.run.Close(r.run.Latest(i).Node)
	}

	permanent := errors.Is(err, ErrPermanent)
	switch parent := r.setup.lostParent(i, err); {
	case err == nil:
		r.run.Succeed(i)
	case parent != items.None && !permanent:
		r.run.MissInput(i, parent, err)
	default:
		r.run.Fail(i, err, permanent)
	}
}

// LoseNode says that a node has gone for good, with the jobs that were running there. Their tasks run again elsewhere,
// and that counts as no failure. It returns an error only for an index that is no node's.
func (r *Runner) LoseNode(now time.Duration, node int) error {
	if nodes := len(r.setup.problem.Nodes); node < 0 || node >= nodes {
		return metasched.Invalidf("workflow: the lost node is %d, want 0 to %d", node, nodes-1)
	}
	r.run.Advance(int64(now))
	r.run.Lose(node)
	return nil
}

// Done reports whether every task has finished, failed or been skipped. Any of the other calls may bring that about.
func (r *Runner) Done() bool { return r.run.Done() }

// Result returns what has happened so far, as a plan. It has the last attempt of each task that has finished, with its
// real times, and lists the other tasks in Unplaced. Its CriticalPath is the chain of tasks that held each other up. As
// in any plan whose tasks have all begun, it has no slack, risk or cost, and its Bound is its Objective.
//
// If a task has failed for good, the plan comes with a [RunError].
func (r *Runner) Result() (Plan, error) {
	plan, err := r.history()
	failure := &RunError{Failed: map[int]error{}, names: r.setup.graph.taskNames}
	for i := range r.setup.problem.Tasks {
		switch status, cause := r.run.Status(i); status {
		case execution.Failed:
			failure.Failed[i] = cause
		case execution.Skipped:
			failure.Skipped = append(failure.Skipped, i)
		}
	}
	if len(failure.Failed) > 0 {
		return plan, cmp.Or[error](err, failure)
	}
	return plan, err
}

// history returns the plan of the tasks that have finished. The checker takes them as facts, and works out the figures.
func (r *Runner) history() (Plan, error) {
	p := *r.setup.problem
	p.Tasks = slices.Clone(p.Tasks)
	n := len(p.Tasks)
	draft := Plan{
		Assignment: make([]int, n),
		Slots:      make([]int, n),
		Modes:      make([]int, n),
		Start:      make([]time.Duration, n),
	}
	unfinished := make([]bool, n)
	for i := range p.Tasks {
		if status, _ := r.run.Status(i); status != execution.Finished {
			unfinished[i] = true
			continue
		}
		a := r.run.Latest(i)
		begun := r.setup.attemptOf(a)
		p.Tasks[i].Begun = begun
		draft.Assignment[i] = a.Node
		draft.Slots[i] = begun.Slot
		draft.Modes[i] = begun.Mode
		draft.Start[i] = begun.Start
	}

	g := *r.setup.graph
	g.leaveOut(unfinished)
	c := newChecker(&p, &g)
	plan, err := c.checkEach(draft.Assignment, draft.Modes, draft.Start)
	if err != nil {
		return Plan{}, err
	}
	plan, err = c.checkTogether(plan, draft.Slots, r.setup.config.Model.Weights.Risk/timing.Second)
	plan.Bound = plan.Objective
	plan.CriticalPath = r.run.CriticalPath()
	return plan, err
}

// jobOf returns an attempt as the caller knows it.
func (s *runSetup) jobOf(a execution.Attempt) Job {
	job := Job{Task: a.Task, Node: a.Node, Slot: a.Slot, Mode: s.config.Model.ModeIndex(a.Row), Attempt: a.Number}
	if len(s.problem.Nodes) == 0 {
		job.Node = items.None
		job.Slot = items.None
	}
	return job
}

// attemptOf returns an attempt that has finished as a problem would have it.
func (s *runSetup) attemptOf(a execution.Attempt) *Attempt {
	if a.Number == 0 {
		return s.finished[a.Task]
	}
	attempt := &Attempt{
		Slot:   a.Slot,
		Mode:   s.config.Model.ModeIndex(a.Row),
		Start:  time.Duration(a.Start),
		Finish: new(time.Duration(a.Finish)),
	}
	if len(s.problem.Nodes) > 0 {
		attempt.Node = s.problem.Nodes[a.Node].Name
	}
	return attempt
}

// lostParent returns the parent of task i whose output an error says is lost, or items.None.
func (s *runSetup) lostParent(i int, err error) int {
	lost, ok := errors.AsType[*LostOutputError](err)
	if !ok {
		return items.None
	}
	for k, d := range s.problem.Tasks[i].After {
		if d.Task == lost.Task {
			return s.graph.parents[i][k]
		}
	}
	return items.None
}
