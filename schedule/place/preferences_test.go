package place_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/place"
)

func TestSoftRulesOutrankPackingUnlessTheyHaveAPrice(t *testing.T) {
	p := place.Problem{
		Nodes: zoned(3, 3, 8),
		Tasks: replicas("a", 5, 1),
		Rules: []place.Rule{{Name: "apart", Kind: place.Apart, Weight: 2}},
	}
	plan := solveAndAudit(t, p)
	assert.ElementsMatch(t, []int{2, 2, 1}, counted(plan))
	assert.EqualValues(t, 4, plan.Penalty)
	assert.Equal(t, "apart is broken by 2", plan.Unmet[0].String())
	assert.Zero(t, plan.Gap())

	p.Objective.PenaltyPrice = 0.2 // the third node would save 2 pairs, and the second saves 6
	assert.ElementsMatch(t, []int{3, 2, 0}, counted(solveAndAudit(t, p)))
}

func TestTheHeavierPreferenceWins(t *testing.T) {
	p := place.Problem{Nodes: zoned(600, 300, 8), Tasks: replicas("a", 4, 1), Rules: []place.Rule{
		{Kind: place.OnNodes, Nodes: place.Match("zone", "123"), Weight: 10},
		{Kind: place.Apart, Weight: 1},
	}}
	plan, err := place.BestFit(t.Context(), p)
	require.NoError(t, err)
	assert.ElementsMatch(t, []int{123, 123, 423, 423}, plan.Assignment)

	p.Rules[1].Weight = 11
	plan = solveAndAudit(t, p)
	assert.Equal(t, 4, plan.NodesUsed)
	assert.EqualValues(t, 20, plan.Penalty)
}

func TestASoftRuleKeepsNoTaskOut(t *testing.T) {
	p := place.Problem{Nodes: zoned(2, 2, 6), Tasks: replicas("a", 7, 1)}
	p.Nodes[1].Capacity = cpu(1)
	p.Rules = []place.Rule{{Kind: place.Spread, Key: "zone", Weight: 1e15}}
	plan := solveAndAudit(t, p)
	assert.Equal(t, []int{6, 1}, counted(plan))
	assert.Empty(t, plan.Violations)
}

func TestAtMostSoManyInADomain(t *testing.T) {
	p := place.Problem{Nodes: zoned(9, 3, 8), Tasks: replicas("a", 7, 1)}
	p.Rules = []place.Rule{{Name: "two a zone", Kind: place.AtMost, Key: "zone", Limit: 2}}
	plan := solveAndAudit(t, p)
	require.Len(t, plan.Unplaced, 1)
	assert.Equal(t, "0 of 9 nodes fit: 9 break two a zone", plan.Unplaced[0].String())
	assert.Zero(t, plan.Gap())
}

func TestANodeWithOnlyDaemonsIsNotInUse(t *testing.T) {
	daemons := on(replicas("daemon", 3, 1), 0, 1, 2)
	for i := range daemons {
		daemons[i].Daemon = true
	}
	daemons[2].Pin = daemons[2].Current
	daemons[2].Current = ""

	p := place.Problem{Nodes: zoned(3, 1, 4), Tasks: slices.Concat(daemons, on(replicas("a", 3, 1), 0, 0, 1))}
	p.Objective.MaxMoves = 6
	plan := solveAndAudit(t, p)
	assert.Equal(t, []int{4, 1, 1}, counted(plan))
	assert.Equal(t, 1, plan.NodesUsed)
	assert.Zero(t, plan.Gap())
}

func TestTheOlderTaskIsServedFirstWithinAPriority(t *testing.T) {
	p := place.Problem{Nodes: zoned(1, 1, 4), Tasks: slices.Concat(replicas("small", 4, 1), replicas("large", 1, 4))}
	assert.Equal(t, []int{0, 0, 0, 0, -1}, solveAndAudit(t, p).Assignment)

	p.Tasks[4].Age = time.Hour
	assert.Equal(t, []int{-1, -1, -1, -1, 0}, solveAndAudit(t, p).Assignment)

	p.Tasks[0].Priority = 1
	assert.Equal(t, []int{0, 0, 0, 0, -1}, solveAndAudit(t, p).Assignment)
}

func TestALessUrgentTaskMakesWayUnderASpread(t *testing.T) {
	p := place.Problem{
		Nodes: zoned(2, 1, 8),
		Tasks: slices.Concat(on(replicas("old", 1, 0), 0), replicas("high", 1, 2), replicas("low", 1, 1)),
		Rules: []place.Rule{{Kind: place.Spread}},
	}
	p.Nodes[1].Capacity = cpu(1)
	p.Tasks[1].Priority = 1
	plan, err := place.Solve(t.Context(), p, nil, metasched.Options{Time: 1})
	require.NoError(t, err)
	assert.Equal(t, []int{0, 0, 1}, plan.Assignment)
}
