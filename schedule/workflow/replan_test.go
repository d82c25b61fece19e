package workflow_test

import (
	"encoding/json"
	"math/rand/v2"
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

func TestOfTwoTasksThatEndTogetherInASlotTheLaterNeedsTheSetUp(t *testing.T) {
	p := workflow.Problem{
		Now:   30,
		Nodes: []workflow.Node{{Name: "x", Setups: []workflow.Setup{{From: "a", To: "c", Duration: 20}}}},
		Tasks: []workflow.Task{
			{Kind: "a", Duration: 10, Begun: &workflow.Attempt{Node: "x", Start: 10, Finish: new(time.Duration(30))}},
			{Kind: "b", Duration: 10, Begun: &workflow.Attempt{Node: "x", Finish: new(time.Duration(30))}},
			{Kind: "c", Duration: 1},
		},
	}
	for range 2 {
		assert.EqualValues(t, 50, solve(t, p, 0).Start[2])
		slices.Reverse(p.Tasks[:2])
	}
}

func TestAnOverdueTaskIsExpectedToGoOnAndHoldsNoOtherUp(t *testing.T) {
	p := twoNodes(workflow.Task{Duration: time.Minute}, workflow.Task{Duration: time.Minute})
	before := solve(t, p, 0)
	p.Now = 10 * time.Hour
	p.Tasks[0].Begun = &workflow.Attempt{Node: "fast"}
	after := replan(t, p, before)
	assert.Equal(t, 20*time.Hour-18*time.Second, after.Finish[0])
	assert.Equal(t, []int{0, 1}, after.Assignment)
}

func TestAnOverdueTaskThatPausesCountsOnlyItsWork(t *testing.T) {
	night := workflow.Period{Start: 8 * time.Hour, End: 24 * time.Hour, Every: 24 * time.Hour}
	p := workflow.Problem{
		Now:   30 * time.Hour,
		Nodes: []workflow.Node{{Name: "x", Unavailable: []workflow.Period{night}}},
		Tasks: []workflow.Task{{Duration: time.Hour, Pausable: true, Begun: &workflow.Attempt{Node: "x"}}},
	}
	assert.Equal(t, 75*time.Hour+6*time.Minute, solve(t, p, 0).Makespan) // 14 hours so far, and 13.1 more
}

func TestTheInputOfAMovedTaskLeavesWhenItMoves(t *testing.T) {
	p := workflow.Problem{
		Nodes: []workflow.Node{{Name: "old", Bandwidth: 1}},
		Tasks: []workflow.Task{
			{Name: "make", Duration: time.Minute},
			{Name: "use", Duration: time.Minute, After: []workflow.Dependency{{Task: "make", Bytes: 1800}}},
		},
	}
	plan := solve(t, p, 0)
	p.Now = time.Hour
	p.Tasks[0].Begun = &workflow.Attempt{Node: "old", Finish: new(time.Minute)}
	p.Nodes = append(p.Nodes, workflow.Node{Name: "new", Speed: 2, Bandwidth: 1})
	assert.Equal(t, []int{0, 0}, replan(t, p, plan).Assignment, "the move would cost more than it saves")

	p.Nodes[0].Closed = true
	for range 3 { // later calls neither forget the transfer nor begin it again
		var err error
		plan, err = workflow.Replan(t.Context(), p, plan, nil, metasched.Options{})
		require.NoError(t, err)
		assert.Equal(t, 90*time.Minute, plan.Start[1])
		p.Now += 10 * time.Minute
	}
}

func TestRunningTasksNeedNoSlotNumbers(t *testing.T) {
	p := workflow.Problem{Now: time.Minute, Nodes: []workflow.Node{{Name: "x", Slots: 3}}}
	for _, hours := range []time.Duration{1, 4, 2, 3} { // one more than there are slots
		p.Tasks = append(p.Tasks, workflow.Task{Duration: hours * time.Hour, Begun: &workflow.Attempt{Node: "x"}})
	}
	p.Tasks = append(p.Tasks, workflow.Task{Duration: time.Hour})
	plan := solve(t, p, 0)
	assert.ElementsMatch(t, []int{0, 1, 2}, plan.Slots[1:4])
	assert.Equal(t, 2*time.Hour, plan.Start[4])
	assert.Zero(t, p.Tasks[2].Begun.Slot, "the caller's problem is as it was")
}

func TestAStartALittleAfterNowCountsAsNow(t *testing.T) {
	p := twoNodes(workflow.Task{Duration: time.Hour}, workflow.Task{Duration: time.Minute})
	p.Tasks[0].Begun = &workflow.Attempt{Node: "fast", Start: time.Second}
	assert.Equal(t, []time.Duration{time.Second, time.Second}, solve(t, p, 0).Start)
}

func TestReplanLeavesOutWhatOnlyALostNodeCouldRun(t *testing.T) {
	for how, lose := range map[string]func(*workflow.Problem){
		"closed":      func(p *workflow.Problem) { p.Nodes[1].Closed = true },
		"unavailable": func(p *workflow.Problem) { p.Nodes[1].Unavailable = []workflow.Period{{End: workflow.Never}} },
		"removed":     func(p *workflow.Problem) { p.Nodes = p.Nodes[:1] },
	} {
		p := twoNodes(
			workflow.Task{Name: "pinned", Duration: time.Hour, Pin: "slow"},
			workflow.Task{Name: "free", Duration: 3 * time.Minute},
			workflow.Task{Name: "child", Duration: time.Hour, After: []workflow.Dependency{{Task: "pinned"}}},
		)
		plan := solve(t, p, 0)
		nodes := slices.Clone(p.Nodes)
		lose(&p)
		for range 2 {
			var err error
			plan, err = workflow.Replan(t.Context(), p, plan, nil, metasched.Options{})
			require.NoError(t, err, how)
			assert.Equal(t, []int{-1, 0, -1}, plan.Assignment, how)
			assert.Equal(t, time.Minute, plan.Makespan, how)
			assert.Contains(t, plan.String(), "left out: pinned, child", how)
		}

		p.Nodes = nodes
		assert.Empty(t, replan(t, p, plan).Unplaced, "the node is back")
	}
}

func TestReplanGivesTheNearestPlanPastADeadline(t *testing.T) {
	p := twoNodes(workflow.Task{Duration: 3 * time.Minute, Deadline: new(time.Hour)})
	before := solve(t, p, 0)
	p.Now = time.Hour
	after, err := workflow.Replan(t.Context(), p, before, nil, metasched.Options{})
	require.ErrorIs(t, err, metasched.ErrInfeasible)
	assert.Equal(t, []int{0}, after.Late)
	assert.Equal(t, 61*time.Minute, after.Makespan)
	assert.Zero(t, after.Slack[0])
}

// messUp makes a problem under way look as a real run leaves it: tasks are overdue or have to run again, slots have no
// numbers, and a node has gone.
func messUp(seed uint64, p workflow.Problem) workflow.Problem {
	rng := rand.New(rand.NewPCG(seed, 20))
	p.Now += time.Duration(rng.IntN(30)) * time.Second
	for i := range p.Tasks {
		switch t := &p.Tasks[i]; {
		case t.Begun == nil:
		case rng.IntN(6) == 0:
			t.Begun = nil
		case t.Begun.Finish == nil:
			t.Begun.Slot = 0
		}
	}
	if len(p.Nodes) > 0 {
		p.Nodes = slices.Clone(p.Nodes)
		p.Nodes[rng.IntN(len(p.Nodes))].Closed = true
	}
	return p
}

// planned returns the problem that a plan solves, with the slots that it gives the running tasks, and its bookings.
// A task that is left out becomes a milestone that finished at time 0.
func planned(p workflow.Problem, plan workflow.Plan) (workflow.Problem, []booking) {
	p.Tasks = slices.Clone(p.Tasks)
	all := bookings(plan)
	for i := range p.Tasks {
		t := &p.Tasks[i]
		switch {
		case slices.Contains(plan.Unplaced, i):
			*t = workflow.Task{Name: t.Name, Begun: &workflow.Attempt{Node: p.Nodes[0].Name}}
			all[i].slot = 0
		case t.Begun != nil:
			t.Begun = new(*t.Begun)
			t.Begun.Slot = max(all[i].slot, 0)
		}
	}
	return p, all
}

func TestReplanTakesEveryStateThatARunReaches(t *testing.T) {
	leftOut := 0
	for seed := range uint64(*problems) {
		p := generate(seed, 40, 2+int(seed%3), 12, someFeatures(seed)&^budgets)
		plan := solve(t, p, 10)
		p = messUp(seed, advance(seed, p, plan, plan.Makespan/3))
		before := plan
		plan, err := workflow.Replan(t.Context(), p, before, nil, metasched.Options{Evaluations: 300})
		require.NoError(t, err, "seed %d", seed)

		p, all := planned(p, plan)
		o := newOracle(p)
		require.Empty(t, o.fault(all), "seed %d", seed)
		require.LessOrEqual(t, plan.Bound, plan.Objective, "seed %d", seed)
		for i, b := range all {
			if p.Tasks[i].Begun != nil {
				continue
			}
			for _, d := range p.Tasks[i].After {
				require.NotContains(t, plan.Unplaced, o.index[d.Task], "seed %d", seed)
				if b.node != before.Assignment[i] {
					require.GreaterOrEqual(t, b.start, p.Now+o.transfer(d, all[o.index[d.Task]].node, b.node))
				}
			}
		}
		leftOut += len(plan.Unplaced)
	}
	assert.Positive(t, leftOut)
}
