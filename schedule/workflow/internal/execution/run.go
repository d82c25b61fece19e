// Package execution decides, while a workflow runs, which task starts where. It reads no clock and starts no goroutine.
//
// A run follows its plan for as long as tasks end when they were expected to. Otherwise it plans what is left again
// (replan.go, search.go). It learns how wrong the estimates are (estimates.go), and the larger the errors, the more a
// plan pays for its risk of delays (risk.go) and for the nodes' time (prices.go). A node that keeps failing is
// avoided for a while (health.go).
//
// A large workflow cannot afford a plan at each event, so in between it starts tasks greedily in the last plan's order
// (dispatch.go). Whichever way a start is chosen, the cluster (cluster.go) decides whether there is room for it.
package execution

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// Never is the wake time of a run that waits for nothing but reports.
const Never = math.MaxInt64

// A Config is what does not change during a run. Runs may share it.
type Config struct {
	// Model has every task as pending, and no pairs. Pair gives those.
	Model *model.Model
	Pair  model.PairFunc

	// IsMilestone reports whether a row takes no time on a node in the user's problem, though Pair gives it a little.
	IsMilestone func(row, node int) bool

	// MaxPairs is as for [model.Model.SetPairs].
	MaxPairs int

	// MaxFailures is how often a task may fail, and also how often its output may be lost.
	MaxFailures int

	// RetryDelay is the wait after a task's first failure. It doubles with each further one.
	RetryDelay int64

	// Effort scales the work of planning.
	Effort float64
}

// A Status says how far a task has got.
type Status int8

// The statuses. The last three are final, unless an output is lost.
const (
	Waiting Status = iota
	Running
	Finished
	Failed
	Skipped // since a task that it waits for has failed
)

// An Attempt is one start of a task.
type Attempt struct {
	Task, Row  int
	Node, Slot int
	Number     int // among the attempts of the task, from 1; 0 for one from before the run

	// Finish is what is expected for as long as the attempt runs.
	Start, Finish int64

	// Estimate is the attempt's work, and Fetch the time for its data, both as the problem gives them.
	Estimate, Fetch int64

	// keepsKind marks a milestone on a node with set-ups. It needs no set-up, and leaves its slot set up as it was.
	keepsKind bool

	// cause is the attempt that this one waited for last, as an index into Run.attempts, or model.None.
	cause int
}

// A task is the state of one task.
type task struct {
	status            Status
	unfinishedParents int
	attempt           int // the latest, as an index into Run.attempts, or model.None
	finishedBefore    int // the index of the first attempt, of any task, that started after this task finished
	failures, losses  int
	failedOn          []int // the nodes to avoid
	err               error // why it has failed
}

// A Run is a workflow under way. Its calls take times that never fall.
type Run struct {
	config Config
	model  *model.Model
	rng    *rand.Rand
	now    int64

	tasks      []task
	nodes      []int   // by task: the node of its latest attempt
	retryAt    []int64 // by task
	unresolved int     // the tasks that are waiting or running
	attempts   []Attempt
	running    []int // indices into attempts
	ready      []int // the waiting tasks whose parents have finished, in the order of the plan

	cluster   cluster
	errors    errorModel
	health    []health // by node
	successes int
	plan      plan
	wake      int64 // that the last call of Next returned
}

// New returns a run in which no task has started, and that has no plan yet.
func New(config Config, seed uint64) *Run {
	m := config.Model
	r := &Run{
		config:     config,
		model:      m,
		rng:        rand.New(rand.NewPCG(seed, 0)),
		now:        m.Now,
		tasks:      make([]task, len(m.Tasks)),
		nodes:      make([]int, len(m.Tasks)),
		retryAt:    make([]int64, len(m.Tasks)),
		unresolved: len(m.Tasks),
		cluster:    newCluster(m),
		errors:     errorModel{byNode: make([]moments, len(m.Nodes))},
		health:     make([]health, len(m.Nodes)),
		plan:       newPlan(len(m.Tasks), len(m.Nodes)),
		wake:       Never,
	}
	for i := range m.Tasks {
		r.tasks[i] = task{attempt: model.None, unfinishedParents: len(m.Tasks[i].Parents)}
		if r.isReady(i) {
			r.ready = append(r.ready, i)
		}
	}
	return r
}

// Restore enters a task that finished before the run. Call it before [Run.Adopt], in the order of the finishes.
func (r *Run) Restore(a Attempt) {
	a.keepsKind = r.keepsKind(a.Row, a.Node)
	a.cause = r.causeOf(&a)
	r.begin(a)
	r.end(a.Task)
	r.succeed(a.Task)
}

func (r *Run) keepsKind(row, j int) bool {
	return !r.model.Nodes[j].Setups.Empty() && r.config.IsMilestone(row, j)
}

// Done reports whether no task is waiting or running.
func (r *Run) Done() bool { return r.unresolved == 0 }

// Status returns how far a task has got, and the cause if it has failed.
func (r *Run) Status(task int) (Status, error) { return r.tasks[task].status, r.tasks[task].err }

// Latest returns the latest attempt of a task that has one.
func (r *Run) Latest(task int) Attempt { return r.attempts[r.tasks[task].attempt] }

// CriticalPath returns the tasks that have held up the last to finish, each of which waited for the one before it.
// A task that has had several such attempts is listed for the last.
func (r *Run) CriticalPath() []int {
	last := model.None
	for _, t := range r.tasks {
		if t.status == Finished && (last == model.None || r.attempts[t.attempt].Finish >= r.attempts[last].Finish) {
			last = t.attempt
		}
	}

	var path []int
	listed := make([]bool, len(r.tasks))
	for k := last; k != model.None; k = r.attempts[k].cause {
		if i := r.attempts[k].Task; !listed[i] && r.tasks[i].status == Finished {
			listed[i] = true
			path = append(path, i)
		}
	}
	slices.Reverse(path)
	return path
}

// causeOf returns what has held up an attempt that is about to begin: whichever was last of its parents, its own
// earlier attempt, and the attempts that left its slot and its resources. It returns model.None if the release was.
func (r *Run) causeOf(a *Attempt) int {
	t := &r.model.Tasks[a.Task]
	cause := model.None
	latest := min(t.Release, a.Start) - 1
	consider := func(k int, delay int64) {
		if k != model.None && r.attempts[k].Finish+delay > latest {
			cause = k
			latest = r.attempts[k].Finish + delay
		}
	}

	for _, e := range t.Parents {
		consider(r.tasks[e.Task].attempt, e.Lag)
	}
	consider(r.tasks[a.Task].attempt, 0)
	node := &r.cluster.nodes[a.Node]
	slot := node.slots[a.Slot]
	consider(slot.lastAttempt, r.model.Nodes[a.Node].Setups.Between(slot.Kind, t.Kind))

	demand := r.model.Demand(a.Row)
	for _, need := range demand.Own {
		consider(node.resources.heldUp(need), 0)
	}
	for _, need := range demand.Shared {
		consider(r.cluster.shared.heldUp(need), 0)
	}
	return cause
}

func (r *Run) isReady(i int) bool {
	return r.tasks[i].status == Waiting && r.tasks[i].unfinishedParents == 0
}

// change changes a task's status or its count of parents, and keeps the list of ready tasks up to date.
func (r *Run) change(i int, status Status, moreUnfinishedParents int) {
	t := &r.tasks[i]
	wasReady := r.isReady(i)
	if t.status <= Running {
		r.unresolved--
	}
	t.status = status
	t.unfinishedParents += moreUnfinishedParents
	if t.status <= Running {
		r.unresolved++
	}
	if wasReady == r.isReady(i) {
		return
	}

	at, _ := slices.BinarySearchFunc(r.ready, i, r.plan.compare)
	if wasReady {
		r.ready = slices.Delete(r.ready, at, at+1)
	} else {
		r.ready = slices.Insert(r.ready, at, i)
	}
}

// begin enters an attempt as running.
func (r *Run) begin(a Attempt) {
	r.change(a.Task, Running, 0)
	r.tasks[a.Task].attempt = len(r.attempts)
	r.nodes[a.Task] = a.Node
	r.running = append(r.running, len(r.attempts))
	r.attempts = append(r.attempts, a)
	r.cluster.take(&a)
}

// end frees what the attempt of a running task holds, as of the attempt's Finish. The caller sets the task's status.
func (r *Run) end(i int) {
	k := r.tasks[i].attempt
	at := slices.Index(r.running, k)
	r.running = slices.Delete(r.running, at, at+1)
	r.cluster.release(&r.attempts[k], k)
}
