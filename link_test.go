package metasched_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/internal/longtest"
	"github.com/metasched/metasched/sa"
)

// tourOf returns the problem whose cost is the sum of its links.
func tourOf(n int, link func(a, b int) float64) metasched.Problem {
	return metasched.Problem{
		Sizes: slices.Repeat([]int{n}, n),
		Shape: metasched.ShapeAdjacency,
		Link:  link,
		Cost: func(x []int) (length float64) {
			for i, a := range x {
				length += link(a, x[(i+1)%n])
			}
			return length
		},
	}
}

// tableOf returns links that are drawn once. Unless they are directed, each costs the same both ways.
func tableOf(n int, directed bool, draw func() float64) func(a, b int) float64 {
	table := make([]float64, n*n)
	for k := range table {
		table[k] = draw()
	}
	return func(a, b int) float64 {
		if !directed && a > b {
			a, b = b, a
		}
		return table[a*n+b]
	}
}

// heldKarp returns the length of the shortest tour, by dynamic programming.
func heldKarp(n int, link func(a, b int) float64) float64 {
	// The shortest path from value 0, by the set of values on it and by the last of them.
	paths := slices.Repeat([]float64{math.Inf(1)}, n<<n)
	paths[1*n] = 0
	for set := 1; set < 1<<n; set += 2 {
		for last := range n {
			for next := range n {
				if set>>next&1 == 0 {
					longer := &paths[(set|1<<next)*n+next]
					*longer = min(*longer, paths[set*n+last]+link(last, next))
				}
			}
		}
	}
	shortest := math.Inf(1)
	for last := 1; last < n; last++ {
		shortest = min(shortest, paths[(1<<n-1)*n+last]+link(last, 0))
	}
	return shortest
}

// gridLinks joins the points of a square with an even side, in a shuffled order. Its shortest tour has only links of 1.
func gridLinks(side int) func(a, b int) float64 {
	place := rand.New(rand.NewPCG(1, 1)).Perm(side * side)
	return func(a, b int) float64 {
		return math.Hypot(float64(place[a]/side-place[b]/side), float64(place[a]%side-place[b]%side))
	}
}

func TestEverySolverFindsTheShortestOfSmallTours(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	kinds := []struct {
		name string
		draw func() float64
	}{
		{"whole", func() float64 { return float64(rng.IntN(100)) }},
		{"tiny", func() float64 { return rng.Float64() * 1e-12 }},
		{"negative", func() float64 { return rng.NormFloat64() }},
		{"mostly free", func() float64 { return float64(rng.IntN(4) / 3) }},
		{"forbidden", func() float64 { return []float64{math.Inf(1), 1 + rng.Float64(), 2}[rng.IntN(3)] }},
	}
	for _, kind := range kinds {
		for _, directed := range []bool{false, true} {
			for _, n := range []int{5, 8, 11} {
				link := tableOf(n, directed, kind.draw)
				shortest := heldKarp(n, link)
				if math.IsInf(shortest, 1) {
					continue
				}
				target := shortest + 1e-9*math.Abs(shortest)
				for _, solver := range zeroValues {
					result := solve(t, solver, tourOf(n, link), metasched.Options{Evaluations: 20_000, Target: &target})
					assert.InDelta(t, shortest, result.Cost, 1e-9*math.Abs(shortest),
						"%s on %d %s links, directed %v", solver.name, n, kind.name, directed)
				}
			}
		}
	}
}

func TestLinksMakeEverySolverStrongOnALargeTour(t *testing.T) {
	const side = 30
	options := metasched.Options{Evaluations: 3000}
	for _, solver := range zeroValues {
		assert.Less(t, solve(t, solver, tourOf(side*side, gridLinks(side)), options).Cost, 1.01*side*side, solver.name)
	}
}

func TestTheCostOfATourMayHaveAnotherUnitAndAConstant(t *testing.T) {
	const side = 20
	distance := gridLinks(side)
	for _, longest := range []float64{math.Inf(1), 12} {
		problem := tourOf(side*side, func(a, b int) float64 {
			if distance(a, b) > longest {
				return math.Inf(1)
			}
			return distance(a, b)
		})
		length := problem.Cost
		problem.Cost = func(x []int) float64 { return length(x)/60 - 1000 }
		for _, solver := range zeroValues {
			result := solve(t, solver, problem, metasched.Options{Evaluations: 2000})
			assert.Less(t, length(result.Best), 1.01*side*side, "%s, with links up to %v", solver.name, longest)
		}
	}
}

// One tour of links that cost 1 is planted among dearer ones, and some that are cheaper lead astray.
func TestDirectedLinksLeadToAPlantedTour(t *testing.T) {
	longtest.Only(t)
	const n = 200
	rng := rand.New(rand.NewPCG(2, 2))
	others := tableOf(n, true, func() float64 { return 0.9 + 10*rng.Float64() })
	problem := tourOf(n, func(a, b int) float64 {
		if b == (a+7)%n {
			return 1
		}
		return others(a, b)
	})
	assert.LessOrEqual(t, solve(t, named{"ga", ga.Solver{}}, problem, metasched.Options{Evaluations: 50_000}).Cost, 1.0*n)
}

func TestEdgeAssemblyBeatsItsOwnFirstPopulation(t *testing.T) {
	const n = 400
	rng := rand.New(rand.NewPCG(3, 3))
	points := make([][2]float64, n)
	for k := range points {
		points[k] = [2]float64{rng.Float64(), rng.Float64()}
	}
	problem := tourOf(n, func(a, b int) float64 { return math.Hypot(points[a][0]-points[b][0], points[a][1]-points[b][1]) })
	options := metasched.Options{Evaluations: 40_000}
	crossed := solve(t, named{"ga", ga.Solver{}}, problem, options)
	uncrossed := solve(t, named{"no crossover", ga.Solver{CrossoverRate: ga.Fixed(0)}}, problem, options)
	assert.Less(t, crossed.Cost, 0.995*uncrossed.Cost)
}

// The cost also asks that value 0 comes first and value 1 second, which the links know nothing of.
func TestLinksOnlyGuideASearchWhoseCostHasOtherTerms(t *testing.T) {
	const n = 9
	rng := rand.New(rand.NewPCG(4, 4))
	link := tableOf(n, false, func() float64 { return float64(1 + rng.IntN(50)) })
	problem := tourOf(n, link)
	length := problem.Cost
	problem.Cost = func(x []int) float64 {
		apart := (slices.Index(x, 1) - slices.Index(x, 0) + n - 1) % n
		return length(x) + 1000*float64(apart)
	}
	shortest := heldKarp(n, func(a, b int) float64 {
		if a == 0 && b != 1 {
			return math.Inf(1)
		}
		return link(a, b)
	})
	for _, solver := range zeroValues {
		result := solve(t, solver, problem, metasched.Options{Evaluations: 30_000, Target: &shortest})
		assert.Equal(t, shortest, result.Cost, solver.name)
	}
}

func TestTheWalkerOfLinksAgreesWithTheCost(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	for _, directed := range []bool{false, true} {
		problem := tourOf(40, tableOf(40, directed, rng.Float64))
		length := problem.Cost
		problem.Cost = func(x []int) float64 { return 3*length(x) + 7 }
		_, err := metasched.Search(t.Context(), problem, metasched.Options{}, func(run *metasched.Run) error {
			require.NotNil(t, run.Problem().NewWalker)
			return sa.CheckWalker(run.Problem(), 1, 500)
		})
		require.NoError(t, err)
	}
}

func TestASearchOfLinksKeepsToItsBudgetWhateverItsWorkers(t *testing.T) {
	problem := tourOf(64, gridLinks(8))
	for _, solver := range zeroValues {
		for _, evaluations := range []int64{1, 2, 3, 10, 500} {
			one := solve(t, solver, problem, metasched.Options{Evaluations: evaluations, Workers: 1})
			three := solve(t, solver, problem, metasched.Options{Evaluations: evaluations, Workers: 3})
			assert.Equal(t, one.Best, three.Best, solver.name)
			assert.Equal(t, problem.Cost(one.Best), one.Cost, solver.name)
			assert.LessOrEqual(t, one.Evaluations+one.Moves, evaluations, solver.name)
		}
	}
}

func TestBadLinksNameTheirCause(t *testing.T) {
	problem := tourOf(10, func(a, b int) float64 {
		if a == 3 && b == 5 {
			return math.NaN()
		}
		return 1
	})
	_, err := ga.Solver{}.Solve(t.Context(), problem, metasched.Options{})
	require.ErrorIs(t, err, metasched.ErrCost)
	require.ErrorContains(t, err, "between 3 and 5 is NaN")

	problem.Shape = metasched.ShapeOrder
	require.ErrorContains(t, problem.Validate(), "want ShapeAdjacency")
}
