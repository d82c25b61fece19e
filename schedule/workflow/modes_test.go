package workflow_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/workflow"
)

func costing(duration time.Duration, money int64) workflow.Mode {
	return workflow.Mode{Duration: duration, Demand: map[string]int64{"money": money}}
}

// crashable returns a chain of two tasks, only one of which the budget can speed up. The second gains more.
func crashable() workflow.Problem {
	return workflow.Problem{Budgets: map[string]int64{"money": 7}, Tasks: []workflow.Task{
		{Name: "a", Modes: []workflow.Mode{costing(5, 1), costing(4, 5)}},
		{Name: "b", Modes: []workflow.Mode{costing(9, 1), costing(3, 6)}, After: []workflow.Dependency{{Task: "a"}}},
	}}
}

func TestEvaluateChecksModesAndBudgets(t *testing.T) {
	p := crashable()
	plan := solve(t, p, 0)
	assert.Equal(t, []int{0, 1}, plan.Modes)
	assert.EqualValues(t, 8, plan.Makespan)

	_, err := workflow.Evaluate(t.Context(), p, nil, nil, plan.Start)
	require.ErrorIs(t, err, metasched.ErrInvalid)
	assert.ErrorContains(t, err, "want EvaluatePlan")

	for _, c := range []struct {
		modes []int
		kind  error
		want  string
	}{
		{[]int{1, 1}, workflow.ErrConstraint, `use up 11 of the budget "money", which has 7 left`},
		{[]int{0, 2}, metasched.ErrInvalid, "its mode is 2, want 0 to 1"},
		{[]int{0}, metasched.ErrInvalid, "there are 1 modes"},
	} {
		_, err = workflow.EvaluatePlan(t.Context(), p, workflow.Plan{Start: plan.Start, Modes: c.modes})
		require.ErrorIs(t, err, c.kind)
		assert.ErrorContains(t, err, c.want)
	}
	assert.Nil(t, solve(t, chain(), 0).Modes)
}

func TestATaskThatHasBegunKeepsItsModeAndHasSpent(t *testing.T) {
	p := crashable()
	before := solve(t, p, 0)
	p.Tasks[0].Begun = &workflow.Attempt{Mode: 1}
	plan := replan(t, p, before)
	assert.Equal(t, []int{1, 0}, plan.Modes)
	assert.EqualValues(t, 13, plan.Makespan)

	_, err := workflow.EvaluatePlan(t.Context(), p, before)
	assert.ErrorContains(t, err, "it has begun in mode 1")

	p.Budgets["money"] = 4 // already overspent, which is a fact
	assert.Equal(t, []string{"money"}, infeasible(t, p).Budgets)
	p.Tasks[1].Modes[0] = costing(9, 0)
	assert.EqualValues(t, 13, solve(t, p, 0).Makespan)
}

func TestReplanChangesAModeOnlyForAGain(t *testing.T) {
	p := crashable()
	before := solve(t, p, 0)
	p.Budgets["money"] = 11
	p.Objective.MoveThreshold = new(2e-9)
	assert.Equal(t, []int{0, 1}, replan(t, p, before).Modes)
	p.Objective.MoveThreshold = new(0.5e-9)
	assert.Equal(t, []int{1, 1}, replan(t, p, before).Modes)

	before.Modes = []int{0}
	_, err := workflow.Replan(t.Context(), p, before, nil, metasched.Options{})
	assert.ErrorContains(t, err, "the previous plan has 1 Modes")
}

func TestABudgetThatCannotBeKeptIsNamed(t *testing.T) {
	p := crashable()
	p.Budgets["money"] = 1
	failure := infeasible(t, p)
	assert.True(t, failure.Proven)
	assert.Equal(t, []string{"money"}, failure.Budgets)
	assert.ErrorContains(t, failure, `use up 2 of the budget "money", which has 1 left`)
}

// parallelChains returns chains of tasks that are cheaper the slower they run, and the shortest makespan within the
// budget. It finds that by dynamic programming over the length of each chain.
func parallelChains(seed uint64, chains, steps int) (p workflow.Problem, optimum time.Duration) {
	const slowest = 12
	rng := rand.New(rand.NewPCG(seed, 18))
	p.Budgets = map[string]int64{"money": int64(chains * steps * 8)}
	totals := make([]int64, steps*slowest+1) // the least money for all chains, by makespan
	for range chains {
		least := make([]int64, len(totals))
		for step := range steps {
			task := workflow.Task{Name: name(len(p.Tasks))}
			if step > 0 {
				task.After = []workflow.Dependency{{Task: name(len(p.Tasks) - 1)}}
			}
			next := slices.Repeat([]int64{math.MaxInt32}, len(least))
			for k := range 3 {
				duration := 1 + 4*k + rng.IntN(4)
				money := int64(12 - 5*k + rng.IntN(5))
				task.Modes = append(task.Modes, costing(time.Duration(duration), money))
				for length := duration; length < len(next); length++ {
					next[length] = min(next[length], least[length-duration]+money)
				}
			}
			least = next
			p.Tasks = append(p.Tasks, task)
		}
		for length := range totals {
			totals[length] += least[length]
		}
	}
	affordable := func(money int64) bool { return money <= p.Budgets["money"] }
	return p, time.Duration(slices.IndexFunc(totals, affordable))
}

func TestModesComeNearTheBestTradeOfTimeForMoney(t *testing.T) {
	var found, best time.Duration
	for seed := range uint64(4) {
		p, optimum := parallelChains(seed, 6, 10)
		plan := solve(t, p, 20_000)
		require.GreaterOrEqual(t, plan.Makespan, optimum)
		require.LessOrEqual(t, plan.Bound, optimum.Seconds()*(1+1e-9))
		found += plan.Makespan
		best += optimum
	}
	assert.InEpsilon(t, float64(best), float64(found), 0.03)
}

// The fastest mode of each task does four times the work.
func TestLightModesAreChosenWithoutASearch(t *testing.T) {
	task := workflow.Task{Modes: []workflow.Mode{
		{Duration: 4, Demand: map[string]int64{"cores": 8}},
		{Duration: 8, Demand: map[string]int64{"cores": 1}},
	}}
	p := workflow.Problem{Shared: map[string]int64{"cores": 8}, Tasks: slices.Repeat([]workflow.Task{task}, 800)}
	plan := solve(t, p, 1)
	assert.EqualValues(t, 800, plan.Makespan)
	assert.Zero(t, plan.Gap())
}

// The budget pays for the light mode of half of the tasks.
func TestTheBoundKnowsWhatTheBudgetCanBuy(t *testing.T) {
	task := workflow.Task{Demand: map[string]int64{"crane": 1}, Modes: []workflow.Mode{costing(10, 0), costing(4, 3)}}
	p := workflow.Problem{
		Shared:  map[string]int64{"crane": 1},
		Budgets: map[string]int64{"money": 30},
		Tasks:   slices.Repeat([]workflow.Task{task}, 20),
	}
	plan := solve(t, p, 1)
	assert.EqualValues(t, 140, plan.Makespan)
	assert.Zero(t, plan.Gap())
}

// A choice of modes that is fixed before tabu search ends about 4% longer.
func TestAJobShopSpendsItsBudgetOnTheCriticalTasks(t *testing.T) {
	p := taillard(15, 15, 840612802, 398197754)
	total := int64(0)
	for i := range p.Tasks {
		task := &p.Tasks[i]
		price := int64(task.Duration/time.Second) * int64(1+i%3)
		task.Modes = []workflow.Mode{costing(task.Duration, 0), costing(task.Duration*6/10, price)}
		task.Duration = 0
		total += price
	}
	p.Budgets = map[string]int64{"money": total / 8}
	plan := solve(t, p, 30_000)
	audit(t, p, plan)
	assert.Less(t, plan.Makespan, 1125*time.Second)
}

// The budget pays for a tenth of the tasks to be fast, and should go to those that gain most.
func TestABudgetIsSpentWellWithoutASearch(t *testing.T) {
	p := workflow.Problem{Nodes: make([]workflow.Node, 1), Budgets: map[string]int64{"money": 100}}
	for i := range 1000 {
		gain := time.Duration(10 + i%10)
		p.Tasks = append(p.Tasks, workflow.Task{Modes: []workflow.Mode{costing(100, 0), costing(100-gain, 1)}})
	}
	assert.EqualValues(t, 1000*100-100*19, solve(t, p, 1).Makespan)
}

func TestAMisspeltResourceDoesNotSilentlyRuleAModeOut(t *testing.T) {
	p := workflow.Problem{
		Nodes:   make([]workflow.Node, 1),
		Budgets: map[string]int64{"usd": 100},
		Tasks: []workflow.Task{{Modes: []workflow.Mode{
			{Duration: 4 * time.Hour},
			{Duration: time.Hour, Demand: map[string]int64{"USD": 15}},
		}}},
	}
	require.ErrorIs(t, p.Validate(), metasched.ErrInvalid)
	assert.ErrorContains(t, p.Validate(), `Modes[1] demands "USD"`)

	p.Nodes[0].Capacity = map[string]int64{"USD": 0}
	assert.Equal(t, []int{0}, solve(t, p, 10).Modes)
}
