package dispatch

import (
	"cmp"
	"container/list"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/schedule"
)

// A Job is a set of independent tasks of one kind. It succeeds when all of them
// have. For work in stages, submit each stage when the one before has succeeded.
type Job struct {
	_ [0]func()

	// Name is unique among the active jobs, and not empty.
	Name string

	// Kind is the type of work. Run times are learnt per node and kind, so jobs that
	// run the same code should share one. "" is a kind too.
	Kind string

	// Pool names the slots, of [Node.Pools], that the tasks run in. "" means [Node.Slots].
	Pool string

	// Priority puts the job ahead of all with a lower one. Among equals, the job with
	// the least work queued goes first. 0 is an ordinary priority.
	Priority int

	// Weights says which of a node's Hardware matters to the tasks, as in MAG's
	// equation 4. The zero value weighs all equally.
	Weights aco.Resources

	// Demand is the amount of each resource, of [Node.Capacity], that a task holds
	// while it runs. Nil means none.
	Demand map[string]int64

	// Tasks holds at least one task.
	Tasks []Task
}

// A Task is a piece of work for one slot.
type Task struct {
	_ [0]func()

	// Duration is a guess at the run time. It need only be in proportion among the
	// tasks of a kind, since the scale is learnt. 0 means a second.
	Duration time.Duration

	// Input is the data that the task reads. A node that does not hold it is expected
	// to fetch it at its bandwidth. The zero value means none.
	Input schedule.Data
}

func (j *Job) validate() error {
	if j.Name == "" {
		return metasched.Invalidf("dispatch: a job's Name is empty, want a unique one")
	}
	if err := cmp.Or(j.checkTasks(), checkAmounts("Demand", j.Demand), j.Weights.Validate()); err != nil {
		return metasched.Invalidf("dispatch: job %q: %w", j.Name, err)
	}
	return nil
}

func (j *Job) checkTasks() error {
	if len(j.Tasks) == 0 {
		return errors.New("it has no Tasks, want at least 1")
	}
	for i, t := range j.Tasks {
		if t.Duration < 0 {
			return fmt.Errorf("its Tasks[%d].Duration is %v, want at least 0", i, t.Duration)
		}
		if t.Input.Size < 0 {
			return fmt.Errorf("its Tasks[%d].Input.Size is %d, want at least 0", i, t.Input.Size)
		}
	}
	return nil
}

type job struct {
	name      string
	priority  int
	weights   aco.Resources
	demand    demand
	demandKey string // equal for equal demands
	kind      *kind
	pool      *pool
	serial    uint64
	state     State

	tasks                      []task // longest first
	queued, running, succeeded int
	backlog                    float64 // the work of the queued tasks

	// A task that has never started is in fresh, and in local under each node that
	// holds its input. Tasks that have since been planned or started are dropped from
	// both only when they reach the front.
	fresh   []*task
	local   map[string][]*task
	planned []booking // by predicted finish
	retries []*task

	line    *line   // nil while nothing is queued
	rank    float64 // its key in the line's order
	ticket  uint64  // orders the pool's jobs by when they began to wait
	arrival *list.Element

	refused    bool // whether a node was found invalid since a task last started
	refusedAt  float64
	throughput float64 // the work that the pool does in a second, as last estimated; 0 before
	claim      *node   // the node that is making room for its next task
}

type task struct {
	// These never change, so a plan reads them without the lock.
	job     *job
	index   int
	work    float64
	bytes   float64
	holders []string

	booked, started bool
	failedOn        []*node
}

func newJob(spec *Job) *job {
	j := &job{
		name: spec.Name, priority: spec.Priority, weights: spec.Weights, demand: newDemand(spec.Demand),
		state: Active, tasks: make([]task, len(spec.Tasks)), queued: len(spec.Tasks),
		fresh: make([]*task, len(spec.Tasks)), local: map[string][]*task{},
	}
	j.demandKey = fmt.Sprintf("%#v", j.demand)
	for i, t := range spec.Tasks {
		j.tasks[i] = task{job: j, index: i, work: cmp.Or(t.Duration, time.Second).Seconds()}
		if t.Input.Size > 0 {
			j.tasks[i].bytes, j.tasks[i].holders = float64(t.Input.Size), slices.Clone(t.Input.Nodes)
		}
	}
	// A long task that starts last would hold up the whole job.
	slices.SortStableFunc(j.tasks, func(a, b task) int { return cmp.Compare(b.work, a.work) })
	for i := range j.tasks {
		t := &j.tasks[i]
		j.fresh[i] = t
		j.backlog += t.work
		for _, name := range t.holders {
			j.local[name] = append(j.local[name], t)
		}
	}
	return j
}

// Submit queues a job. A job that no present node can run waits for one that can.
func (d *Dispatcher) Submit(now time.Time, spec Job) error {
	if err := spec.validate(); err != nil {
		return err
	}
	j := newJob(&spec)

	d.mu.Lock()
	defer d.mu.Unlock()
	if d.jobs[j.name] != nil {
		return fmt.Errorf("%w: job %q", ErrDuplicate, j.name)
	}
	d.advance(now)
	d.submissions++
	j.serial, j.kind, j.pool = d.submissions, d.holdKind(spec.Kind, spec.Weights), d.holdPool(spec.Pool)
	d.jobs[j.name] = j
	j.pool.queued += j.queued
	j.pool.reorder(j)
	return nil
}

// Cancel ends a job and drops its queued tasks. The receipt lists the attempts to stop.
func (d *Dispatcher) Cancel(now time.Time, job string) (Receipt, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	j := d.jobs[job]
	if j == nil {
		return Receipt{}, fmt.Errorf("%w %q", ErrUnknownJob, job)
	}
	d.advance(now)
	return d.end(j, Canceled), nil
}

// end forgets a job. Only its running attempts still refer to it.
func (d *Dispatcher) end(j *job, state State) Receipt {
	j.pool.queued -= j.queued
	j.state, j.queued = state, 0
	j.pool.reorder(j)
	j.fresh, j.local, j.planned, j.retries = nil, nil, nil, nil
	delete(d.jobs, j.name)
	d.dropPool(j.pool)
	j.kind.jobs--

	receipt := Receipt{Job: j.status(), Ended: true}
	if state == Succeeded {
		return receipt
	}
	for i := range j.tasks {
		j.tasks[i].settleBlame(false)
	}
	if j.running > 0 {
		for _, a := range d.attempts {
			if a.task.job == j {
				receipt.Stop = append(receipt.Stop, a.Attempt)
			}
		}
		slices.SortFunc(receipt.Stop, byID)
	}
	return receipt
}

// requeue takes back a task whose attempt came to nothing.
func (d *Dispatcher) requeue(t *task) {
	if j := t.job; j.state == Active {
		j.retries = append(j.retries, t)
		j.count(t, +1)
	}
}

// count records that t has entered the queue (+1) or left it (-1).
func (j *job) count(t *task, change int) {
	j.queued += change
	j.pool.queued += change
	j.backlog += float64(change) * t.work
	j.pool.reorder(j)
}

// skipTaken drops from the front of a list the tasks that are planned or have started.
func skipTaken(tasks []*task) []*task {
	for len(tasks) > 0 && (tasks[0].booked || tasks[0].started) {
		tasks = tasks[1:]
	}
	return tasks
}
