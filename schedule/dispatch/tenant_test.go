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

func TestSmallJobsBackfillUnderACap(t *testing.T) {
	r := newRig(t, Settings{}, nodes(2, Node{Name: "n", Slots: 16, Capacity: ram(8)})...)
	require.NoError(t, r.SetTenant(r.clock, Tenant{Cap: ram(8)}))
	r.submit(demanding("running", 1, 10*time.Hour, ram(5)))
	r.pull("n0")
	r.submit(urgent(1, demanding("next", 1, time.Hour, ram(7))))
	r.submit(demanding("long", 3, 20*time.Hour, ram(1)))
	assert.Equal(t, map[string]int{"long": 1}, byJob(r.fill("n1")), "one fits beside the next job")
	wait, err := r.Why("long")
	require.NoError(t, err)
	assert.Equal(t, Wait{Reason: WaitCap, Detail: `the room under the cap of tenant "" is kept for job "next"`}, wait)

	r.submit(demanding("short", 3, 5*time.Minute, ram(1)))
	assert.Equal(t, map[string]int{"short": 2}, byJob(r.fill("n1")), "they end before it can start")
}

// The gang reserves nodes, and then loses its room under the cap to a task that runs far longer than its guess. In time
// the gang is promoted too.
func TestAJobAtItsCapKeepsNoNodeFromOtherTenants(t *testing.T) {
	r := newRig(t, Settings{PromoteAfter: time.Minute}, nodes(4, Node{Name: "n"})...)
	require.NoError(t, r.SetTenant(r.clock, Tenant{Name: "capped", Weight: 100, SlotCap: map[string]int{"": 3}}))
	r.submit(of("other", demanding("stream", 1000, time.Minute, nil)))
	running := []Attempt{r.pull("n0"), r.pull("n1")}
	r.submit(of("capped", gang("gang", 3)))
	r.idle("n2")
	r.submit(of("capped", urgent(1, demanding("long", 1, 2*time.Minute, nil))))
	require.Equal(t, "long", r.pull("n2").Job)

	for range 30 {
		running = append(running, r.fill("n3")...)
		require.Len(t, running, 3)
		r.pass(time.Minute)
		for k, a := range running {
			r.succeed(a)
			running[k] = r.pull(a.Node)
		}
	}
	assert.Equal(t, WaitCap, r.why("gang"))
	assert.EqualValues(t, 1, r.counts.promotions)
}
