package workflow_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/hybrid"
	"github.com/metasched/metasched/internal/longtest"
	"github.com/metasched/metasched/ls"
	"github.com/metasched/metasched/sa"
	"github.com/metasched/metasched/schedule/workflow"
)

var problems = flag.Int("problems", longtest.Count(60, 120),
	"how many random problems the tests against brute force and the plain checker take")

func solve(tb testing.TB, p workflow.Problem, evaluations int64) workflow.Plan {
	tb.Helper()
	plan, err := workflow.Solve(tb.Context(), p, nil, metasched.Options{Evaluations: evaluations})
	require.NoError(tb, err)
	return plan
}

// audit checks all that a plan claims against the oracle.
func audit(t *testing.T, p workflow.Problem, plan workflow.Plan) {
	t.Helper()
	o, all := newOracle(p), bookings(plan)
	require.Empty(t, o.fault(all))
	require.InDelta(t, o.objective(all, plan.RiskPrice), plan.Objective, 1e-9*plan.Objective)
	require.LessOrEqual(t, plan.Bound, plan.Objective)

	for i := range all {
		due := p.Tasks[i].Due
		late := (due != nil && plan.Finish[i] > *due) || o.missesDeadline(all[i])
		require.Equal(t, late, slices.Contains(plan.Late, i))
		require.GreaterOrEqual(t, plan.Slack[i], time.Duration(0))
		if plan.Slack[i] > 0 {
			run, _ := o.time(all[i])
			all[i].start += plan.Slack[i]
			all[i].finish = o.finish(all[i], run)
		}
		require.LessOrEqual(t, all[i].finish, plan.Makespan)
	}
	require.Empty(t, o.fault(all), "every task may use its slack")

	path := plan.CriticalPath
	require.Equal(t, plan.Makespan, plan.Finish[path[len(path)-1]])
	for k, i := range path {
		require.Zero(t, plan.Slack[i])
		require.True(t, k == 0 || plan.Finish[path[k-1]] <= plan.Start[i])
	}
	first := p.Tasks[path[0]]
	start := plan.Start[path[0]]
	endsThen := func(u workflow.Period) bool { return u.End == start || (u.Every > 0 && (start-u.End)%u.Every == 0) }
	require.True(t, first.Begun != nil || plan.Start[path[0]] == max(first.Release, p.Now) ||
		plan.Start[path[0]] == o.firstSetup(all[path[0]]) ||
		slices.ContainsFunc(o.periods(all[path[0]]), endsThen),
		"the path's first task waits for no other")
}

// someFeatures gives every third problem all of them.
func someFeatures(seed uint64) features {
	rng := rand.New(rand.NewPCG(seed, 1))
	f := features(rng.Uint32()) & everything
	switch seed % 6 {
	case 0, 3:
		return everything
	case 1:
		return f | noNodes | shared
	case 2:
		return f &^ (slots | shared | dues | risks | costs | response)
	}
	return f
}

func bothThresholds(t *testing.T, test func()) {
	t.Helper()
	test()
	workflow.LowerThresholds(t)
	test()
}

func TestSmallProblemsAgainstBruteForce(t *testing.T) {
	bothThresholds(t, func() {
		optimal := 0
		for seed := range uint64(*problems) {
			p := generate(seed, 3+int(seed%7)/3, 2, 3, someFeatures(seed))
			for j := range p.Nodes {
				p.Nodes[j].Slots = min(p.Nodes[j].Slots, 2-j)
			}
			if seed%5 == 0 {
				first := solve(t, p, 1)
				p = advance(seed, p, first, first.Makespan/4)
			}
			plan := solve(t, p, 1000)
			audit(t, p, plan)
			optimum := newOracle(p).optimum(plan)
			require.LessOrEqual(t, plan.Bound, optimum*(1+1e-9), "seed %d", seed)
			require.GreaterOrEqual(t, plan.Objective, optimum*(1-1e-9), "seed %d", seed)
			if plan.Objective <= optimum*(1+1e-9) {
				optimal++
			}
		}
		assert.GreaterOrEqual(t, optimal, *problems*99/100)
	})
}

func TestRandomProblemsAgainstThePlainChecker(t *testing.T) {
	bothThresholds(t, func() {
		for seed := range uint64(*problems / 4) {
			p := generate(seed, 1+int(seed*37%200), 1+int(seed%7), 1+int(seed%5*10), someFeatures(seed))
			heft, err := workflow.HEFT(t.Context(), p)
			require.NoError(t, err)
			audit(t, p, heft)
			plan := solve(t, p, 100)
			audit(t, p, plan)
			require.LessOrEqual(t, plan.Objective, heft.Objective)

			again, err := workflow.EvaluatePlan(t.Context(), p, plan)
			require.NoError(t, err)
			again.Stats = plan.Stats
			require.Equal(t, plan, again)

			p = advance(seed, p, plan, plan.Makespan/3)
			plan, err = workflow.Replan(t.Context(), p, plan, nil, metasched.Options{Evaluations: 100})
			require.NoError(t, err)
			audit(t, p, plan)
		}
	})
}

func TestEveryFeatureAtARealSize(t *testing.T) {
	longtest.Only(t)
	for _, size := range [][2]int{{1500, 3}, {1100, 1000}} { // long profiles; no table of pairs
		p := generate(1, size[0], size[1], 300, everything)
		plan := solve(t, p, 6)
		audit(t, p, plan)
		p = advance(1, p, plan, plan.Makespan/5)
		plan, err := workflow.Replan(t.Context(), p, plan, nil, metasched.Options{Evaluations: 6})
		require.NoError(t, err)
		audit(t, p, plan)
	}
}

func TestEvaluateAgreesWithThePlainCheckerOnDamagedPlans(t *testing.T) {
	rng, refused := rand.New(rand.NewPCG(1, 2)), 0
	for seed := range uint64(*problems) {
		p := generate(seed, 15, 3, 6, someFeatures(seed))
		plan := solve(t, p, 1)
		p = withLimits(seed, p, plan, time.Second)
		o := newOracle(p)
		for range 10 {
			all := bookings(plan)
			b := &all[rng.IntN(len(all))]
			if b.start += time.Duration(rng.IntN(9)-3) * time.Second / 2; rng.IntN(3) == 0 && len(p.Nodes) > 0 {
				b.node, b.slot = rng.IntN(3), rng.IntN(2)
			}
			if rng.IntN(3) == 0 {
				b.mode = rng.IntN(max(len(p.Tasks[b.task].Modes), 1))
			}
			if run, ok := o.time(*b); ok {
				b.finish = o.finish(*b, run)
			}
			assignment := slices.Clone(plan.Assignment)
			slots := slices.Clone(plan.Slots)
			start := slices.Clone(plan.Start)
			assignment[b.task], slots[b.task], start[b.task] = b.node, b.slot, b.start
			draft := workflow.Plan{Assignment: assignment, Slots: slots, Start: start, Modes: slices.Clone(plan.Modes)}
			if draft.Modes != nil {
				draft.Modes[b.task] = b.mode
			}
			_, err := workflow.EvaluatePlan(t.Context(), p, draft)
			require.Equal(t, o.fault(all) == "", err == nil, "seed %d: %q against %v", seed, o.fault(all), err)
			if err != nil {
				// A slot that does not exist is malformed, unless another fault is met first.
				noSuchSlot := len(p.Nodes) > 0 && b.slot >= max(p.Nodes[b.node].Slots, 1)
				invalidSlot := noSuchSlot && errors.Is(err, metasched.ErrInvalid)
				require.True(t, errors.Is(err, workflow.ErrConstraint) || invalidSlot, err)
				refused++
			}
		}
	}
	assert.InDelta(t, 0.65, float64(refused)/float64(10**problems), 0.25)
}

func TestEverySolverRunsOnTheEncoding(t *testing.T) {
	p := generate(3, 25, 3, 10, everything)
	heft, err := workflow.HEFT(t.Context(), p)
	require.NoError(t, err)
	encoding, err := workflow.Encode(t.Context(), p)
	require.NoError(t, err)
	solvers := []metasched.Solver{ga.Solver{}, aco.Solver{}, sa.Solver{}, ls.Solver{}, hybrid.MAG{}, hybrid.ACOSA{}}
	for _, solver := range solvers {
		options := metasched.Options{Evaluations: 500, Workers: 2}
		result, err := solver.Solve(t.Context(), encoding.Problem, options)
		require.NoError(t, err)
		plan, err := encoding.Plan(result.Best)
		require.NoError(t, err)
		audit(t, p, plan)
		assert.InEpsilon(t, result.Cost, plan.Objective, 1e-9)

		plan, err = workflow.Solve(t.Context(), p, solver, options)
		require.NoError(t, err)
		audit(t, p, plan)
		assert.Less(t, plan.Objective, heft.Objective, "%T", solver)
	}
	_, _, _, err = encoding.Decode([]int{1})
	assert.ErrorIs(t, err, metasched.ErrInvalid)
}

func TestTheWalkerAgreesWithTheCost(t *testing.T) {
	for seed := range uint64(30) {
		p := generate(seed, 20, 3, 10, someFeatures(seed))
		if seed%2 == 0 {
			p = withLimits(seed, p, solve(t, p, 1), 0)
		}
		encoding, err := workflow.Encode(t.Context(), p)
		require.NoError(t, err)
		assert.NoError(t, sa.CheckWalker(encoding.Problem, seed, 200), "seed %d", seed)
	}
}

func TestASeedGivesOnePlanWhateverTheWorkers(t *testing.T) {
	for _, f := range []features{0, everything, noNodes | shared} {
		p := generate(5, 60, 4, 20, f)
		var plans [2]workflow.Plan
		for k := range plans {
			var err error
			options := metasched.Options{Seed: 9, Evaluations: 3000, Workers: 1 + 3*k}
			plans[k], err = workflow.Solve(t.Context(), p, nil, options)
			require.NoError(t, err)
			assert.LessOrEqual(t, plans[k].Stats.Evaluations, int64(3000))
			plans[k].Stats.Elapsed = 0
		}
		assert.Equal(t, plans[0], plans[1])
	}
}

func TestLimitsEndASearchWithACheckedPlan(t *testing.T) {
	p := generate(2, 600, 4, 30, everything)
	heft, err := workflow.HEFT(t.Context(), p)
	require.NoError(t, err)

	plan, err := workflow.Solve(t.Context(), p, nil, metasched.Options{Time: 1})
	require.NoError(t, err)
	assert.Equal(t, metasched.StopTime, plan.Stats.Stop)
	assert.Equal(t, heft.Start, plan.Start)

	ctx, cancel := context.WithCancel(t.Context())
	var last metasched.Stats
	options := metasched.Options{Time: time.Hour, Workers: 2, Progress: func(s metasched.Stats) {
		if last = s; s.Iterations > 1 {
			cancel()
		}
	}}
	plan, err = workflow.Solve(ctx, p, nil, options)
	require.ErrorIs(t, err, context.Canceled)
	audit(t, p, plan)
	assert.Equal(t, plan.Stats, last)

	goal := solve(t, p, 200).Objective
	plan, err = workflow.Solve(t.Context(), p, nil, metasched.Options{Evaluations: 3000, Target: &goal})
	require.NoError(t, err)
	assert.Equal(t, metasched.StopTarget, plan.Stats.Stop)
}

func TestAStartIsNeverLost(t *testing.T) {
	p := workflow.Problem{Nodes: make([]workflow.Node, 2)}
	for _, d := range []time.Duration{3, 3, 2, 2, 2} {
		p.Tasks = append(p.Tasks, workflow.Task{Duration: d})
	}
	plan, err := workflow.Solve(t.Context(), p, nil, metasched.Options{Time: 1, Starts: [][]int{{0, 0, 1, 1, -1}}})
	require.NoError(t, err)
	assert.EqualValues(t, 6, plan.Makespan)
}

func TestExtremeShapes(t *testing.T) {
	longtest.Only(t)
	const n = 100_000
	chain, join, nothing := make([]workflow.Task, n), make([]workflow.Task, n+1), make([]workflow.Task, n)
	for i := range n {
		chain[i] = workflow.Task{Name: name(i), Duration: time.Second}
		join[i] = workflow.Task{Name: name(i), Duration: time.Second}
		nothing[i].Name = name(i)
		join[n].After = append(join[n].After, workflow.Dependency{Task: name(i), Bytes: 1000})
		if i+1 < n { // against the order of the list
			chain[i].After = []workflow.Dependency{{Task: name(i + 1), Bytes: 1000}}
			nothing[i].After = chain[i].After
		}
	}
	nodes := []workflow.Node{{Slots: 2, Bandwidth: 1000}, {Speed: 2, Bandwidth: 1000}}
	for _, c := range []struct {
		tasks          []workflow.Task
		makespan, path int
	}{{chain, n / 2, n}, {join, n/4 + 1, 0}, {nothing, 0, n}, {nil, 0, 0}} {
		plan := solve(t, workflow.Problem{Tasks: c.tasks, Nodes: nodes}, 3)
		assert.InDelta(t, c.makespan, plan.Makespan.Seconds(), 0.5)
		assert.GreaterOrEqual(t, len(plan.CriticalPath), c.path)
		assert.Less(t, plan.Gap(), 1e-4)
	}
}

func TestExtremeNumbersGiveAPlanOrAnError(t *testing.T) {
	const years = 365 * 24 * time.Hour
	rng, planned := rand.New(rand.NewPCG(3, 4)), 0
	figure := func() float64 { return []float64{0, 5e-324, 1e-30, 1, 1e30}[rng.IntN(5)] }
	span := func() time.Duration { return []time.Duration{0, 1, time.Second, 3 * years, 36 * years}[rng.IntN(5)] }
	for seed := range uint64(3 * *problems) {
		p := generate(seed, 12, 3, 4, someFeatures(seed)&^noNodes)
		p.Objective.Makespan = new(figure())
		p.Objective.Tardiness = new(figure())
		p.Objective.Response = figure()
		p.Objective.Risk = figure()
		n, task := &p.Nodes[rng.IntN(3)], &p.Tasks[rng.IntN(12)]
		n.Speed = figure()
		n.Bandwidth = figure()
		n.Failures.FailureRate = figure()
		n.Link.FailureRate = figure()
		n.Slots = []int{0, math.MaxInt}[rng.IntN(2)]
		n.Capacity["cpu"], p.Shared["licence"] = math.MaxInt64, math.MaxInt64
		n.Unavailable = append(n.Unavailable, workflow.Period{
			Start: span(),
			End:   []time.Duration{workflow.Never, 36 * years}[rng.IntN(2)],
		})
		if every := span(); every > 1 {
			n.Unavailable = []workflow.Period{{Start: -span(), Every: every}}
			n.Unavailable[0].End = n.Unavailable[0].Start + []time.Duration{1, every - 1}[rng.IntN(2)]
		}
		if rng.IntN(4) == 0 {
			p.Tasks[rng.IntN(12)].Deadline = new(span() - 3*years)
		}
		task.Modes = nil
		task.Duration, task.Release, task.Due, task.DueWeight = span(), span(), new(-span()), figure()
		for k := range task.After {
			task.After[k].Lag, task.After[k].Bytes = span(), math.MaxInt64
		}
		plan, err := workflow.Solve(t.Context(), p, nil, metasched.Options{Evaluations: 200})
		if err != nil {
			require.True(t, errors.Is(err, metasched.ErrInvalid) || errors.Is(err, metasched.ErrInfeasible), err)
			continue
		}
		planned++
		boundHolds := plan.Gap() >= 0 || plan.Bound < 1e-280 // a weight of 5e-324 leaves sums with few digits
		require.True(t, boundHolds && plan.Success >= 0 && plan.Objective < math.Inf(1), "seed %d: %v", seed, plan)
		require.NotContains(t, fmt.Sprint(plan), "NaN")
	}
	assert.Greater(t, planned, *problems/2)
}
