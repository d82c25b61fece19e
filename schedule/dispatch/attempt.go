package dispatch

import (
	"cmp"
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

	// Payload is the task's.
	Payload string

	// Predicted is how long the attempt is expected to take, its transfer included.
	Predicted time.Duration

	// Waited is how long the task was ready before it started. That leaves out the wait for other jobs, and the delay
	// of a retry.
	Waited time.Duration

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

	// Stop lists the attempts that were running when this call ended the job, or else the rest of a gang that has
	// lost a member, or the twin of an attempt that has won. Each keeps its slot until it is reported; Fail will do,
	// and blames nobody.
	Stop []Attempt

	// Skipped lists the jobs that have ended because they waited for this one, directly or not.
	Skipped []JobStatus
}

type attempt struct {
	task   *task
	node   *node
	serial uint64
	id     AttemptID // 0 for a gang's, until its node pulls

	// Its indices in the attempts of its job and of its tenant. The first is released once it has ended.
	at, atTenant int

	speculative bool
	stopping    bool // whether the user has been told to stop it
	superseded  bool // whether its twin has finished the task
	protection  protection

	began, waited       float64
	predicted, transfer float64
	crowded             float64 // the node's reading at the start
}

const released = -1

func byStart(a, b *attempt) int { return cmp.Compare(a.serial, b.serial) }

func (a *attempt) public() Attempt {
	return Attempt{
		ID:          a.id,
		Node:        a.node.spec.Name,
		Job:         a.task.job.name,
		Task:        a.task.index,
		Payload:     a.task.payload,
		Predicted:   duration(a.predicted),
		Waited:      duration(a.waited),
		Speculative: a.speculative,
	}
}

// remaining predicts the seconds until a ends. An attempt that is late is expected
// to need a part of its delay again, so a stuck node looks ever worse.
func (a *attempt) remaining(now float64) float64 {
	left := a.began + a.predicted - now
	if a.stopping {
		left = min(left, 0)
	}
	return max(left, -left/2, a.predicted/10)
}

// replaceByLast removes the attempt at an index, in whose place the last one goes.
func replaceByLast(attempts []*attempt, index int) []*attempt {
	last := len(attempts) - 1
	attempts[index] = attempts[last]
	attempts[last] = nil
	return attempts[:last]
}
