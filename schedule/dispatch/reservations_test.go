package dispatch

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRoomIsMadeWhereItComesSoonest(t *testing.T) {
	for _, size := range []int{3, 40} {
		for arrival := range time.Duration(4) {
			w := newWorld(t, nodes(size, Node{Name: "n", Slots: 8, Capacity: ram(8)})...)
			for _, name := range w.names[:size-1] { // all but the last run a long task
				w.submit(demanding("long"+name, 1, 10*time.Hour, ram(1)))
				w.pull(name)
			}
			w.submit(demanding("small", 10_000, 15*time.Second, ram(1)))
			w.outcome = func(a Attempt) (time.Duration, bool) { return time.Duration(10+a.ID*7%11) * time.Second, true }
			w.advanceBy((60 + 7*arrival) * time.Second)
			big := demanding("big", 1, 15*time.Second, ram(8))
			big.Priority = 1
			assert.Less(t, w.finish(big), time.Minute)
		}
	}
}

func TestAReservationLeavesWhatCannotDelayIt(t *testing.T) {
	both := map[string]int64{"ram": 1, "gpu": 1}
	r := newRig(t, Settings{}, Node{Name: "a", Slots: 32, Capacity: map[string]int64{"ram": 16, "gpu": 1}})
	r.submit(demanding("long", 1, 10*time.Hour, both))
	r.pull("a")
	r.submit(demanding("waiter", 1, time.Second, map[string]int64{"ram": 10, "gpu": 1}))
	for i := range 100 { // too long and too large, and ahead of the next
		r.submit(demanding(fmt.Sprint("large", i), 1, 11*time.Hour, ram(7)))
	}
	r.submit(demanding("beside", 20, 20*time.Hour, ram(1)))
	assert.Len(t, r.fill("a"), 6)
	assert.Equal(t, WaitReserved, r.why("beside"))
	assert.Equal(t, WaitRoom, r.why("waiter"))

	r.submit(demanding("before", 20, time.Minute, ram(1)))
	assert.Len(t, r.fill("a"), 9)
}

func TestATaskOfUnknownLengthIsNotBackfilled(t *testing.T) {
	r := newRig(t, Settings{}, Node{Name: "a", Slots: 2, Capacity: ram(2)})
	r.submit(demanding("first", 1, time.Hour, ram(1)))
	r.pull("a")
	r.submit(demanding("whole", 1, 0, ram(2)))
	r.submit(demanding("unknown", 2, 0, ram(1)))
	r.idle("a")
}

func TestPriorityAndReservationsCrossPools(t *testing.T) {
	r := newRig(t, Settings{}, Node{Name: "a", Pools: map[string]int{"map": 1, "reduce": 2}, Capacity: ram(4)})
	reduces, urgent := demanding("reduces", 100, time.Minute, ram(2)), demanding("urgent", 1, time.Hour, ram(3))
	reduces.Pool, urgent.Pool, urgent.Priority = "reduce", "map", 1
	r.submit(reduces)
	running := r.fill("a")
	r.submit(urgent)
	r.succeed(running[0])
	r.idle("a")
	r.succeed(running[1])
	assert.Equal(t, "urgent", r.pull("a").Job)
}

// The stream's oldest job is overdue again and again, and the large job has the lower priority in one case.
func TestNeitherAStreamNorALargeDemandStarves(t *testing.T) {
	for _, priority := range []int{1, -1} {
		w := newWorldWith(t, Settings{PromoteAfter: 30 * time.Second}, nodes(3, Node{Name: "n", Slots: 4, Capacity: ram(4)})...)
		for second := 0; w.ended["large"] == 0; second++ {
			require.Less(t, second, 200)
			for k := range 3 {
				w.submit(demanding(fmt.Sprint(second, "/", k), 1, time.Duration(2+(second+k)%4)*time.Second, ram(1)))
			}
			if second == 20 {
				large := demanding("large", 2, time.Minute/2, ram(4))
				large.Priority = priority
				w.submit(large)
			}
			w.step()
		}
	}
}

func TestAnUrgentJobOfManyLargeTasksEmptiesManyNodes(t *testing.T) {
	w := newWorld(t, nodes(50, Node{Name: "n", Slots: 4, Capacity: ram(4)})...)
	w.outcome = func(a Attempt) (time.Duration, bool) { return w.length(a) + time.Duration(a.ID%20)*time.Second, true }
	w.submit(demanding("small", 5000, 20*time.Second, ram(1)))
	w.advanceBy(time.Minute)
	urgent := demanding("urgent", 40, time.Minute, ram(4))
	urgent.Priority = 1
	assert.Less(t, w.finish(urgent), 130*time.Second)
}

func TestReservedRoomReachesItsJobBehindJobsThatRefuseTheNode(t *testing.T) {
	r := newRig(t, Settings{}, Node{Name: "slow", Slots: 2, Capacity: ram(4), Hardware: cpu(1)})
	r.submit(demanding("first", 1, time.Minute, ram(1)))
	first := r.pull("slow")
	r.submit(demanding("large", 1, time.Hour, ram(4)))
	r.submit(demanding("later", 1, 2*time.Hour, ram(1)))
	r.idle("slow")

	require.NoError(t, r.Join(r.clock, Node{Name: "fast", Slots: 9, Capacity: ram(3), Hardware: cpu(100)}))
	for k := range 10 {
		r.submit(demanding(fmt.Sprint(k), 1, time.Minute, ram(1)))
	}
	r.succeed(first)
	assert.Equal(t, "large", r.pull("slow").Job)
}
