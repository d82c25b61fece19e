package dispatch

import (
	"cmp"
	"slices"
	"time"

	"github.com/metasched/metasched/schedule/dispatch/internal/fittree"
	"github.com/metasched/metasched/schedule/dispatch/internal/health"
	"github.com/metasched/metasched/schedule/dispatch/internal/predict"
	"github.com/metasched/metasched/schedule/dispatch/internal/resource"
)

type job struct {
	// These never change.
	name     string
	serial   uint64
	priority int
	weights  Hardware
	gang     bool
	guessed  bool            // whether any task has a Duration
	demand   resource.Vector // a slot, and then Demand
	kind     *kind
	pool     *pool
	tenant   *tenant
	tasks    []task // longest first

	state    State
	parents  int // that have yet to succeed
	children []*job
	workflow *workflow // nil unless it is linked to other jobs
	readyAt  float64   // when its last parent succeeded

	// Each task of an active job is counted in one of these. A delayed one waits for the time of its retry.
	queued, delayed, running, succeeded int

	backlog  float64    // the work of the queued tasks
	attempts []*attempt // in no order
	copies   int        // the speculative ones among them
	scale    predict.Scale

	// Tasks that have never started are found from fresh on, and in local under each node that
	// holds their input. Both pass over the tasks that have since been taken.
	fresh   int
	local   map[string][]*task
	planned []booking // by predicted finish
	retries []*task   // the queued tasks that have started before

	failedRuns  map[uint64]int // of a gang, by the serial of each node that took part
	firstFailed uint64         // the serial of the first node that failed it, or 0
	failsWidely bool           // whether another has too

	probation probation

	refused   bool // whether a node was found invalid since a task last started
	refusedAt float64

	position position
	standing standing
	idleRoom idleRoom
}

type task struct {
	// These never change, so a plan reads them without the lock.
	job         *job
	index       int
	work, bytes float64
	holders     []string
	payload     string

	booked, started bool
	attempts        []*attempt // that may yet finish it: one, or that and its copy
	failures        []failure
	excused         int     // failures that do not count
	losses          int     // that count
	firstSetback    float64 // the time of the first failure or loss
	preemptions     int
	lostOn          []uint64              // the serial of the node of each loss
	readyAt         float64               // of its latest retry
	delay           *fittree.Entry[*task] // among the delayed tasks, or nil
}

type failure struct {
	node   *node
	record health.Failure
}

func (t *task) failedOn(n *node) bool {
	return slices.ContainsFunc(t.failures, func(f failure) bool { return f.node == n })
}

// taken reports whether a task has started, or is left to the node of its plan.
func (t *task) taken() bool { return t.started || t.booked && !t.job.alike() }

// waitingSince returns when a queued task became ready to start.
func (t *task) waitingSince() float64 {
	if t.started {
		return t.readyAt
	}
	return t.job.readyAt
}

func newDemand(pool string, amounts map[string]int64) resource.Vector {
	demand := make(resource.Vector, 1, 1+len(amounts))
	demand[0] = resource.Amount{ID: resource.Slots(pool), Value: 1}
	return demand.With(amounts)
}

func newJob(spec *Job) *job {
	j := &job{
		name:     spec.Name,
		priority: spec.Priority,
		weights:  spec.Weights,
		gang:     spec.Gang,
		demand:   newDemand(spec.Pool, spec.Demand),
		tasks:    make([]task, len(spec.Tasks)),
		state:    Active,
		queued:   len(spec.Tasks),
	}
	for i, given := range spec.Tasks {
		t := &j.tasks[i]
		*t = task{index: i, work: cmp.Or(given.Duration, time.Second).Seconds(), payload: given.Payload}
		if given.Input.Size > 0 {
			t.bytes = float64(given.Input.Size)
			t.holders = slices.Clone(given.Input.Nodes)
		}
		j.backlog += t.work
		j.guessed = j.guessed || given.Duration > 0
	}
	// A long task that starts last would hold up the whole job.
	slices.SortFunc(j.tasks, func(a, b task) int { return cmp.Or(cmp.Compare(b.work, a.work), a.index-b.index) })
	j.indexTasks()
	return j
}

func (j *job) indexTasks() {
	for i := range j.tasks {
		t := &j.tasks[i]
		t.job = j
		if j.local == nil && len(t.holders) > 0 {
			j.local = map[string][]*task{}
		}
		for _, name := range t.holders {
			j.local[name] = append(j.local[name], t)
		}
	}
}

// alike reports whether the tasks are of about one length. Single pulls then pack them as well as a plan does, and
// know more by then, so a plan only says which of its local tasks a node takes.
func (j *job) alike() bool { return j.tasks[0].work <= 1.1*j.tasks[len(j.tasks)-1].work }

// waiting reports whether the job has tasks that could start. A gang starts again only once all of it can.
func (j *job) waiting() bool {
	return j.queued > 0 && j.parents == 0 && (!j.gang || j.running+j.delayed == 0)
}

func (j *job) onlyRetries() bool { return j.queued == len(j.retries) }

// waitingSince returns when the task that has waited longest became ready, of a job that is waiting.
func (j *job) waitingSince() float64 {
	if j.onlyRetries() {
		return j.retries[0].readyAt
	}
	return j.readyAt
}

// together returns how many tasks have to start at once.
func (j *job) together() int {
	if j.gang {
		return j.queued
	}
	return 1
}

// workQueued predicts the seconds that the queued tasks take on the best hardware.
func (j *job) workQueued() float64 { return j.backlog * j.kind.Pace }

// localTo returns the longest task that is not taken and whose input n holds, or nil.
func (j *job) localTo(n *node) *task {
	local := j.local[n.spec.Name]
	if len(local) > 0 && local[0].taken() {
		for len(local) > 0 && local[0].taken() {
			local = local[1:]
		}
		j.local[n.spec.Name] = local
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

// freshFor returns the longest task that is not taken, or nil. Tasks whose input n holds come first.
func (j *job) freshFor(n *node) *task {
	if t := j.localTo(n); t != nil {
		return t
	}
	return j.longestFresh()
}

// longestQueued returns the longest task that is queued, or one that is longer.
func (j *job) longestQueued() *task {
	if len(j.retries) == 0 && len(j.planned) == 0 {
		return j.longestFresh()
	}
	return &j.tasks[0]
}

// next returns one of the queued tasks.
func (j *job) next() *task {
	switch {
	case len(j.retries) > 0:
		return j.retries[0]
	case len(j.planned) > 0:
		return j.planned[0].task
	}
	return j.longestFresh()
}
