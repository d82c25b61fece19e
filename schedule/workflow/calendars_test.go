package workflow_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched/schedule/workflow"
)

const (
	hour = time.Hour
	day  = 24 * hour
)

// officeHours leaves 9:00 to 17:00 open, from Monday to Friday. Time 0 begins a Monday.
var officeHours = []workflow.Period{
	{Start: 17 * hour, End: 33 * hour, Every: day},
	{Start: 5 * day, End: 7 * day, Every: 7 * day},
}

func TestATaskPausesOverNightsWeekendsAndHolidays(t *testing.T) {
	p := workflow.Problem{
		Nodes:       []workflow.Node{{Name: "desk", Unavailable: officeHours}},
		Shared:      map[string]int64{"expert": 1},
		Unavailable: map[string][]workflow.Period{"expert": {{Start: 7 * day, End: 8 * day}}},
		Tasks:       []workflow.Task{{Duration: 42 * hour, Pausable: true, Demand: map[string]int64{"expert": 1}}},
	}
	plan := solve(t, p, 0)
	assert.Equal(t, 9*hour, plan.Start[0])
	assert.Equal(t, 8*day+11*hour, plan.Finish[0])
	assert.Zero(t, plan.Gap())

	_, err := workflow.Evaluate(t.Context(), p, []int{0}, nil, []time.Duration{8 * hour})
	require.ErrorIs(t, err, workflow.ErrConstraint)
	assert.ErrorContains(t, err, `its node or "expert" is unavailable at 8h0m0s`)

	p.Now = 7*day + 12*hour
	p.Tasks[0].Begun = &workflow.Attempt{Node: "desk", Start: 9 * hour}
	assert.Equal(t, plan.Finish, solve(t, p, 0).Finish, "it is expected to pause")
}

func TestATaskThatFitsNoShiftBeforeTheEndSaysSo(t *testing.T) {
	shifts := []workflow.Period{{Start: 4, End: 5}, {Start: 9, End: workflow.Never}}
	p := workflow.Problem{Nodes: []workflow.Node{{Unavailable: shifts}}, Tasks: []workflow.Task{{Duration: 6}}}
	assert.ErrorContains(t, infeasible(t, p), "longer than every shift and is not Pausable")

	p.Tasks[0].Pausable = true
	assert.EqualValues(t, 7, solve(t, p, 0).Makespan)
}

func TestTheBoundCountsOnlyOpenTime(t *testing.T) {
	tasks := slices.Repeat([]workflow.Task{{Duration: 4 * hour, Demand: map[string]int64{"crew": 1}}}, 24)
	for name, p := range map[string]workflow.Problem{
		"nodes": {
			Tasks:  tasks,
			Shared: map[string]int64{"crew": 24},
			Nodes:  []workflow.Node{{Unavailable: officeHours}, {Unavailable: officeHours}},
		},
		"resource": {
			Tasks:       tasks,
			Shared:      map[string]int64{"crew": 2},
			Unavailable: map[string][]workflow.Period{"crew": officeHours},
		},
	} {
		plan := solve(t, p, 0)
		assert.Equal(t, 7*day+17*hour, plan.Makespan, name)
		assert.Zero(t, plan.Gap(), name)
	}
}

// Each task would otherwise visit all the shifts that are full, which takes minutes.
func TestALongBacklogOfShiftsIsPlannedQuicklyAndTightly(t *testing.T) {
	for _, pausable := range []bool{false, true} {
		p := workflow.Problem{Nodes: []workflow.Node{{Unavailable: []workflow.Period{{End: hour, Every: 2 * hour}}}}}
		for i := range 50_000 {
			duration := time.Duration(1+i*7%40) * time.Minute
			p.Tasks = append(p.Tasks, workflow.Task{Duration: duration, Pausable: pausable})
		}
		began := time.Now()
		plan, err := workflow.HEFT(t.Context(), p)
		require.NoError(t, err)
		assert.Less(t, time.Since(began), 10*time.Second)
		assert.Less(t, plan.Gap(), 0.03)
	}
}

func TestThePauseOfATaskNeedNotBeAMultipleOfTheOtherTimes(t *testing.T) {
	p := workflow.Problem{
		Nodes: []workflow.Node{{Unavailable: []workflow.Period{{Start: 3 * hour, End: 8 * hour}}}},
		Tasks: []workflow.Task{{Duration: 4 * hour, Pausable: true}},
	}
	plan := solve(t, p, 0)
	assert.Equal(t, 9*hour, plan.Makespan)
	assert.Zero(t, plan.Gap())
}
