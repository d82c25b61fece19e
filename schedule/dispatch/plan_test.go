package dispatch

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/hybrid"
	"github.com/metasched/metasched/schedule"
)

type solverFunc func(context.Context, metasched.Problem, metasched.Options) (metasched.Result, error)

func (f solverFunc) Solve(ctx context.Context, p metasched.Problem, o metasched.Options) (metasched.Result, error) {
	return f(ctx, p, o)
}

// awkward takes 7 s on two equal nodes if the longest task always goes first, and 6 s
// at best.
func awkward(name string) Job {
	j := Job{Name: name}
	for _, seconds := range []time.Duration{3, 3, 2, 2, 2} {
		j.Tasks = append(j.Tasks, Task{Duration: seconds * time.Second})
	}
	return j
}

// play runs all that is queued on nodes a and b, in whole seconds, and returns how many it took.
func (r *rig) play(j Job) (seconds int) {
	due := map[int][]Attempt{}
	for ; ; seconds++ {
		for _, running := range due[seconds] {
			if r.succeed(running).Ended {
				return seconds
			}
		}
		for _, node := range []string{"a", "b"} {
			if running, ok := r.try(node); ok {
				at := seconds + int(j.Tasks[running.Task].Duration/time.Second)
				due[at] = append(due[at], running)
			}
		}
		r.pass(time.Second)
	}
}

func TestPlanFindsWhatPullsAloneMiss(t *testing.T) {
	r := newRig(t, Settings{}, a, b)
	r.submit(awkward("j"))
	assert.Equal(t, 7, r.play(awkward("j")))

	r = newRig(t, Settings{}, a, b)
	r.submit(awkward("j"))
	assert.Equal(t, 5, r.plan())
	assert.Zero(t, r.plan(), "a job is planned once")
	assert.Equal(t, 6, r.play(awkward("j")))
}

func TestPlanKeepsToValidNodesAndToTheBatch(t *testing.T) {
	r := newRig(t, Settings{Batch: 10}, fast, slow)
	r.submit(uniform("first", 4, time.Second))
	r.submit(uniform("beyond", 7, time.Second))
	assert.Equal(t, 4, r.plan())
	assert.Equal(t, 4, r.status("fast").Planned)
	r.pull("fast")
	assert.Equal(t, 7, r.plan())
}

func TestNodeTakesWorkPlannedForASlowerOne(t *testing.T) {
	r := newRig(t, Settings{}, slow)
	r.submit(uniform("j", 3, time.Second))
	require.Equal(t, 3, r.plan())
	r.pull("slow")
	require.NoError(t, r.Join(r.clock, fast))
	r.pull("fast")
	assert.Equal(t, 1, r.status("slow").Planned)
}

func TestPlanOutlivesItsNode(t *testing.T) {
	r := newRig(t, Settings{}, a, b)
	r.submit(uniform("j", 4, time.Second))
	require.Equal(t, 4, r.plan())
	require.NoError(t, r.Drain(r.clock, "a"))
	r.idle("a")
	for range 4 {
		r.run("b", time.Second)
	}
	assert.Empty(t, r.Snapshot().Jobs)
}

// The solver calls the dispatcher, which would deadlock if the lock were held.
func TestWorldMayChangeWhileSolving(t *testing.T) {
	var r *rig
	var budgets []int64
	r = newRig(t, Settings{Evaluations: 77, Solver: solverFunc(func(ctx context.Context, p metasched.Problem, o metasched.Options) (metasched.Result, error) {
		if budgets = append(budgets, o.Evaluations); len(budgets) == 1 {
			assert.Zero(t, r.plan())
			assert.Equal(t, "j", r.pull("a").Job)
			_, err := r.Cancel(r.clock, "k")
			require.NoError(t, err)
		}
		return hybrid.MAG{}.Solve(ctx, p, o)
	})}, a, b)
	r.submit(awkward("j"))
	r.submit(awkward("k"))
	assert.Equal(t, 4, r.plan())
	assert.Equal(t, int64(77), budgets[0])
}

func TestPlanSurvivesItsSolver(t *testing.T) {
	broken := errors.New("broken")
	var fault func() error
	r := newRig(t, Settings{Solver: solverFunc(func(context.Context, metasched.Problem, metasched.Options) (metasched.Result, error) {
		return metasched.Result{}, fault()
	})}, a, b)
	r.submit(awkward("j"))

	fault = func() error { panic(broken) }
	assert.Panics(t, func() { r.plan() })

	fault = func() error { return broken }
	planned, err := r.Plan(t.Context(), r.clock)
	require.ErrorIs(t, err, broken)
	assert.Equal(t, 5, planned, "the heuristics' plan is kept")
	assert.Equal(t, 7, r.play(awkward("j")))
}

func TestPlanStopsWithItsContext(t *testing.T) {
	r := newRig(t, Settings{}, a, b)
	r.submit(awkward("j"))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := r.Plan(ctx, r.clock)
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, 7, r.play(awkward("j")))
}

func TestPlansForOthersDoNotIdleANode(t *testing.T) {
	r := newRig(t, Settings{}, Node{Name: "a", Slots: 100})
	for i := range 50 {
		r.submit(uniform(fmt.Sprint(i), 2, time.Second))
	}
	require.Equal(t, 2*plannedJobs, r.plan())
	require.NoError(t, r.Join(r.clock, b))
	r.pull("b")
}

func TestALargeBatchOnALargePoolIsPlannedWhole(t *testing.T) {
	r := newRig(t, Settings{Batch: 300, Evaluations: 1}, nodes(mostCandidates+500, Node{Name: "n", Hardware: Hardware{Bandwidth: 1}})...)
	j := uniform("j", 2*mostTasks+1, 0)
	for i := range j.Tasks {
		j.Tasks[i] = Task{Duration: time.Duration(100+i) * time.Second, Input: schedule.Data{Size: 1e6, Nodes: []string{fmt.Sprint("n", mostCandidates+i)}}}
	}
	r.submit(j)
	require.Equal(t, len(j.Tasks), r.plan())
	for i, task := range j.Tasks {
		require.Equal(t, i, r.pull(task.Input.Nodes[0]).Task)
	}
}
