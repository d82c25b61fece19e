package dispatch

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Each slot is a goroutine, and each node has one goroutine too many. Planners, expiry
// and snapshots run beside them, and one node keeps leaving and joining.
func TestConcurrentUse(t *testing.T) {
	const jobs, tasks, slots, capacity = 60, 12, 3, 4
	r := newRig(t, Settings{MaxFailures: 1000, Evaluations: 10, Expiry: 1000 * time.Hour})
	var ticks, ended atomic.Int64
	now := func() time.Time { return r.clock.Add(time.Duration(ticks.Add(1)) * time.Millisecond) }
	var busy, done [jobs][tasks]atomic.Int64
	var group sync.WaitGroup
	repeat := func(step func()) {
		group.Go(func() {
			for ended.Load() < jobs && !t.Failed() {
				step()
				runtime.Gosched()
			}
		})
	}
	node := func(name string) Node {
		return Node{Name: name, Slots: slots, Capacity: map[string]int64{"ram": capacity}}
	}

	for n, name := range nodeNames {
		require.NoError(t, r.Join(now(), node(name)))
		var running, used atomic.Int64
		for slot := range slots + 1 {
			rng := rand.New(rand.NewPCG(uint64(n), uint64(slot)))
			repeat(func() {
				a, ok, err := r.Pull(now(), name)
				if err = errors.Join(err, r.Heartbeat(now(), name, cpu(1))); !assert.NoError(t, err) || !ok {
					return
				}
				j := int(a.Job[0])
				assert.LessOrEqual(t, running.Add(1), int64(slots))
				assert.LessOrEqual(t, used.Add(int64(j%3)), int64(capacity))
				assert.EqualValues(t, 1, busy[j][a.Task].Add(1), "a task runs twice at once")
				runtime.Gosched()
				busy[j][a.Task].Add(-1)
				running.Add(-1)
				used.Add(-int64(j % 3))
				report := r.Fail
				if rng.IntN(4) > 0 {
					report = r.Succeed
					done[j][a.Task].Add(1)
				}
				receipt, err := report(now(), a.ID)
				if assert.NoError(t, err) && receipt.Ended {
					ended.Add(1)
				}
			})
		}
	}
	repeat(func() {
		assert.NoError(t, r.Join(now(), node("restless")))
		_, _, pullErr := r.Pull(now(), "restless")
		runtime.Gosched()
		_, leaveErr := r.Leave(now(), "restless")
		assert.NoError(t, errors.Join(pullErr, leaveErr))
		assert.Empty(t, r.Receipts(), "a node that keeps crashing fails no job")
	})
	for range 2 {
		repeat(func() {
			_, err := r.Plan(t.Context(), now())
			assert.NoError(t, err)
			r.Expire(now())
			for _, j := range r.Snapshot().Jobs {
				assert.Equal(t, tasks, j.Queued+j.Running+j.Succeeded)
			}
		})
	}
	for j := range jobs {
		job := uniform(fmt.Sprintf("%c", j), tasks, 10*time.Millisecond)
		job.Demand = map[string]int64{"ram": int64(j % 3)}
		assert.NoError(t, r.Submit(now(), job))
	}
	group.Wait()
	for j := range done {
		for i := range done[j] {
			require.EqualValues(t, 1, done[j][i].Load(), "job %d, task %d", j, i)
		}
	}
}
