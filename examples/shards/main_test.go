package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/schedule/place"
)

func tasksOn(plan place.Plan, name string) []int {
	return slices.Collect(plan.OnNode(slices.Index(plan.NodeNames, name)))
}

func TestEachStepMovesOnlyWhatItShould(t *testing.T) {
	var out strings.Builder
	plans, err := run(t.Context(), &out)
	require.NoError(t, err)
	assert.Regexp(t, `Host b1 is drained\n  wave 1: shard\d/\d b1→`, out.String())
	assert.Regexp(t, `GB used:.* b1=0 `, out.String())
	for _, plan := range plans {
		assert.Zero(t, len(plan.Unplaced)+len(plan.Violations)+len(plan.Unmet))
	}

	lost, drain, rebalance := plans[1], plans[2], plans[3]
	assert.Empty(t, lost.Moves)
	assert.Empty(t, tasksOn(drain, "b1"))
	assert.Len(t, drain.Moves, len(tasksOn(lost, "b1")))

	var copied int64
	for _, m := range rebalance.Moves {
		copied += gigabytes[m.Task/replicas]
	}
	assert.InDelta(t, 475, copied, 25, "most of the budget, and no more")
	assert.NotEmpty(t, tasksOn(rebalance, "a3"))
	assert.NotEmpty(t, tasksOn(rebalance, "b3"))
}
