package workflow_test

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/workflow"
)

// shapes are generated workflows of any size on 100 nodes. In a deep one few tasks are ready at once, and in a wide
// one most.
var shapes = []struct {
	name     string
	generate func(tasks int) workflow.Problem
}{
	{"deep", func(tasks int) workflow.Problem { return generate(1, tasks, 100, 3000, slots|transfers) }},
	{"wide", func(tasks int) workflow.Problem { return generate(1, tasks, 100, tasks, slots|transfers) }},
	{"capacities", func(tasks int) workflow.Problem {
		return generate(1, tasks, 100, 3000, slots|transfers|capacities)
	}},
	{"shifts", func(tasks int) workflow.Problem { return generate(1, tasks, 100, tasks, slots|shared|shifts|pauses) }},
	{"modes", func(tasks int) workflow.Problem { return generate(1, tasks, 100, 3000, slots|modes|budgets) }},
	{"everything", func(tasks int) workflow.Problem { return generate(1, tasks, 100, 3000, everything) }},
}

// BenchmarkLarge plans 100,000 tasks in 10 s. Its memory is the most that the process has held, so run one
// shape at a time.
func BenchmarkLarge(b *testing.B) {
	for _, shape := range shapes {
		b.Run(shape.name, func(b *testing.B) {
			p := shape.generate(100_000)
			heft, err := workflow.HEFT(b.Context(), p)
			require.NoError(b, err)
			var plan workflow.Plan
			for b.Loop() {
				plan, err = workflow.Solve(b.Context(), p, nil, metasched.Options{Time: 10 * time.Second, Workers: 2})
				require.NoError(b, err)
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.Sys)/1e6, "MB")
			b.ReportMetric(100*(1-plan.Objective/heft.Objective), "%-below-HEFT")
			b.ReportMetric(100*plan.Gap(), "%-gap")
		})
	}
}

// BenchmarkSetUp makes a first plan, with its bound and its check.
func BenchmarkSetUp(b *testing.B) {
	for _, shape := range shapes {
		for _, tasks := range []int{10_000, 100_000, 1_000_000} {
			b.Run(fmt.Sprint(shape.name, "/", tasks), func(b *testing.B) {
				p := shape.generate(tasks)
				b.ReportAllocs()
				for b.Loop() {
					_, err := workflow.HEFT(b.Context(), p)
					require.NoError(b, err)
				}
			})
		}
	}
}

// BenchmarkDefaultBudget reports the slowest of six calls with no options.
func BenchmarkDefaultBudget(b *testing.B) {
	for _, size := range [][2]int{{30, 5}, {100, 10}, {300, 4}, {300, 30}, {1000, 4}, {1000, 100}, {10_000, 20}} {
		b.Run(fmt.Sprint(size[0], "x", size[1]), func(b *testing.B) {
			var slowest time.Duration
			for b.Loop() {
				for seed := range uint64(6) {
					p := generate(seed, size[0], size[1], size[0]/4, someFeatures(seed))
					slowest = max(slowest, solve(b, p, 0).Stats.Elapsed)
				}
			}
			b.ReportMetric(slowest.Seconds(), "s-at-worst")
		})
	}
}

// BenchmarkLateness reports how long after a time limit, and after a cancellation, Solve returns at worst,
// as a share of the time. The moments range from just after the first plan to well into the search.
func BenchmarkLateness(b *testing.B) {
	for _, size := range [][2]int{{500, 10}, {10_000, 30}} {
		b.Run(fmt.Sprint(size[0], "x", size[1]), func(b *testing.B) {
			p := generate(1, size[0], size[1], 300, everything)
			first, err := workflow.Solve(b.Context(), p, nil, metasched.Options{Time: 1, Workers: 2})
			require.NoError(b, err)
			var overLimit, overCancel float64
			for b.Loop() {
				for moment := 2 * first.Stats.Elapsed; moment < 50*first.Stats.Elapsed; moment += moment / 2 {
					plan, _ := workflow.Solve(b.Context(), p, nil, metasched.Options{Time: moment, Workers: 2})
					overLimit = max(overLimit, float64(plan.Stats.Elapsed-moment)/float64(moment))

					ctx, cancel := context.WithTimeout(b.Context(), moment)
					plan, _ = workflow.Solve(ctx, p, nil, metasched.Options{Time: time.Hour, Workers: 2})
					overCancel = max(overCancel, float64(plan.Stats.Elapsed-moment)/float64(moment))
					cancel()
				}
			}
			b.ReportMetric(100*overLimit, "%-past-limit")
			b.ReportMetric(100*overCancel, "%-past-cancel")
		})
	}
}

// BenchmarkDecision runs whole workflows whose times are wrong, and reports how long the runner takes to decide.
func BenchmarkDecision(b *testing.B) {
	for _, size := range [][2]int{{100, 8}, {1000, 30}, {10_000, 8}, {10_000, 100}} {
		for _, name := range []string{"plain", "everything"} {
			f := map[string]features{"plain": slots | transfers, "everything": everything}[name]
			b.Run(fmt.Sprint(size[0], "x", size[1], "/", name), func(b *testing.B) {
				p := generate(1, size[0], size[1], size[0]/4, f)
				var times []time.Duration
				for b.Loop() {
					times = append(times, timeDecisions(b, p)...)
				}

				var sum time.Duration
				for _, t := range times {
					sum += t
				}
				slices.Sort(times)
				b.ReportMetric(1000*sum.Seconds()/float64(len(times)), "ms-mean")
				b.ReportMetric(1000*times[len(times)*99/100].Seconds(), "ms-p99")
				b.ReportMetric(1000*slices.Max(times).Seconds(), "ms-worst")
			})
		}
	}
}

// timeDecisions returns the time of each call of Next in a whole run.
func timeDecisions(b *testing.B, p workflow.Problem) (times []time.Duration) {
	b.Helper()
	runner := newRunner(b, p, workflow.RunOptions{Search: metasched.Options{Evaluations: 1}})
	plain := newOracle(p)
	factor := noisy(1, len(p.Tasks))
	var events []event
	var now time.Duration
	for !runner.Done() {
		began := time.Now()
		jobs, wake := runner.Next(now)
		times = append(times, time.Since(began))

		for _, job := range jobs {
			estimate, _ := plain.time(booking{task: job.Task, node: job.Node, mode: job.Mode})
			events = append(events, event{at: now + time.Duration(factor(job.Task)*float64(estimate)), job: job})
		}
		slices.SortFunc(events, func(x, y event) int { return cmp.Compare(x.at, y.at) })
		now = wake
		if len(events) > 0 && events[0].at <= wake {
			now = events[0].at
			require.NoError(b, runner.Report(now, events[0].job, nil))
			events = events[1:]
		}
	}
	return times
}
