package schedule_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/proptest"
	"github.com/metasched/metasched/schedule"
)

// nearlyEqual returns tasks whose time depends much on the node and little on the task.
func nearlyEqual(rng *rand.Rand, tasks, nodes, spread int) schedule.Problem {
	times := make([][]time.Duration, tasks)
	for range nodes {
		base := 10 + rng.IntN(90)
		for i := range times {
			times[i] = append(times[i], time.Duration(base+rng.IntN(spread))*time.Second)
		}
	}
	return schedule.Problem{Tasks: make([]schedule.Task, tasks), Nodes: make([]schedule.Node, nodes), Time: func(i, j int) (time.Duration, bool) {
		return times[i][j], true
	}}
}

func TestTheBoundHoldsWhereNodesHaveFewPlaces(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		p := nearlyEqual(rng, 5+rng.IntN(4), 3, 1+rng.IntN(20))
		p.Nodes[0].Slots = 1 + rng.IntN(2)
		p.Nodes[0].FreeAt = []time.Duration{time.Duration(rng.IntN(60)) * time.Second}
		plan, err := schedule.Solve(t.Context(), p, nil, metasched.Options{Evaluations: 20})
		require.NoError(t, err)
		checkPlan(t, p, plan)
	})
}

// With equal tasks, the optimum is the n-th earliest moment at which a node could finish one.
func TestEqualTasksAreProvedOptimal(t *testing.T) {
	const tasks = 100
	p := nearlyEqual(rand.New(rand.NewPCG(1, 1)), tasks, 17, 1)
	var finishes []time.Duration
	for j := range p.Nodes {
		each, _ := p.Time(0, j)
		for count := range time.Duration(tasks) {
			finishes = append(finishes, (count+1)*each)
		}
	}
	slices.Sort(finishes)
	plan := solve(t, p)
	assert.Equal(t, finishes[tasks-1], plan.Makespan)
	assert.Zero(t, plan.Gap())
}

func TestGapsAreSmallOnStructuredNodes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	speeds := schedule.Problem{}
	for range 20 {
		speeds.Nodes = append(speeds.Nodes, schedule.Node{Speed: 1 + 3*rng.Float64()})
	}
	types, byType := schedule.Problem{Nodes: make([]schedule.Node, 40)}, make([]time.Duration, 4)
	for range 1000 {
		for k := range byType {
			byType[k] = time.Second + time.Duration(rng.Int64N(99e9))
		}
		speeds.Tasks = append(speeds.Tasks, schedule.Task{Duration: byType[0]})
		types.Tasks = append(types.Tasks, schedule.Task{Times: slices.Repeat(byType, 10)})
	}
	for name, c := range map[string]struct {
		problem schedule.Problem
		most    float64
	}{
		"speeds":       {speeds, 0.0002},
		"types":        {types, 0.004},
		"nearly equal": {nearlyEqual(rng, 1000, 20, 20), 0.004},
	} {
		plan, err := schedule.Solve(t.Context(), c.problem, nil, metasched.Options{Evaluations: 100})
		require.NoError(t, err)
		t.Log(name, plan.Gap())
		assert.Less(t, plan.Gap(), c.most, name)
	}
}
