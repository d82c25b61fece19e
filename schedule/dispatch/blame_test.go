package dispatch

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (w *world) failedJobs() (names []string) {
	for name, state := range w.ended {
		if state == Failed {
			names = append(names, name)
		}
	}
	return names
}

func TestAnOutageUsesUpNoRetries(t *testing.T) {
	w := newWorld(t, nodes(10, Node{Name: "n", Slots: 8})...)
	down := false
	w.outcome = func(a Attempt) (time.Duration, bool) {
		if down {
			return time.Second, false
		}
		return 10 * time.Second, a.ID%50 != 0
	}
	for k := range 400 {
		w.submit(uniform(fmt.Sprint(k), 1, 10*time.Second))
	}
	w.advanceBy(15 * time.Second)
	down = true
	w.advanceBy(12 * time.Minute)
	down = false
	w.advanceBy(20 * time.Minute)
	assert.Len(t, w.ended, 400)
	assert.Empty(t, w.failedJobs())
}

func TestBrokenJobsFailEvenIfNothingSucceeds(t *testing.T) {
	for limit, within := range map[int]time.Duration{0: 45 * time.Minute, 4: 10 * time.Minute} {
		w := newWorldWith(t, Settings{MaxFailures: limit}, nodes(3, Node{Name: "n", Slots: 4})...)
		w.outcome = func(Attempt) (time.Duration, bool) { return time.Second, false }
		for k := range 30 {
			w.submit(uniform(fmt.Sprint(k), 1, time.Second))
		}
		w.advanceBy(within)
		assert.Len(t, w.failedJobs(), 30)
	}
}

func TestRetriesDoNotWaitForHoursForANodeThatWasNotTried(t *testing.T) {
	w := newWorld(t, append(nodes(9, Node{Name: "n", Slots: 4}), a)...)
	w.submit(demanding("long", 1, 4*time.Hour, nil))
	w.pull("a")
	w.outcome = func(Attempt) (time.Duration, bool) { return time.Second, w.clock.Unix() > 5 }
	for k := range 36 {
		w.submit(uniform(fmt.Sprint(k), 1, time.Second))
	}
	w.advanceBy(3 * time.Minute)
	assert.Len(t, w.ended, 36)
}

func TestATrickleOfBrokenJobsHoldsUpNoOtherTenant(t *testing.T) {
	w := newWorld(t, nodes(10, Node{Name: "n", Slots: 8})...)
	w.outcome = func(a Attempt) (time.Duration, bool) { return w.length(a), a.Job[0] != 'b' }
	for second := range 1200 {
		if second%2 == 0 {
			w.submit(of("other", uniform(fmt.Sprint("broken ", second), 1, time.Second)))
		}
		if second == 300 {
			w.submit(gang("gang", 64))
		} else if second > 400 {
			w.submit(uniform(fmt.Sprint(second), 1, time.Minute))
		}
		w.step()
		if second == 400 {
			require.Equal(t, Succeeded, w.ended["gang"])
		}
	}
	assert.Equal(t, Succeeded, w.ended["1080"])
}

func TestATrickleOfBrokenJobsOfTheSameKindGetsFewExtraAttempts(t *testing.T) {
	// There are three broken jobs to each healthy one. If those are rare, some nodes never show that they are sound.
	for healthyEvery, mostAttempts := range map[int]float64{3: 4.5, 20: 8.5} {
		w := newWorld(t, nodes(10, Node{Name: "n", Slots: 4})...)
		brokenJobs, brokenAttempts := 0, map[AttemptID]bool{}
		w.outcome = func(a Attempt) (time.Duration, bool) {
			if a.Job[0] != 'b' {
				return time.Minute, true
			}
			brokenAttempts[a.ID] = true
			return time.Second, false
		}
		for second := range 5400 {
			if second%((healthyEvery+2)/3) == 0 {
				w.submit(uniform(fmt.Sprint("broken ", second), 1, time.Minute))
				brokenJobs++
			}
			if second%healthyEvery == 0 {
				w.submit(uniform(fmt.Sprint(second), 1, time.Minute))
			}
			w.step()
			if earlier := second - 70; earlier > 1200 && earlier%healthyEvery == 0 {
				require.Equal(t, Succeeded, w.ended[fmt.Sprint(earlier)])
			}
		}
		assert.Less(t, float64(len(brokenAttempts))/float64(brokenJobs), mostAttempts)
	}
}

func TestAQuarantineWidensWithWhatFailsThere(t *testing.T) {
	of := func(tenantName, kindName string) *job {
		return &job{tenant: &tenant{spec: Tenant{Name: tenantName}}, kind: &kind{name: kindName}}
	}
	n := new(node)
	fail := func(tenant, kind string) {
		n.noteFailedWorkload(of(tenant, kind))
		n.health.Streak++
		n.health.Backoff = 30
	}
	closedTo := func() [3]bool {
		return [3]bool{n.failsAt(of("a", "0")), n.failsAt(of("a", "new")), n.failsAt(of("new", "new"))}
	}
	fail("a", "0")
	fail("a", "1")
	assert.Equal(t, [3]bool{true, false, false}, closedTo())
	n.crashes = 1
	assert.Equal(t, [3]bool{true, true, true}, closedTo())
	n.crashes = 0
	fail("a", "2")
	assert.Equal(t, [3]bool{true, true, false}, closedTo())
	for k := range 9 {
		fail(fmt.Sprint(k), "0")
	}
	assert.Equal(t, [3]bool{true, true, true}, closedTo())
}

func TestSeveralNodesThatKeepCrashingFailNoJob(t *testing.T) {
	bad, good := nodes(8, Node{Name: "bad", Slots: 2}), nodes(4, Node{Name: "good"})
	r := newRig(t, Settings{}, slices.Concat(bad, good)...)
	r.submit(uniform("long", 4, 10*time.Hour))
	for _, n := range good {
		r.pull(n.Name)
	}
	for k := range 20 {
		r.submit(uniform(fmt.Sprint(k), 1+k%3, time.Minute))
	}
	_, failed := r.crashWith(bad, func(Attempt) bool { return true })
	assert.Empty(t, failed)
}

func TestACrashingNodeGoesIntoQuarantine(t *testing.T) {
	r := newRig(t, Settings{}, a, b)
	for k := range 100 {
		r.submit(uniform(fmt.Sprint(k), 1, time.Minute))
	}
	crashes, _ := r.crashWith([]Node{a}, func(Attempt) bool { return true })
	assert.Less(t, crashes, 15, "of 360 chances")
}

func TestAJobOfManyTasksThatCrashNodesSoonRunsOneAtATime(t *testing.T) {
	all := nodes(20, Node{Name: "n"})
	r := newRig(t, Settings{}, all...)
	r.submit(uniform("crasher", 200, time.Minute))
	crashes, failed := r.crashWith(all, func(Attempt) bool { return true })
	assert.LessOrEqual(t, crashes, 8)
	assert.Equal(t, []string{"crasher"}, failed)
}

func TestALongTaskOutlivesMoreLosses(t *testing.T) {
	for name, neighbour := range map[string]bool{"after long runs": false, "beside a likelier cause": true} {
		n := Node{Name: "a", Slots: 2}
		r := newRig(t, Settings{}, n)
		r.submit(uniform("long", 1, 10*time.Hour))
		r.pull("a")
		for k := range 7 {
			ran := 2 * time.Minute
			if !neighbour {
				ran = time.Hour
			}
			r.pass(ran)
			require.NoError(t, r.Heartbeat(r.clock, "a", Hardware{}))
			if neighbour {
				r.submit(uniform(fmt.Sprint(k), 1, time.Hour))
				r.tracker.attempts[r.pull("a").ID].task.lostOn = []uint64{99} // it has crashed another node
			}
			r.restart(n)
			require.Empty(t, r.Receipts(), name)
			if neighbour {
				_, err := r.Cancel(r.clock, fmt.Sprint(k))
				require.NoError(t, err)
			}
			r.pass(20 * time.Second)
			r.pull("a")
		}
	}
}
