package workflow_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/schedule"
	"github.com/metasched/metasched/schedule/workflow"
)

func TestPlacementsComeByTaskAndOnANodeByStart(t *testing.T) {
	p := workflow.Problem{
		Nodes: []workflow.Node{{Slots: 2}, {}, {}},
		Tasks: []workflow.Task{{Duration: 2}, {Duration: 4}, {Duration: 1}, {Duration: 0}, {Duration: 3}},
	}
	assignment := []int{0, 0, 1, 0, 0}
	slots := []int{0, 1, 0, 0, 0}
	start := []time.Duration{3, 0, 1, 3, 0}
	plan, err := workflow.Evaluate(t.Context(), p, assignment, slots, start)
	require.NoError(t, err)

	want := []schedule.Placement{
		{Task: 0, Node: 0, Slot: 0, Start: 3, Finish: 5},
		{Task: 1, Node: 0, Slot: 1, Start: 0, Finish: 4},
		{Task: 2, Node: 1, Slot: 0, Start: 1, Finish: 2},
		{Task: 3, Node: 0, Slot: 0, Start: 3, Finish: 3},
		{Task: 4, Node: 0, Slot: 0, Start: 0, Finish: 3},
	}
	assert.Equal(t, want, slices.Collect(plan.Placements()))

	// Of tasks that start together, the lower slot comes first, and in one slot the milestone does.
	assert.Equal(t, []schedule.Placement{want[4], want[1], want[3], want[0]}, slices.Collect(plan.OnNode(0)))
	assert.Equal(t, []schedule.Placement{want[2]}, slices.Collect(plan.OnNode(1)))
	assert.Empty(t, slices.Collect(plan.OnNode(2)))
}

func TestPlacementsWithoutNodesHaveEveryTask(t *testing.T) {
	p := chain()
	p.Nodes = nil
	plan := solve(t, p, 1)

	assert.Equal(t, []schedule.Placement{
		{Task: 0, Node: -1, Slot: -1, Start: 0, Finish: time.Second},
		{Task: 1, Node: -1, Slot: -1, Start: time.Second, Finish: 2 * time.Second},
		{Task: 2, Node: -1, Slot: -1, Start: 2 * time.Second, Finish: 3 * time.Second},
	}, slices.Collect(plan.Placements()))
	assert.Empty(t, slices.Collect(plan.OnNode(-1)))
}

func TestPlacementsStopWhenTheLoopDoes(t *testing.T) {
	plan := solve(t, chain(), 1)
	assert.NotPanics(t, func() {
		for range plan.Placements() {
			break
		}
	})
}
