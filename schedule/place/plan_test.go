package place_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/place"
)

func TestOnNodeYieldsTheTasksOfOneNode(t *testing.T) {
	plan := place.Plan{Assignment: []int{2, 0, -1, 2, 2}}
	assert.Equal(t, []int{0, 3, 4}, slices.Collect(plan.OnNode(2)))
	assert.Empty(t, slices.Collect(plan.OnNode(1)))
	assert.Empty(t, slices.Collect(plan.OnNode(-1)), "a task that is left out is on no node")
	for task := range plan.OnNode(2) {
		assert.Zero(t, task)
		break
	}
}

func TestTheValueBoundCountsWhatRunningTasksLeave(t *testing.T) {
	for _, moves := range []int{0, 1} {
		p := place.Problem{Objective: place.Objective{MaxMoves: moves}}
		for _, name := range []string{"a", "b", "c", "d"} {
			p.Nodes = append(p.Nodes, place.Node{Name: name, Capacity: map[string]int64{"cpu": 10}})
			p.Tasks = append(p.Tasks, place.Task{Current: name, Demand: map[string]int64{"cpu": 8}})
		}
		for range 10 {
			p.Tasks = append(p.Tasks, place.Task{Demand: map[string]int64{"cpu": 2}})
		}
		plan, err := place.Solve(t.Context(), p, nil, metasched.Options{Evaluations: 100})
		require.NoError(t, err)
		assert.InDelta(t, 4, plan.Value, 0)
		assert.InDelta(t, 4, plan.ValueBound, 1e-6)
	}
}
