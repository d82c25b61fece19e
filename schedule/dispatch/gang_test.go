package dispatch

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func gang(name string, tasks int) Job {
	j := demanding(name, tasks, time.Minute, nil)
	j.Gang = true
	return j
}

func after(j Job, parents ...string) Job {
	j.After = parents
	return j
}

func TestTwoGangsThatEachNeedOverHalfTakeTurns(t *testing.T) {
	for _, size := range []int{4, 100} {
		w := newWorld(t, nodes(size, Node{Name: "n", Slots: 2})...)
		w.submit(gang("too large", 2*size+1))
		w.submit(of("other", gang("first", size+1)))
		w.submit(gang("second", size+1))
		w.step()
		assert.ElementsMatch(t, []int{0, size + 1}, []int{w.starts["first"], w.starts["second"]})
		assert.Equal(t, WaitNode, w.why("too large"))
		w.advanceBy(121 * time.Second)
		assert.Equal(t, map[string]State{"first": Succeeded, "second": Succeeded}, w.ended)
	}
}

func TestAGangGetsItsRoomFromAStreamOfSmallTasks(t *testing.T) {
	for _, size := range []int{4, 100} {
		w := newWorld(t, nodes(size, Node{Name: "n", Slots: 2})...)
		w.outcome = func(a Attempt) (time.Duration, bool) { return w.length(a) + time.Duration(a.ID%10)*time.Second, true }
		w.submit(uniform("small", 50_000, 10*time.Second))
		w.advanceBy(time.Minute)
		assert.Less(t, w.finish(gang("gang", 3*size/2)), 95*time.Second)
	}
}

func TestAGangStopsAndStartsAgainTogether(t *testing.T) {
	r := newRig(t, Settings{}, nodes(4, Node{Name: "n"})...)
	r.submit(gang("gang", 4))
	done, failing, other := r.pull("n0"), r.pull("n1"), r.pull("n2") // n3 never hears of its task
	r.succeed(done)
	assert.Equal(t, []Attempt{other}, r.fail(failing).Stop)
	r.idle("n3")
	assert.Equal(t, WaitGang, r.why("gang"))
	r.failAndWait(other)

	r.idle("n1") // it has just failed, and three others have room
	again := []Attempt{r.pull("n0"), r.pull("n2"), r.pull("n3")}
	_, err := r.Leave(r.clock, "n0")
	require.NoError(t, err)
	assert.Equal(t, again[1:], r.Receipts()[0].Stop)
}

func TestAGangPreemptsAndIsPreemptedWhole(t *testing.T) {
	r := newRig(t, preemptAtOnce, a, b, Node{Name: "c"})
	r.submit(gang("low", 2))
	low := []Attempt{r.pull("a"), r.pull("b")}
	top, urgent := uniform("top", 1, time.Hour), gang("urgent", 3)
	top.Priority, urgent.Priority = 2, 1
	r.submit(top)
	r.submit(urgent)
	running := r.pull("c")
	assert.Empty(t, r.Preempt(r.clock), "it would still lack a slot")
	r.succeed(running)
	assert.Equal(t, low, r.Preempt(r.clock))
}

func TestAFailureSkipsOnlyWhatDependsOnIt(t *testing.T) {
	r := newRig(t, Settings{MaxFailures: 1}, Node{Name: "a", Slots: 9})
	one := func(name string, parents ...string) Job { return after(uniform(name, 1, time.Second), parents...) }
	for _, j := range []Job{one("good"), one("bad"), one("both", "good", "bad"), one("last", "both"), one("spared", "good", "good")} {
		r.submit(j)
	}
	running := r.fill("a")
	require.Len(t, running, 2)
	assert.Equal(t, WaitParents, r.why("spared"))
	assert.Equal(t, []JobStatus{{Name: "both", State: Skipped}, {Name: "last", State: Skipped}}, r.fail(running[1]).Skipped)
	r.succeed(running[0])
	r.submit(one("late", "good"))
	assert.Equal(t, map[string]int{"spared": 1, "late": 1}, byJob(r.fill("a")))

	assert.ErrorIs(t, r.Submit(r.clock, one("j", "last")), ErrParentFailed)
	assert.ErrorIs(t, r.Submit(r.clock, one("j", "j")), ErrUnknownJob)
}

func TestALongChainIsSkippedAndThenForgotten(t *testing.T) {
	r := newRig(t, Settings{})
	r.submit(uniform("0", 1, 0))
	for i := range mostOutcomes {
		r.submit(after(uniform(fmt.Sprint(i+1), 1, 0), fmt.Sprint(i)))
	}
	receipt, err := r.Cancel(r.clock, "0")
	require.NoError(t, err)
	assert.Equal(t, mostOutcomes, len(receipt.Skipped))
	assert.ErrorIs(t, r.Submit(r.clock, after(uniform("j", 1, 0), "0")), ErrUnknownJob)
	assert.ErrorIs(t, r.Submit(r.clock, after(uniform("j", 1, 0), "1")), ErrParentFailed)
}

// Only the first of a run's failures is seen as one, since the others have been told to stop by then.
func TestAGangStartsAgainOnOtherNodes(t *testing.T) {
	w := newWorld(t, slices.Concat(nodes(4, Node{Name: "bad"}), nodes(16, Node{Name: "good"}))...)
	w.outcome = func(a Attempt) (time.Duration, bool) {
		if a.Node[0] == 'b' {
			return time.Second, false
		}
		return 2 * time.Second, true
	}
	w.finish(gang("gang", 8))
	assert.Equal(t, 4, w.starts["bad0"]+w.starts["bad1"]+w.starts["bad2"]+w.starts["bad3"])
}

func TestAGangAvoidsNodesWhoseFailureItMayHaveMissed(t *testing.T) {
	r := newRig(t, Settings{}, a, b, Node{Name: "c"}, Node{Name: "d"})
	r.submit(gang("gang", 2))
	first, second := r.pull("a"), r.pull("b")
	r.fail(first)
	r.failAndWait(second)
	r.idle("b")
	assert.Equal(t, [2]string{"gang", "gang"}, [2]string{r.pull("c").Job, r.pull("d").Job})
}

func TestAGangThatHasFailedWaitsForSoundNodes(t *testing.T) {
	r := newRig(t, Settings{}, a, b, Node{Name: "c"})
	r.submit(uniform("other", 1, time.Minute))
	other := r.pull("c")
	r.submit(gang("gang", 2))
	running := r.pull("b")
	r.fail(r.pull("a"))
	r.failAndWait(running)
	r.idle("a")
	r.succeed(other)
	assert.Equal(t, [2]string{"gang", "gang"}, [2]string{r.pull("b").Job, r.pull("c").Job})
}
