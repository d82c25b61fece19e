package workflow_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/schedule/workflow"
)

func TestTheFirstSetUpFollowsTheInitialKindUntilATaskHasBegun(t *testing.T) {
	setups := []workflow.Setup{{From: "", To: "red", Duration: 7}, {From: "", To: "blue", Duration: 3}}
	p := workflow.Problem{
		Nodes: []workflow.Node{{Name: "x", Setups: setups}},
		Tasks: []workflow.Task{{Kind: "red", Duration: 10}, {Kind: "blue", Duration: 1}},
	}
	assert.EqualValues(t, 11, solve(t, p, 0).Makespan)

	p.Nodes[0].InitialKind = new("")
	assert.Equal(t, []time.Duration{4, 3}, solve(t, p, 0).Start)
	_, err := workflow.Evaluate(t.Context(), p, []int{0, 0}, nil, []time.Duration{6, 16})
	require.ErrorIs(t, err, workflow.ErrConstraint)
	assert.ErrorContains(t, err, "want at least 7ns, for the set-up from its node's InitialKind")

	p.Tasks[1].Begun = &workflow.Attempt{Node: "x"}
	assert.Equal(t, []time.Duration{1, 0}, solve(t, p, 0).Start)
}
