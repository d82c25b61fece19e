package schedule_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize/convex/lp"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/reliability"
	"github.com/metasched/metasched/schedule"
	"github.com/metasched/metasched/schedule/etc"
)

// solverFunc is a solver that looks at its options and finds nothing.
type solverFunc func(metasched.Options)

func (f solverFunc) Solve(_ context.Context, _ metasched.Problem, options metasched.Options) (metasched.Result, error) {
	f(options)
	return metasched.Result{}, nil
}

func TestHeuristicsOnAWorkedExample(t *testing.T) {
	p, err := schedule.FromMatrix([][]int{{4, 5}, {1, 9}, {8, 7}, {3, 6}}, time.Second)
	require.NoError(t, err)
	for name, want := range map[string][]int{
		"fifo":      {0, 1, 0, 1}, // node 0 is free at 0 and 4, node 1 at 0 and 9
		"mct":       {0, 0, 1, 0}, // finishing at 4, 5, 7, 8
		"longest":   {0, 0, 1, 0}, // tasks 2, 0, 3, 1 finish at 7, 4, 7, 8
		"minmin":    {1, 0, 1, 0}, // tasks 1, 3, 0, 2 finish at 1, 4, 5, 12; the tie goes to the node with fewer
		"maxmin":    {0, 0, 1, 0}, // tasks 2, 0, 3, 1
		"sufferage": {0, 0, 1, 0}, // tasks 1, 2, 3, 0 would lose 8, 2, 9, 4
	} {
		plan, err := heuristics[name](t.Context(), p)
		require.NoError(t, err)
		assert.Equal(t, want, plan.Assignment, name)
	}
}

// The quadratic heuristics keep offers from step to step; the textbook renews them all.
func TestQuadraticHeuristicsMatchTheTextbook(t *testing.T) {
	for name, urgency := range map[string]func(best, next float64) float64{
		"minmin":    func(best, _ float64) float64 { return -best },
		"maxmin":    func(best, _ float64) float64 { return best },
		"sufferage": func(best, next float64) float64 { return next - best },
	} {
		matrix, err := etc.Generate(etc.Spec{Tasks: 80, Nodes: 6, Consistency: etc.SemiConsistent})
		require.NoError(t, err)
		want, loads := slices.Repeat([]int{-1}, 80), make([]float64, 6)
		for range want {
			task, node, most := 0, 0, math.Inf(-1)
			for i, row := range matrix.Times {
				finishes := slices.Clone(loads)
				for j := range finishes {
					finishes[j] += row[j]
				}
				sorted := slices.Sorted(slices.Values(finishes))
				if u := urgency(sorted[0], sorted[1]); want[i] < 0 && u > most {
					task, node, most = i, slices.Index(finishes, sorted[0]), u
				}
			}
			want[task] = node
			loads[node] += matrix.Times[task][node]
		}
		p, err := schedule.FromMatrix(matrix.Times, time.Second)
		require.NoError(t, err)
		plan, err := heuristics[name](t.Context(), p)
		require.NoError(t, err)
		assert.Equal(t, want, plan.Assignment, name)
	}
}

func TestTheBoundReachesThatOfTheLinearProgram(t *testing.T) {
	const tasks, nodes = 40, 4
	for _, consistency := range []etc.Consistency{etc.Consistent, etc.SemiConsistent, etc.Inconsistent} {
		matrix, err := etc.Generate(etc.Spec{Tasks: tasks, Nodes: nodes, Consistency: consistency, TaskSpread: etc.Low, NodeSpread: etc.Low})
		require.NoError(t, err)

		// The variables are each pair's share, each node's slack and the makespan.
		const columns = tasks*nodes + nodes + 1
		a, b, c := mat.NewDense(tasks+nodes, columns, nil), make([]float64, tasks+nodes), make([]float64, columns)
		c[columns-1] = 1
		for i, row := range matrix.Times {
			b[i] = 1
			for j, value := range row {
				a.Set(i, i*nodes+j, 1)
				a.Set(tasks+j, i*nodes+j, value)
				a.Set(tasks+j, tasks*nodes+j, 1)
				a.Set(tasks+j, columns-1, -1)
			}
		}
		want, _, err := lp.Simplex(c, a, b, 1e-10, nil)
		require.NoError(t, err)

		p, err := schedule.FromMatrix(matrix.Times, time.Second)
		require.NoError(t, err)
		plan, err := schedule.MCT(t.Context(), p)
		require.NoError(t, err)
		assert.Greater(t, plan.Bound, want*(1-1e-4))
		assert.LessOrEqual(t, plan.Bound, solve(t, p).Objective)
	}
}

func TestEverySolverBeatsMinMinClearly(t *testing.T) {
	p := generate(t, etc.Spec{Tasks: 256, Nodes: 8, Consistency: etc.SemiConsistent}, time.Second)
	minMin, err := schedule.MinMin(t.Context(), p)
	require.NoError(t, err)
	encoding, err := schedule.Encode(t.Context(), p)
	require.NoError(t, err)
	for name, solver := range solvers {
		if solver != nil { // with no warm start and no floor
			result, err := solver.Solve(t.Context(), encoding.Problem, metasched.Options{Evaluations: 1000})
			require.NoError(t, err)
			assert.Less(t, result.Cost/minMin.Bound-1, minMin.Gap()/3, name)
		}
	}
}

func TestAPlanReportsEveryTerm(t *testing.T) {
	p := schedule.Problem{
		Tasks: tasksOf(10, 4, 1),
		Nodes: []schedule.Node{
			{Name: "flaky", Failures: reliability.Node{FailureRate: 0.1, Recoverable: 0.6, RepairTime: 2}},
			{Name: "far", Slots: 2, FreeAt: []time.Duration{3 * time.Second}, Speed: 2, Bandwidth: 5, Link: reliability.Link{FailureRate: 0.05}},
		},
		Objective: schedule.Objective{Makespan: new(2.0), Response: 0.5, Risk: 3, Cost: func(i, j int) float64 { return float64(i + j) }},
	}
	p.Tasks[1].Input.Size = 10
	plan, err := schedule.Evaluate(t.Context(), p, []int{0, 1, 1}, []int{0, 0, 0})
	require.NoError(t, err)

	// Task 0 takes 10·(1 + σu/ε) = 11.2 s at a risk of σ(1−u)t = 0.4. Task 2 runs before
	// task 1, which fetches for 2 s at a risk of 0.1.
	const ms = time.Millisecond
	assert.Equal(t, []time.Duration{0, 3500 * ms, 3000 * ms}, plan.Start)
	assert.Equal(t, []time.Duration{11200 * ms, 7500 * ms, 3500 * ms}, plan.Finish)
	assert.Equal(t, []time.Duration{11200 * ms, 7500 * ms}, plan.Loads)
	assert.InDelta(t, 22.2, plan.Response, 1e-9)
	assert.InDelta(t, 0.5, plan.Risk, 1e-9)
	assert.InDelta(t, math.Exp(-0.5), plan.Success, 1e-9)
	assert.InDelta(t, (math.Exp(-0.4)+math.Exp(-0.1)+1)/3, plan.SuccessShare, 1e-9)
	assert.Equal(t, 5.0, plan.Cost)

	// At their fastest the tasks take 5, 4 and 0.5 s, on three slots.
	assert.InDelta(t, 3*(2*5+0.5*9.5), plan.RiskPrice, 1e-9)
	assert.InDelta(t, 2*11.2+0.5*22.2+plan.RiskPrice*0.5+5, plan.Objective, 1e-9)
}

func TestTheRiskWeightDoesNotDependOnScale(t *testing.T) {
	plan := func(scale float64) schedule.Plan {
		p := schedule.Problem{Tasks: tasksOf(1, 2, 4, 8, 16, 32), Nodes: make([]schedule.Node, 2), Objective: schedule.Objective{Risk: schedule.DefaultRisk}}
		p.Nodes[0].Speed, p.Nodes[1].Speed, p.Nodes[1].Failures.FailureRate = 1/scale, 2/scale, 0.02/scale
		return solve(t, p)
	}
	assert.Equal(t, plan(1).Assignment, plan(1000).Assignment)
	assert.InEpsilon(t, plan(1).Success, plan(0.001).Success, 1e-6)
}

func TestHigherPrioritiesArePlacedFirst(t *testing.T) {
	p := schedule.Problem{Tasks: tasksOf(1, 1, 1, 9), Nodes: []schedule.Node{{Capacity: map[string]int64{"gpu": 3}}}}
	for i := range p.Tasks {
		p.Tasks[i].Demand = map[string]int64{"gpu": 1}
	}
	p.Tasks[3].Priority, p.Tasks[3].Demand["gpu"] = math.MaxInt, 3
	plan := solve(t, p)
	assert.Equal(t, []int{-1, -1, -1, 0}, plan.Assignment)
	assert.Equal(t, schedule.CrowdedOut, plan.Unplaced[0].Reason)
}

func TestEvaluateNamesTheBrokenConstraint(t *testing.T) {
	p := schedule.Problem{
		Tasks: []schedule.Task{{Pin: "a"}, {Demand: map[string]int64{"gpu": 1}}, {Demand: map[string]int64{"gpu": 1}}, {}},
		Nodes: []schedule.Node{{Name: "a", Capacity: map[string]int64{"gpu": 1}}, {Closed: true}, {Kinds: []string{"x"}}, {Slots: 2}},
		Time:  func(i, j int) (time.Duration, bool) { return 1, i != 3 || j != 0 },
	}
	zeros := make([]int, 4)
	for _, bad := range []struct {
		assignment, slots []int
		is                error
		want              string
	}{
		{[]int{3, -1, -1, -1}, zeros, schedule.ErrConstraint, `task 0 on node 3: the task is pinned to "a"`},
		{[]int{0, 0, 0, -1}, nil, schedule.ErrConstraint, `task 2 on node 0 ("a"): the task demands 1 of "gpu", and 0`},
		{[]int{0, 0, -1, 1}, nil, schedule.ErrConstraint, "closed"},
		{[]int{0, 0, -1, 2}, nil, schedule.ErrConstraint, "does not accept kind"},
		{[]int{0, 0, -1, 0}, nil, schedule.ErrConstraint, "cannot run there"},
		{[]int{0, 0, -1, 3}, nil, metasched.ErrInvalid, "slots is nil"},
		{[]int{0, 0, -1, 3}, []int{0, 0, 0, 2}, metasched.ErrInvalid, "the slot is 2, want 0 to 1"},
		{[]int{0, 0, -1, 4}, nil, metasched.ErrInvalid, "has node 4 for task 3"},
		{[]int{0}, nil, metasched.ErrInvalid, "has 1 nodes"},
		{zeros, []int{0}, metasched.ErrInvalid, "there are 1 slots"},
	} {
		_, err := schedule.Evaluate(t.Context(), p, bad.assignment, bad.slots)
		assert.ErrorIs(t, err, bad.is)
		assert.ErrorContains(t, err, bad.want)
	}
}

func TestWarmStarts(t *testing.T) {
	p := generate(t, etc.Spec{Tasks: 200, Nodes: 8}, time.Second)
	good, err := schedule.Solve(t.Context(), p, nil, metasched.Options{Evaluations: 300})
	require.NoError(t, err)
	for _, options := range []metasched.Options{{Time: 1}, {Evaluations: 1}} {
		options.Starts = [][]int{good.Assignment}
		again, err := schedule.Solve(t.Context(), p, ga.Solver{}, options)
		require.NoError(t, err)
		assert.Equal(t, good.Makespan, again.Makespan)
	}

	p.Nodes[0].Closed = true
	mended, err := schedule.Solve(t.Context(), p, nil, metasched.Options{Evaluations: 10, Starts: [][]int{good.Assignment}})
	require.NoError(t, err)
	assert.NotContains(t, mended.Assignment, 0)
	assert.Empty(t, mended.Unplaced)
}

func TestTargetAndProgressAreInTheObjectivesTerms(t *testing.T) {
	p := generate(t, etc.Spec{Tasks: 200, Nodes: 8}, time.Second)
	first, err := schedule.MCT(t.Context(), p)
	require.NoError(t, err)
	var reports []metasched.Stats
	plan, err := schedule.Solve(t.Context(), p, nil, metasched.Options{
		Evaluations: 1e6, Target: new(1.015 * first.Bound),
		Progress: func(stats metasched.Stats) { reports = append(reports, stats) },
	})
	require.NoError(t, err)
	assert.Equal(t, metasched.StopTarget, plan.Stats.Stop)
	assert.LessOrEqual(t, plan.Gap(), 0.015)
	assert.LessOrEqual(t, reports[0].Cost, first.Objective)
	assert.Equal(t, plan.Stats, reports[len(reports)-1])
}

func TestAnEndedContextGivesTheBestPlanSoFar(t *testing.T) {
	p := generate(t, etc.Spec{}, time.Second)
	mct, err := schedule.MCT(t.Context(), p)
	require.NoError(t, err)
	for _, early := range []bool{true, false} {
		ctx, cancel := context.WithCancel(t.Context())
		if early {
			cancel()
		}
		plan, err := schedule.Solve(ctx, p, nil, metasched.Options{Time: time.Hour, Progress: func(metasched.Stats) { cancel() }})
		assert.ErrorIs(t, err, context.Canceled)
		assert.Equal(t, metasched.StopContext, plan.Stats.Stop)
		assert.LessOrEqual(t, plan.Makespan, mct.Makespan)
		assert.Positive(t, plan.Bound)
		_, err = schedule.MinMin(ctx, p)
		assert.ErrorIs(t, err, context.Canceled)
		cancel()
	}
}

func TestBadSettingsAreRefusedEvenWithNothingToSearch(t *testing.T) {
	_, err := schedule.Solve(t.Context(), schedule.Problem{}, ga.Solver{Population: 1}, metasched.Options{})
	assert.ErrorIs(t, err, metasched.ErrInvalid)
	_, err = schedule.Solve(t.Context(), schedule.Problem{}, nil, metasched.Options{Time: -1})
	assert.ErrorIs(t, err, metasched.ErrInvalid)
}

func TestThePriorFollowsTheTasksWeights(t *testing.T) {
	p := schedule.Problem{Tasks: tasksOf(1, 1), Nodes: []schedule.Node{
		{Hardware: aco.Resources{CPU: 8, Disk: 1}}, {Hardware: aco.Resources{CPU: 2, Disk: 2}},
	}}
	p.Tasks[0].Weights.CPU, p.Tasks[1].Weights.Disk = 1, 1
	encoding, err := schedule.Encode(t.Context(), p)
	require.NoError(t, err)
	var got [2][2]float64
	for i := range got {
		for v := range encoding.Problem.Sizes[i] {
			got[i][encoding.Problem.Labels(i, v)] = encoding.Problem.Prior(i, v)
		}
	}
	assert.Equal(t, [2][2]float64{{1, 0.25}, {0.5, 1}}, got)
}

func TestASummaryIsShortAndSafeToPrint(t *testing.T) {
	p := schedule.Problem{Tasks: make([]schedule.Task, 1000), Nodes: make([]schedule.Node, 40)}
	p.Nodes[0].Name = "evil\x1b[2J"
	text := fmt.Sprint(solve(t, p))
	assert.Contains(t, text, `"evil\x1b[2J"`)
	assert.Contains(t, text, "and 17 more\n")
	assert.Contains(t, text, "and 8 more nodes")
}

func TestEvaluateTellsAnOmissionFromALackOfRoom(t *testing.T) {
	p := schedule.Problem{Tasks: tasksOf(1, 1, 1), Nodes: []schedule.Node{{Capacity: map[string]int64{"gpu": 1}}}}
	p.Tasks[0].Demand, p.Tasks[2].Demand = p.Nodes[0].Capacity, p.Nodes[0].Capacity
	plan, err := schedule.Evaluate(t.Context(), p, []int{-1, -1, 0}, nil)
	require.NoError(t, err)
	assert.Equal(t, []schedule.Unplaced{{Task: 0, Reason: schedule.CrowdedOut}, {Task: 1, Reason: schedule.Omitted}}, plan.Unplaced)
}
