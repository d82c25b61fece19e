package workflow_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/pintest"
	"github.com/metasched/metasched/sa"
	"github.com/metasched/metasched/schedule/workflow"
)

// pinnedProblems returns problems that between them take every path of the solver.
func pinnedProblems() map[string]workflow.Problem {
	return map[string]workflow.Problem{
		"job-shop":      taillard(10, 8, 840612802, 398197754),
		"flexible-shop": generate(1, 50, 5, 10, restrictions),
		"project":       generate(2, 60, 2, 30, shared|lags|noNodes),
		"transfers":     generate(3, 70, 3, 50, slots|transfers|milestones),
		"capacities":    generate(4, 50, 3, 25, slots|capacities|shared),
		"due-times":     generate(5, 40, 3, 20, releases|dues),
		"calendars":     generate(6, 40, 4, 10, periods|lags),
		"set-ups":       generate(7, 60, 3, 50, slots|setups),
		"prices":        generate(8, 40, 4, 20, risks|costs|transfers|response),
		"due-project":   generate(9, 40, 1, 20, shared|dues|noNodes),
		"everything":    generate(10, 60, 5, 20, basics),
	}
}

func TestSeededPlansAreThePinnedOnes(t *testing.T) {
	pintest.Check(t, func(lines *strings.Builder) {
		problems := pinnedProblems()
		for _, name := range slices.Sorted(maps.Keys(problems)) {
			p := problems[name]
			pin := func(how string, plan workflow.Plan, err error) {
				require.NoError(t, err)
				text := fmt.Sprint(plan.Assignment, plan.Slots, plan.Start, plan.Slack, plan.CriticalPath)
				fmt.Fprintf(lines, "%-13s %-8s %s  objective %-16.12g bound %.12g\n",
					name, how, pintest.Hash(text), plan.Objective, plan.Bound)
			}
			first, err := workflow.HEFT(t.Context(), p)
			pin("heft", first, err)
			plan, err := workflow.Solve(t.Context(), p, sa.Solver{}, metasched.Options{Seed: 7, Evaluations: 200})
			pin("sa", plan, err)
			plan, err = workflow.Solve(t.Context(), p, nil, metasched.Options{Seed: 7, Evaluations: 12_000, Workers: 2})
			pin("default", plan, err)
			later := advance(1, p, plan, plan.Makespan/4)
			plan, err = workflow.Replan(t.Context(), later, plan, nil, metasched.Options{Seed: 7, Evaluations: 1500})
			pin("replan", plan, err)
		}
	})
}
