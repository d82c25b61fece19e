package dispatch

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRetriesWaitLongerEachTime(t *testing.T) {
	for limit, want := range map[int][]float64{0: {1, 18.97, 360}, 2: {1}, 13: {1, 2, 4, 8, 16, 32, 64, 128, 256, 360, 360, 360}} {
		r := newRig(t, Settings{MaxFailures: limit, Expiry: time.Hour}, a)
		r.submit(uniform("j", 1, time.Second))
		for _, seconds := range want {
			require.False(t, r.fail(r.pull("a")).Ended)
			r.idle("a")
			assert.Equal(t, WaitRetry, r.why("j"))
			at, _ := r.NextPull("a")
			assert.InDelta(t, 1.125, at.Sub(r.clock).Seconds()/seconds, 0.126)
			r.clock = at.Add(-time.Millisecond)
			r.idle("a")
			r.clock = at
		}
		assert.Equal(t, Failed, r.fail(r.pull("a")).Job.State)
	}
}

func TestTasksThatFailTogetherAreRetriedApart(t *testing.T) {
	r := newRig(t, Settings{}, Node{Name: "a", Slots: 100})
	r.submit(uniform("j", 100, time.Second))
	for _, running := range r.fill("a") {
		r.fail(running)
	}
	r.pass(1125 * time.Millisecond)
	assert.InDelta(t, 50, len(r.fill("a")), 15)
}

func TestAnOutageOfFiveMinutesFailsNoJob(t *testing.T) {
	for _, c := range []struct {
		nodes, slots, jobs, tasks int
		gang                      bool
	}{{1, 1, 1, 1, false}, {1, 8, 2000, 1, false}, {8, 1, 2000, 1, false}, {40, 4, 3, 3000, false}, {8, 2, 300, 4, true}} {
		w := newWorld(t, nodes(c.nodes, Node{Name: "n", Slots: c.slots})...)
		down := false
		w.outcome = func(Attempt) (time.Duration, bool) {
			if down {
				return time.Second, false
			}
			return 2 * time.Second, true
		}
		for k := range c.jobs {
			j := uniform(fmt.Sprint(k), c.tasks, 2*time.Second)
			j.Gang = c.gang
			w.submit(j)
		}
		w.advanceBy(time.Duration(min(c.jobs, 5)) * time.Second)

		down = true
		w.advanceBy(5 * time.Minute)
		assert.Less(t, int(w.counts.failed), 30*c.nodes*c.slots, "without a pause, each slot would fail 300 attempts")

		down = false
		w.advanceBy(45 * time.Second)
		for _, n := range w.Snapshot().Nodes {
			assert.False(t, n.Quarantined, "%+v: %s is back", c, n.Name)
		}
		w.advanceBy(20 * time.Minute)
		require.Len(t, w.ended, c.jobs, "%+v", c)
		for name, state := range w.ended {
			require.Equal(t, Succeeded, state, name)
		}
	}
}

// Most nodes have no success to end their back-off, since each task takes an hour.
func TestAfterAnOutageLongTasksFillTheCluster(t *testing.T) {
	w := newWorld(t, nodes(6, Node{Name: "n", Slots: 4})...)
	w.outcome = func(Attempt) (time.Duration, bool) { return time.Second, false }
	for k := range 500 {
		w.submit(uniform(fmt.Sprint(k), 1, time.Hour))
	}
	w.advanceBy(2 * time.Minute)
	w.outcome = func(Attempt) (time.Duration, bool) { return time.Hour, true }
	w.advanceBy(time.Minute)
	assert.Equal(t, 24, len(w.tracker.attempts))
}

func TestAPermanentFailureEndsTheJobAndBlamesNobody(t *testing.T) {
	r := newRig(t, Settings{}, Node{Name: "a", Slots: 2})
	r.submit(uniform("j", 3, time.Second))
	r.submit(after(uniform("child", 1, time.Second), "j"))
	running := r.fill("a")
	receipt, err := r.FailPermanently(r.clock, running[0].ID)
	require.NoError(t, err)
	assert.Equal(t, Failed, receipt.Job.State)
	assert.Equal(t, running[1:], receipt.Stop)
	assert.Len(t, receipt.Skipped, 1)
	r.Expire(r.clock)
	assert.Zero(t, r.status("a").FailureRate)
}

// crashWith lets nodes pull every ten seconds, for an hour in which no task ends. A node crashes and comes back
// whenever crashes says so of an attempt that it runs. It returns the number of crashes and the jobs that have failed.
func (r *rig) crashWith(all []Node, crashes func(Attempt) bool) (count int, failed []string) {
	for range 360 {
		r.pass(10 * time.Second)
		for _, n := range all {
			r.fill(n.Name)
			if slices.ContainsFunc(r.status(n.Name).Running, crashes) {
				count++
				_, err := r.Leave(r.clock, n.Name)
				require.NoError(r.t, err)
				require.NoError(r.t, r.Join(r.clock, n))
			}
		}
		for _, receipt := range r.Receipts() {
			for _, stopped := range receipt.Stop {
				r.fail(stopped)
			}
			if receipt.Ended {
				failed = append(failed, receipt.Job.Name)
			}
		}
	}
	return count, failed
}

func TestATaskThatCrashesNodesFailsAloneByDefault(t *testing.T) {
	for _, size := range []int{1, 2, 8} {
		for _, bystanders := range []int{0, 3, 3 * size} {
			all := nodes(size, Node{Name: "n", Slots: 4})
			r := newRig(t, Settings{}, all...)
			for k := range bystanders {
				r.submit(uniform(fmt.Sprint(k), 1, 10*time.Hour))
			}
			r.submit(uniform("crasher", 1, 10*time.Hour))
			var crashes int
			var failed []string
			for round := 0; len(r.tracker.jobs) > 0; round++ {
				require.Less(t, round, 6)
				count, names := r.crashWith(all, func(a Attempt) bool { return a.Job == "crasher" })
				crashes, failed = crashes+count, append(failed, names...)
				for _, n := range r.Snapshot().Nodes {
					for _, bystander := range n.Running {
						r.succeed(bystander)
					}
				}
			}
			assert.LessOrEqual(t, crashes, 6)
			assert.Equal(t, []string{"crasher"}, failed)
		}
	}
}

func TestANodeThatKeepsCrashingFailsNoJob(t *testing.T) {
	for _, gang := range []bool{false, true} {
		r := newRig(t, Settings{}, a, b)
		r.submit(uniform("long", 1, 10*time.Hour))
		long := r.pull("b")
		j := uniform("j", 1, time.Second)
		j.Gang = gang
		r.submit(j)
		_, failed := r.crashWith([]Node{a}, func(Attempt) bool { return true })
		assert.Empty(t, failed)
		r.succeed(long)
		assert.Equal(t, "j", r.pull("b").Job)
	}
}
