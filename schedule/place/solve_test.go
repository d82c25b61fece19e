package place_test

import (
	"context"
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
	"github.com/metasched/metasched/schedule/place"
)

var problems = flag.Int("problems", longtest.Count(80, 200), "how many random problems the tests against brute force and the plain checker take")

func solve(tb testing.TB, p place.Problem, evaluations int64) place.Plan {
	tb.Helper()
	plan, err := place.Solve(tb.Context(), p, nil, metasched.Options{Evaluations: evaluations})
	require.NoError(tb, err)
	return plan
}

func layoutOf(plan place.Plan) layout {
	return layout{slices.Clone(plan.Assignment), slices.Clone(plan.Devices)}
}

// audit checks all that a plan claims against the oracle, and returns its score.
func audit(t *testing.T, p place.Problem, plan place.Plan) [4]float64 {
	t.Helper()
	o := newOracle(p)
	require.Empty(t, o.fault(layoutOf(plan)))
	score := o.score(layoutOf(plan))
	require.InDelta(t, score[3], plan.Objective, 1e-9)
	require.LessOrEqual(t, plan.Bound, plan.Objective)

	l := o.start()
	for _, m := range plan.Moves {
		require.Equal(t, [2]int{l.nodes[m.Task], plan.Assignment[m.Task]}, [2]int{m.From, m.To})
		l.nodes[m.Task], l.cards[m.Task] = m.To, plan.Devices[m.Task]
		require.True(t, o.fits(l, m.Task), "a move has room at its turn")
	}
	var left []int
	for i, j := range plan.Assignment {
		if require.True(t, o.home[i] < 0 || l.nodes[i] == j, "every move is listed"); j < 0 {
			left = append(left, i)
		}
	}
	require.Len(t, plan.Unplaced, len(left))
	for k, u := range plan.Unplaced {
		require.Equal(t, left[k], u.Task)
		require.Contains(t, u.String(), fmt.Sprint(" of ", len(p.Nodes), " nodes fit"))
		require.True(t, u.Fits == 0 || len(u.Rules) > 0 || plan.Stats.Stop == 0, "task %d: %v", u.Task, u)
	}
	return score
}

// before reports whether one score is clearly better than another.
func before(a, b [4]float64) bool {
	a[3] += 1e-9
	return slices.Compare(a[:], b[:]) < 0
}

// frozen returns which tasks the package does not move, as Objective.MaxMoves says.
func (o oracle) frozen(i int) bool {
	if o.home[i] < 0 {
		return false
	}
	for resource, amount := range o.load(o.start(), o.home[i]) {
		if capacity, isResource := o.Nodes[o.home[i]].Capacity[resource]; isResource && amount > capacity || amount > 1000 {
			return true
		}
	}
	return slices.ContainsFunc(o.Rules, func(r place.Rule) bool {
		return r.Kind == place.Together && (matches(r.Tasks, o.Tasks[i].Labels) || r.Others != nil && matches(r.Others, o.Tasks[i].Labels))
	})
}

func TestSmallProblemsAgainstBruteForce(t *testing.T) {
	missed := 0
	for seed := range uint64(*problems) {
		p := generate(seed, 4+int(seed%2), 2+int(seed/2%2), someFeatures(seed))
		o, plan := newOracle(p), solve(t, p, 1000)
		score, optimal := audit(t, p, plan), true
		o.each(func(l layout) {
			other, same := o.score(l), true
			for i, j := range l.nodes {
				if same = same && (j < 0) == (plan.Assignment[i] < 0); j != o.home[i] && o.frozen(i) {
					return
				}
			}
			require.False(t, same && other[3] < plan.Bound-1e-9, "seed %d: the bound", seed)
			if !before(other, score) {
				return
			}
			require.Positive(t, plan.Gap(), "seed %d", seed)
			_, err := place.Evaluate(t.Context(), p, l.nodes, l.cards) // the moves may have no order
			optimal = optimal && err != nil
		})
		if !optimal {
			t.Log("seed", seed, "is not optimal")
			missed++
		}
	}
	assert.LessOrEqual(t, missed, *problems/50)
}

func TestRandomProblemsAgainstThePlainChecker(t *testing.T) {
	for seed := range uint64(*problems / 2) {
		nodes := 1 + int(seed*7%30)
		p := generate(seed, nodes*(1+int(seed%5)), nodes, someFeatures(seed))
		greedy, err := place.BestFit(t.Context(), p)
		require.NoError(t, err)
		plan := solve(t, p, 600)
		require.False(t, before(audit(t, p, greedy), audit(t, p, plan)), "seed %d", seed)
		requirePrioritiesHold(t, p, plan)

		again, err := place.Evaluate(t.Context(), p, plan.Assignment, plan.Devices)
		require.NoError(t, err)
		again.Stats = plan.Stats
		require.Equal(t, plan, again)
	}
}

// requirePrioritiesHold checks the tasks that no rule ties.
func requirePrioritiesHold(t *testing.T, p place.Problem, plan place.Plan) {
	t.Helper()
	o := newOracle(p)
	loose := func(i int) bool {
		return !slices.ContainsFunc(p.Rules, func(r place.Rule) bool {
			return matches(r.Tasks, p.Tasks[i].Labels) || r.Others != nil && matches(r.Others, p.Tasks[i].Labels)
		})
	}
	for _, u := range plan.Unplaced {
		l := layoutOf(plan)
		for i := range l.nodes {
			if o.home[i] < 0 && p.Tasks[i].Priority < p.Tasks[u.Task].Priority && loose(i) {
				l.nodes[i] = -1
			}
		}
		for j := 0; j < len(p.Nodes) && loose(u.Task); j++ {
			for _, cards := range [][]int{nil, {0}, {1}, {0, 1}} {
				l.nodes[u.Task], l.cards[u.Task] = j, cards
				require.False(t, o.fits(l, u.Task), "lower priorities keep task %d off node %d", u.Task, j)
			}
		}
	}
}

func TestEveryFeatureAtARealSize(t *testing.T) {
	longtest.Only(t)
	for _, f := range []features{everything, everything | balance, selectors}[:longtest.Count(1, 3)] {
		p := generate(1, 2100, 700, f) // past the limits of a scan, and of the bound's clique
		audit(t, p, solve(t, p, 3000))
	}
	p := generate(1, 300, 4, 0) // many tasks on a node
	for j := range p.Nodes {
		p.Nodes[j].Capacity = size(355, 355)
	}
	audit(t, p, solve(t, p, 1000))
}

func TestEvaluateAgreesWithThePlainCheckerOnDamagedPlans(t *testing.T) {
	rng, refused := rand.New(rand.NewPCG(1, 2)), 0
	for seed := range uint64(*problems) {
		p := generate(seed, 12, 6, someFeatures(seed)&^moves)
		o, plan := newOracle(p), solve(t, p, 1)
		for range 10 {
			l, i := layoutOf(plan), rng.IntN(len(p.Tasks))
			if l.nodes[i], l.cards[i] = rng.IntN(7)-1, nil; l.nodes[i] == o.home[i] {
				l.cards[i] = p.Tasks[i].CurrentDevices
			} else if l.nodes[i] >= 0 {
				l.cards[i] = rng.Perm(2)[:p.Tasks[i].Devices.Count]
			}
			_, err := place.Evaluate(t.Context(), p, l.nodes, l.cards)
			require.Equal(t, o.fault(l) == "", err == nil, "seed %d: %q against %v", seed, o.fault(l), err)
			if err != nil {
				want := place.ErrConstraint
				if slices.ContainsFunc(l.cards[i], func(card int) bool { return card >= len(p.Nodes[l.nodes[i]].Devices) }) {
					want = metasched.ErrInvalid
				}
				require.ErrorIs(t, err, want)
				refused++
			}
		}
	}
	assert.InDelta(t, 0.5, float64(refused)/float64(10**problems), 0.25)
}

func TestEverySolverRunsOnTheEncoding(t *testing.T) {
	p := generate(4, 30, 12, everything)
	greedy, err := place.BestFit(t.Context(), p)
	require.NoError(t, err)
	encoding, err := place.Encode(t.Context(), p)
	require.NoError(t, err)
	for _, solver := range []metasched.Solver{ga.Solver{}, aco.Solver{}, sa.Solver{}, ls.Solver{}, hybrid.MAG{}, hybrid.ACOSA{}} {
		options := metasched.Options{Evaluations: 1000, Workers: 2}
		result, err := solver.Solve(t.Context(), encoding.Problem, options)
		require.NoError(t, err)
		assignment, cards, err := encoding.Decode(result.Best)
		require.NoError(t, err)
		assert.Empty(t, newOracle(p).fault(layout{assignment, cards}))

		plan, err := place.Solve(t.Context(), p, solver, options)
		require.NoError(t, err)
		assert.True(t, before(audit(t, p, plan), audit(t, p, greedy)), "%T", solver)
	}
	_, _, err = encoding.Decode([]int{1})
	assert.ErrorIs(t, err, metasched.ErrInvalid)
}

func TestASeedGivesOnePlanWhateverTheWorkers(t *testing.T) {
	for _, f := range []features{0, everything} {
		p := generate(5, 90, 35, f)
		var plans [2]place.Plan
		for k := range plans {
			var err error
			plans[k], err = place.Solve(t.Context(), p, nil, metasched.Options{Seed: 9, Evaluations: 3000, Workers: 1 + 3*k})
			require.NoError(t, err)
			assert.LessOrEqual(t, plans[k].Stats.Evaluations, int64(3000))
			plans[k].Stats.Elapsed = 0
		}
		assert.Equal(t, plans[0], plans[1])
	}
}

func TestLimitsEndASearchWithACheckedPlan(t *testing.T) {
	p := generate(2, 300, 150, costs)
	plan, err := place.Solve(t.Context(), p, nil, metasched.Options{Time: 1})
	require.NoError(t, err)
	assert.Equal(t, metasched.StopTime, plan.Stats.Stop)

	ctx, cancel := context.WithCancel(t.Context())
	var last metasched.Stats
	plan, err = place.Solve(ctx, p, nil, metasched.Options{Time: time.Hour, Workers: 3, Progress: func(s metasched.Stats) {
		if last = s; s.Iterations > 1 {
			cancel()
		}
	}})
	require.ErrorIs(t, err, context.Canceled)
	audit(t, p, plan)
	assert.Equal(t, plan.Stats, last)

	good := solve(t, p, 2000)
	plan, err = place.Solve(t.Context(), p, nil, metasched.Options{Evaluations: 20_000, Target: &good.Objective})
	require.NoError(t, err)
	assert.Equal(t, metasched.StopTarget, plan.Stats.Stop)
	plan, err = place.Solve(t.Context(), p, nil, metasched.Options{Time: 1, Starts: [][]int{good.Assignment}})
	require.NoError(t, err)
	assert.Equal(t, good.Assignment, plan.Assignment)
}

func TestExtremeNumbersGiveAPlan(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for seed := range uint64(*problems) {
		p := generate(seed, 1+rng.IntN(12), 4, someFeatures(seed))
		figure := func() float64 { return []float64{0, 5e-324, 1, 1e30}[rng.IntN(4)] }
		n, task := &p.Nodes[rng.IntN(4)], &p.Tasks[rng.IntN(len(p.Tasks))]
		n.Cost, n.Capacity["cpu"], n.Capacity["memory"] = new(figure()), math.MaxInt64, math.MaxInt64*rng.Int64N(2)
		task.Demand["cpu"], task.Value, task.Priority = 1<<50, []float64{1e-9, 1e15}[rng.IntN(2)], []int{math.MinInt, math.MaxInt}[rng.IntN(2)]
		if p.Objective.MovePrice, p.Objective.MaxMoves = figure(), math.MaxInt; task.Current == "" && seed%4 == 0 {
			task.Devices.Count = math.MaxInt
		}
		p.Rules = append(p.Rules, place.Rule{Kind: place.Spread, MaxSkew: math.MaxInt, MinDomains: math.MaxInt * rng.IntN(2)})
		plan := solve(t, p, 300)
		require.Empty(t, newOracle(place.Problem{Tasks: p.Tasks, Nodes: p.Nodes, Objective: p.Objective}).fault(layoutOf(plan)))
		require.True(t, plan.Gap() >= 0 && plan.Objective < math.Inf(1), "seed %d: %v", seed, plan)
	}
	assert.Zero(t, solve(t, place.Problem{}, 0).Gap())
	assert.Equal(t, "0 of 0 nodes fit", solve(t, place.Problem{Tasks: make([]place.Task, 1)}, 0).Unplaced[0].String())
}
