package schedule_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/pintest"
	"github.com/metasched/metasched/schedule"
	"github.com/metasched/metasched/schedule/etc"
)

// pinnedProblems returns problems that between them take every path of the solver.
func pinnedProblems(tb testing.TB) map[string]schedule.Problem {
	tb.Helper()
	rng := rand.New(rand.NewPCG(1, 1))
	with := func(p schedule.Problem, change func(p *schedule.Problem)) schedule.Problem {
		change(&p)
		return p
	}
	return map[string]schedule.Problem{
		"consistent":   generate(tb, etc.Spec{Consistency: etc.Consistent}, time.Second),
		"inconsistent": generate(tb, etc.Spec{Tasks: 100, Nodes: 20, Consistency: etc.Inconsistent}, time.Second),
		"sampled":      generate(tb, etc.Spec{Tasks: 3000, Nodes: 12, Consistency: etc.SemiConsistent}, time.Millisecond),
		"nearly-equal": nearlyEqual(rng, 400, 20, 20),
		"speeds": with(cluster(600, 10), func(p *schedule.Problem) {
			for j, node := range p.Nodes {
				p.Nodes[j] = schedule.Node{Speed: node.Speed, Slots: node.Slots, FreeAt: []time.Duration{time.Duration(j) * time.Minute}}
			}
			for i := range p.Tasks {
				p.Tasks[i].Demand = nil
			}
		}),
		"cluster":     cluster(300, 30),
		"spare-slots": cluster(40, 30),
		"response": with(generate(tb, etc.Spec{Tasks: 200, Nodes: 8}, time.Second), func(p *schedule.Problem) {
			p.Objective.Response = 0.1
		}),
		"cost": with(generate(tb, etc.Spec{Tasks: 200, Nodes: 8}, time.Millisecond), func(p *schedule.Problem) {
			p.Objective.Cost = func(i, j int) float64 { return float64(j * (i % 7)) }
		}),
		"crowded": with(cluster(120, 8), func(p *schedule.Problem) {
			for i := range p.Tasks {
				p.Tasks[i].Priority = i % 3
				p.Tasks[i].Demand["memory"] += 3
			}
		}),
		"mixed-small":  randomProblem(rng, 8, 5),
		"mixed-medium": randomProblem(rng, 60, 12),
		"restricted": with(cluster(250, 12), func(p *schedule.Problem) {
			for j := range 4 {
				p.Nodes[j].Kinds, p.Nodes[j].Closed = []string{"gpu"}, j == 0
				p.Nodes[j+4].Failures.Restart = true
			}
			for i := range p.Tasks {
				p.Tasks[i].Demand, p.Tasks[i].Kind, p.Tasks[i].Pin = nil, []string{"gpu", ""}[i%2], []string{"n7", ""}[min(i%25, 1)]
			}
		}),
		"few-types": {Tasks: make([]schedule.Task, 600), Nodes: make([]schedule.Node, 30), Time: func(i, j int) (time.Duration, bool) {
			return time.Duration(1000 + (i+1)*(j%3+1)*7919%9973), true
		}},
	}
}

func TestSeededPlansAreThePinnedOnes(t *testing.T) {
	pintest.Check(t, func(lines *strings.Builder) {
		problems := pinnedProblems(t)
		for _, name := range slices.Sorted(maps.Keys(problems)) {
			p := problems[name]
			pin := func(how string, plan schedule.Plan, err error) {
				require.NoError(t, err)
				fmt.Fprintf(lines, "%-13s %-8s %s  out %-3d objective %-16.12g bound %.12g\n", name, how,
					pintest.Hash(fmt.Sprint(plan.Assignment, plan.Slots)), len(plan.Unplaced), plan.Objective, plan.Bound)
			}
			first, err := schedule.LongestFirst(t.Context(), p)
			pin("longest", first, err)
			options := metasched.Options{Seed: 7, Evaluations: 60}
			for _, solver := range []string{"default", "mag"} {
				plan, err := schedule.Solve(t.Context(), p, solvers[solver], options)
				pin(solver, plan, err)
			}
			plan, err := schedule.Replan(t.Context(), p, first, solvers["acosa"], options)
			pin("replan", plan, err)
		}
	})
}
