package dispatch

import (
	"cmp"
	"slices"
	"time"
)

// An AttemptID identifies an attempt among those of one [Dispatcher]. It is never 0
// and never reused, not even after [Restore].
type AttemptID uint64

// An Attempt is one run of a task on a node. It holds a slot and the job's demand
// until it is reported or its node is gone.
type Attempt struct {
	_ [0]func()

	ID   AttemptID
	Node string
	Job  string
	Task int // an index into Job.Tasks

	// Predicted is how long the attempt is expected to take, its transfer included.
	Predicted time.Duration

	// Speculative is true for a copy of an attempt that is late; see [Settings.Speculation].
	Speculative bool
}

func byID(a, b Attempt) int { return cmp.Compare(a.ID, b.ID) }

// A Receipt tells what a report or a cancellation did to a job.
type Receipt struct {
	_ [0]func()

	Job JobStatus

	// Ended is true in exactly one receipt of each job that is not skipped: that of the call that ended
	// it. The job's name is then free.
	Ended bool

	// Stop lists the attempts that were running when this call ended the job, or else the rest of a gang that has lost a member,
	// or the twin of an attempt that has won. Each keeps its slot until it is reported; Fail will do, and blames nobody.
	Stop []Attempt

	// Skipped lists the jobs that have ended because they waited for this one, directly or not.
	Skipped []JobStatus
}

type attempt struct {
	attemptState
	task *task
	node *node
	at   int // its index in its job's attempts
}

type attemptState struct {
	ID     AttemptID // 0 for a gang's, until its node pulls
	Serial uint64
	Copy   bool
	Jumped bool // past a higher priority

	// Stopped is set once the user has been told to stop it. It is Superseded if its twin has finished the task.
	Stopped, Superseded bool

	Began, Predicted float64
	Transfer         float64 // as predicted
	Crowded          float64 // the node's reading at the start
}

func (a *attempt) public() Attempt {
	return Attempt{ID: a.ID, Node: a.node.Spec.Name, Job: a.task.job.Name, Task: a.task.Index, Predicted: duration(a.Predicted), Speculative: a.Copy}
}

// remaining predicts the seconds until a ends. An attempt that is overdue is expected
// to need a part of its delay again, so a stuck node looks ever worse.
func (a *attempt) remaining(now float64) float64 {
	left := a.Began + a.Predicted - now
	if a.Stopped {
		left = min(left, 0)
	}
	return max(left, -left/2, a.Predicted/10)
}

// start gives a task room on a node. The task is queued, or else running and to be copied.
func (d *Dispatcher) start(t *task, n *node) *attempt {
	j, q := t.job, d.quote(t.job, n)
	d.counts.Starts++
	a := &attempt{task: t, node: n, attemptState: attemptState{
		Serial: d.counts.Starts, Copy: len(t.attempts) > 0, Began: d.clock.Now, Predicted: q.time(t), Transfer: q.transfer(t),
	}}
	if !a.Copy && !j.Overdue {
		a.Jumped, j.Jumps = j.Jumps, false
	}
	n.countCrowding(d.clock.Now)
	n.Health.Start()
	d.enter(a)
	if a.Copy {
		d.counts.Copies++
		return a
	}

	if t.Started {
		j.retries = without(j.retries, t)
	} else if t.Booked {
		j.unbook(t)
	}
	t.Started, j.Refused = true, false
	j.Running++
	d.count(t, -1)
	d.reservations.use(j, n)
	d.reservations.trim(j)
	return a
}

// enter puts an attempt on the books of its task, job, tenant and node.
func (d *Dispatcher) enter(a *attempt) {
	t, j := a.task, a.task.job
	if !a.Superseded {
		t.attempts = append(t.attempts, a)
	}
	if a.Copy {
		j.copies++
	}
	if a.Jumped {
		j.pool.jumped++
	}
	a.at, j.attempts, a.node.running = len(j.attempts), append(j.attempts, a), append(a.node.running, a)
	d.cluster.occupy(a.node, j, +1)
	d.queue.charge(j, +1)
}

// issue hands an attempt to its node.
func (d *Dispatcher) issue(a *attempt) Attempt {
	d.counts.LastID++
	a.node.countCrowding(d.clock.Now)
	a.ID, a.Began, a.Crowded = d.counts.LastID, d.clock.Now, a.node.Crowded
	d.attempts[a.ID] = a
	return a.public()
}

// release undoes enter and issue. The caller tells the node's health.
func (d *Dispatcher) release(a *attempt) {
	t, j, n := a.task, a.task.job, a.node
	if !a.Superseded {
		if t.attempts = without(t.attempts, a); len(t.attempts) == 0 {
			j.Running--
		}
	}
	if a.Copy {
		j.copies--
	}
	if a.Jumped {
		j.pool.jumped--
	}
	last := j.attempts[len(j.attempts)-1]
	last.at, j.attempts[a.at], j.attempts[len(j.attempts)-1] = a.at, last, nil
	j.attempts, a.at = j.attempts[:len(j.attempts)-1], released
	n.countCrowding(d.clock.Now)
	n.running = without(n.running, a)
	d.cluster.occupy(n, j, -1)
	d.queue.charge(j, -1)
	delete(d.attempts, a.ID)
	d.retireIfDone(j)
}

const released = -1

// requeue takes back the task of a released attempt that came to nothing, unless a twin is still at it.
func (d *Dispatcher) requeue(a *attempt) {
	if t, j := a.task, a.task.job; j.State == Active && !a.Superseded && len(t.attempts) == 0 {
		j.retries = append(j.retries, t)
		d.count(t, +1)
	}
}

// count records that a task has entered the queue (+1) or left it (-1).
func (d *Dispatcher) count(t *task, change int) {
	j := t.job
	if j.queued, j.Backlog = j.queued+change, j.Backlog+float64(change)*t.Work; j.queued == 0 {
		j.Backlog = 0
	}
	d.queue.update(j)
}

// stop marks attempts as stopped, and returns those that the user has to stop, perhaps with the ones that were marked already.
// Those that no node has heard of are simply taken back.
func (d *Dispatcher) stop(attempts []*attempt, again bool) (list []Attempt) {
	for _, a := range slices.SortedFunc(slices.Values(attempts), byStart) {
		switch {
		case a.ID == 0:
			d.release(a)
			a.node.Health.Release(0)
			d.requeue(a)
		case again || !a.Stopped:
			a.Stopped, list = true, append(list, a.public())
		}
	}
	slices.SortFunc(list, byID)
	return list
}

func byStart(a, b *attempt) int { return cmp.Compare(a.Serial, b.Serial) }
