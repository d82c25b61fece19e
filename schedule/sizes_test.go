package schedule_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/longtest"
	"github.com/metasched/metasched/schedule"
)

var (
	problems = flag.Int("problems", longtest.Count(100, 300), "how many random problems the tests of plans at every size draw")
	first    = flag.Int("first", 0, "the number of the first of them")
)

// thresholdSizes has tasks and nodes on both sides of each size at which the code changes its ways.
var thresholdSizes = [][2]int{
	{31, 3}, {33, 3}, // a coarser search
	{128, 8}, {129, 8}, // the quadratic rules
	{255, 64}, {256, 64}, // samples of tasks, blocks of rows, and one option at least
	{341, 6}, {342, 6}, {342, 7}, {409, 5}, {410, 30}, // the fewest options at most
	{200, 24}, {200, 25}, // the pairs of an epoch
	{151, 2}, {501, 2}, // a smaller default budget, and more moves than a link looks at
	{1024, 9}, {1025, 9}, // several pages of pairs
	{273, 140}, {274, 140}, // the most options where slots have few tasks
	{1024, 1024}, {1024, 1025}, // the table, and the rules that run whatever the time
}

// drawSized returns problem number k. One in 25 has over 342 tasks.
func drawSized(k int) (schedule.Problem, workload) {
	w := workload{Rand: rand.New(rand.NewPCG(uint64(k), 1))}
	w.everything, w.extreme = w.IntN(3) == 0, w.IntN(3) == 0
	switch {
	case k < len(thresholdSizes):
		w.everything, w.extreme = true, false
		return w.problem(thresholdSizes[k][0], thresholdSizes[k][1]), w
	case k%25 == 0:
		return w.problem(343+w.IntN(oneOf(w, 100, 100, 1500)), 1+w.IntN(oneOf(w, 10, 10, 80))), w
	case k%25 == 1:
		return w.problem(1+w.IntN(342), 1+w.IntN(40)), w
	}
	return w.problem(1+w.IntN(24), 1+w.IntN(8)), w
}

func TestPlansAreSoundAtEverySize(t *testing.T) {
	longtest.Only(t)
	solverNames, heuristicNames := slices.Sorted(maps.Keys(solvers)), slices.Sorted(maps.Keys(heuristics))
	large, refused := 0, 0
	for k := *first; k < *first+*problems; k++ {
		p, w := drawSized(k)
		solver, heuristic := oneOf(w, solverNames...), oneOf(w, heuristicNames...)
		if len(p.Tasks) > 500 {
			heuristic = "longest"
		}
		if len(p.Tasks)*len(p.Nodes) > longtest.Count(1_000_000, math.MaxInt) {
			continue
		}
		options := metasched.Options{Seed: uint64(k), Evaluations: 1 + w.Int64N(60), Workers: 1 + w.IntN(2)}
		err := trySolvers(t.Context(), p, solvers[solver], heuristics[heuristic], options)
		if err != nil && w.extreme && strings.Contains(err.Error(), "want at most 292 years") {
			refused++
			continue
		}
		require.NoError(t, err, "problem %d, with %s and %s", k, solver, heuristic)
		if len(p.Tasks) > 342 {
			large++
		}
	}
	t.Logf("%d problems passed, %d of them with over 342 tasks; %d were refused as too long", *problems-refused, large, refused)
	require.Less(t, refused, *problems/20+1)
}

// trySolvers makes plans in every way, and holds each against the problem and against the others.
func trySolvers(ctx context.Context, p schedule.Problem, solver metasched.Solver,
	heuristic func(context.Context, schedule.Problem) (schedule.Plan, error), options metasched.Options,
) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute) // turns a hang into an error that names the problem
	defer cancel()
	var plans []schedule.Plan
	for step, plan := range []func() (schedule.Plan, error){
		func() (schedule.Plan, error) { return heuristic(ctx, p) },
		func() (schedule.Plan, error) { return schedule.Solve(ctx, p, nil, metasched.Options{Time: 1}) },
		func() (schedule.Plan, error) { return schedule.Solve(ctx, p, solver, options) },
		func() (schedule.Plan, error) {
			options.Target = &plans[2].Objective
			return schedule.Replan(ctx, p, plans[0], nil, options)
		},
	} {
		plan, err := plan()
		if err == nil {
			err = oracle{p, plan.RiskPrice}.audit(plan)
		}
		if err != nil {
			return fmt.Errorf("plan %d: %w", step, err)
		}
		plans = append(plans, plan)
	}
	if rank(p, plans[2]).compare(rank(p, plans[1])) > 0 || rank(p, plans[3]).compare(rank(p, plans[0])) > 0 {
		return errors.New("a search has ended worse than it began")
	}
	return compareBounds(plans, 1)
}

// compareBounds checks that no plan beats the bound of one for the same tasks, and that those
// have the same bound, but for the one that had no time.
func compareBounds(plans []schedule.Plan, hasty int) error {
	for k, a := range plans {
		for l, b := range plans {
			switch {
			case !slices.EqualFunc(a.Assignment, b.Assignment, func(x, y int) bool { return (x < 0) == (y < 0) }):
			case a.Bound > b.Objective*(1+1e-9):
				return fmt.Errorf("plan %d has a bound of %v, and plan %d an objective of %v", k, a.Bound, l, b.Objective)
			case k != hasty && l != hasty && !near(a.Bound, b.Bound, 0):
				return fmt.Errorf("plans %d and %d have the bounds %v and %v", k, l, a.Bound, b.Bound)
			}
		}
	}
	return nil
}

func TestBruteForceBearsOutThePathsOfLargeProblems(t *testing.T) {
	schedule.LowerThresholds(t)
	names := slices.Sorted(maps.Keys(solvers))
	numbers := []int{4489} // whose prices grow steep enough to magnify a rounding error
	for k := range *problems {
		numbers = append(numbers, *first+k)
	}
	for _, k := range numbers {
		rng := rand.New(rand.NewPCG(uint64(k), 2))
		p := randomProblem(rng, 2+rng.IntN(6), 5)
		plan, err := schedule.Solve(t.Context(), p, solvers[names[k%len(names)]], metasched.Options{Evaluations: 40, Workers: 1 + k%2})
		require.NoError(t, err, "problem %d", k)
		o := oracle{p, plan.RiskPrice}
		require.NoError(t, o.audit(plan), "problem %d", k)
		optimum := o.optimumFor(plan).objective
		require.LessOrEqual(t, plan.Bound, optimum+tolerance*(1+optimum), "problem %d", k)
	}
}
