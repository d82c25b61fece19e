package model

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/reliability"
	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/timing"
)

func randomSpec(rng *rand.Rand) Spec {
	const tasks, nodes = 6, 5
	chance := func() bool { return rng.IntN(3) == 0 }
	run := func() time.Duration { return time.Duration(rng.Int64N(1 << (1 + rng.IntN(58)))) }
	spec := Spec{Tasks: tasks, Makespan: 1, Risk: 1, Thresholds: DefaultThresholds(), Resources: Resources{Count: 1, Room: Room{Resources: 1}}}
	spec.Thresholds.TablePairs = 100 * rng.IntN(2)
	flaky, far, picky := chance(), chance(), chance()
	for range nodes {
		var failures reliability.Node
		var bandwidth float64
		if flaky {
			failures = reliability.Node{FailureRate: 1e-7, Recoverable: 0.5, RepairTime: 9, Restart: chance()}
		}
		if far {
			bandwidth = 7
		}
		node := Node{Timing: timing.NewNode(float64(rng.IntN(4)), bandwidth, failures, reliability.Link{}), Closed: picky && chance()}
		if picky && chance() {
			node.Kinds = []int{1}
		}
		spec.Nodes, spec.Slots = append(spec.Nodes, node), append(spec.Slots, NewSlots(1, nil, tasks))
		spec.Resources.Room.Left = append(spec.Resources.Room.Left, rng.Int64N(5))
	}
	for i := range tasks {
		spec.Duration.Set(i, tasks, run())
		spec.Kind.Set(i, tasks, rng.IntN(2))
		spec.Pin.Set(i, tasks, Pin{chance(), rng.IntN(nodes)})
		spec.Input.Set(i, tasks, Input{rng.Int64N(100), []int{rng.IntN(nodes)}})
		if chance() {
			spec.Resources.Needs.Set(i, tasks, []Need{{Amount: 2}})
		}
		if chance() {
			spec.Times.Set(i, tasks, []time.Duration{run(), Never, run(), 0, run()})
		}
	}
	if first := run(); chance() {
		spec.Time = func(i, j int) (time.Duration, bool) { return first + time.Duration(i*j), i != j }
	}
	if chance() {
		spec.Cost = func(i, j int) float64 { return float64(i + j) }
	}
	return spec
}

func TestARowHoldsWhatEachPairSays(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		m, err := New(randomSpec(rng), clock.Start(t.Context(), 0, 1))
		require.NoError(t, err)
		if rng.IntN(2) == 0 {
			m = m.WithMoveCost([]int{0, 1, None, 2, 3, 4}, 7)
		}
		row := m.NewRow()
		for i := range m.Tasks {
			m.Fill(row, i)
			for j := range m.Nodes {
				time, cost := m.Pair(i, j)
				require.Equal(t, [2]float64{time, cost}, [2]float64{row.Times[j], row.Costs[j]})
			}
		}
	}
}

func TestSlotsAgreeWithASortedList(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		ready := make([]time.Duration, 1+rng.IntN(8))
		listed := rng.IntN(len(ready) + 1)
		for slot := range listed {
			ready[slot] = time.Duration(rng.IntN(4))
		}
		plain := NewSlots(len(ready), ready[:listed], 1+rng.IntN(8))
		kept := rng.IntN(len(ready))
		s := plain.Including([]int{kept, kept, -1, math.MaxInt})
		require.Equal(t, kept, s.Number(s.Rank(kept)))
		require.Equal(t, None, s.Rank(len(ready)))

		by, work, free := float64(rng.IntN(5)), 0.0, 0
		for rank, at := range slices.Sorted(slices.Values(ready))[:s.Count] {
			require.Equal(t, float64(at), s.Ready(rank))
			require.Equal(t, rank, s.Rank(s.Number(rank)))
			if float64(at) <= by {
				work, free = work+by-float64(at), free+1
			}
		}
		gotWork, gotFree := s.Supply(by)
		require.Equal(t, work, gotWork)
		require.Equal(t, free, gotFree)
	}
}
