package workflow_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/schedule/workflow"
)

// A witness sees every job of a run start and end, and checks the documented rules in the plainest way. It shares no
// code with the package.
type witness struct {
	oracle
	t *testing.T

	maxFailures int
	retryDelay  time.Duration

	running  map[int]booking // by task
	finished map[int]booking // the last success of each task
	lastIn   map[[2]int]booking
	attempts map[int]int
	failures map[int]int
	retryAt  map[int]time.Duration
	lost     map[int]bool // nodes
	missed   map[int]bool // tasks whose output a job has missed
	spent    map[string]int64
}

func newWitness(t *testing.T, p workflow.Problem, options workflow.RunOptions) *witness {
	t.Helper()
	w := &witness{
		oracle: newOracle(p), t: t, maxFailures: options.MaxFailures, retryDelay: *options.RetryDelay,
		running: map[int]booking{}, finished: map[int]booking{}, lastIn: map[[2]int]booking{},
		attempts: map[int]int{}, failures: map[int]int{}, retryAt: map[int]time.Duration{},
		lost: map[int]bool{}, missed: map[int]bool{}, spent: map[string]int64{},
	}
	for i, task := range p.Tasks {
		if a := task.Begun; a != nil && a.Finish != nil && *a.Finish <= p.Now {
			node := max(slices.IndexFunc(p.Nodes, func(n workflow.Node) bool { return n.Name == a.Node }), 0)
			b := booking{task: i, node: node, slot: a.Slot, mode: a.Mode, start: a.Start, finish: *a.Finish}
			if len(p.Nodes) == 0 {
				b.slot = -1
			}
			w.finished[i] = b
			w.spend(b)
			w.leave(b)
		}
	}
	return w
}

// leave notes the kind that a booking leaves its slot set up for.
func (w *witness) leave(b booking) {
	slot := [2]int{b.node, b.slot}
	estimate, _ := w.time(b)
	if len(w.Nodes) > 0 && estimate > 0 && b.finish >= w.lastIn[slot].finish {
		w.lastIn[slot] = b
	}
}

func (w *witness) spend(b booking) {
	for budget := range w.Budgets {
		w.spent[budget] += w.demand(b)[budget]
	}
}

// started checks a job that starts, and returns its estimate.
func (w *witness) started(now time.Duration, job workflow.Job) time.Duration {
	b := booking{task: job.Task, node: max(job.Node, 0), slot: job.Slot, mode: job.Mode, start: now}
	require.Empty(w.t, w.objection(b), "%+v at %v", job, now)
	w.attempts[job.Task]++
	require.Equal(w.t, w.attempts[job.Task], job.Attempt)

	w.running[job.Task] = b
	w.spend(b)
	for budget, amount := range w.Budgets {
		require.LessOrEqual(w.t, w.spent[budget], amount, budget)
	}
	estimate, _ := w.time(b)
	return estimate
}

// objection returns why a job must not start, or "".
func (w *witness) objection(b booking) string {
	task := w.Tasks[b.task]
	_, isRunning := w.running[b.task]
	_, hasFinished := w.finished[b.task]
	estimate, fits := w.time(b)
	switch {
	case isRunning || (hasFinished && !w.missed[b.task]):
		return "it is running or has finished"
	case !fits || w.lost[b.node] || b.slot >= max(w.nodes[b.node].Slots, 1):
		return "it cannot run there"
	case w.failures[b.task] >= w.maxFailures:
		return "it has failed too often"
	case b.start < max(task.Release, w.Now, w.retryAt[b.task]):
		return "it is too early"
	case w.finish(b, max(estimate, 1)) == workflow.Never:
		return "it does not fit its shift"
	}

	for _, d := range task.After {
		parent, done := w.finished[w.index[d.Task]]
		if _, again := w.running[w.index[d.Task]]; !done || again || b.start < parent.finish+d.Lag {
			return "its parent has not ended"
		}
	}
	before, used := w.lastIn[[2]int{b.node, b.slot}]
	switch {
	case estimate == 0: // a milestone has no part in set-ups
	case used && b.start < before.finish+w.setup(before, b):
		return "the set-up is not done"
	case !used && w.Now == 0 && b.start < w.firstSetup(b):
		return "the first set-up is not done"
	}
	return w.shortage(b)
}

func (w *witness) shortage(b booking) string {
	for _, other := range w.running {
		if len(w.Nodes) > 0 && other.node == b.node && other.slot == b.slot {
			return "the slot is taken"
		}
	}
	for resource, used := range w.demand(b) {
		_, isBudget := w.Budgets[resource]
		capacity, isShared := w.Shared[resource]
		for _, other := range w.running {
			if isShared || other.node == b.node {
				used += w.demand(other)[resource]
			}
		}
		if !isBudget && used > capacity+w.nodes[b.node].Capacity[resource] {
			return resource + " is overdrawn"
		}
	}
	return ""
}

func (w *witness) ended(now time.Duration, job workflow.Job, err error) {
	b := w.running[job.Task]
	b.finish = now
	delete(w.running, job.Task)
	w.leave(b)

	lostOutput, missesInput := errors.AsType[*workflow.LostOutputError](err)
	switch {
	case err == nil:
		w.finished[job.Task] = b
	case errors.Is(err, workflow.ErrPermanent):
		w.failures[job.Task] = w.maxFailures
	case missesInput:
		w.missed[w.index[lostOutput.Task]] = true
	case errors.Is(err, errFlaky) && !w.lost[b.node]:
		w.retryAt[job.Task] = now + w.retryDelay<<w.failures[job.Task]
		w.failures[job.Task]++
	}
}

// checkResult checks what a run returns against what the witness has seen. A run that is whole has not been cancelled.
func (w *witness) checkResult(plan workflow.Plan, err error, whole bool) {
	t := w.t
	require.Empty(t, w.running)
	failure, _ := errors.AsType[*workflow.RunError](err)
	if failure == nil {
		failure = &workflow.RunError{}
	}
	if whole {
		given := slices.Concat(slices.Collect(maps.Keys(failure.Failed)), failure.Skipped)
		require.ElementsMatch(t, given, plan.Unplaced)
		require.Equal(t, len(given) == 0, err == nil, "%v", err)
	}

	var makespan time.Duration
	for i, b := range bookings(plan) {
		seen, finished := w.finished[i]
		if slices.Contains(plan.Unplaced, i) {
			require.True(t, !finished || w.missed[i], "task %d has finished", i)
			require.Equal(t, booking{task: i, slot: -1}, b)
			continue
		}
		require.Equal(t, seen, b)
		makespan = max(makespan, b.finish)
		due := w.Tasks[i].Due
		require.Equal(t, (due != nil && b.finish > *due) || w.missesDeadline(b), slices.Contains(plan.Late, i))
	}
	require.Equal(t, makespan, plan.Makespan)
	if path := plan.CriticalPath; makespan > 0 {
		require.Equal(t, makespan, plan.Finish[path[len(path)-1]])
	}

	givenUp := func(d workflow.Dependency) bool { return slices.Contains(plan.Unplaced, w.index[d.Task]) }
	for _, i := range failure.Skipped {
		require.True(t, slices.ContainsFunc(w.Tasks[i].After, givenUp), "task %d is skipped for no reason", i)
	}
	for i, cause := range failure.Failed {
		require.True(t, w.mayGiveUp(i, makespan), "task %d is given up for no reason: %v", i, cause)
	}
}

// mayGiveUp reports whether a task has failed too often, or has in each mode too little budget or no lasting node.
func (w *witness) mayGiveUp(i int, end time.Duration) bool {
	if w.failures[i] >= w.maxFailures || w.missed[i] {
		return true
	}
	return !slices.ContainsFunc(w.options(i), func(b booking) bool {
		for budget, amount := range w.Budgets {
			if w.spent[budget]+w.demand(b)[budget] > amount {
				return false
			}
		}
		closes := func(period workflow.Period) bool { return period.End == workflow.Never }
		b.start = end
		return !w.lost[b.node] && !slices.ContainsFunc(w.periods(b), closes)
	})
}

var errFlaky = errors.New("flaky")

// A fate draws how the jobs of a run end. A job's end depends on nothing but the seed and the job.
type fate struct {
	seed    uint64
	problem workflow.Problem
}

// Of every four histories, the first has only wrong times, and each further one has more kinds of trouble.
func (f fate) draw(job workflow.Job, estimate time.Duration) (time.Duration, error) {
	rng := rand.New(rand.NewPCG(f.seed, uint64(job.Task*1000+job.Attempt)))
	factor := []float64{1, 0.1, 5}[f.seed%3] * (0.5 + rng.Float64())
	if rng.IntN(15) == 0 {
		factor *= 10
	}
	took := time.Duration(factor*float64(estimate)) + time.Microsecond + time.Duration(rng.IntN(1000))

	after := f.problem.Tasks[job.Task].After
	switch trouble, lot := f.seed%4, rng.IntN(200); {
	case trouble >= 1 && lot < 30:
		return took, fmt.Errorf("job: %w", errFlaky)
	case trouble >= 2 && lot < 45 && len(after) > 0:
		return took, fmt.Errorf("job: %w", &workflow.LostOutputError{Task: after[rng.IntN(len(after))].Task})
	case trouble >= 2 && lot >= 197 && job.Node >= 0:
		return took, fmt.Errorf("job: %w", workflow.ErrNodeLost)
	case trouble >= 3 && lot >= 190:
		return took, fmt.Errorf("job: %w", workflow.ErrPermanent)
	}
	return took, nil
}

// troubledProblem returns a random problem and options for running it. Some have limits that a run is bound to miss,
// some are resumed, and some have too little effort to plan at each event.
func troubledProblem(t *testing.T, seed uint64) (workflow.Problem, workflow.RunOptions) {
	t.Helper()
	rng := rand.New(rand.NewPCG(seed, 18))
	p := generate(seed, 1+rng.IntN(50), 1+rng.IntN(5), 1+rng.IntN(30), someFeatures(rng.Uint64N(1000)))
	plan := solve(t, p, 1)
	if rng.IntN(3) == 0 {
		p = withLimits(seed, p, plan, time.Duration(rng.IntN(20)-5)*time.Second)
	}
	if rng.IntN(5) == 0 {
		p = advance(seed, p, plan, plan.Makespan/3)
		for i := range p.Tasks {
			if a := p.Tasks[i].Begun; a != nil && a.Finish != nil && *a.Finish > p.Now {
				a.Finish = nil
			}
		}
	}

	options := workflow.RunOptions{
		MaxFailures: 1 + rng.IntN(4),
		RetryDelay:  new(time.Duration(rng.IntN(3)) * time.Second),
		Effort:      []float64{0.0001, 0.002, 0.05}[rng.IntN(3)],
	}
	options.Search.Evaluations = 50
	options.Search.Seed = seed
	return p, options
}
