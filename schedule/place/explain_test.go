package place_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/schedule/place"
)

// A Refusal, even one that refuses nothing, has every node looked at for every task.
func TestReasonsFromBitmapsAreThoseOfALookAtEveryNode(t *testing.T) {
	seen := map[place.Obstacle]bool{}
	mixes := []features{everything, devices | selectors, apart | spread, gangs | together}
	for seed := range 24 {
		p := generate(uint64(seed), 600, 20+5*seed, mixes[seed%len(mixes)])
		p.Refusal = nil
		if seed%3 == 0 { // a rule of all tasks, which keeps many out that have room
			p.Rules = append(p.Rules, place.Rule{Kind: place.AtMost, Limit: 2})
		}
		got, err := place.BestFit(t.Context(), p)
		require.NoError(t, err)

		p.Refusal = func(int, int) string { return "" }
		want, err := place.Evaluate(t.Context(), p, got.Assignment, got.Devices)
		require.NoError(t, err)
		require.Equal(t, want.Unplaced, got.Unplaced)

		for _, u := range got.Unplaced {
			nodes := u.Fits
			for _, cause := range u.Causes {
				seen[cause.Obstacle] = true
				nodes += cause.Nodes
			}
			require.Len(t, p.Nodes, nodes)
		}
	}
	for _, obstacle := range []place.Obstacle{
		place.NodeClosed, place.FailsSelector, place.LacksResource, place.LacksDevices, place.BreaksRule,
	} {
		require.True(t, seen[obstacle], obstacle)
	}
}
