package scheduler

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/schedule/place"
)

func TestSmallPodsLeaveTheRareLargeNodeAlone(t *testing.T) {
	p := place.Problem{Tasks: slices.Repeat([]place.Task{{Demand: map[string]int64{"cpu": 8000}}}, 24)}
	for j := range int64(30) {
		p.Nodes = append(p.Nodes, place.Node{Capacity: map[string]int64{"cpu": 96_000 + j}})
	}
	p.Nodes[0].Capacity["cpu"] = 128_000
	spareRareNodes(p.Nodes)
	plan, err := place.BestFit(t.Context(), p)
	require.NoError(t, err)
	assert.NotContains(t, plan.Assignment, 0)
	assert.Equal(t, 2.0, plan.Objective)
}
