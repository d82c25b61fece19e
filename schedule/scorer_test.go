package schedule_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule"
)

func TestAScorerAgreesWithEvaluateButForTheBound(t *testing.T) {
	for seed := range uint64(20) {
		p := workload{Rand: rand.New(rand.NewPCG(seed, 1)), everything: seed%2 == 0}.problem(30, 5)
		scorer, err := schedule.NewScorer(p)
		require.NoError(t, err)
		for _, heuristic := range heuristics {
			want, err := heuristic(t.Context(), p)
			require.NoError(t, err)
			got, err := scorer.Score(want.Assignment, want.Slots)
			require.NoError(t, err)
			want.Bound = 0
			require.Equal(t, want, got)
			got.TaskNames[0] = "a plan is its caller's own"
		}
	}
}

func TestAScorerLooksOnlyAtThePairsOfThePlan(t *testing.T) {
	looks := 0
	p := schedule.Problem{Tasks: make([]schedule.Task, 1000), Nodes: make([]schedule.Node, 1000)}
	p.Time = func(_, _ int) (time.Duration, bool) { looks++; return time.Second, true }
	p.Nodes[1].Closed = true
	scorer, err := schedule.NewScorer(p)
	require.NoError(t, err)
	plan, err := scorer.Score(make([]int, 1000), nil)
	require.NoError(t, err)
	assert.Equal(t, 1000*time.Second, plan.Makespan)
	assert.Equal(t, 1000, looks)

	_, err = scorer.Score(slices.Repeat([]int{1}, 1000), nil)
	assert.ErrorIs(t, err, schedule.ErrConstraint)
	_, err = schedule.NewScorer(schedule.Problem{Tasks: tasksOf(-1)})
	assert.ErrorIs(t, err, metasched.ErrInvalid)
}

func TestPlacementsComeByTaskAndOnANodeByStart(t *testing.T) {
	p := schedule.Problem{Tasks: tasksOf(5, 1, 2, 0, 9, 3), Nodes: []schedule.Node{{Slots: 2}, {}}}
	plan, err := schedule.Evaluate(t.Context(), p, []int{0, -1, 0, 0, 1, 0}, []int{0, 0, 0, 0, 0, 1})
	require.NoError(t, err)
	tasks := func(placements []schedule.Placement) (tasks []int) {
		for _, placed := range placements {
			tasks = append(tasks, placed.Task)
		}
		return tasks
	}
	assert.Equal(t, []int{0, 2, 3, 4, 5}, tasks(slices.Collect(plan.Placements())))
	assert.Equal(t, []int{3, 2, 5, 0}, tasks(slices.Collect(plan.OnNode(0))))
	assert.Empty(t, slices.Collect(plan.OnNode(-1)))
	for placed := range plan.Placements() {
		assert.Equal(t, schedule.Placement{Start: 2 * time.Second, Finish: 7 * time.Second}, placed)
		break
	}
}
