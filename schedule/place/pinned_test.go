package place_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/pintest"
	"github.com/metasched/metasched/sa"
	"github.com/metasched/metasched/schedule/place"
)

// pinnedProblems returns problems that between them take every path of the solver.
func pinnedProblems() map[string]place.Problem {
	rng := rand.New(rand.NewPCG(1, 1))
	var bins place.Problem
	for i := range 60 {
		bins.Tasks = append(bins.Tasks,
			place.Task{Name: fmt.Sprint("t", i), Demand: size(20+rng.Int64N(30), 20+rng.Int64N(30))})
		bins.Nodes = append(bins.Nodes, place.Node{Name: fmt.Sprint("n", i), Capacity: size(100, 100)})
	}
	return map[string]place.Problem{
		"bin-packing": bins,
		"unequal":     generate(1, 90, 45, costs),
		"crowded":     generate(2, 100, 22, priorities|selectors),
		"devices":     generate(3, 80, 30, devices),
		"moves":       generate(4, 80, 40, residents|moves|costs),
		"gangs":       generate(5, 90, 24, gangs|together|priorities),
		"spread":      generate(6, 90, 36, apart|spread),
		"balance":     generate(7, 70, 30, balance|residents|moves|devices),
		"everything":  generate(8, 100, 34, everything),
	}
}

func TestSeededPlansAreThePinnedOnes(t *testing.T) {
	pintest.Check(t, func(lines *strings.Builder) {
		problems := pinnedProblems()
		for _, name := range slices.Sorted(maps.Keys(problems)) {
			p := problems[name]
			pin := func(how string, plan place.Plan, err error) {
				require.NoError(t, err)
				digest := pintest.Hash(fmt.Sprint(plan.Assignment, plan.Devices, plan.Moves, plan.Unplaced))
				fmt.Fprintf(lines, "%-11s %-8s %s  out %-3d objective %-16.12g bound %.12g\n",
					name, how, digest, len(plan.Unplaced), plan.Objective, plan.Bound)
			}
			first, err := place.BestFit(t.Context(), p)
			pin("best-fit", first, err)
			plan, err := place.Solve(t.Context(), p, sa.Solver{}, metasched.Options{Seed: 7, Evaluations: 100})
			pin("sa", plan, err)
			options := metasched.Options{Seed: 7, Evaluations: 6000, Workers: 2}
			plan, err = place.Solve(t.Context(), p, nil, options)
			pin("default", plan, err)
			p.Objective.MaxMoves = 12
			plan, err = place.Replan(t.Context(), p, first, nil, options)
			pin("replan", plan, err)
		}
	})
}
