package dispatch

import (
	"cmp"
	"fmt"
	"time"
)

// An AttemptID identifies an attempt among those of one [Dispatcher]. It is never 0
// and never reused.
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
}

func byID(a, b Attempt) int { return cmp.Compare(a.ID, b.ID) }

// A Receipt tells what a report or a cancellation did to a job.
type Receipt struct {
	_ [0]func()

	Job JobStatus

	// Ended is true in exactly one receipt of each job: that of the call that ended
	// it. The dispatcher then forgets the job, and its name is free.
	Ended bool

	// Stop lists the attempts that were running when this call ended the job. Each
	// keeps its slot until it is reported; Fail will do, and blames nobody.
	Stop []Attempt
}

type attempt struct {
	Attempt
	task       *task
	group      *slotGroup
	began, due float64
	transfer   float64 // as predicted
	crowded    float64 // the node's reading at the start
}

// start takes t from its job's queue and runs it in b.
func (d *Dispatcher) start(t *task, b *slotGroup) Attempt {
	j, n := t.job, b.node
	q := d.quote(j, b)
	predicted := q.time(t)
	n.occupy(d.now, +1)
	d.lastAttempt++
	a := &attempt{
		Attempt: Attempt{ID: d.lastAttempt, Node: n.name, Job: j.name, Task: t.index, Predicted: duration(predicted)},
		task:    t, group: b, began: d.now, due: d.now + predicted, transfer: q.transfer(t), crowded: n.crowded,
	}
	d.attempts[a.ID] = a
	b.running = append(b.running, a)
	b.pool.running++
	j.demand.charge(n, +1)
	n.trail.Assign()
	n.refresh()

	if t.started {
		j.retries = without(j.retries, t)
	} else if t.booked {
		j.unbook(t)
	}
	t.started = true
	j.refused, j.claim = false, nil
	j.running++
	j.count(t, -1)
	return a.Attempt
}

// release frees what a holds. The node is known to have run it up to the given time.
// The caller tells the node's trail.
func (d *Dispatcher) release(a *attempt, until float64) {
	b, j := a.group, a.task.job
	delete(d.attempts, a.ID)
	b.running = without(b.running, a)
	b.pool.running--
	b.node.occupy(d.now, -1)
	b.node.failures.Exposure += until - a.began
	j.demand.charge(b.node, -1)
	j.running--
}

// Succeed reports that an attempt has finished its task. The time since the pull is
// taken as its run time.
func (d *Dispatcher) Succeed(now time.Time, id AttemptID) (Receipt, error) {
	return d.report(now, id, d.succeeded)
}

// Fail reports that an attempt has failed. The task is queued again for a node that
// has not failed it, if there is one, and fails its job at [Settings.MaxFailures].
func (d *Dispatcher) Fail(now time.Time, id AttemptID) (Receipt, error) {
	return d.report(now, id, d.failed)
}

// report releases an attempt and, if its job is still active, passes it to verdict,
// which returns the job's new state.
func (d *Dispatcher) report(now time.Time, id AttemptID, verdict func(*attempt) State) (Receipt, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	a := d.attempts[id]
	if id == 0 || id > d.lastAttempt {
		return Receipt{}, fmt.Errorf("%w %d", ErrUnknownAttempt, id)
	} else if a == nil {
		return Receipt{}, fmt.Errorf("%w %d", ErrStaleAttempt, id)
	}
	d.advance(now)
	j, n := a.task.job, a.group.node
	n.heard = d.now
	d.release(a, d.now)
	defer n.refresh()
	if j.state != Active {
		n.trail.Release()
	} else if state := verdict(a); state != Active {
		return d.end(j, state), nil
	}
	return Receipt{Job: j.status()}, nil
}

func (d *Dispatcher) succeeded(a *attempt) State {
	j := a.task.job
	a.group.node.trail.Reward()
	a.task.settleBlame(true)
	d.learn(a)
	d.reviewIfDue(1)
	if j.succeeded++; j.succeeded == len(j.tasks) {
		return Succeeded
	}
	return Active
}

func (d *Dispatcher) failed(a *attempt) State {
	t, n := a.task, a.group.node
	n.trail.Release()
	n.suspected++
	t.failedOn = append(t.failedOn, n)
	d.reviewIfDue(failureWeight)
	if len(t.failedOn) >= d.maxFailures {
		return Failed
	}
	d.requeue(t)
	return Active
}
