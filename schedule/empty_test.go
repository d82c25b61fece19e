package schedule_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/reliability"
	"github.com/metasched/metasched/schedule"
)

// objectivesOfEveryKind charge nothing for task 0, as long as it takes no time and starts at once.
func objectivesOfEveryKind() map[string]schedule.Objective {
	cost := func(task, _ int) float64 { return float64(task) }
	return map[string]schedule.Objective{
		"makespan":   {},
		"response":   {Response: 1},
		"risk":       {Risk: schedule.DefaultRisk},
		"cost":       {Cost: cost},
		"cost alone": {Makespan: new(0.0), Cost: cost},
		"nothing":    {Makespan: new(0.0)},
		"everything": {Response: 1, Risk: schedule.DefaultRisk, Cost: cost},
	}
}

func flakyAndBusyNodes() []schedule.Node {
	return []schedule.Node{
		{Failures: reliability.Node{FailureRate: 1e-3}},
		{Slots: 2, FreeAt: []time.Duration{time.Hour}},
	}
}

func TestAnAssignmentThatCostsNothingHasABoundOfZero(t *testing.T) {
	for name, objective := range objectivesOfEveryKind() {
		p := schedule.Problem{Tasks: tasksOf(0, 60), Nodes: flakyAndBusyNodes(), Objective: objective}
		for omittedShare, assignment := range map[float64][]int{1: {-1, -1}, 0.5: {0, -1}} {
			plan, err := schedule.Evaluate(t.Context(), p, assignment, nil)
			require.NoError(t, err)
			assert.Zero(t, plan.Objective, name)
			assert.Zero(t, plan.Bound, name)
			assert.Equal(t, omittedShare, plan.Gap(), name)
		}
	}
}

func TestAProblemThatCostsNothingHasABoundAndAGapOfZero(t *testing.T) {
	problems := map[string]schedule.Problem{
		"no tasks":     {Nodes: flakyAndBusyNodes()},
		"no nodes":     {Tasks: tasksOf(1, 2)},
		"closed nodes": {Tasks: tasksOf(1, 2), Nodes: []schedule.Node{{Closed: true}}},
		"no work":      {Tasks: tasksOf(0), Nodes: flakyAndBusyNodes()},
	}
	for problemName, p := range problems {
		for objectiveName, objective := range objectivesOfEveryKind() {
			p.Objective = objective
			check := func(plan schedule.Plan, err error) {
				require.NoError(t, err)
				figures := []float64{plan.Objective, plan.Bound, plan.Gap()}
				assert.Equal(t, []float64{0, 0, 0}, figures, "%s, %s", problemName, objectiveName)
			}

			plan, err := schedule.Solve(t.Context(), p, nil, metasched.Options{})
			check(plan, err)
			check(schedule.Replan(t.Context(), p, plan, nil, metasched.Options{}))
			check(schedule.Evaluate(t.Context(), p, plan.Assignment, plan.Slots))
			for _, heuristic := range heuristics {
				check(heuristic(t.Context(), p))
			}
		}
	}
}
