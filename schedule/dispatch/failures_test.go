package dispatch

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNodesThatFailEverythingFailNoSoundJob(t *testing.T) {
	for _, c := range []struct{ good, bad, slots int }{{96, 4, 4}, {10, 10, 1}, {3, 17, 2}} {
		w := newWorld(t, slices.Concat(nodes(c.bad, Node{Name: "bad", Slots: c.slots}), nodes(c.good, Node{Name: "good", Slots: c.slots}))...)
		w.outcome = func(a Attempt) (time.Duration, bool) {
			if a.Node[0] == 'b' {
				return time.Second, false
			}
			return 2 * time.Minute, true
		}
		w.finish(uniform("many", 3*c.good*c.slots, 2*time.Minute))
		w.finish(uniform("one", 1, 2*time.Minute))
	}
}

func TestQuarantineBacksOffAndEnds(t *testing.T) {
	w := newWorld(t, a, b)
	broken := true
	w.outcome = func(at Attempt) (time.Duration, bool) { return time.Second, at.Node == "a" || !broken }
	w.submit(uniform("j", 100_000, time.Second))
	w.advanceBy(time.Hour)
	assert.True(t, w.status("b").Quarantined)
	assert.Equal(t, 3+5+2, w.starts["b"], "three failures, probes after 30 s to 8 min, and then every 15 min")

	broken = false
	w.advanceBy(20 * time.Minute)
	assert.False(t, w.status("b").Quarantined)
	assert.Greater(t, w.starts["b"], 300)
}

func TestABrokenJobQuarantinesNobodyForLong(t *testing.T) {
	w := newWorld(t, nodes(10, Node{Name: "n", Slots: 4})...)
	w.outcome = func(a Attempt) (time.Duration, bool) { return time.Second, a.Job != "broken" }
	w.submit(uniform("broken", 1000, time.Second))
	for k := 0; w.ended["broken"] == 0; k++ {
		require.Less(t, k, 50)
		w.advanceBy(10 * time.Second)
		assert.LessOrEqual(t, w.finish(uniform(fmt.Sprint("sound ", k), 40, time.Second)), 3*time.Second)
	}
	assert.Equal(t, Failed, w.ended["broken"])
}

func TestARetryDoesNotWaitLongForABusyNode(t *testing.T) {
	for _, guess := range []time.Duration{10 * time.Hour, 0} {
		w := newWorld(t, a, b)
		w.submit(demanding("long", 1, guess, nil))
		w.pull("b")
		w.outcome = func(a Attempt) (time.Duration, bool) { return 5 * time.Second, a.ID > 2 }
		assert.Less(t, w.finish(uniform("j", 1, 5*time.Second)), 90*time.Second)
	}
}

func TestOneSlowTaskIsSoonForgiven(t *testing.T) {
	for _, slow := range []time.Duration{14 * time.Second, 25 * time.Second, 1000 * time.Second} {
		r := newRig(t, Settings{Expiry: time.Hour}, a, b)
		r.submit(uniform("warm", 40, 10*time.Second))
		for range 10 {
			r.run("a", 10*time.Second)
			r.run("b", 10*time.Second)
		}
		r.run("b", slow)
		_, err := r.Cancel(r.clock, "warm")
		require.NoError(t, err)
		assert.GreaterOrEqual(t, r.shareOf(15, func(running Attempt) { r.pass(10 * time.Second); r.succeed(running) }), 10)
	}
}

func TestAHardJobMakesNoNodeLookSlow(t *testing.T) {
	r := newRig(t, anyNodeIsValid, nodes(8, Node{Name: "n"})...)
	for _, takes := range []time.Duration{10, 10, 20} {
		r.submit(uniform("j", 8, time.Second))
		for i := range 8 {
			r.run(fmt.Sprint("n", i), takes*time.Second)
		}
	}
	assert.InDelta(t, 10, r.status("n7").Pace[""], 0.6, "it would be 12.5")
}

func TestAPauseOfTheMasterExpiresNothing(t *testing.T) {
	for guard, want := range map[time.Duration]int{0: 2, 20 * time.Second: 0} {
		r := newRig(t, Settings{MaxPause: guard}, a, b)
		r.submit(uniform("j", 1, time.Second))
		running := r.pull("a")
		r.pass(90 * time.Second)
		if expired, _ := r.Expire(r.clock); !assert.Len(t, expired, want) || guard == 0 {
			continue
		}
		r.succeed(running)
		assert.Empty(t, r.status("a").Pace, "the pause is no run time")
		for range 7 {
			r.pass(10 * time.Second)
			r.idle("a")
		}
		expired, _ := r.Expire(r.clock)
		assert.Equal(t, []string{"b"}, expired)
	}
}

// restart has a node crash and come back, and lets the delays of its tasks pass.
func (r *rig) restart(n Node) {
	_, err := r.Leave(r.clock, n.Name)
	require.NoError(r.t, errors.Join(err, r.Join(r.clock, n)))
	r.awaitRetries()
}

func TestATaskThatCrashesItsNodeFailsItsJobAlone(t *testing.T) {
	node := Node{Name: "a", Slots: 2}
	r := newRig(t, Settings{MaxLosses: 2}, node)
	r.submit(uniform("crasher", 1, time.Second))
	r.submit(uniform("bystander", 1, time.Minute))
	for _, together := range []int{2, 1} {
		assert.Empty(t, r.Receipts())
		assert.Len(t, r.fill("a"), together)
		r.restart(node)
	}
	receipts := r.Receipts()
	require.Len(t, receipts, 1)
	assert.Equal(t, Receipt{Ended: true, Job: JobStatus{Name: "crasher", State: Failed}}, receipts[0])
	assert.Equal(t, "bystander", r.run("a", time.Minute).Job)
}

func TestALateTaskIsCopiedAndSucceedsOnce(t *testing.T) {
	for _, copyWins := range []bool{true, false} {
		r := newRig(t, Settings{Speculation: 1.5}, a, b, Node{Name: "c"})
		r.submit(uniform("j", 2, 0))
		loser := r.pull("a")
		r.run("b", 10*time.Second)
		r.idle("b")
		r.pass(6 * time.Second)
		winner := r.pull("b")
		assert.True(t, winner.Speculative && winner.Task == loser.Task)
		r.idle("c")
		if !copyWins {
			winner, loser = loser, winner
		}
		assert.Equal(t, Receipt{Ended: true, Stop: []Attempt{loser}, Job: JobStatus{Name: "j", State: Succeeded, Succeeded: 2}}, r.succeed(winner))
		_, err := r.Succeed(r.clock, loser.ID)
		require.ErrorIs(t, err, ErrStaleAttempt)
		assert.Empty(t, r.status(loser.Node).Running)
	}
}

func TestRetriesThatWaitHoldUpNoOtherJob(t *testing.T) {
	w := newWorld(t, append(nodes(3, Node{Name: "n", Slots: 4}), a)...)
	w.submit(uniform("long", 1, 10*time.Hour))
	w.pull("a")
	w.outcome = func(a Attempt) (time.Duration, bool) { return time.Second, a.Job == "sound" }
	for i := range 3 * mostDeclined {
		w.submit(uniform(fmt.Sprint(i), 1, time.Second))
	}
	w.advanceBy(20 * time.Minute)
	assert.Less(t, w.finish(uniform("sound", 4, time.Minute)), 2*time.Minute)
}

func TestNodesThatFailOneKindFailNoSoundJob(t *testing.T) {
	for _, gang := range []bool{false, true} {
		w := newWorld(t, slices.Concat(nodes(6, Node{Name: "bad", Slots: 2}), nodes(14, Node{Name: "good", Slots: 2}))...)
		w.outcome = func(a Attempt) (time.Duration, bool) {
			if a.Node[0] == 'b' && a.Job != "other" {
				return time.Second, false
			}
			return time.Duration(2+a.ID%5) * time.Second, true
		}
		w.submit(demanding("other", 50_000, 4*time.Second, nil))
		for i := range 20 {
			j := uniform(fmt.Sprint(i), 8, 4*time.Second)
			j.Gang = gang
			w.finish(j)
		}
	}
}

func TestAnOutageDoesNotKeepTasksApartForLong(t *testing.T) {
	node := Node{Name: "a", Slots: 8}
	r := newRig(t, Settings{MaxLosses: 3}, node)
	for k := range 8 {
		r.submit(uniform(fmt.Sprint(k), 1, time.Hour))
	}
	for range 2 {
		require.Len(t, r.fill("a"), 8)
		r.restart(node)
	}
	assert.Len(t, r.fill("a"), 1)
	r.pass(5 * time.Minute)
	assert.Len(t, r.fill("a"), 7)
}
