package dispatch

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/schedule"
)

var (
	fast = Node{Name: "fast", Hardware: cpu(10)}
	slow = Node{Name: "slow", Hardware: cpu(1)}
	a, b = Node{Name: "a"}, Node{Name: "b"}
)

func TestSmallJobOvertakesLargeOne(t *testing.T) {
	r := newRig(t, Settings{}, a)
	r.submit(uniform("large", 1000, time.Second))
	r.run("a", time.Second)
	r.submit(uniform("small", 2, time.Second))
	assert.Equal(t, "small", r.run("a", time.Second).Job)
	assert.Equal(t, "small", r.run("a", time.Second).Job)
	assert.Equal(t, "large", r.run("a", time.Second).Job)
}

func TestLargeJobGetsOneStartInTen(t *testing.T) {
	r := newRig(t, Settings{}, a)
	r.submit(uniform("large", 1000, time.Second))
	large := 0
	for i := range 100 {
		r.submit(uniform(fmt.Sprint(i), 1, time.Second))
		if r.run("a", time.Second).Job == "large" {
			large++
		}
	}
	assert.Equal(t, 10, large)
}

func TestPriorityBeatsSize(t *testing.T) {
	r := newRig(t, Settings{}, a)
	urgent := uniform("urgent", 50, time.Second)
	urgent.Priority = 1
	r.submit(uniform("small", 1, time.Second))
	r.submit(urgent)
	assert.Equal(t, "urgent", r.Snapshot().Jobs[0].Name)
	assert.Equal(t, "urgent", r.pull("a").Job)
}

func TestLongestTaskStartsFirst(t *testing.T) {
	r := newRig(t, Settings{}, a)
	r.submit(Job{Name: "j", Tasks: []Task{{Duration: time.Second}, {Duration: time.Hour}, {Duration: time.Minute}}})
	assert.Equal(t, 1, r.pull("a").Task)
}

func TestSlowNodeIsValidOnlyUnderALongQueue(t *testing.T) {
	r := newRig(t, Settings{}, fast, slow)
	r.submit(uniform("few", 3, time.Second))
	r.idle("slow")
	r.submit(uniform("many", 30, time.Second))
	assert.Equal(t, "many", r.pull("slow").Job)

	r = newRig(t, Settings{Tolerance: new(20.0)}, fast, slow)
	r.submit(uniform("one", 1, time.Second))
	r.pull("slow")
}

func TestSlowNodeWorksBehindManySmallJobs(t *testing.T) {
	r := newRig(t, Settings{}, fast, slow)
	for i := range 100 {
		r.submit(uniform(fmt.Sprint(i), 1, time.Second))
	}
	r.pull("slow")
}

func TestTaskIsHeldNoLongerThanItGains(t *testing.T) {
	r := newRig(t, Settings{}, fast, slow)
	r.submit(uniform("j", 1, time.Second))
	r.idle("slow")
	r.pass(5 * time.Second)
	r.idle("slow")
	r.pass(7 * time.Second) // the fast node never comes
	r.pull("slow")
}

func TestNodeGetsTheTaskWhoseInputItHolds(t *testing.T) {
	link := Hardware{Bandwidth: 100}
	r := newRig(t, Settings{}, Node{Name: "a", Hardware: link}, Node{Name: "b", Hardware: link})
	on := func(node string) Task { return Task{Input: schedule.Data{Size: 1000, Nodes: []string{node}}} }
	r.submit(Job{Name: "j", Tasks: []Task{on("a"), on("b"), on("elsewhere")}})
	local := r.pull("b")
	assert.Equal(t, 1, local.Task)
	assert.Equal(t, time.Second, local.Predicted)
	r.run("a", time.Second)
	assert.Equal(t, 11*time.Second, r.pull("a").Predicted)
}

func TestRetryGoesElsewhereUntilTheLimit(t *testing.T) {
	r := newRig(t, Settings{MaxFailures: 3}, a, b)
	r.submit(uniform("j", 1, time.Second))
	assert.False(t, r.fail(r.pull("a")).Ended)
	r.pass(time.Hour)
	r.idle("a")
	assert.False(t, r.failAndWait(r.pull("b")).Ended)
	receipt := r.fail(r.pull("a")) // no other is left
	assert.True(t, receipt.Ended)
	assert.Equal(t, Failed, receipt.Job.State)
}

func TestDemandIsHeldOnlyWhileATaskRuns(t *testing.T) {
	r := newRig(t, Settings{}, Node{Name: "a", Slots: 4, Capacity: map[string]int64{"ram": 3}})
	j := uniform("j", 3, time.Second)
	j.Demand = map[string]int64{"ram": 2}
	r.submit(j)
	assert.Equal(t, 3, r.plan(), "a plan does not hold demand for its whole length")
	for range 3 {
		running := r.pull("a")
		r.idle("a")
		r.succeed(running)
	}
}

func TestLargeDemandIsNotStarvedBySmallOnes(t *testing.T) {
	r := newRig(t, Settings{}, Node{Name: "a", Slots: 4, Capacity: map[string]int64{"ram": 2}})
	small, large := uniform("small", 100, time.Second), uniform("large", 1, time.Second)
	small.Demand, large.Demand = map[string]int64{"ram": 1}, map[string]int64{"ram": 2}
	r.submit(small)
	first, second := r.pull("a"), r.pull("a")
	r.submit(large)
	r.succeed(first)
	r.idle("a")
	r.succeed(second)
	assert.Equal(t, "large", r.pull("a").Job)
}

func TestJobThatFitsNowhereWaitsAndBlocksNothing(t *testing.T) {
	r := newRig(t, Settings{}, a)
	for i := range 20 {
		j := uniform(fmt.Sprint(i), 2, time.Second)
		j.Demand = map[string]int64{"gpu": 1}
		r.submit(j)
	}
	r.submit(uniform("plain", 50, time.Second))
	assert.Equal(t, 50, r.plan())
	assert.Equal(t, "plain", r.pull("a").Job)
	require.NoError(t, r.Join(r.clock, Node{Name: "gpu", Capacity: map[string]int64{"gpu": 1}}))
	assert.Equal(t, "0", r.pull("gpu").Job)
}

func TestPlainTasksLeaveTheGPUNodeWhilePlainNodesAreIdle(t *testing.T) {
	for _, size := range []int{2, 60} {
		gpu := Node{Name: "gpu", Slots: 4, Capacity: map[string]int64{"ram": 4, "gpu": 1}}
		r := newRig(t, Settings{}, append(nodes(size, Node{Name: "n", Slots: 4, Capacity: ram(4)}), gpu)...)
		r.submit(demanding("few", 3*size, time.Hour, ram(1)))
		r.idle("gpu")
		r.submit(demanding("more", 2*size, time.Hour, ram(1)))
		for i := range size {
			r.fill(fmt.Sprint("n", i))
		}
		assert.NotEmpty(t, r.fill("gpu"), "the others are full")
	}
}

func TestALargeJobDoesNotCrowdASmallOne(t *testing.T) {
	r := newRig(t, Settings{}, Node{Name: "a", Slots: 6, Cores: 4})
	r.submit(uniform("small", 1, time.Minute))
	r.submit(uniform("large", 100, time.Minute))
	running := r.fill("a")
	assert.Len(t, running, 4)
	r.succeed(running[0])
	assert.Len(t, r.fill("a"), 3)
}

func TestUndrain(t *testing.T) {
	r := newRig(t, Settings{}, a)
	r.submit(uniform("j", 1, time.Second))
	require.NoError(t, r.Drain(r.clock, "a"))
	r.idle("a")
	assert.Equal(t, WaitNode, r.why("j"))
	require.NoError(t, r.Undrain(r.clock, "a"))
	assert.Equal(t, WaitTurn, r.why("j"))
	r.pull("a")
}

func TestWhyNamesTheObstacle(t *testing.T) {
	r := newRig(t, Settings{}, Node{Name: "a", Slots: 2, Capacity: ram(1)}, b)
	detail := func(job string) string {
		wait, err := r.Why(job)
		require.NoError(t, err)
		return wait.Reason.String() + ": " + wait.Detail
	}
	r.submit(demanding("large", 1, 0, ram(2)))
	r.submit(demanding("j", 4, 0, ram(1)))
	assert.Equal(t, `node: none of the 2 open nodes has 2 of "ram"`, detail("large"))
	r.pull("a")
	assert.Equal(t, `room: none of the 2 open nodes has 1 of "ram" free`, detail("j"))

	r = newRig(t, Settings{}, a, b)
	r.submit(uniform("j", 2, time.Hour))
	r.pull("b")
	r.fail(r.pull("a"))
	assert.Equal(t, WaitRetry, r.why("j"))
	r.submit(uniform("k", 50, time.Second))
	r.fail(r.pull("a"))
	r.fail(r.pull("a"))
	assert.Equal(t, WaitQuarantine, r.why("k"))
	_, err := r.Why("none")
	assert.ErrorIs(t, err, ErrUnknownJob)
}

func TestMetricsFollowPrometheusConventions(t *testing.T) {
	r := newRig(t, Settings{}, a)
	r.submit(uniform("j", 3, time.Second))
	r.fail(r.pull("a"))
	r.pull("a")
	values := map[string]float64{}
	for _, m := range r.Metrics() {
		assert.Regexp(t, `^dispatch_[a-z_]+$`, m.Name)
		assert.Equal(t, m.Counter, strings.HasSuffix(m.Name, "_total"))
		assert.NotContains(t, values, fmt.Sprint(m.Name, m.Labels))
		values[fmt.Sprint(m.Name, m.Labels)] = m.Value
	}
	assert.Subset(t, values, map[string]float64{
		"dispatch_attempts_started_totalmap[]": 2, "dispatch_attempts_ended_totalmap[outcome:failed]": 1,
		"dispatch_queued_tasksmap[tenant:]": 2, "dispatch_dominant_share_ratiomap[tenant:]": 1, "dispatch_free_slotsmap[pool:]": 0,
	})
}

func TestOneRoundOfPullsStartsWhatFits(t *testing.T) {
	for _, size := range []int{1, 10, 300} {
		all := append(nodes(size, Node{Name: "plain", Slots: 8}), nodes(size%300, Node{Name: "gpu", Slots: 8, Capacity: map[string]int64{"gpu": 1}})...)
		for _, gang := range []bool{false, true} {
			r := newRig(t, Settings{}, all...)
			j := uniform("j", 8*size, time.Hour)
			j.Gang = gang
			r.submit(j)
			for _, n := range slices.Backward(all) {
				require.Len(t, r.fill(n.Name), 8-8*int(n.Capacity["gpu"]), n.Name)
			}
		}
	}
}

func TestNextPullSaysWhenToAskAgain(t *testing.T) {
	r := newRig(t, Settings{}, fast, slow)
	closed := func(c <-chan struct{}) bool {
		select {
		case <-c:
			return true
		default:
			return false
		}
	}
	r.idle("slow")
	at, changed := r.NextPull("slow")
	assert.WithinDuration(t, r.clock.Add(15*time.Second), at, time.Millisecond, "in time for its heartbeat")
	r.idle("fast")
	assert.False(t, closed(changed))

	r.submit(uniform("j", 1, time.Second))
	assert.True(t, closed(changed))
	at, _ = r.NextPull("slow")
	assert.Equal(t, r.clock, at, "it has missed the change")

	pulls := 0
	for _, ok := r.try("slow"); !ok; _, ok = r.try("slow") { // the fast node never comes
		r.clock, _ = r.NextPull("slow")
		pulls++
	}
	assert.InDelta(t, 10, r.clock.Unix(), 2)
	assert.Less(t, pulls, 15)
}

func TestWaitingTimesAreReported(t *testing.T) {
	r := newRig(t, Settings{}, a)
	r.submit(uniform("j", 2, time.Second))
	r.submit(after(uniform("child", 1, time.Second), "j"))
	r.pass(5 * time.Second)
	assert.Equal(t, 5*time.Second, r.run("a", 10*time.Second).Waited)
	wait, err := r.Why("j")
	require.NoError(t, err)
	assert.Equal(t, 15*time.Second, wait.For)
	assert.Contains(t, describe(r.Dispatcher), `dispatch_queue_age_seconds map["tenant":""] 15`)

	r.run("a", 10*time.Second)
	r.pass(2 * time.Second)
	assert.Equal(t, 2*time.Second, r.pull("a").Waited, "from the end of its parent")
	assert.Contains(t, describe(r.Dispatcher), "dispatch_wait_seconds_total map[] 22\n")
}
