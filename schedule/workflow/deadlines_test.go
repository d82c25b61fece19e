package workflow_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/sa"
	"github.com/metasched/metasched/schedule/workflow"
)

// infeasible returns what Solve says of a problem for which it must find no plan.
func infeasible(t *testing.T, p workflow.Problem) *workflow.InfeasibleError {
	t.Helper()
	plan, err := workflow.Solve(t.Context(), p, nil, metasched.Options{})
	require.ErrorIs(t, err, metasched.ErrInfeasible)
	require.NotErrorIs(t, err, metasched.ErrInvalid)
	assert.Nil(t, plan.Start)
	failure, ok := errors.AsType[*workflow.InfeasibleError](err)
	require.True(t, ok)
	return failure
}

func closeAll(p *workflow.Problem, at time.Duration) {
	for j := range p.Nodes {
		p.Nodes[j].Unavailable = []workflow.Period{{Start: at, End: workflow.Never}}
	}
}

func TestTightLimitsAgainstBruteForce(t *testing.T) {
	bothThresholds(t, func() {
		var feasible, optimal, impossible, proven int
		for seed := range uint64(2 * *problems) {
			p := generate(seed, 3+int(seed%7)/4, 2, 3, someFeatures(seed))
			for j := range p.Nodes {
				p.Nodes[j].Slots = min(p.Nodes[j].Slots, 2-j)
			}
			open := solve(t, p, 1)
			if seed%5 == 0 {
				p = advance(seed, p, open, open.Makespan/4)
				open = solve(t, p, 1)
			}
			p = withLimits(seed, p, open, time.Duration(1-int(seed%4))*time.Second)

			plan, err := workflow.Solve(t.Context(), p, nil, metasched.Options{Evaluations: 1000})
			if failure, failed := errors.AsType[*workflow.InfeasibleError](err); failed {
				require.True(t, math.IsInf(newOracle(p).optimum(open), 1), "seed %d: %v", seed, err)
				impossible++
				if failure.Proven {
					proven++
				}
				continue
			}

			require.NoError(t, err)
			audit(t, p, plan)
			optimum := newOracle(p).optimum(plan)
			require.LessOrEqual(t, plan.Bound, optimum*(1+1e-9), "seed %d", seed)
			require.GreaterOrEqual(t, plan.Objective, optimum*(1-1e-9), "seed %d", seed)
			feasible++
			if plan.Objective <= optimum*(1+1e-9) {
				optimal++
			}
		}
		assert.GreaterOrEqual(t, optimal, feasible*98/100)
		assert.Greater(t, impossible, *problems/5)
		assert.Greater(t, proven, impossible/4)
	})
}

func TestTheLimitsOfAKnownPlanAreKept(t *testing.T) {
	const count = 24
	found := 0
	for seed := range uint64(count) {
		p := generate(seed, 40, 3, 10, someFeatures(seed))
		known := solve(t, p, 300)
		p = withLimits(seed, p, known, known.Makespan/20)
		audit(t, p, replan(t, p, known))

		plan, err := workflow.Solve(t.Context(), p, nil, metasched.Options{Evaluations: 4000, Seed: 1})
		if failure, failed := errors.AsType[*workflow.InfeasibleError](err); failed {
			require.False(t, failure.Proven, "seed %d", seed)
			continue
		}
		require.NoError(t, err)
		audit(t, p, plan)
		found++
	}
	assert.GreaterOrEqual(t, found, count-1)
}

func TestNoProofRulesOutAKnownPlan(t *testing.T) {
	for seed := range uint64(5 * *problems) {
		p := generate(seed, 5+int(seed%40), 1+int(seed%3), 10, someFeatures(seed))
		known := solve(t, p, 10)
		p = withLimits(seed, p, known, 0)
		plan, err := workflow.EvaluatePlan(t.Context(), p, known)
		require.NoError(t, err)
		require.LessOrEqual(t, plan.Bound, plan.Objective, "seed %d", seed)

		_, err = workflow.HEFT(t.Context(), p)
		if failure, failed := errors.AsType[*workflow.InfeasibleError](err); failed {
			require.False(t, failure.Proven, "seed %d", seed)
		}
	}
}

func TestAJobShopWithLittleToSpareIsSolved(t *testing.T) {
	const limit = 1231 * time.Second / 100 * 103 // from the optimum of ta01
	for feature, add := range map[string]func(p *workflow.Problem){
		"closing nodes": func(p *workflow.Problem) { closeAll(p, limit) },
		"deadlines": func(p *workflow.Problem) {
			for i := range p.Tasks {
				p.Tasks[i].Deadline = new(limit)
			}
		},
		"three early nodes": func(p *workflow.Problem) {
			early := workflow.Problem{Nodes: p.Nodes[6:9]}
			closeAll(&early, 1050*time.Second)
		},
		"three early jobs": func(p *workflow.Problem) {
			for _, last := range []int{14, 29, 44} {
				p.Tasks[last].Deadline = new(1000 * time.Second)
			}
		},
	} {
		p := taillard(15, 15, 840612802, 398197754)
		add(&p)
		plan := solve(t, p, 40_000)
		assert.Less(t, plan.Makespan, limit+2*time.Minute, feature)
		audit(t, p, plan)
	}
}

func TestAnOverrunIsNamedAndProvenIfItCanBe(t *testing.T) {
	p := chain()
	p.Tasks[1].Deadline = new(1500 * time.Millisecond)
	failure := infeasible(t, p)
	assert.True(t, failure.Proven, "by the longest path")
	assert.Equal(t, []int{1}, failure.Tasks)
	assert.Regexp(t, `it is proven that no plan exists.*"b"\) finishes 500ms after its deadline`, failure.Error())
	_, err := workflow.HEFT(t.Context(), p)
	assert.ErrorIs(t, err, metasched.ErrInfeasible)

	p = workflow.Problem{Nodes: make([]workflow.Node, 2), Tasks: slices.Repeat([]workflow.Task{{Duration: 4}}, 3)}
	closeAll(&p, 5)
	failure = infeasible(t, p)
	assert.True(t, failure.Proven, "by the work")
	assert.ErrorContains(t, failure, "finishes 3ns after its node becomes unavailable for good")

	p.Tasks[0].Duration = 3
	closeAll(&p, 6)
	failure = infeasible(t, p)
	assert.False(t, failure.Proven)
	assert.ErrorContains(t, failure, "it is not proven")
}

func TestACancelledSearchWithoutAPlanSaysBoth(t *testing.T) {
	p := taillard(15, 15, 1314640371, 386720536)
	closeAll(&p, 1260*time.Second)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := workflow.Solve(ctx, p, nil, metasched.Options{})
	assert.ErrorIs(t, err, context.Canceled)
	assert.ErrorIs(t, err, metasched.ErrInfeasible)
}

func TestHEFTTakesUrgentTasksFirstOnlyIfItMust(t *testing.T) {
	p := workflow.Problem{Nodes: make([]workflow.Node, 1), Tasks: []workflow.Task{{Duration: 5}, {Duration: 1}}}
	for deadline, want := range map[time.Duration][]time.Duration{6: {0, 5}, 5: {1, 0}} {
		p.Tasks[1].Deadline = &deadline
		plan, err := workflow.HEFT(t.Context(), p)
		require.NoError(t, err)
		assert.Equal(t, want, plan.Start)
	}
}

func TestATaskThatHasBegunMayMissItsDeadline(t *testing.T) {
	p := chain()
	p.Now = 2 * time.Second
	p.Tasks[0].Begun = &workflow.Attempt{Node: "x"}
	p.Tasks[0].Deadline = new(time.Second)
	assert.Equal(t, []int{0}, solve(t, p, 0).Late)
}

func TestReplanTakesOnlyTheLateTasksOffANodeThatCloses(t *testing.T) {
	p := workflow.Problem{
		Nodes: []workflow.Node{{Name: "x"}, {Name: "y"}},
		Tasks: slices.Repeat([]workflow.Task{{Duration: 1}}, 400),
	}
	before := solve(t, p, 1)
	p.Nodes[0].Unavailable = []workflow.Period{{Start: 150, End: workflow.Never}}
	p.Objective.MoveThreshold = new(1.0)
	slices.Reverse(before.Assignment[:100]) // so that it is no longer the plan of HEFT

	after, err := workflow.Replan(t.Context(), p, before, nil, metasched.Options{Evaluations: 1})
	require.NoError(t, err)
	changed := 0
	for i, j := range after.Assignment {
		if j != before.Assignment[i] {
			changed++
		}
	}
	assert.Equal(t, 50, changed)
}

func TestTheWalkerAgreesWithTheViolationWhenNodesCloseTooSoon(t *testing.T) {
	for seed := range uint64(110) {
		p := generate(seed, 20, 3, 10, someFeatures(seed))
		p = withLimits(seed, p, solve(t, p, 1), 0)
		encoding, err := workflow.Encode(t.Context(), p)
		require.NoError(t, err)
		assert.NoError(t, sa.CheckWalker(encoding.Problem, seed, 200), "seed %d", seed)
	}
}
