package workflow_test

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/workflow"
)

func replan(t *testing.T, p workflow.Problem, previous workflow.Plan) workflow.Plan {
	t.Helper()
	plan, err := workflow.Replan(t.Context(), p, previous, nil, metasched.Options{Evaluations: 2000, Seed: 1})
	require.NoError(t, err)
	audit(t, p, plan)
	return plan
}

// moved counts the tasks that have changed their node, by name.
func moved(before, after workflow.Plan) (count int) {
	for i, name := range after.TaskNames {
		was := slices.Index(before.TaskNames, name)
		if was >= 0 && before.NodeNames[before.Assignment[was]] != after.NodeNames[after.Assignment[i]] {
			count++
		}
	}
	return count
}

func TestReplanMovesLittle(t *testing.T) {
	var priced, free int
	for seed := range uint64(6) {
		p := generate(seed, 80, 5, 25, []features{transfers | slots, everything}[seed%2])
		before := solve(t, p, 2000)
		p = advance(seed, p, before, before.Makespan/4)
		priced += moved(before, replan(t, p, before))
		p.Objective.MoveThreshold = new(0.0)
		free += moved(before, replan(t, p, before))
		p.Objective.MoveThreshold = new(1e9)
		assert.Zero(t, moved(before, replan(t, p, before)))
	}
	assert.Less(t, 3*priced, 2*free)
}

func TestReplanMatchesByNameAndEmptiesAClosedNode(t *testing.T) {
	p := generate(1, 60, 4, 20, transfers|slots|capacities)
	before := solve(t, p, 500)
	slices.Reverse(p.Tasks)
	slices.Reverse(p.Nodes)
	p.Objective.MoveThreshold = new(1e9)
	same := replan(t, p, before)
	assert.Zero(t, moved(before, same))
	assert.LessOrEqual(t, same.Makespan, before.Makespan)

	p.Nodes[0].Closed = true
	p.Tasks = append(p.Tasks, workflow.Task{Name: "new", Duration: 1, After: []workflow.Dependency{{Task: name(3)}}})
	evicted := len(slices.DeleteFunc(slices.Clone(same.Assignment), func(j int) bool { return j != 0 }))
	assert.Equal(t, evicted, moved(same, replan(t, p, same)))
}

func TestAProblemAndItsPlanSurviveJSON(t *testing.T) {
	type stored struct {
		Problem workflow.Problem
		Plan    workflow.Plan
	}
	p := generate(1, 20, 3, 5, everything&^costs)
	plan := solve(t, p, 10)
	want := stored{advance(1, p, plan, plan.Makespan/2), plan}
	text, err := json.Marshal(want) //nolint:staticcheck // the funcs are nil, and so left out
	require.NoError(t, err)
	var got stored
	require.NoError(t, json.Unmarshal(text, &got))
	assert.Equal(t, want, got)
}

func TestAnUrgentTaskMovesNoOther(t *testing.T) {
	p := generate(1, 500, 3, 30, transfers)
	before := solve(t, p, 20)
	p.Tasks = append(p.Tasks, workflow.Task{
		Name:      "urgent",
		Duration:  2 * time.Second,
		Due:       new(10 * time.Second),
		DueWeight: 10,
	})
	after, err := workflow.Replan(t.Context(), p, before, nil, metasched.Options{Evaluations: 20})
	require.NoError(t, err)
	assert.Empty(t, after.Late)
	assert.Less(t, moved(before, after), 5)
}

func TestOfTwoOverdueTasksInASlotTheLaterNeedsTheSetUp(t *testing.T) {
	p := workflow.Problem{
		Now:   30,
		Nodes: []workflow.Node{{Name: "x", Setups: []workflow.Setup{{From: "a", To: "c", Duration: 20}}}},
		Tasks: []workflow.Task{
			{Kind: "a", Duration: 10, Begun: &workflow.Attempt{Node: "x", Start: 10}},
			{Kind: "b", Duration: 10, Begun: &workflow.Attempt{Node: "x"}},
			{Kind: "c", Duration: 1},
		},
	}
	for range 2 {
		assert.EqualValues(t, 50, solve(t, p, 0).Start[2])
		slices.Reverse(p.Tasks[:2])
	}
}
