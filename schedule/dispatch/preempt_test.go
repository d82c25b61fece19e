package dispatch

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/internal/longtest"
)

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

// displace stops what Preempt names, lets the nodes pull, and returns both by job.
func (r *rig) displace() (stopped, started map[string]int) {
	victims := r.Preempt(r.clock)
	for _, victim := range victims {
		r.fail(victim)
	}
	var attempts []Attempt
	for _, n := range r.Snapshot().Nodes {
		attempts = append(attempts, r.fill(n.Name)...)
	}
	return byJob(victims), byJob(attempts)
}

func TestATaskRunsForAMinuteBeforeItIsPreempted(t *testing.T) {
	r := newRig(t, Settings{}, a)
	r.submit(uniform("low", 1, time.Hour))
	low := r.pull("a")
	r.submit(urgent(1, uniform("high", 1, time.Hour)))
	r.pass(59 * time.Second)
	assert.Empty(t, r.Preempt(r.clock))
	r.pass(time.Second)
	assert.Equal(t, []Attempt{low}, r.Preempt(r.clock))
}

func TestOneLargeVictimSparesManySmallOnes(t *testing.T) {
	for small, need := range map[int]int64{8: 10, 12: 10} { // the small ones are too few, or would do too
		r := newRig(t, Settings{}, Node{Name: "a", Slots: 32, Capacity: ram(10 + int64(small))})
		r.submit(demanding("large", 1, 10*time.Hour, ram(10)))
		r.fill("a")
		r.pass(time.Minute)
		r.submit(demanding("small", small, 10*time.Hour, ram(1)))
		r.fill("a")
		r.pass(time.Hour)
		r.submit(urgent(9, demanding("urgent", 1, time.Hour, ram(need))))
		stopped, started := r.displace()
		assert.Equal(t, map[string]int{"large": 1}, stopped)
		assert.Equal(t, map[string]int{"urgent": 1}, started)
	}
}

func TestVictimsMakeRoomUnderACapFromAnyNode(t *testing.T) {
	r := newRig(t, preemptAtOnce, nodes(4, Node{Name: "n", Slots: 8, Capacity: ram(8)})...)
	require.NoError(t, r.SetTenant(r.clock, Tenant{Cap: ram(4)}))
	r.submit(demanding("low", 4, 10*time.Hour, ram(1)))
	for k := range 4 {
		r.pull(fmt.Sprint("n", k))
	}
	r.submit(urgent(9, demanding("urgent", 1, time.Hour, ram(2))))
	stopped, started := r.displace()
	assert.Equal(t, map[string]int{"low": 2}, stopped)
	assert.Equal(t, map[string]int{"urgent": 1}, started)
}

func TestNothingIsStoppedForAJobThatWouldDelayAReservation(t *testing.T) {
	r := newRig(t, preemptAtOnce, Node{Name: "a", Slots: 8, Capacity: ram(8)})
	r.submit(urgent(9, demanding("running", 6, 10*time.Hour, ram(1))))
	r.submit(demanding("low", 1, 10*time.Hour, ram(1)))
	r.fill("a")
	r.submit(urgent(9, demanding("whole", 1, time.Hour, ram(8))))
	r.submit(demanding("filler", 1, 20*time.Hour, ram(1)))
	r.idle("a")
	r.submit(urgent(5, demanding("long", 1, 20*time.Hour, ram(2))))
	assert.Empty(t, r.Preempt(r.clock))
}

func TestTenantsThatPreemptTogetherGetEqualShares(t *testing.T) {
	r := newRig(t, preemptAtOnce, nodes(3, Node{Name: "n", Slots: 4})...)
	r.submit(of("first", uniform("first", 100, time.Hour)))
	r.displace()
	r.submit(of("second", uniform("second", 100, time.Hour)))
	r.submit(of("third", uniform("third", 100, time.Hour)))
	_, started := r.displace()
	assert.Equal(t, map[string]int{"second": 4, "third": 4}, started)

	r.submit(of("fourth", uniform("fourth", 100, time.Hour)))
	stopped, started := r.displace()
	assert.Equal(t, map[string]int{"first": 1, "second": 1, "third": 1}, stopped)
	assert.Equal(t, map[string]int{"fourth": 3}, started)
}

func TestTenantsWithEqualSharesDoNotPreemptEachOther(t *testing.T) {
	r := newRig(t, preemptAtOnce, Node{Name: "a", Slots: 9, Capacity: map[string]int64{"gpu": 10, "ram": 10, "disk": 1}})
	r.submit(of("large", demanding("disk", 1, time.Hour, map[string]int64{"disk": 1})))
	for _, tenant := range []string{"x", "y"} {
		r.submit(of(tenant, demanding(tenant+" gpu", 1, time.Hour, map[string]int64{"gpu": 5})))
	}
	r.fill("a")
	r.submit(of("x", demanding("x", 4, time.Hour, nil)))
	r.submit(of("y", demanding("y", 4, time.Hour, nil)))
	require.Len(t, r.fill("a"), 6)
	assert.Empty(t, r.Preempt(r.clock))
}

func TestAClaimThatACapRulesOutHoldsNoRoom(t *testing.T) {
	for name, ruleOut := range map[string]func(*rig){
		"a lower cap": func(r *rig) {
			require.NoError(t, r.SetTenant(r.clock, Tenant{Name: "small", SlotCap: map[string]int{"": 0}}))
		},
		"a start elsewhere": func(r *rig) {
			require.NoError(t, r.Join(r.clock, b))
			require.Equal(t, "small", r.pull("b").Job)
		},
	} {
		r := newRig(t, preemptAtOnce, Node{Name: "a", Slots: 2})
		require.NoError(t, r.SetTenant(r.clock, Tenant{Name: "small", SlotCap: map[string]int{"": 1}}))
		r.submit(uniform("large", 2, time.Hour))
		r.fill("a")
		r.submit(of("small", uniform("small", 2, time.Hour)))
		victims := r.Preempt(r.clock)
		require.Len(t, victims, 1)
		ruleOut(r)
		r.fail(victims[0])
		assert.Equal(t, "large", r.pull("a").Job, name)
	}
}

// Shares are of several resources, so a fair step for one job can make the step back fair for another. About one of
// these clusters in a thousand would go round for ever, if room could be won back.
func TestPreemptionSettlesOnSmallClusters(t *testing.T) {
	for seed := range uint64(longtest.Count(4000, 40_000)) {
		rng := rand.New(rand.NewPCG(seed, 9))
		draw := func(least, spread int64) map[string]int64 {
			return map[string]int64{"cpu": least + rng.Int64N(spread), "ram": least + rng.Int64N(spread)}
		}
		r := newRig(t, preemptAtOnce)
		for k := range 1 + rng.IntN(2) {
			require.NoError(t, r.Join(r.clock, Node{Name: fmt.Sprint(k), Slots: 4 + rng.IntN(8), Capacity: draw(4, 8)}))
		}
		require.NoError(t, r.SetTenant(r.clock, Tenant{Name: "0", Weight: pick(rng, 0.4, 1, 1, 2)}))
		tenants := 2 + rng.IntN(2)
		for k := range 3 + rng.IntN(5) {
			j := demanding(fmt.Sprint(k), 1+rng.IntN(4), time.Hour, draw(0, 5))
			j.Tenant, j.Priority, j.Gang = fmt.Sprint(rng.IntN(tenants)), rng.IntN(3), rng.IntN(5) == 0
			r.submit(j)
			if rng.IntN(2) == 0 {
				r.displace()
			}
		}
		for round, moves := 0, 1; moves > 0; round++ {
			require.Less(t, round, 20, "seed %d", seed)
			r.pass(time.Second)
			stopped, started := r.displace()
			moves = len(stopped) + len(started)
		}
	}
}
