package execution

import (
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// maxDoublings limits the delay before a retry to 1,024 times the first.
const maxDoublings = 10

// Advance moves the run's time on. An earlier time is ignored.
func (r *Run) Advance(now int64) { r.now = max(r.now, min(now, model.Horizon-1)) }

// IsRunning reports whether a task is running, in the attempt of the given number.
func (r *Run) IsRunning(task, number int) bool {
	return r.tasks[task].status == Running && r.Latest(task).Number == number
}

// Succeed reports that a running task has finished.
func (r *Run) Succeed(task int) {
	a := r.endNow(task)
	worked := model.WorkBetween(r.model.Calendar(a.Row, a.Node), a.Start, a.Finish)
	r.errors.observe(a.Node, a.Estimate+a.Fetch, worked)
	r.succeed(task)
	r.noteSuccessOn(a.Node)
}

// Fail reports that a running task has failed. It is retried after a delay, on another node if there is one, unless the
// failure is permanent or one too many. A failure on a node that has been closed does not count.
func (r *Run) Fail(task int, err error, permanent bool) {
	a := r.endNow(task)
	t := &r.tasks[task]
	if r.cluster.nodes[a.Node].closed && !permanent {
		r.requeue(task)
		return
	}

	if !permanent {
		defer r.noteFailureOn(a.Node) // once the task has its new status
	}
	t.failures++
	if permanent || t.failures >= r.config.MaxFailures {
		r.giveUp(task, err)
		return
	}
	doublings := min(t.failures-1, maxDoublings)
	r.retryAt[task] = r.now + min(r.config.RetryDelay, model.Horizon>>doublings)<<doublings
	t.failedOn = append(t.failedOn, a.Node)
	if !r.fitsSomewhere(task) {
		t.failedOn = nil
	}
	r.requeue(task)
}

// MissInput reports that a running task has stopped since the output of a parent is lost. The parent runs again, unless
// another report has already seen to that, or its output has been lost too often.
func (r *Run) MissInput(task, parent int, err error) {
	attempt := r.tasks[task].attempt
	r.endNow(task)
	if p := &r.tasks[parent]; p.status == Finished && p.finishedBefore <= attempt {
		for _, e := range r.model.Tasks[parent].Children {
			r.change(e.Task, r.tasks[e.Task].status, 1)
		}
		p.losses++
		if p.losses >= r.config.MaxFailures {
			r.giveUp(parent, err)
		} else {
			r.requeue(parent)
		}
	}
	r.requeue(task)
}

// Close keeps all further attempts off a node.
func (r *Run) Close(node int) {
	if !r.cluster.nodes[node].closed {
		r.cluster.close(node)
		r.nodesHaveChanged()
	}
}

// Lose closes a node, and ends the attempts that are running there. Their tasks run again.
func (r *Run) Lose(node int) {
	r.Close(node)
	for _, k := range slices.Clone(r.running) {
		if a := r.attempts[k]; a.Node == node {
			r.Fail(a.Task, nil, false)
		}
	}
}

// endNow ends the attempt of a running task, and returns it. The caller sets the task's status.
func (r *Run) endNow(task int) *Attempt {
	a := &r.attempts[r.tasks[task].attempt]
	if a.Finish != r.now {
		r.plan.stale = true
	}
	a.Finish = r.now
	r.end(task)
	r.earnCredit()
	return a
}

func (r *Run) succeed(task int) {
	r.change(task, Finished, 0)
	r.tasks[task].finishedBefore = len(r.attempts)
	for _, e := range r.model.Tasks[task].Children {
		r.change(e.Task, r.tasks[e.Task].status, -1)
	}
}

// requeue lets a task wait for another attempt, or skips it if a parent has been given up meanwhile.
func (r *Run) requeue(task int) {
	r.plan.stale = true
	givenUp := func(e model.Edge) bool { return r.tasks[e.Task].status > Finished }
	if slices.ContainsFunc(r.model.Tasks[task].Parents, givenUp) {
		r.change(task, Skipped, 0)
		r.skipDescendants(task)
		return
	}
	r.change(task, Waiting, 0)
	r.plan.unaffordable = r.model.HasModes() && len(r.model.Budgets) > 0 && r.overspends()
}

// giveUp fails a task for good.
func (r *Run) giveUp(task int, err error) {
	r.plan.stale = true
	r.tasks[task].err = err
	r.change(task, Failed, 0)
	r.skipDescendants(task)
}

// skipDescendants skips the tasks that wait for one that will not finish.
func (r *Run) skipDescendants(task int) {
	stack := []int{task}
	for len(stack) > 0 {
		i := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		for _, e := range r.model.Tasks[i].Children {
			if r.tasks[e.Task].status == Waiting {
				r.change(e.Task, Skipped, 0)
				stack = append(stack, e.Task)
			}
		}
	}
}
