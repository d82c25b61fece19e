package workflow_test

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/workflow"
)

func newRunner(tb testing.TB, p workflow.Problem, options workflow.RunOptions) *workflow.Runner {
	tb.Helper()
	runner, err := workflow.NewRunner(tb.Context(), p, options)
	require.NoError(tb, err)
	return runner
}

// An event is the end of a job.
type event struct {
	at  time.Duration
	job workflow.Job
	err error
}

// drive runs a runner to its end. It asks how each job that starts will end, and tells of each that does.
func drive(
	tb testing.TB, runner *workflow.Runner, now time.Duration,
	start func(time.Duration, workflow.Job) (time.Duration, error), end func(event),
) {
	tb.Helper()
	var events []event
	for steps := 0; !runner.Done(); steps++ {
		require.Less(tb, steps, 1_000_000)
		jobs, wake := runner.Next(now)
		for _, job := range jobs {
			took, err := start(now, job)
			e := event{at: now + took, job: job, err: err}
			at, _ := slices.BinarySearchFunc(events, e, func(a, b event) int { return cmp.Compare(a.at, b.at) })
			events = slices.Insert(events, at, e)
		}
		require.True(tb, runner.Done() || len(events) > 0 || wake != workflow.Never, "the run is stuck")
		require.Greater(tb, wake, now)

		now = wake
		if len(events) > 0 {
			now = min(now, events[0].at)
		}
		for ; len(events) > 0 && events[0].at == now; events = events[1:] {
			require.NoError(tb, runner.Report(now, events[0].job, events[0].err))
			end(events[0])
		}
	}
	require.Empty(tb, events)
}

// runWith runs a problem in which each job takes its estimate times a factor, and succeeds.
func runWith(tb testing.TB, p workflow.Problem, o workflow.RunOptions, factor func(int) float64) workflow.Plan {
	tb.Helper()
	plain := newOracle(p)
	runner := newRunner(tb, p, o)
	drive(tb, runner, p.Now, func(now time.Duration, job workflow.Job) (time.Duration, error) {
		b := booking{task: job.Task, node: max(job.Node, 0), mode: job.Mode, start: now}
		estimate, _ := plain.time(b)
		work := time.Duration(factor(job.Task) * float64(estimate))
		if p.Tasks[job.Task].Pausable {
			return plain.finish(b, work) - now, nil
		}
		return work, nil
	}, func(event) {})
	plan, err := runner.Result()
	require.NoError(tb, err)
	return plan
}

func exactly(int) float64 { return 1 }

func TestRandomHistoriesKeepEveryRule(t *testing.T) {
	var failed, whole, reruns int
	for seed := range uint64(5 * *problems) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			p, options := troubledProblem(t, seed)
			runner, err := workflow.NewRunner(t.Context(), p, options)
			if overspent, ok := errors.AsType[*workflow.InfeasibleError](err); ok {
				require.NotEmpty(t, overspent.Budgets)
				return
			}
			require.NoError(t, err)

			w := newWitness(t, p, options)
			drive(t, runner, p.Now, func(now time.Duration, job workflow.Job) (time.Duration, error) {
				return fate{seed, p}.draw(job, w.started(now, job))
			}, func(e event) {
				w.lost[e.job.Node] = w.lost[e.job.Node] || errors.Is(e.err, workflow.ErrNodeLost)
				w.ended(e.at, e.job, e.err)
			})
			plan, err := runner.Result()
			w.checkResult(plan, err, true)

			reruns += len(w.missed)
			if err != nil {
				failed++
			} else {
				whole++
			}
		})
	}
	assert.Greater(t, min(failed, whole, reruns), *problems, "the histories are varied")
}

func TestWithExactTimesARunIsAPlanAndNoWorseThanTheFirst(t *testing.T) {
	for seed := range uint64(*problems / 2) {
		p := generate(seed, 40, 1+int(seed%4), 15, someFeatures(seed)&^(transfers|milestones|restrictions|modes|risks))
		options := workflow.RunOptions{Search: metasched.Options{Evaluations: 100}, Effort: 0.1}
		happened := runWith(t, p, options, exactly)
		plan, err := workflow.EvaluatePlan(t.Context(), p, happened)
		require.NoError(t, err)
		audit(t, p, plan)
		require.LessOrEqual(t, plan.Objective, solve(t, p, 100).Objective*(1+1e-9), "seed %d", seed)
	}
}

func TestAMilestoneDoesNotSpareASetup(t *testing.T) {
	const s = time.Second
	p := workflow.Problem{
		Nodes: []workflow.Node{{Name: "booth", Setups: []workflow.Setup{{From: "red", To: "white", Duration: 60 * s}}}},
		Tasks: []workflow.Task{
			{Name: "red", Kind: "red", Duration: s},
			{Name: "approved", After: []workflow.Dependency{{Task: "red"}}},
			{Name: "white", Kind: "white", Duration: s, After: []workflow.Dependency{{Task: "approved"}}},
		},
	}
	assert.Equal(t, 61*s, runWith(t, p, workflow.RunOptions{}, exactly).Start[2])

	p.Now = 3 * s
	p.Tasks[0].Begun = &workflow.Attempt{Node: "booth", Finish: new(s)}
	p.Tasks[1].Begun = &workflow.Attempt{Node: "booth", Start: 2 * s, Finish: new(2 * s)}
	assert.Equal(t, 61*s, runWith(t, p, workflow.RunOptions{}, exactly).Start[2])
}

// noisy returns log-normal factors with a mean of about 1, of which one in 20 is four times as large.
func noisy(seed uint64, tasks int) func(int) float64 {
	rng := rand.New(rand.NewPCG(seed, 19))
	factors := make([]float64, tasks)
	for i := range factors {
		factors[i] = math.Exp(0.3*rng.NormFloat64() - 0.045)
		if rng.IntN(20) == 0 {
			factors[i] *= 4
		}
	}
	return func(i int) float64 { return factors[i] }
}

func TestALargeRunKeepsItsNodesBusyBetweenPlans(t *testing.T) {
	const tasks = 1500
	p := generate(1, tasks, 10, 300, 0)
	factor := noisy(1, tasks)
	plan := runWith(t, p, workflow.RunOptions{Search: metasched.Options{Evaluations: 1}, Effort: 0.005}, factor)

	var work, speed float64
	for i, task := range p.Tasks {
		work += factor(i) * task.Duration.Seconds()
	}
	for _, n := range p.Nodes {
		speed += n.Speed
	}
	assert.Less(t, plan.Makespan.Seconds(), 1.05*work/speed)
}

func twoNodes(tasks ...workflow.Task) workflow.Problem {
	return workflow.Problem{Nodes: []workflow.Node{{Name: "fast", Speed: 3}, {Name: "slow"}}, Tasks: tasks}
}

func onlyJob(t *testing.T, runner *workflow.Runner, now time.Duration) workflow.Job {
	t.Helper()
	jobs, _ := runner.Next(now)
	require.Len(t, jobs, 1)
	return jobs[0]
}

func TestATaskStopsWaitingBehindOneThatHangs(t *testing.T) {
	p := twoNodes(workflow.Task{Duration: 3 * time.Minute}, workflow.Task{Duration: 3 * time.Minute})
	runner := newRunner(t, p, workflow.RunOptions{})
	jobs, wake := runner.Next(0)
	require.Len(t, jobs, 1)

	now := wake
	for jobs, wake = runner.Next(now); len(jobs) == 0; jobs, wake = runner.Next(now) {
		now = wake
	}
	assert.Equal(t, 1, jobs[0].Node)
	assert.Less(t, now, 6*time.Minute)
}

func TestARetryWaitsLongerEachTimeAndTriesAnotherNode(t *testing.T) {
	p := twoNodes(
		workflow.Task{Name: "a", Duration: time.Minute},
		workflow.Task{Name: "b", After: []workflow.Dependency{{Task: "a"}}},
	)
	runner := newRunner(t, p, workflow.RunOptions{})
	var starts []time.Duration
	var nodes []int
	drive(t, runner, 0, func(now time.Duration, job workflow.Job) (time.Duration, error) {
		starts = append(starts, now/time.Second)
		nodes = append(nodes, job.Node)
		return 10 * time.Second, errFlaky
	}, func(event) {})
	assert.Equal(t, []time.Duration{0, 11, 23}, starts)
	assert.Equal(t, []int{0, 1, 0}, nodes)

	plan, err := runner.Result()
	assert.ErrorIs(t, err, errFlaky)
	assert.EqualError(t, err, `workflow: task 0 ("a") failed: flaky; skipped: b`)
	assert.Equal(t, []int{0, 1}, plan.Unplaced)
	assert.Empty(t, slices.Collect(plan.Placements()))
}

func TestALostNodeCostsNoFailureAndTakesOnlyItsPinnedTasks(t *testing.T) {
	p := twoNodes(
		workflow.Task{Name: "a", Duration: time.Minute},
		workflow.Task{Name: "pinned", Pin: "fast", Duration: time.Minute, After: []workflow.Dependency{{Task: "a"}}},
	)
	runner := newRunner(t, p, workflow.RunOptions{MaxFailures: 1})
	first := onlyJob(t, runner, 0)
	require.NoError(t, runner.LoseNode(time.Second, first.Node))
	second := onlyJob(t, runner, time.Second)
	assert.Equal(t, workflow.Job{Task: 0, Node: 1, Attempt: 2}, second)

	require.NoError(t, runner.Report(2*time.Second, first, nil))
	assert.False(t, runner.Done(), "the report of the lost job is ignored")
	require.NoError(t, runner.Report(time.Minute, second, nil))
	require.NoError(t, runner.Report(time.Hour, second, errFlaky))
	require.True(t, runner.Done())

	plan, err := runner.Result()
	assert.ErrorContains(t, err, `"pinned") failed: no node is left`)
	assert.Equal(t, time.Minute, plan.Makespan)
}

func TestAParentRunsAgainOnceForAllThatMissItsOutput(t *testing.T) {
	after := []workflow.Dependency{{Task: "build"}}
	p := workflow.Problem{Tasks: []workflow.Task{
		{Name: "build", Duration: time.Second},
		{Name: "soon", Duration: time.Second, After: after},
		{Name: "late", Duration: time.Minute, After: after},
	}}
	runner := newRunner(t, p, workflow.RunOptions{})
	attempts := make([]int, 3)
	drive(t, runner, 0, func(_ time.Duration, job workflow.Job) (time.Duration, error) {
		attempts[job.Task]++
		if job.Task > 0 && job.Attempt == 1 {
			return p.Tasks[job.Task].Duration, &workflow.LostOutputError{Task: "build"}
		}
		return time.Second, nil
	}, func(event) {})
	_, err := runner.Result()
	require.NoError(t, err)
	assert.Equal(t, []int{2, 2, 2}, attempts)
}

func TestARunGoesOnPastItsDeadlines(t *testing.T) {
	for _, deadline := range []time.Duration{time.Second, time.Minute} { // impossible from the start, and missed later
		p := twoNodes(
			workflow.Task{Name: "a", Duration: time.Minute},
			workflow.Task{Duration: time.Minute, After: []workflow.Dependency{{Task: "a"}}, Deadline: &deadline},
		)
		plan := runWith(t, p, workflow.RunOptions{}, func(int) float64 { return 5 })
		assert.Equal(t, []int{1}, plan.Late)
	}
}

func TestOnceTimesAreWrongARunLeavesRoomBeforeADueTimeOrADeadline(t *testing.T) {
	after := []workflow.Dependency{{Task: "first"}}
	limit := 31 * time.Minute // which the estimates meet in either order
	for _, urgent := range []workflow.Task{{Due: &limit, DueWeight: 5}, {Deadline: &limit}} {
		urgent.Duration = 5 * time.Minute
		urgent.After = after
		p := workflow.Problem{Nodes: []workflow.Node{{}}, Tasks: []workflow.Task{
			{Name: "first", Duration: 5 * time.Minute}, {Duration: 20 * time.Minute, After: after}, urgent,
		}}
		plan := runWith(t, p, workflow.RunOptions{}, func(int) float64 { return 1.15 })
		assert.Empty(t, plan.Late)
	}
}

func TestARetryIsPaidForByACheaperMode(t *testing.T) {
	p := workflow.Problem{Budgets: map[string]int64{"dollars": 12}, Tasks: []workflow.Task{{Modes: []workflow.Mode{
		{Duration: time.Minute, Demand: map[string]int64{"dollars": 10}},
		{Duration: time.Hour, Demand: map[string]int64{"dollars": 2}},
	}}}}
	runner := newRunner(t, p, workflow.RunOptions{})
	var modes []int
	drive(t, runner, 0, func(_ time.Duration, job workflow.Job) (time.Duration, error) {
		modes = append(modes, job.Mode)
		return time.Second, errFlaky
	}, func(event) {})
	assert.Equal(t, []int{0, 1}, modes)
	_, err := runner.Result()
	assert.ErrorContains(t, err, "too little is left of a budget")
}

func TestATaskThatFillsAShiftStartsThoughTheCallerWakesLate(t *testing.T) {
	night := workflow.Period{Start: 17 * time.Hour, End: 33 * time.Hour, Every: 24 * time.Hour}
	p := workflow.Problem{
		Nodes: []workflow.Node{{Unavailable: []workflow.Period{night}}},
		Tasks: []workflow.Task{{Duration: 8 * time.Hour}},
	}
	for late, starts := range map[time.Duration]bool{time.Minute: true, time.Hour: false} {
		runner := newRunner(t, p, workflow.RunOptions{})
		_, wake := runner.Next(0)
		require.Equal(t, 9*time.Hour, wake)
		jobs, _ := runner.Next(wake + late)
		assert.Equal(t, starts, len(jobs) == 1)
	}
}

func TestTheCriticalPathOfARunIsWhatHeldItUp(t *testing.T) {
	licence := map[string]int64{"licence": 1}
	p := workflow.Problem{Shared: licence, Tasks: []workflow.Task{
		{Name: "long", Duration: 10 * time.Minute},
		{Name: "first", Duration: time.Minute, Demand: licence},
		{Name: "second", Duration: time.Minute, Demand: licence, Release: time.Minute},
		{Name: "last", Duration: time.Minute, After: []workflow.Dependency{{Task: "long"}, {Task: "second"}}},
	}}
	assert.Equal(t, []int{0, 3}, runWith(t, p, workflow.RunOptions{}, exactly).CriticalPath)
	firstHangs := func(i int) float64 { return []float64{1, 20, 1, 1}[i] }
	assert.Equal(t, []int{1, 2, 3}, runWith(t, p, workflow.RunOptions{}, firstHangs).CriticalPath)
}

func TestBadArgumentsOfARunAreRefused(t *testing.T) {
	for want, options := range map[string]workflow.RunOptions{
		"MaxFailures is -1": {MaxFailures: -1},
		"RetryDelay is -1s": {RetryDelay: new(-time.Second)},
		"Effort is NaN":     {Effort: math.NaN()},
		"Elite":             {Search: metasched.Options{Elite: 1}},
	} {
		_, err := workflow.NewRunner(t.Context(), chain(), options)
		require.ErrorIs(t, err, metasched.ErrInvalid)
		assert.ErrorContains(t, err, want)
	}
	_, err := workflow.Run(t.Context(), chain(), nil, workflow.RunOptions{})
	assert.ErrorIs(t, err, metasched.ErrInvalid)

	runner := newRunner(t, chain(), workflow.RunOptions{})
	assert.ErrorIs(t, runner.Report(0, workflow.Job{Task: 9}, nil), metasched.ErrInvalid)
	assert.ErrorIs(t, runner.LoseNode(0, -1), metasched.ErrInvalid)
	assert.True(t, newRunner(t, workflow.Problem{}, workflow.RunOptions{}).Done())
}

func equalJobs(tasks, nodes int) workflow.Problem {
	return workflow.Problem{
		Nodes: make([]workflow.Node, nodes),
		Tasks: slices.Repeat([]workflow.Task{{Duration: time.Minute}}, tasks),
	}
}

func TestANodeThatFailsEveryJobGetsFewUntilItRecovers(t *testing.T) {
	const recovery = 30 * time.Minute
	var failures, afterRecovery int
	runner := newRunner(t, equalJobs(300, 3), workflow.RunOptions{Effort: 0.1})
	drive(t, runner, 0, func(now time.Duration, job workflow.Job) (time.Duration, error) {
		switch {
		case job.Node != 0:
		case now < recovery:
			failures++
			return time.Second, errors.New("the disk is full")
		default:
			afterRecovery++
		}
		return time.Minute, nil
	}, func(event) {})

	_, err := runner.Result()
	require.NoError(t, err)
	assert.LessOrEqual(t, failures, 6)
	assert.Greater(t, afterRecovery, 60)
}

func TestALongTaskKeepsOffANodeThatHasProvedSlow(t *testing.T) {
	p := equalJobs(40, 3)
	p.Nodes[0].Speed = 2 // but it is 0.5
	last := workflow.Task{Duration: time.Hour}
	for i := range p.Tasks {
		p.Tasks[i].Name = name(i)
		last.After = append(last.After, workflow.Dependency{Task: name(i)})
	}
	p.Tasks = append(p.Tasks, last)

	rng := rand.New(rand.NewPCG(1, 0))
	runner := newRunner(t, p, workflow.RunOptions{})
	drive(t, runner, 0, func(_ time.Duration, job workflow.Job) (time.Duration, error) {
		factor := math.Exp(0.3 * rng.NormFloat64())
		if job.Node == 0 {
			factor *= 2
		}
		return time.Duration(factor * float64(p.Tasks[job.Task].Duration)), nil
	}, func(event) {})

	plan, err := runner.Result()
	require.NoError(t, err)
	assert.NotZero(t, plan.Assignment[40])
}

func TestAResumedRunWithoutANowDoesNotRepeatItsTasks(t *testing.T) {
	p := equalJobs(2, 1)
	p.Nodes[0].Name = "a"
	p.Tasks[0].Begun = &workflow.Attempt{Node: "a", Finish: new(time.Hour)}
	_, err := workflow.NewRunner(t.Context(), p, workflow.RunOptions{})
	require.ErrorIs(t, err, metasched.ErrInvalid)
	assert.ErrorContains(t, err, "Problem.Now is 0")
}
