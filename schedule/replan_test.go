package schedule_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/proptest"
	"github.com/metasched/metasched/schedule"
)

func TestReplanningTheSameProblemChangesNothingWithoutAGain(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		p := drawProblem(t, 12, 6)
		first, err := schedule.Solve(t.Context(), p, nil, metasched.Options{Evaluations: 100})
		require.NoError(t, err)
		second, err := schedule.Replan(t.Context(), p, first, nil, metasched.Options{Time: 1})
		require.NoError(t, err)
		require.Equal(t, first.Assignment, second.Assignment)
		require.Equal(t, first.Slots, second.Slots)
	})
}

func TestAnyEarlierPlanLeadsToASoundOne(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		earlier, err := schedule.FIFO(t.Context(), drawProblem(t, 7, 5))
		require.NoError(t, err)
		p := drawProblem(t, 7, 5)
		plan, err := schedule.Replan(t.Context(), p, earlier, nil, metasched.Options{Evaluations: 5})
		require.NoError(t, err)
		checkPlan(t, p, plan)
	})
}

func TestReplanMatchesByName(t *testing.T) {
	p := schedule.Problem{Tasks: tasksOf(3, 3, 2, 2, 2, 6), Nodes: []schedule.Node{{Name: "gone"}, {Name: "stays", Slots: 2}}}
	for i := range p.Tasks {
		p.Tasks[i].Name = fmt.Sprint(i)
	}
	earlier, err := schedule.Evaluate(t.Context(), p, []int{1, 1, 1, 1, 1, 0}, []int{1, 1, 0, 0, 0, 0})
	require.NoError(t, err)

	// With no time to search, only the earlier slots give 6 s: longest first takes 7 s.
	slices.Reverse(p.Tasks)
	p.Nodes = []schedule.Node{p.Nodes[1], {Name: "new"}}
	plan, err := schedule.Replan(t.Context(), p, earlier, nil, metasched.Options{Time: 1})
	require.NoError(t, err)
	assert.Equal(t, []int{1, 0, 0, 0, 0, 0}, plan.Assignment)
	assert.Equal(t, []int{0, 0, 0, 0, 1, 1}, plan.Slots)
}

func TestADamagedEarlierPlanIsRefused(t *testing.T) {
	p := schedule.Problem{Tasks: tasksOf(1), Nodes: make([]schedule.Node, 1)}
	for want, earlier := range map[string]schedule.Plan{
		"has 0 Slots": {Assignment: []int{0}},
		"has node 3":  {Assignment: []int{3}, Slots: []int{0}, TaskNames: []string{""}},
	} {
		_, err := schedule.Replan(t.Context(), p, earlier, nil, metasched.Options{})
		assert.ErrorIs(t, err, metasched.ErrInvalid)
		assert.ErrorContains(t, err, want)
	}
}

// The file stands for what users have stored, so it must never be rewritten.
func TestAStoredProblemAndPlanOpenWhole(t *testing.T) {
	file, err := os.Open("testdata/stored.json")
	require.NoError(t, err)
	defer func() { assert.NoError(t, file.Close()) }()
	var stored struct {
		Problem schedule.Problem
		Plan    schedule.Plan
	}
	decoder := json.NewDecoder(file)
	decoder.DisallowUnknownFields()
	require.NoError(t, decoder.Decode(&stored))
	assert.Equal(t, metasched.StopEvaluations, stored.Plan.Stats.Stop)

	plan, err := schedule.Evaluate(t.Context(), stored.Problem, stored.Plan.Assignment, stored.Plan.Slots)
	require.NoError(t, err)
	assert.InEpsilon(t, stored.Plan.Objective, plan.Objective, 1e-9)
	assert.InDelta(t, stored.Plan.Makespan, plan.Makespan, float64(time.Microsecond))
	assert.Equal(t, stored.Plan.Unplaced, plan.Unplaced)
	assert.Equal(t, stored.Plan.TaskNames, plan.TaskNames)

	_, err = json.Marshal(stored) //nolint:staticcheck // it does not know that omitzero leaves out nil funcs
	assert.NoError(t, err)
}

func TestATaskKeepsItsSlotWhenFewTasksAreLeft(t *testing.T) {
	busy := []time.Duration{0, 0, 0, 0, 0, 0, 2 * time.Second}
	p := schedule.Problem{Tasks: tasksOf(60, 1), Nodes: []schedule.Node{{Slots: 8}, {Slots: math.MaxInt, FreeAt: busy}}}
	for _, slots := range [][]int{{7, 6}, {math.MaxInt - 1, 5}} {
		earlier, err := schedule.Evaluate(t.Context(), p, []int{1, 1}, slots)
		require.NoError(t, err)
		plan, err := schedule.Replan(t.Context(), p, earlier, nil, metasched.Options{})
		require.NoError(t, err)
		assert.Equal(t, earlier.Assignment, plan.Assignment)
		assert.Equal(t, slots, plan.Slots)
	}
}

func TestATaskKeepsItsNodeWhenItsSlotIsGone(t *testing.T) {
	p := schedule.Problem{Tasks: tasksOf(5, 5), Nodes: []schedule.Node{{Slots: 4}, {Slots: 4}}}
	earlier, err := schedule.Evaluate(t.Context(), p, []int{1, 1}, []int{2, 3})
	require.NoError(t, err)
	p.Nodes[1].Slots = 2
	plan, err := schedule.Replan(t.Context(), p, earlier, nil, metasched.Options{})
	require.NoError(t, err)
	assert.Equal(t, []int{1, 1}, plan.Assignment)
	assert.Equal(t, 5*time.Second, plan.Makespan)
}

func TestOnlyTheMovesThatTheGainNeedsAreMade(t *testing.T) {
	// Two long tasks share a node by mistake, and sixty short ones have no need to move.
	p := schedule.Problem{Tasks: tasksOf(slices.Concat([]int{100, 100}, slices.Repeat([]int{1, 2, 3}, 20))...), Nodes: make([]schedule.Node, 12)}
	nodes := make([]int, len(p.Tasks))
	for i := 2; i < len(nodes); i++ {
		nodes[i] = 2 + i*7%10
	}
	earlier, err := schedule.Evaluate(t.Context(), p, nodes, nil)
	require.NoError(t, err)
	plan, err := schedule.Replan(t.Context(), p, earlier, nil, metasched.Options{})
	require.NoError(t, err)
	assert.Equal(t, 100*time.Second, plan.Makespan)
	assert.Equal(t, nodes[2:], plan.Assignment[2:])
}

func TestNoTaskCouldGoBackAloneAtNoLoss(t *testing.T) {
	for seed := range uint64(40) {
		p := workload{Rand: rand.New(rand.NewPCG(seed, 4))}.problem(80, 8)
		earlier, err := schedule.FIFO(t.Context(), p)
		require.NoError(t, err)
		plan, err := schedule.Replan(t.Context(), p, earlier, nil, metasched.Options{Evaluations: 30})
		require.NoError(t, err)
		scorer, err := schedule.NewScorer(p)
		require.NoError(t, err)
		for placed := range earlier.Placements() {
			i, nodes, slots := placed.Task, slices.Clone(plan.Assignment), slices.Clone(plan.Slots)
			if nodes[i] < 0 || nodes[i] == placed.Node && slots[i] == placed.Slot {
				continue
			}
			nodes[i], slots[i] = placed.Node, placed.Slot
			back, err := scorer.Score(nodes, slots)
			require.False(t, err == nil && back.Objective <= plan.Objective, "seed %d, task %d", seed, i)
		}
	}
}
