package schedule_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule"
)

// packedBy returns random tasks, and just the nodes that first fit needs for them in falling
// order of a size.
func packedBy(rng *rand.Rand, size func(a, b int64) int64) schedule.Problem {
	var p schedule.Problem
	for range 200 {
		demand := map[string]int64{"a": 1 + rng.Int64N(70), "b": 1 + rng.Int64N(70)}
		p.Tasks = append(p.Tasks, schedule.Task{Duration: time.Duration(rng.Int64N(1e9)), Demand: demand})
	}
	var used [][2]int64
	for _, task := range slices.SortedStableFunc(slices.Values(p.Tasks), func(x, y schedule.Task) int {
		return cmp.Compare(size(y.Demand["a"], y.Demand["b"]), size(x.Demand["a"], x.Demand["b"]))
	}) {
		a, b := task.Demand["a"], task.Demand["b"]
		j := slices.IndexFunc(used, func(u [2]int64) bool { return u[0]+a <= 100 && u[1]+b <= 100 })
		if j < 0 {
			j, used = len(used), append(used, [2]int64{})
			p.Nodes = append(p.Nodes, schedule.Node{Speed: 1 + rng.Float64(), Capacity: map[string]int64{"a": 100, "b": 100}})
		}
		used[j][0], used[j][1] = used[j][0]+a, used[j][1]+b
	}
	return p
}

func TestWhatFirstFitPlacesIsPlacedWithNoTime(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for k, size := range []func(a, b int64) int64{
		func(_, _ int64) int64 { return 0 },
		func(a, b int64) int64 { return a + b },
		func(a, b int64) int64 { return max(a, b) },
	} {
		for range 15 {
			plan, err := schedule.Solve(t.Context(), packedBy(rng, size), nil, metasched.Options{Time: 1})
			require.NoError(t, err)
			require.Empty(t, plan.Unplaced, "size %d", k)
		}
	}
}

func TestATaskMovesToMakeRoomForOneThatCannot(t *testing.T) {
	p := schedule.Problem{Tasks: tasksOf(1, 1), Nodes: []schedule.Node{{Name: "a", Speed: 2}, {}}}
	one := map[string]int64{"gpu": 1}
	p.Nodes[0].Capacity, p.Nodes[1].Capacity, p.Tasks[0].Demand, p.Tasks[1].Demand = one, one, one, one
	p.Tasks[1].Pin, p.Tasks[0].Priority = "a", 1
	plan, err := schedule.Solve(t.Context(), p, nil, metasched.Options{Time: 1})
	require.NoError(t, err)
	assert.Equal(t, []int{1, 0}, plan.Assignment)
}

func TestANewTaskTakesOnlyTheRoomThatItLacksFromTheLowestPriority(t *testing.T) {
	p := schedule.Problem{Nodes: []schedule.Node{{Slots: 4, Capacity: map[string]int64{"gpu": 2, "disk": 1}}}, Tasks: []schedule.Task{
		{Priority: 0, Demand: map[string]int64{"disk": 1}},
		{Priority: 1, Demand: map[string]int64{"gpu": 1}},
		{Priority: 2, Demand: map[string]int64{"gpu": 1}},
	}}
	earlier, err := schedule.Evaluate(t.Context(), p, []int{0, 0, 0}, []int{3, 2, 1})
	require.NoError(t, err)
	p.Tasks = append(p.Tasks, schedule.Task{Priority: 3, Demand: map[string]int64{"gpu": 1}})
	plan, err := schedule.Replan(t.Context(), p, earlier, nil, metasched.Options{})
	require.NoError(t, err)
	assert.Equal(t, []int{3, -1, 1, 0}, plan.Slots)
}

func TestTheGapCountsTheTasksThatMightBePlaced(t *testing.T) {
	p := schedule.Problem{Tasks: tasksOf(1, 1, 1, 1), Nodes: []schedule.Node{{Capacity: map[string]int64{"gpu": 2}}}}
	for i, gpus := range []int64{1, 1, 1, 3} {
		p.Tasks[i].Demand = map[string]int64{"gpu": gpus}
	}
	plan := solve(t, p)
	assert.Equal(t, plan.Objective, plan.Bound)
	assert.Equal(t, 0.25, plan.Gap(), "one is crowded out, and one fits nowhere")
}
