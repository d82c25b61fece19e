package dispatch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/schedule"
	"github.com/metasched/metasched/schedule/dispatch/internal/health"
	"github.com/metasched/metasched/schedule/dispatch/internal/predict"
	"github.com/metasched/metasched/schedule/dispatch/internal/resource"
)

// A Job is a set of independent tasks of one kind. It succeeds when all of them
// have. For work in stages, make each stage a job that comes After the one before.
type Job struct {
	_ [0]func()

	// Name is unique among the active jobs, and not empty.
	Name string

	// Kind is the type of work. Run times are learnt per node and kind, so jobs that
	// run the same code should share one. "" is a kind too.
	Kind string

	// Pool names the slots, of [Node.Pools], that the tasks run in. "" means [Node.Slots].
	Pool string

	// Tenant is whose share of the cluster the job uses; see [Tenant]. "" is a tenant too.
	Tenant string

	// Priority puts the job ahead of all of its tenant's with a lower one, in any pool. Among equals,
	// the job with the least work queued goes first. 0 is an ordinary priority. So that none starves, lower
	// priorities still get up to a tenth of the slots, unless you call [Dispatcher.Preempt].
	Priority int

	// After names the jobs that have to succeed first. If one fails or is canceled, this one
	// is Skipped. Each is active, or ended within four times [Settings.HalfLife] and is
	// among the last 100,000 that did.
	After []string

	// Gang makes the tasks start all together or not at all: they get their slots at one moment, and each
	// node learns of its own at its next pull. If one fails or is lost, the others are stopped, and
	// those that have not succeeded start together again.
	Gang bool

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
	if err := cmp.Or(j.checkTasks(), resource.Check("Demand", j.Demand), j.Weights.Validate()); err != nil {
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
	jobState
	demand resource.Vector // a slot, and then Demand
	kind   *kind
	pool   *pool
	tenant *tenant

	tasks    []task // longest first
	queued   int
	attempts []*attempt // in no order
	copies   int        // the speculative ones among them
	children []*job

	// Tasks that have never started are found from fresh on, and in local under each node that
	// holds their input. Both pass over those that have since been taken.
	fresh   int
	local   map[string][]*task
	planned []booking // by predicted finish
	retries []*task

	place place
	seats gangSeats
}

type jobState struct {
	Name     string
	Serial   uint64
	Priority int
	Weights  aco.Resources
	Gang     bool
	Guessed  bool // whether any task has a Duration

	State              State
	Parents            int     // that have yet to succeed
	Running, Succeeded int     // tasks
	Backlog            float64 // the work of the queued tasks
	Scale              predict.Scale

	// Its place in the queue: its predicted backlog, its turn by arrival, and whether it has been passed too often.
	Rank    float64
	Ticket  uint64
	Overdue bool
	Jumps   bool // whether that makes its next start pass a higher priority

	// Spoilt counts, by serial, the runs of the gang on each node that a failure has ended.
	Spoilt map[uint64]int

	Refused   bool // whether a node was found invalid since a task last started
	RefusedAt float64
}

type task struct {
	taskState
	job      *job
	attempts []*attempt // that may yet finish it: one, or that and its copy
	failures []failure
}

type taskState struct {
	// These never change, so a plan reads them without the lock.
	Index       int
	Work, Bytes float64
	Holders     []string

	Booked, Started  bool
	Losses           int
	FailedAt, LostAt float64
}

type failure struct {
	node   *node
	record health.Failure
}

func (t *task) failedOn(n *node) bool {
	return slices.ContainsFunc(t.failures, func(f failure) bool { return f.node == n })
}

// taken reports whether a task has started, or is left to the node of its plan.
func (t *task) taken() bool { return t.Started || t.Booked && !t.job.alike() }

// alike reports whether the tasks are of about one length. Single pulls then pack them as well as a plan does, and know more by
// then, so a plan only says which of its local tasks a node takes.
func (j *job) alike() bool { return j.tasks[0].Work <= 1.1*j.tasks[len(j.tasks)-1].Work }

func newDemand(pool string, amounts map[string]int64) resource.Vector {
	return append(make(resource.Vector, 0, 1+len(amounts)), resource.Amount{ID: resource.Slots(pool), Value: 1}).With(amounts)
}

func newJob(spec *Job) *job {
	j := &job{
		jobState: jobState{Name: spec.Name, Priority: spec.Priority, Weights: spec.Weights, Gang: spec.Gang, State: Active},
		demand:   newDemand(spec.Pool, spec.Demand), tasks: make([]task, len(spec.Tasks)), queued: len(spec.Tasks),
	}
	for i, t := range spec.Tasks {
		j.tasks[i].Index, j.tasks[i].Work = i, cmp.Or(t.Duration, time.Second).Seconds()
		if t.Input.Size > 0 {
			j.tasks[i].Bytes, j.tasks[i].Holders = float64(t.Input.Size), slices.Clone(t.Input.Nodes)
		}
		j.Backlog, j.Guessed = j.Backlog+j.tasks[i].Work, j.Guessed || t.Duration > 0
	}
	// A long task that starts last would hold up the whole job.
	slices.SortFunc(j.tasks, func(a, b task) int { return cmp.Or(cmp.Compare(b.Work, a.Work), a.Index-b.Index) })
	j.indexTasks()
	return j
}

func (j *job) indexTasks() {
	for i := range j.tasks {
		t := &j.tasks[i]
		if t.job = j; j.local == nil && len(t.Holders) > 0 {
			j.local = map[string][]*task{}
		}
		for _, name := range t.Holders {
			j.local[name] = append(j.local[name], t)
		}
	}
}

// waiting reports whether the job has tasks that could start. A gang starts again only once all of it has stopped.
func (j *job) waiting() bool { return j.queued > 0 && j.Parents == 0 && (!j.Gang || j.Running == 0) }

func (j *job) onlyRetries() bool { return j.queued == len(j.retries) }

// together returns how many tasks have to start at once.
func (j *job) together() int {
	if j.Gang {
		return j.queued
	}
	return 1
}

// localTo returns the longest task that is not taken and whose input n holds, or nil.
func (j *job) localTo(n *node) *task {
	local := j.local[n.Spec.Name]
	if len(local) > 0 && local[0].taken() {
		for len(local) > 0 && local[0].taken() {
			local = local[1:]
		}
		j.local[n.Spec.Name] = local
	}
	if len(local) == 0 {
		return nil
	}
	return local[0]
}

// longestFresh returns the longest task that is not taken, or nil.
func (j *job) longestFresh() *task {
	for ; j.fresh < len(j.tasks); j.fresh++ {
		if t := &j.tasks[j.fresh]; !t.taken() {
			return t
		}
	}
	return nil
}

// longestQueued returns the longest task that is queued, or one that is longer.
func (j *job) longestQueued() *task {
	if len(j.retries) == 0 && len(j.planned) == 0 {
		return j.longestFresh()
	}
	return &j.tasks[0]
}

// next returns a task that stands for those that are queued.
func (j *job) next() *task {
	switch {
	case len(j.retries) > 0:
		return j.retries[0]
	case len(j.planned) > 0:
		return j.planned[0].task
	}
	return j.longestFresh()
}
