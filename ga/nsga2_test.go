package ga_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/internal/proptest"
)

// drawMultiProblem gives a problem of any shape, whose costs are often equal and may be infeasible.
func drawMultiProblem(t *rapid.T) ga.MultiProblem {
	p := ga.MultiProblem{
		Sizes:      rapid.SliceOfN(rapid.IntRange(1, 5), 0, 7).Draw(t, "sizes"),
		Shape:      metasched.Shape(rapid.IntRange(0, 3).Draw(t, "shape")),
		Objectives: rapid.IntRange(1, 5).Draw(t, "objectives"),
	}
	if p.Shape != metasched.ShapeFree {
		p.Sizes = slices.Repeat([]int{len(p.Sizes)}, len(p.Sizes))
	}
	salt := rapid.Uint64().Draw(t, "salt")
	streamOf := func(x []int) *rand.Rand {
		var key uint64
		for _, v := range x {
			key = 8*key + uint64(v)
		}
		return rand.New(rand.NewPCG(salt, key))
	}
	values := []float64{-math.MaxFloat64, -1, 0, 0, 1, 2, 3, 4, 5, math.MaxFloat64, math.Inf(1)}
	p.Cost = func(x []int) (costs []float64) {
		rng := streamOf(x)
		for range p.Objectives {
			costs = append(costs, values[rng.IntN(len(values))])
		}
		return costs
	}
	if rapid.Bool().Draw(t, "constrained") {
		p.Violation = func(x []int) float64 { return []float64{0, 0, 1, 2, math.Inf(1)}[streamOf(x).Uint32()%5] }
	}
	return p
}

// recording returns p with a Cost that lists the vectors that it is given.
func recording(p ga.MultiProblem, seen *[][]int) ga.MultiProblem {
	var mu sync.Mutex
	cost := p.Cost
	p.Cost = func(x []int) []float64 {
		mu.Lock()
		*seen = append(*seen, slices.Clone(x))
		mu.Unlock()
		return cost(x)
	}
	return p
}

// frontOf compares every pair of the feasible ones among xs.
func frontOf(p ga.MultiProblem, xs [][]int) (front [][]float64) {
	var points [][]float64
	for _, x := range xs {
		if costs := p.Cost(x); !slices.Contains(costs, math.Inf(1)) && (p.Violation == nil || p.Violation(x) == 0) {
			points = append(points, costs)
		}
	}
	slices.SortFunc(points, slices.Compare)
	points = slices.CompactFunc(points, slices.Equal)
	for k, point := range points {
		noWorse := 0
		for _, other := range points {
			if slices.EqualFunc(other, point, func(a, b float64) bool { return a <= b }) {
				noWorse++
			}
		}
		if noWorse == 1 {
			front = append(front, points[k])
		}
	}
	return front
}

func timeless(f ga.Front) ga.Front {
	f.Stats.Elapsed = 0
	return f
}

func TestTheFrontIsThatOfAllThatWasScored(t *testing.T) {
	proptest.Check(t, func(rt *rapid.T) {
		problem := drawMultiProblem(rt)
		solver := ga.NSGA2{Population: rapid.IntRange(2, 30).Draw(rt, "population")}
		options := metasched.Options{Seed: rapid.Uint64().Draw(rt, "seed"), Evaluations: rapid.Int64Range(1, 300).Draw(rt, "evaluations")}
		var seen [][]int
		front, err := solver.Solve(t.Context(), recording(problem, &seen), options)

		require.Equal(rt, frontOf(problem, seen), front.Costs)
		if len(front.Costs) == 0 {
			require.ErrorIs(rt, err, metasched.ErrInfeasible)
		} else {
			require.NoError(rt, err)
			require.Equal(rt, front.Costs[0][0], front.Stats.Cost)
			require.Zero(rt, front.Stats.Violation)
		}
		require.Len(rt, front.Vectors, len(front.Costs))
		for k, x := range front.Vectors {
			require.Equal(rt, front.Costs[k:k+1], frontOf(problem, [][]int{x}))
		}
		for _, x := range seen {
			require.NoError(rt, metasched.Problem{Sizes: problem.Sizes, Shape: problem.Shape}.Check(x))
		}
		require.Len(rt, seen, int(front.Stats.Evaluations))
		if slices.ContainsFunc(problem.Sizes, func(size int) bool { return size > 1 }) {
			require.Len(rt, seen, int(options.Evaluations))
		} else {
			require.Len(rt, seen, 1)
		}

		options.Workers = 4
		again, _ := solver.Solve(t.Context(), problem, options)
		require.Equal(rt, timeless(front), timeless(again))
	})
}

func TestSeedsGiveDifferentFronts(t *testing.T) {
	of := func(seed uint64) [][]int {
		return solve(t, ga.NSGA2{}, plane(2, 1<<20), metasched.Options{Seed: seed, Evaluations: 100}).Vectors
	}
	assert.NotEqual(t, of(0), of(1))
}

func TestALargeFrontIsThinnedEvenly(t *testing.T) {
	const size = 1 << 20
	for _, c := range []struct{ population, elite, want int }{{4, 0, 1000}, {50, 10, 10}, {3000, 1500, 1500}} {
		var seen [][]int
		options := metasched.Options{Evaluations: 10_000, Elite: c.elite, Workers: 2}
		front := solve(t, ga.NSGA2{Population: c.population, MutationRate: ga.Fixed(1)}, recording(plane(2, size), &seen), options)
		require.Len(t, front.Vectors, c.want)
		assert.Equal(t, slices.MinFunc(seen, slices.Compare), front.Vectors[0])
		assert.Equal(t, slices.MaxFunc(seen, slices.Compare), front.Vectors[c.want-1])
		for k, x := range front.Vectors[1:] {
			require.Equal(t, float64(x[0]), front.Costs[k+1][0])
			require.InDelta(t, 1.3, float64(x[0]-front.Vectors[k][0])*float64(c.want)/size, 1.29, "a gap, in mean gaps")
		}
	}
}

func TestStartsAreScoredPastEveryLimitAndLeftAlone(t *testing.T) {
	starts := [][]int{{7}, {3}, {5}, {3}}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	front, err := ga.NSGA2{Population: 2}.Solve(ctx, plane(2, 10), metasched.Options{Starts: starts, Evaluations: 1})
	require.ErrorIs(t, err, context.Canceled)
	require.Equal(t, [][]int{{3}, {5}, {7}}, front.Vectors)
	front.Vectors[0][0] = 9
	assert.Equal(t, [][]int{{7}, {3}, {5}, {3}}, starts)
}

func TestASearchGoesOnFromItsStarts(t *testing.T) {
	z := zdts[0]
	exact, solver := z.front(), ga.NSGA2{Mutate: ga.Polynomial}
	first := solve(t, solver, z.problem(0), metasched.Options{Evaluations: 3000})
	second := solve(t, solver, z.problem(0), metasched.Options{Evaluations: 1500, Starts: first.Vectors})
	assert.Greater(t, hypervolume(second.Costs, exact), hypervolume(first.Costs, exact)+0.02)
}

func TestNSGA2UsesInitAndRepair(t *testing.T) {
	var seen [][]int
	problem := recording(plane(2, 100), &seen)
	problem.Init = func(_ *rand.Rand, x []int) { x[0] = 43 }
	problem.Repair = func(_ *rand.Rand, x []int) { x[0] -= x[0] % 20 }
	front := solve(t, ga.NSGA2{Population: 5}, problem, metasched.Options{Evaluations: 500})
	assert.Equal(t, slices.Repeat([][]int{{40}}, 5), seen[:5])
	assert.Equal(t, [][]int{{0}, {20}, {40}, {60}, {80}}, front.Vectors)
}

func TestCostMayReuseItsSlice(t *testing.T) {
	problem, _ := knapsack(20, 1)
	options := metasched.Options{Evaluations: 1000}
	want := solve(t, ga.NSGA2{}, problem, options)
	cost, buffer := problem.Cost, make([]float64, 2)
	problem.Cost = func(x []int) []float64 { return append(buffer[:0], cost(x)...) }
	assert.Equal(t, timeless(want), timeless(solve(t, ga.NSGA2{}, problem, options)))
}

func TestNSGA2StopsAtEachLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		problem := plane(2, 4)
		cost := problem.Cost
		problem.Cost = func(x []int) []float64 {
			time.Sleep(time.Second)
			return cost(x)
		}
		for _, c := range []struct {
			options     metasched.Options
			timeout     time.Duration
			stop        metasched.Stop
			evaluations int64
		}{
			{metasched.Options{Evaluations: 77}, time.Hour, metasched.StopEvaluations, 77},
			{metasched.Options{Time: time.Minute}, time.Hour, metasched.StopTime, 60},
			{metasched.Options{Time: 7 * time.Second, Workers: 10}, time.Hour, metasched.StopTime, 70},
			{metasched.Options{Time: 1}, time.Hour, metasched.StopTime, 1},
			{metasched.Options{Stall: 3}, time.Hour, metasched.StopStall, 200},
			{metasched.Options{}, time.Minute, metasched.StopContext, 60},
			{metasched.Options{}, 0, metasched.StopContext, 1},
		} {
			var reports []metasched.Stats
			c.options.Progress = func(s metasched.Stats) { reports = append(reports, s) }
			ctx, cancel := context.WithTimeout(t.Context(), c.timeout)
			front, err := ga.NSGA2{}.Solve(ctx, problem, c.options)
			cancel()
			if c.stop == metasched.StopContext {
				require.ErrorIs(t, err, context.DeadlineExceeded)
			} else {
				require.NoError(t, err)
			}
			assert.NotEmpty(t, front.Vectors)
			assert.Equal(t, c.stop, front.Stats.Stop)
			assert.Equal(t, c.evaluations, front.Stats.Evaluations, c.stop)
			require.Len(t, reports, int(front.Stats.Iterations)+1)
			assert.Equal(t, front.Stats, reports[len(reports)-1])
		}
	})
}

func TestAFrontThatGrowsIsNoStall(t *testing.T) {
	front := solve(t, ga.NSGA2{}, plane(2, 1<<20), metasched.Options{Stall: 1, Evaluations: 1000})
	assert.Equal(t, metasched.StopEvaluations, front.Stats.Stop)
}

func TestNSGA2NamesBadInput(t *testing.T) {
	type call struct {
		ga.NSGA2
		ga.MultiProblem
		metasched.Options
	}
	for want, spoil := range map[string]func(*call){
		"Population is 1,":                        func(c *call) { c.Population = 1 },
		"Population is 1000001,":                  func(c *call) { c.Population = 1_000_001 },
		"CrossoverRate gave 2,":                   func(c *call) { c.CrossoverRate = ga.Fixed(2) },
		"MutationRate gave NaN,":                  func(c *call) { c.MutationRate = ga.Fixed(math.NaN()) },
		"MultiProblem.Cost is nil":                func(c *call) { c.Cost = nil },
		"MultiProblem.Objectives is 0,":           func(c *call) { c.Objectives = 0 },
		"MultiProblem.Objectives is 1001,":        func(c *call) { c.Objectives = 1001 },
		"Sizes[0] is 0,":                          func(c *call) { c.Sizes = []int{0} },
		"Sizes[0] is 10, want 1,":                 func(c *call) { c.Shape = metasched.ShapeOrder },
		"Shape is Shape(9),":                      func(c *call) { c.Shape = 9 },
		"Options.Workers is -1,":                  func(c *call) { c.Workers = -1 },
		"Options.Target is 3, want nil":           func(c *call) { c.Target = new(3.0) },
		"Options.Starts[1] has 2 values":          func(c *call) { c.Starts = [][]int{{1}, {1, 1}} },
		"Init, Repair, a Walker or an operator h": func(c *call) { c.Init = func(_ *rand.Rand, x []int) { x[0] = -1 } },
		"has 10 at position 0":                    func(c *call) { c.Mutate = func(_ *rand.Rand, x, _ []int, i int) { x[i] = 10 } },
	} {
		c := call{MultiProblem: plane(2, 10)}
		spoil(&c)
		_, err := c.Solve(t.Context(), c.MultiProblem, c.Options)
		assert.ErrorIs(t, err, metasched.ErrInvalid, want)
		assert.ErrorContains(t, err, want)
	}
}

func TestABadCostEndsTheSearchWithTheFrontSoFar(t *testing.T) {
	for want, c := range map[string]struct {
		costs     []float64
		violation float64
	}{
		"NaN for objective 1":    {[]float64{math.Inf(1), math.NaN()}, 0},
		"-Inf for objective 0":   {[]float64{math.Inf(-1), 0}, 0},
		"0 costs, want 2":        {nil, 0},
		"3 costs, want 2":        {[]float64{1, 2, 3}, 0},
		"Violation returned -1":  {[]float64{1, 2}, -1},
		"Violation returned NaN": {[]float64{1, math.Inf(1)}, math.NaN()},
	} {
		problem := plane(2, 3)
		problem.Cost = func(x []int) []float64 { return [][]float64{{0, 5}, {5, 0}, c.costs}[x[0]] }
		problem.Violation = func(x []int) float64 { return []float64{0, 0, c.violation}[x[0]] }
		front, err := ga.NSGA2{}.Solve(t.Context(), problem, metasched.Options{Workers: 3})
		assert.ErrorIs(t, err, metasched.ErrCost)
		assert.ErrorContains(t, err, want)
		assert.Equal(t, [][]int{{0}, {1}}, front.Vectors)
		assert.Equal(t, metasched.StopError, front.Stats.Stop)
	}
}

func TestAnInfeasibleProblemTellsItsLeastViolation(t *testing.T) {
	problem := plane(2, 10)
	problem.Violation = func(x []int) float64 { return float64(x[0] + 3) }
	front, err := ga.NSGA2{}.Solve(t.Context(), problem, metasched.Options{Stall: 2})
	assert.ErrorIs(t, err, metasched.ErrInfeasible)
	assert.ErrorContains(t, err, "a violation of 3 is left")
	assert.Empty(t, front.Vectors)
}

func TestAPanicReachesTheCallerOfNSGA2(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // which also fails if a goroutine is left
		problem := plane(2, 10)
		problem.Cost = func([]int) []float64 { panic("from Cost") }
		assert.PanicsWithValue(t, "from Cost", func() { _, _ = ga.NSGA2{}.Solve(t.Context(), problem, metasched.Options{Workers: 4}) })
	})
}

func TestTheDefaultBudgetOfNSGA2FitsTheProblem(t *testing.T) {
	for positions, want := range map[int]int64{3: 20_000, 40: 40_000} {
		problem := ga.MultiProblem{Sizes: slices.Repeat([]int{2}, positions), Objectives: 1, Cost: func([]int) []float64 { return []float64{1} }}
		assert.Equal(t, want, solve(t, ga.NSGA2{}, problem, metasched.Options{}).Stats.Evaluations)
	}
}
