package workflow_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/schedule/workflow"
)

// sleep returns the context's error if that ends first.
func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// A bubble of synctest fails if a goroutine outlives it, so each of these tests also shows that Run leaves none.

func TestRandomHistoriesOnGoroutinesKeepEveryRule(t *testing.T) {
	for seed := range uint64(2 * *problems) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { runTroubled(t, 1000+seed) })
		})
	}
}

func runTroubled(t *testing.T, seed uint64) {
	t.Helper()
	p, options := troubledProblem(t, seed)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if seed%5 == 0 {
		defer time.AfterFunc(time.Duration(seed%97)*time.Second+77, cancel).Stop()
	}

	began := time.Now()
	now := func() time.Duration { return p.Now + time.Since(began) }
	w := newWitness(t, p, options)
	var lock sync.Mutex
	locked := func(do func()) {
		lock.Lock()
		defer lock.Unlock()
		do()
	}

	plan, err := workflow.Run(ctx, p, func(ctx context.Context, job workflow.Job) error {
		var estimate time.Duration
		locked(func() { estimate = w.started(now(), job) })
		took, err := fate{seed, p}.draw(job, estimate)
		if cancelled := sleep(ctx, took); cancelled != nil {
			err = cancelled
		}
		locked(func() {
			w.lost[job.Node] = w.lost[job.Node] || errors.Is(err, workflow.ErrNodeLost)
			w.ended(now(), job, err)
		})
		if errors.Is(err, workflow.ErrPermanent) && job.Task%2 == 0 {
			panic("a job has a fault")
		}
		return err
	}, options)

	if overspent, ok := errors.AsType[*workflow.InfeasibleError](err); ok {
		require.NotEmpty(t, overspent.Budgets)
		return
	}
	w.checkResult(plan, err, !errors.Is(err, context.Canceled))
	require.True(t, ctx.Err() != nil || !errors.Is(err, context.Canceled))
}

func TestAJobThatPanicsOrEndsItsGoroutineFailsOnce(t *testing.T) {
	for want, fault := range map[string]func(){
		`panic: boom(?s).*run_test.go`: func() { panic("boom") },
		"ended its goroutine":          runtime.Goexit,
	} {
		calls := 0
		_, err := workflow.Run(t.Context(), chain(), func(context.Context, workflow.Job) error {
			calls++
			fault()
			return nil
		}, workflow.RunOptions{})
		require.ErrorIs(t, err, workflow.ErrPermanent)
		assert.Regexp(t, want, err.Error())
		assert.Equal(t, 1, calls)
	}
}

func TestALostNodeCancelsItsOtherJobs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := workflow.Problem{
			Nodes: []workflow.Node{{Speed: 9, Slots: 2}, {}},
			Tasks: []workflow.Task{{Duration: time.Minute}, {Duration: time.Minute}},
		}
		plan, err := workflow.Run(t.Context(), p, func(ctx context.Context, job workflow.Job) error {
			switch {
			case job.Node == 1:
				return sleep(ctx, time.Minute)
			case job.Task == 0:
				return workflow.ErrNodeLost
			}
			<-ctx.Done()
			assert.Equal(t, workflow.ErrNodeLost, context.Cause(ctx))
			return ctx.Err()
		}, workflow.RunOptions{MaxFailures: 1})
		require.NoError(t, err)
		assert.Equal(t, []int{1, 1}, plan.Assignment)
	})
}

func TestACancelledRunWaitsForItsJobsAndKeepsWhatTheyFinish(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		plan, err := workflow.Run(ctx, chain(), func(context.Context, workflow.Job) error {
			time.Sleep(time.Minute)
			return nil
		}, workflow.RunOptions{})
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Equal(t, []int{1, 2}, plan.Unplaced)
		assert.Equal(t, time.Minute, plan.Makespan)
	})
}

func TestTasksWithoutEstimatesStillWaitForSlots(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := workflow.Problem{Nodes: []workflow.Node{{Slots: 3}}, Tasks: make([]workflow.Task, 30)}
		plan, err := workflow.Run(t.Context(), p, func(ctx context.Context, _ workflow.Job) error {
			return sleep(ctx, time.Second)
		}, workflow.RunOptions{Effort: 0.1})
		require.NoError(t, err)
		assert.Equal(t, 10*time.Second, plan.Makespan)
	})
}

func TestAPanicInTheProblemsFuncEndsTheJobsFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		workflow.LowerThresholds(t) // so that the times are not kept in a table
		var started atomic.Bool
		p := twoNodes(make([]workflow.Task, 4)...)
		p.Time = func(int, int) (time.Duration, bool) {
			if started.Load() {
				panic("boom")
			}
			return time.Second, true
		}
		assert.PanicsWithValue(t, "boom", func() {
			_, _ = workflow.Run(t.Context(), p, func(ctx context.Context, job workflow.Job) error {
				started.Store(true)
				return sleep(ctx, time.Duration(1+job.Node)*time.Hour)
			}, workflow.RunOptions{})
		})
	})
}

func TestARunThatIsCancelledAtTheFirstFailureGivesTheCause(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	_, err := workflow.Run(ctx, chain(), func(context.Context, workflow.Job) error {
		cancel(errFlaky)
		return errFlaky
	}, workflow.RunOptions{})
	assert.ErrorIs(t, err, context.Canceled)
	assert.ErrorIs(t, err, errFlaky)
}
