package dispatch

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func of(tenant string, j Job) Job {
	j.Tenant = tenant
	return j
}

func byJob(attempts []Attempt) map[string]int {
	counts := map[string]int{}
	for _, a := range attempts {
		counts[a.Job]++
	}
	return counts
}

// The example of Ghodsi et al. (2011), section 4.1.
func TestTenantsShareByDominantResource(t *testing.T) {
	r := newRig(t, Settings{}, Node{Name: "a", Slots: 100, Capacity: map[string]int64{"cpu": 9, "ram": 18}})
	r.submit(of("A", demanding("A", 50, time.Hour, map[string]int64{"cpu": 1, "ram": 4})))
	r.submit(of("B", demanding("B", 50, time.Hour, map[string]int64{"cpu": 3, "ram": 1})))
	assert.Equal(t, map[string]int{"A": 3, "B": 2}, byJob(r.fill("a")))
}

func TestWeightsAndCaps(t *testing.T) {
	r := newRig(t, Settings{}, Node{Name: "a", Slots: 45, Capacity: ram(1000)})
	for _, tenant := range []Tenant{{Name: "heavy", Weight: 3}, {Name: "slots", SlotCap: map[string]int{"": 2}}, {Name: "ram", Cap: ram(7)}, {Name: "plain"}} {
		require.NoError(t, r.SetTenant(r.clock, tenant))
		r.submit(of(tenant.Name, demanding(tenant.Name, 100, time.Hour, ram(2))))
	}
	assert.Equal(t, map[string]int{"heavy": 30, "plain": 10, "slots": 2, "ram": 3}, byJob(r.fill("a")))
	assert.Equal(t, WaitCap, r.why("ram"))
}

func TestAFloodDoesNotDelayAnotherTenant(t *testing.T) {
	for _, size := range []int64{1, 4} {
		w := newWorld(t, nodes(40, Node{Name: "n", Slots: 4, Capacity: ram(4)})...)
		for i := range 3000 {
			j := of("flood", demanding(fmt.Sprint(i), 1, time.Duration(10+i%10)*time.Second, ram(1)))
			j.Priority, j.Kind = 9, ""
			w.submit(j)
		}
		w.advanceBy(30 * time.Second)
		assert.LessOrEqual(t, w.finish(of("other", demanding("j", 15, time.Minute, ram(size)))), 80*time.Second)
	}
}

func TestSmallJobsDoNotKeepATenantAtItsCap(t *testing.T) {
	w := newWorld(t, Node{Name: "a", Slots: 9, Capacity: ram(99)})
	require.NoError(t, w.SetTenant(w.clock, Tenant{Cap: ram(3)}))
	w.outcome = func(a Attempt) (time.Duration, bool) { return time.Duration(3+a.ID%5) * time.Second, true }
	w.submit(demanding("small", 10_000, time.Second, ram(1)))
	w.advanceBy(20 * time.Second)
	assert.Less(t, w.finish(demanding("large", 1, time.Second, ram(3))), 20*time.Second)
}

var preemptAtOnce = Settings{MinRunTime: new(time.Duration(0))}

func TestPreemptionStopsJustEnough(t *testing.T) {
	r := newRig(t, Settings{MaxFailures: 1, MinRunTime: new(time.Duration(0))}, nodes(2, Node{Name: "n", Slots: 4, Capacity: ram(4)})...)
	r.submit(demanding("low", 100, time.Hour, ram(1)))
	r.fill("n0")
	r.pass(time.Minute)
	young := r.fill("n1")
	assert.Empty(t, r.Preempt(r.clock))

	tooLarge, urgent := demanding("too large", 1, time.Hour, ram(5)), demanding("urgent", 1, time.Hour, ram(3))
	tooLarge.Priority, urgent.Priority = 1, 1
	r.submit(tooLarge)
	r.submit(urgent)
	require.Equal(t, young[1:], r.Preempt(r.clock))
	for _, victim := range young[1:] {
		assert.Empty(t, r.Preempt(r.clock), "room is on its way")
		r.idle("n1")
		assert.False(t, r.fail(victim).Ended)
	}
	assert.Equal(t, "urgent", r.pull("n1").Job)
	assert.Zero(t, r.status("n1").FailureRate)
}

func TestPreemptionRestoresAShareAndThenRests(t *testing.T) {
	r := newRig(t, preemptAtOnce, Node{Name: "a", Slots: 9})
	r.submit(of("first", uniform("first", 100, time.Hour)))
	r.fill("a")
	r.submit(of("second", uniform("second", 100, time.Hour)))
	for _, victim := range r.Preempt(r.clock) {
		r.fail(victim)
	}
	assert.Equal(t, map[string]int{"second": 4}, byJob(r.fill("a")))
	assert.Empty(t, r.Preempt(r.clock))
}

func TestWithPreemptionNoLowerPriorityJumpsTheQueue(t *testing.T) {
	w := newWorld(t, Node{Name: "a", Slots: 4})
	w.submit(uniform("low", 100, time.Hour))
	w.Preempt(w.clock)
	high := uniform("high", 100, time.Second)
	high.Priority = 1
	assert.Equal(t, 25*time.Second, w.finish(high))
}
