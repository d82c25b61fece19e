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

var problems = flag.Int("problems", longtest.Count(80, 200),
	"how many random problems the tests against brute force and the plain checker take")

func solve(tb testing.TB, p place.Problem, evaluations int64) place.Plan {
	tb.Helper()
	plan, err := place.Solve(tb.Context(), p, nil, metasched.Options{Evaluations: evaluations})
	require.NoError(tb, err)
	return plan
}

func TestSmallProblemsAgainstBruteForce(t *testing.T) {
	missed, refused := 0, 0
	for seed := range uint64(*problems) {
		p := generate(seed, 4+int(seed%2), 2+int(seed/2%2), someFeatures(seed))
		o, plan := newOracle(p), solve(t, p, 1000)
		own, optimal := audit(t, p, plan), true
		o.each(func(l layout) {
			other := o.score(l)
			if samePlaced(l.nodes, plan.Assignment) {
				require.GreaterOrEqual(t, o.penalty(l), plan.PenaltyBound-1e-9, "seed %d", seed)
				require.False(t, other.noWorseAbove(own) && other[objectivePart] < plan.Bound-1e-9, "seed %d", seed)
			}
			if !other.before(own) {
				return
			}
			better, err := place.Evaluate(t.Context(), p, l.nodes, l.cards)
			if err != nil { // the moves may have no order
				if o.hasOrder(o.start(), l) {
					refused++
				}
				return
			}
			require.Positive(t, plan.Gap(), "seed %d", seed)
			require.LessOrEqual(t, better.Value, plan.ValueBound, "seed %d", seed)
			optimal = false
		})
		if !optimal {
			t.Log("seed", seed, "is not optimal")
			missed++
		}
	}
	assert.LessOrEqual(t, missed, *problems/50)
	assert.LessOrEqual(t, refused, *problems/1000, "better plans that have an order, and that Evaluate refuses")
}

func samePlaced(a, b []int) bool {
	return slices.EqualFunc(a, b, func(x, y int) bool { return x < 0 == (y < 0) })
}

func TestRandomProblemsAgainstThePlainChecker(t *testing.T) {
	for seed := range uint64(*problems / 2) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			nodes := 1 + int(seed*7%30)
			p := generate(seed, nodes*(1+int(seed%5)), nodes, someFeatures(seed))
			greedy, err := place.BestFit(t.Context(), p)
			require.NoError(t, err)
			plan := solve(t, p, 1000)
			own := audit(t, p, plan)
			require.False(t, audit(t, p, greedy).before(own))
			requirePrioritiesHold(t, p, plan)

			again, err := place.Evaluate(t.Context(), p, plan.Assignment, plan.Devices)
			require.NoError(t, err)
			again.Stats = plan.Stats
			require.Equal(t, plan, again)

			options := metasched.Options{Time: time.Nanosecond, Starts: [][]int{plan.Assignment}}
			started, err := place.Solve(t.Context(), p, nil, options)
			require.NoError(t, err)
			require.False(t, own.before(audit(t, p, started)), "a plan is no worse than a valid start")
		})
	}
}

// requirePrioritiesHold checks that no task is left out for less urgent ones, as far as Solve promises that.
func requirePrioritiesHold(t *testing.T, p place.Problem, plan place.Plan) {
	t.Helper()
	o := newOracle(p)
	selectedBy := func(i int, kinds ...place.RuleKind) bool {
		return slices.ContainsFunc(o.rules, func(r plainRule) bool {
			return r.Weight == 0 && slices.Contains(kinds, r.Kind) && (r.subject[i] || r.other[i])
		})
	}
	for _, u := range plan.Unplaced {
		if selectedBy(u.Task, place.AllOrNothing, place.Together) {
			continue
		}
		l, own := layoutOf(plan), p.Tasks[u.Task]
		for i, other := range p.Tasks {
			lessUrgent := other.Priority < own.Priority || other.Priority == own.Priority && other.Age < own.Age
			if o.home[i] < 0 && lessUrgent && !selectedBy(i, place.AllOrNothing, place.Together, place.Spread) {
				l.nodes[i] = -1
			}
		}
		for j := range p.Nodes {
			require.False(t, o.takes(l, u.Task, j), "less urgent tasks keep task %d off node %d", u.Task, j)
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
	const damages = 10
	rng, refused := rand.New(rand.NewPCG(1, 2)), 0
	for seed := range uint64(*problems) {
		p := generate(seed, 12, 6, someFeatures(seed))
		p.Objective.MaxMoves = min(p.Objective.MaxMoves, 4)
		o, plan := newOracle(p), solve(t, p, 1)
		for range damages {
			l, i := layoutOf(plan), rng.IntN(len(p.Tasks))
			l.nodes[i] = rng.IntN(7) - 1
			switch l.nodes[i] {
			case o.home[i]:
				l.cards[i] = p.Tasks[i].CurrentDevices
			case -1:
				l.cards[i] = nil
			default:
				l.cards[i] = rng.Perm(2)[:p.Tasks[i].Devices.Count]
			}

			damaged, err := place.Evaluate(t.Context(), p, l.nodes, l.cards)
			if err == nil {
				audit(t, p, damaged)
				continue
			}
			require.False(t, o.fault(l) == "" && o.hasOrder(o.start(), l), "seed %d: %v", seed, err)
			want := place.ErrConstraint
			missing := func(card int) bool { return card >= len(p.Nodes[l.nodes[i]].Devices) }
			if slices.ContainsFunc(l.cards[i], missing) {
				want = metasched.ErrInvalid
			}
			require.ErrorIs(t, err, want)
			refused++
		}
	}
	assert.InDelta(t, 0.5, float64(refused)/float64(damages**problems), 0.3)
}

func TestEverySolverRunsOnTheEncoding(t *testing.T) {
	p := generate(4, 30, 12, everything)
	greedy, err := place.BestFit(t.Context(), p)
	require.NoError(t, err)
	encoding, err := place.Encode(t.Context(), p)
	require.NoError(t, err)
	for _, solver := range []metasched.Solver{
		ga.Solver{},
		aco.Solver{},
		sa.Solver{},
		ls.Solver{},
		hybrid.MAG{},
		hybrid.ACOSA{},
	} {
		options := metasched.Options{Evaluations: 1000, Workers: 2}
		result, err := solver.Solve(t.Context(), encoding.Problem, options)
		require.NoError(t, err)
		assignment, cards, err := encoding.Decode(result.Best)
		require.NoError(t, err)
		assert.Empty(t, newOracle(p).fault(layout{assignment, cards}))

		plan, err := place.Solve(t.Context(), p, solver, options)
		require.NoError(t, err)
		assert.True(t, audit(t, p, plan).before(audit(t, p, greedy)), "%T", solver)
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
			plans[k], err = place.Solve(t.Context(), p, nil,
				metasched.Options{Seed: 9, Evaluations: 3000, Workers: 1 + 3*k})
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
	progress := func(s metasched.Stats) {
		last = s
		if s.Iterations > 1 {
			cancel()
		}
	}
	plan, err = place.Solve(ctx, p, nil, metasched.Options{Time: time.Hour, Workers: 3, Progress: progress})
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
		weight := func() float64 { return []float64{1e-9, 1e15}[rng.IntN(2)] }

		n := &p.Nodes[rng.IntN(4)]
		n.Cost = new(figure())
		n.Capacity = size(math.MaxInt64, math.MaxInt64*rng.Int64N(2))
		n.MaxMoving = math.MaxInt

		task := &p.Tasks[rng.IntN(len(p.Tasks))]
		task.Demand["cpu"] = 1 << 50
		task.MoveSize = 1 << 50
		task.Value = weight()
		task.Priority = []int{math.MinInt, math.MaxInt}[rng.IntN(2)]
		task.Age = math.MaxInt64
		if task.Current == "" && seed%4 == 0 {
			task.Devices.Count = math.MaxInt
		}

		p.Objective.MaxMoves = math.MaxInt
		p.Objective.MaxMoveSize = math.MaxInt64 * rng.Int64N(2)
		p.Objective.MovePrice = figure()
		p.Objective.MoveSizePrice = figure()
		p.Objective.PenaltyPrice = figure()
		p.Rules = append(p.Rules,
			place.Rule{Kind: place.Spread, MaxSkew: math.MaxInt, MinDomains: math.MaxInt * rng.IntN(2)},
			place.Rule{Kind: place.AtMost, Limit: math.MaxInt},
			place.Rule{Kind: place.MovingAtMost, Limit: math.MaxInt},
			place.Rule{Kind: place.Apart, Weight: weight()},
		)
		plan := solve(t, p, 300)
		require.Empty(t, newOracle(p).fault(layoutOf(plan)))
		require.True(t, plan.Gap() >= 0 && plan.Objective < math.Inf(1), "seed %d: %v", seed, plan)
	}
	assert.Zero(t, solve(t, place.Problem{}, 0).Gap())
	assert.Equal(t, "0 of 0 nodes fit", solve(t, place.Problem{Tasks: make([]place.Task, 1)}, 0).Unplaced[0].String())
}
