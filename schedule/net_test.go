package schedule_test

import (
	"context"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/longtest"
	"github.com/metasched/metasched/sa"
	"github.com/metasched/metasched/schedule"
)

// A rogueSolver is a search with a fault.
type rogueSolver func(context.Context, metasched.Problem, metasched.Options) (metasched.Result, error)

func (f rogueSolver) Solve(ctx context.Context, p metasched.Problem, options metasched.Options) (metasched.Result, error) {
	return f(ctx, p, options)
}

func TestAPlanThatFailsTheCheckIsNeverReturned(t *testing.T) {
	rejections := schedule.CountRejections(t)
	p := nearlyEqual(rand.New(rand.NewPCG(1, 1)), 200, 5, 50)
	greedy, err := schedule.Solve(t.Context(), p, nil, metasched.Options{Time: 1})
	require.NoError(t, err)

	// Once the search is over, only the greedy plan's pairs can run.
	times, searched := p.Time, false
	p.Time = func(i, j int) (time.Duration, bool) {
		run, _ := times(i, j)
		return run, !searched || greedy.Assignment[i] == j
	}
	plan, err := schedule.Solve(t.Context(), p, rogueSolver(func(ctx context.Context, p metasched.Problem, options metasched.Options) (metasched.Result, error) {
		defer func() { searched = true }()
		return sa.Solver{}.Solve(ctx, p, options)
	}), metasched.Options{Evaluations: 100})
	require.NoError(t, err)
	assert.Equal(t, greedy.Assignment, plan.Assignment)
	assert.Equal(t, 1, *rejections)
}

func TestASolversBadVectorGivesAnErrorAndASoundPlan(t *testing.T) {
	p := nearlyEqual(rand.New(rand.NewPCG(1, 1)), 200, 5, 50)
	plan, err := schedule.Solve(t.Context(), p, rogueSolver(func(context.Context, metasched.Problem, metasched.Options) (metasched.Result, error) {
		return metasched.Result{Best: []int{7}}, nil
	}), metasched.Options{})
	assert.ErrorContains(t, err, "the vector has 1 values")
	assert.NoError(t, oracle{Problem: p}.audit(plan))
}

func TestAnEarlierObjectiveIsReachedAsATarget(t *testing.T) {
	for seed := range uint64(40) {
		w := workload{Rand: rand.New(rand.NewPCG(seed, 1))}
		p := w.problem(7, 3)
		w.addFailures(&p)
		first := solve(t, p)
		again, err := schedule.Solve(t.Context(), p, nil, metasched.Options{Target: &first.Objective})
		require.NoError(t, err)
		if again.Gap() == first.Gap() && len(first.Unplaced) == 0 {
			assert.Equal(t, metasched.StopTarget, again.Stats.Stop, "seed %d", seed)
		}
	}
}

// A huge cost is how many users forbid a pair, so it has to work as well as to forbid it.
func TestAHugeCostIsAsGoodAsNever(t *testing.T) {
	for _, huge := range []float64{1e18, 1e30} {
		p := cluster(400, 12)
		barred := func(i, j int) bool { return (7*i+j*j)%5 == 0 }
		p.Objective.Cost = func(i, j int) float64 {
			if barred(i, j) {
				return huge
			}
			return 0.01 * float64((i+j)%7)
		}
		plan := solve(t, p)
		p.Time = func(i, j int) (time.Duration, bool) {
			return time.Duration(float64(p.Tasks[i].Duration) / p.Nodes[j].Speed), !barred(i, j)
		}
		p.Objective.Risk *= plan.RiskPrice / solve(t, p).RiskPrice
		want := solve(t, p)
		assert.InEpsilon(t, want.Objective, plan.Objective, 0.01)
		assert.InEpsilon(t, want.Bound, plan.Bound, 0.01)
	}
}

func TestNoFeatureIsIgnoredFromSomeSizeOn(t *testing.T) {
	longtest.Only(t)
	for name, add := range map[string]func(p *schedule.Problem){
		"cost":     func(p *schedule.Problem) { p.Objective.Cost = func(i, j int) float64 { return float64(j*(i%5)) / 2 } },
		"response": func(p *schedule.Problem) { p.Objective.Response = 0.5 },
		"risk": func(p *schedule.Problem) {
			p.Objective.Risk, p.Nodes[7].Failures.FailureRate, p.Nodes[6].Failures.FailureRate = 1, 1e-3, 1e-4
		},
		"demand": func(p *schedule.Problem) {
			for i := range p.Tasks {
				p.Tasks[i].Demand = map[string]int64{"disk": 1}
			}
			for j := range p.Nodes {
				p.Nodes[j].Capacity = map[string]int64{"disk": int64(len(p.Tasks) / 6)}
			}
		},
	} {
		for _, tasks := range []int{341, 342, 3000} {
			var p schedule.Problem
			for j := range 8 {
				p.Nodes = append(p.Nodes, schedule.Node{Speed: float64(1 + j)})
			}
			for i := range tasks {
				p.Tasks = append(p.Tasks, schedule.Task{Duration: time.Duration(1+i*41%97) * time.Second})
			}
			add(&p)
			plan, err := schedule.Solve(t.Context(), p, nil, metasched.Options{Evaluations: 50})
			require.NoError(t, err)
			assert.Less(t, plan.Gap(), 0.01, "%s, %d tasks", name, tasks)
		}
	}
}
