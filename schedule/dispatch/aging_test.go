package dispatch

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func urgent(priority int, j Job) Job {
	j.Priority = priority
	return j
}

// startAmid keeps so many copies of each of some jobs in the cluster, submits another after five minutes, and returns
// how long that waits for its first start. The master pre-empts.
func (w *world) startAmid(target Job, depth int, streams ...Job) time.Duration {
	w.t.Helper()
	w.outcome = func(a Attempt) (time.Duration, bool) { return w.length(a) * time.Duration(6+a.ID*7%9) / 10, true }
	copies := make([]string, depth*len(streams))
	for second := 0; w.starts[target.Name] == 0; second++ {
		require.Less(w.t, second, 3*3600, "it starves")
		for k, name := range copies {
			if name == "" || w.ended[name] != 0 {
				j := streams[k%len(streams)]
				j.Name = fmt.Sprint(second, "/", k)
				copies[k] = j.Name
				w.submit(j)
			}
		}
		if second == 300 {
			w.submit(target)
		}
		if second%10 == 0 {
			require.Empty(w.t, w.Preempt(w.clock))
		}
		w.step()
	}
	return w.clock.Sub(time.Unix(300, 0))
}

func TestALargeJobSoonGoesAheadOfSmallOnes(t *testing.T) {
	t.Run("behind a lower priority", func(t *testing.T) {
		w := newWorld(t, nodes(2, Node{Name: "n", Slots: 4})...)
		w.submit(uniform("first", 8, time.Minute))
		w.submit(urgent(-1, uniform("background", 1, time.Minute)))
		w.submit(uniform("second", 8, time.Minute))
		assert.Less(t, w.startAmid(uniform("large", 20, time.Minute), 20, uniform("", 2, time.Minute)), 20*time.Minute)
	})
	t.Run("in another pool", func(t *testing.T) {
		w := newWorld(t, nodes(3, Node{Name: "n", Slots: 6, Pools: map[string]int{"reduce": 2}, Capacity: ram(12)})...)
		large := demanding("large", 2, 5*time.Minute, ram(8))
		large.Pool = "reduce"
		assert.Less(t, w.startAmid(large, 30, demanding("", 2, time.Minute, ram(2))), 20*time.Minute)
	})
}

func TestAStarvingJobIsPromoted(t *testing.T) {
	whole := demanding("large", 5, 5*time.Minute, ram(8))
	whole.Gang = true
	short, long := demanding("short", 8, time.Minute, ram(2)), demanding("long", 2, 200*time.Second, ram(2))
	for name, streams := range map[string][]Job{
		"past another tenant":    {short, of("other", long)},
		"past a higher priority": {urgent(1, short)},
	} {
		t.Run(name, func(t *testing.T) {
			settings := Settings{MinRunTime: new(10 * time.Minute)} // so that only the large job could be a victim
			w := newWorldWith(t, settings, nodes(5, Node{Name: "n", Slots: 8, Capacity: ram(8)})...)
			assert.Less(t, w.startAmid(whole, 20, streams...), 45*time.Minute)
		})
	}
}

func TestPromotedTasksHoldATenthAndAreNotPreempted(t *testing.T) {
	w := newWorldWith(t, Settings{PromoteAfter: time.Minute}, nodes(10, Node{Name: "n", Slots: 4})...)
	for k := range 100 {
		w.submit(uniform(fmt.Sprint("low", k), 1, 3*time.Hour))
	}
	w.submit(urgent(1, uniform("high", 100_000, 10*time.Second)))
	w.advanceBy(59 * time.Second)
	assert.Zero(t, w.counts.promotions)
	w.advanceBy(10 * time.Minute)
	assert.EqualValues(t, 4, w.counts.promotions)
	assert.Empty(t, w.Preempt(w.clock))
}

func TestAJobThatOnlyWaitsForLongTasksHoldsUpNoUrgentOne(t *testing.T) {
	w := newWorld(t, nodes(4, Node{Name: "n", Slots: 2})...)
	w.submit(demanding("long", 1, 10*time.Hour, nil))
	w.step()
	w.submit(gang("whole", 8))
	w.submit(demanding("backfill", 100_000, time.Minute, nil))
	w.advanceBy(time.Hour)
	w.submit(urgent(1, demanding("urgent", 1, 20*time.Hour, nil)))
	w.advanceBy(time.Minute)
	assert.Equal(t, 1, w.starts["urgent"])
}

func TestAGangThatNoLongerFitsHoldsNoRoom(t *testing.T) {
	for name, shrink := range map[string]func(*rig) error{
		"drain": func(r *rig) error { return r.Drain(r.clock, "n0") },
		"leave": func(r *rig) error { _, err := r.Leave(r.clock, "n0"); return err },
		"cap":   func(r *rig) error { return r.SetTenant(r.clock, Tenant{SlotCap: map[string]int{"": 3}}) },
	} {
		r := newRig(t, Settings{}, nodes(4, Node{Name: "n"})...)
		r.submit(demanding("first", 1, time.Minute, nil))
		r.pull("n1")
		r.submit(urgent(1, gang("gang", 4)))
		r.submit(demanding("ordinary", 9, time.Hour, nil))
		r.idle("n2")
		require.NoError(t, shrink(r))
		assert.Equal(t, "ordinary", r.pull("n2").Job, name)
	}
}

// Each small job is of a new kind and seems to take no time, so it could always be backfilled.
func TestWrongGuessesCannotDelayAPromotedJobForEver(t *testing.T) {
	w := newWorldWith(t, Settings{PromoteAfter: time.Minute}, Node{Name: "a", Slots: 4, Capacity: ram(4)})
	w.outcome = func(a Attempt) (time.Duration, bool) { return time.Duration(20+a.ID*7%23) * time.Second, true }
	for second := 0; w.starts["large"] == 0; second++ {
		require.Less(t, second, 600)
		w.submit(demanding(fmt.Sprint(second), 1, time.Millisecond, ram(1)))
		if second == 10 {
			w.submit(urgent(1, demanding("large", 1, time.Minute, ram(4))))
		}
		w.step()
	}
}

func TestAJobPromotedAmongItsEqualsMayBePreempted(t *testing.T) {
	w := newWorldWith(t, Settings{PromoteAfter: time.Minute}, Node{Name: "a", Slots: 2})
	w.submit(demanding("older", 1000, time.Second, nil))
	w.submit(demanding("long", 1, 10*time.Hour, nil))
	w.advanceBy(3 * time.Minute)
	require.EqualValues(t, 1, w.counts.promotions)
	w.submit(urgent(1, demanding("urgent", 1, time.Hour, nil)))
	assert.Equal(t, map[string]int{"long": 1}, byJob(w.Preempt(w.clock)))
}

func TestATaskThatIsPreemptedAgainAndAgainGetsToFinish(t *testing.T) {
	r := newRig(t, Settings{}, a)
	r.submit(uniform("long", 1, time.Hour))
	victims := 0
	for k := range 10 {
		r.fill("a")
		r.pass(20 * time.Minute)
		r.submit(urgent(1, uniform(fmt.Sprint(k), 1, time.Second)))
		for _, victim := range r.Preempt(r.clock) {
			victims++
			r.fail(victim)
			r.run("a", time.Second)
		}
	}
	assert.Equal(t, 4, victims)
}

func TestAPromotedJobGoesOnGettingTurns(t *testing.T) {
	w := newWorld(t, nodes(2, Node{Name: "n", Slots: 4})...)
	w.submit(urgent(1, uniform("high", 100_000, 10*time.Second)))
	assert.Less(t, w.finish(uniform("low", 20, 10*time.Second)), 45*time.Minute)
}
