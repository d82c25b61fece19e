package schedule_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/parallel"
	"github.com/metasched/metasched/reliability"
	"github.com/metasched/metasched/schedule"
	"github.com/metasched/metasched/schedule/etc"
)

// cluster returns unequal, partly flaky nodes of 1 to 4 slots, and tasks whose inputs have
// three replicas and whose demands fill about 75% of the memory.
func cluster(tasks, nodes int) schedule.Problem {
	rng := rand.New(rand.NewPCG(1, 1))
	p := schedule.Problem{Objective: schedule.Objective{Risk: schedule.DefaultRisk}}
	for j := range nodes {
		p.Nodes = append(p.Nodes, schedule.Node{
			Name: fmt.Sprint("n", j), Speed: 0.5 + 1.5*rng.Float64(), Slots: 1 + rng.IntN(4), Bandwidth: 50e6,
			Capacity: map[string]int64{"memory": int64(tasks/nodes) * (4 + rng.Int64N(5))},
			Failures: reliability.Node{FailureRate: 1e-6 * math.Exp(4*rng.Float64()), Recoverable: 0.6, RepairTime: 60},
		})
	}
	for range tasks {
		task := schedule.Task{Duration: time.Duration((10 + 110*rng.Float64()) * 1e9), Demand: map[string]int64{"memory": 1 + rng.Int64N(8)}}
		task.Input.Size = rng.Int64N(2e9)
		for range 3 {
			task.Input.Nodes = append(task.Input.Nodes, p.Nodes[rng.IntN(nodes)].Name)
		}
		p.Tasks = append(p.Tasks, task)
	}
	return p
}

func BenchmarkCluster(b *testing.B) {
	p := cluster(5000, 500)
	var best schedule.Plan
	for _, heuristic := range heuristics { // the quadratic ones take a minute or two in all
		plan, err := heuristic(b.Context(), p)
		require.NoError(b, err)
		if len(plan.Unplaced) == 0 && (best.Objective == 0 || plan.Objective < best.Objective) {
			best = plan
		}
	}
	var objective, gap float64
	seed := uint64(0)
	for ; b.Loop(); seed++ {
		plan, err := schedule.Solve(b.Context(), p, nil, metasched.Options{Time: time.Second, Workers: 2, Seed: seed})
		require.NoError(b, err)
		require.Empty(b, plan.Unplaced)
		objective, gap = objective+plan.Objective, gap+plan.Gap()
	}
	b.ReportMetric(100*(1-objective/float64(seed)/best.Objective), "%-below-heuristics")
	b.ReportMetric(100*gap/float64(seed), "%-gap")
}

func BenchmarkSetUp(b *testing.B) {
	for _, tasks := range []int{1000, 10_000, 100_000} {
		b.Run(fmt.Sprint(tasks, "x32"), func(b *testing.B) {
			p := generate(b, etc.Spec{Tasks: tasks, Nodes: 32}, time.Millisecond)
			b.ReportAllocs()
			for b.Loop() {
				_, err := schedule.Encode(b.Context(), p)
				require.NoError(b, err)
			}
		})
	}
}

// BenchmarkWorkers compares the moves of two workers with those of one. Two searches that
// share nothing show how much the machine allows.
func BenchmarkWorkers(b *testing.B) {
	p := generate(b, etc.Spec{Consistency: etc.SemiConsistent}, time.Second)
	var one, two, apart atomic.Int64
	for seed := uint64(0); b.Loop(); seed++ {
		search := func(workers int, moves *atomic.Int64) {
			plan, err := schedule.Solve(b.Context(), p, nil, metasched.Options{Time: 500 * time.Millisecond, Workers: workers, Seed: seed})
			assert.NoError(b, err)
			moves.Add(plan.Stats.Moves)
		}
		search(1, &one)
		search(2, &two)
		parallel.For(2, 2, func(int) { search(1, &apart) })
	}
	b.ReportMetric(float64(two.Load())/float64(one.Load()), "two-workers/one")
	b.ReportMetric(float64(apart.Load())/float64(one.Load()), "two-searches/one")
}

// BenchmarkLateness reports how long after a time limit, and after a cancellation, Solve
// returns, at worst. The moments range from just after the first plan to well into the search.
func BenchmarkLateness(b *testing.B) {
	for _, size := range [][2]int{{512, 16}, {10_000, 100}, {100_000, 100}} {
		b.Run(fmt.Sprint(size[0], "x", size[1]), func(b *testing.B) {
			p := generate(b, etc.Spec{Tasks: size[0], Nodes: size[1], Consistency: etc.SemiConsistent}, time.Millisecond)
			first, err := schedule.Solve(b.Context(), p, nil, metasched.Options{Time: 1, Workers: 2})
			require.NoError(b, err)
			var overLimit, overCancel float64 // in allowances of 5% or 2 ms
			for b.Loop() {
				for moment := 2 * first.Stats.Elapsed; moment < 30*first.Stats.Elapsed; moment += moment / 2 {
					allowance := float64(max(moment/20, 2*time.Millisecond))
					plan, _ := schedule.Solve(b.Context(), p, nil, metasched.Options{Time: moment, Workers: 2})
					overLimit = max(overLimit, float64(plan.Stats.Elapsed-moment)/allowance)

					ctx, cancel := context.WithTimeout(b.Context(), moment)
					plan, _ = schedule.Solve(ctx, p, nil, metasched.Options{Time: time.Hour, Workers: 2})
					overCancel = max(overCancel, float64(plan.Stats.Elapsed-moment)/allowance)
					cancel()
				}
			}
			b.ReportMetric(overLimit, "allowances-past-limit")
			b.ReportMetric(overCancel, "allowances-past-cancel")
		})
	}
}

// BenchmarkDefaultBudget reports the slowest of twelve calls with no options, on problems that
// have all features or a random few.
func BenchmarkDefaultBudget(b *testing.B) {
	for _, size := range [][2]int{{30, 5}, {100, 10}, {300, 4}, {300, 30}, {1000, 4}, {1000, 100}, {1000, 1000}} {
		b.Run(fmt.Sprint(size[0], "x", size[1]), func(b *testing.B) {
			var slowest time.Duration
			for b.Loop() {
				for seed := range uint64(12) {
					p := workload{Rand: rand.New(rand.NewPCG(seed, 3)), everything: seed%2 == 0}.problem(size[0], size[1])
					plan, err := schedule.Solve(b.Context(), p, nil, metasched.Options{})
					require.NoError(b, err)
					slowest = max(slowest, plan.Stats.Elapsed)
				}
			}
			b.ReportMetric(slowest.Seconds(), "s-at-worst")
		})
	}
}

// BenchmarkScoring takes a plan of the size of a large Kubernetes cluster.
func BenchmarkScoring(b *testing.B) {
	p, w := schedule.Problem{Tasks: make([]schedule.Task, 8152), Nodes: make([]schedule.Node, 1523)}, workload{Rand: rand.New(rand.NewPCG(1, 1))}
	for i := range p.Tasks {
		p.Tasks[i].Duration = w.duration(time.Hour)
		p.Tasks[i].Demand = map[string]int64{"cpu": 1 + w.Int64N(16), "memory": 1 + w.Int64N(64), "gpu": w.Int64N(2)}
	}
	for j := range p.Nodes {
		p.Nodes[j] = schedule.Node{Speed: 1 + w.Float64(), Slots: 2, Capacity: map[string]int64{"cpu": 64, "memory": 256, "gpu": oneOf[int64](w, 0, 2, 8)}}
	}
	plan, err := schedule.MCT(b.Context(), p)
	require.NoError(b, err)
	b.Run("Evaluate", func(b *testing.B) {
		for b.Loop() {
			_, err := schedule.Evaluate(b.Context(), p, plan.Assignment, plan.Slots)
			require.NoError(b, err)
		}
	})
	b.Run("Scorer", func(b *testing.B) {
		scorer, err := schedule.NewScorer(p)
		require.NoError(b, err)
		for b.Loop() {
			_, err := scorer.Score(plan.Assignment, plan.Slots)
			require.NoError(b, err)
		}
	})
}

// BenchmarkBusySlots replans as many tasks as there are busy slots, all on two nodes.
func BenchmarkBusySlots(b *testing.B) {
	for _, slots := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(slots), func(b *testing.B) {
			p, w := schedule.Problem{Nodes: []schedule.Node{{Slots: slots / 2}, {Slots: slots / 2, Speed: 2}}}, workload{Rand: rand.New(rand.NewPCG(1, 1))}
			for k := range slots {
				p.Tasks = append(p.Tasks, schedule.Task{Duration: w.duration(time.Hour)})
				p.Nodes[k%2].FreeAt = append(p.Nodes[k%2].FreeAt, w.duration(time.Hour))
			}
			earlier, err := schedule.FIFO(b.Context(), p)
			require.NoError(b, err)
			for b.Loop() {
				_, err := schedule.Replan(b.Context(), p, earlier, nil, metasched.Options{Evaluations: 5})
				require.NoError(b, err)
			}
		})
	}
}
