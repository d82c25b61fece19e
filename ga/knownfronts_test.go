package ga_test

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/ga"
)

// The problems here have two objectives and a front that is known without a search.

// A zdt is one of the problems of Zitzler, Deb and Thiele, with f₂ = g·h(f₁, g) and its front at g = 1.
type zdt struct {
	name      string
	h         func(f, g float64) float64
	published float64 // the median hypervolume of jMetal's NSGA-II; see docs/benchmarks.md
}

var zdts = []zdt{
	{"ZDT1", func(f, g float64) float64 { return 1 - math.Sqrt(f/g) }, 0.6594},
	{"ZDT2", func(f, g float64) float64 { return 1 - f/g*f/g }, 0.3262},
	{"ZDT3", func(f, g float64) float64 { return 1 - math.Sqrt(f/g) - f/g*math.Sin(10*math.Pi*f) }, 0.5147},
}

const zdtSteps = 100_000

// problem has 30 variables from 0 to 1. All but the first are best at optimum, which is 0 in the original.
func (z zdt) problem(optimum float64) ga.MultiProblem {
	return ga.MultiProblem{Sizes: slices.Repeat([]int{zdtSteps + 1}, 30), Objectives: 2, Cost: func(x []int) []float64 {
		f, g := float64(x[0])/zdtSteps, 1.0
		for _, v := range x[1:] {
			g += 9.0 / 29 * math.Abs(float64(v)/zdtSteps-optimum)
		}
		return []float64{f, g * z.h(f, g)}
	}}
}

func (z zdt) front() [][]float64 {
	points := make([][]float64, zdtSteps+1)
	for k := range points {
		f := float64(k) / zdtSteps
		points[k] = []float64{f, z.h(f, 1)}
	}
	return plainFront(points)
}

// plainFront returns the sorted front of points that have two costs.
func plainFront(points [][]float64) (front [][]float64) {
	slices.SortFunc(points, slices.Compare)
	for _, p := range points {
		if front == nil || p[1] < front[len(front)-1][1] {
			front = append(front, p)
		}
	}
	return front
}

// hypervolume returns the share of the exact front's bounding box that a sorted front dominates.
func hypervolume(front, exact [][]float64) (share float64) {
	first, last := exact[0], exact[len(exact)-1]
	top := first[1]
	for _, p := range front {
		if p[0] < last[0] && p[1] < top {
			share += (last[0] - p[0]) / (last[0] - first[0]) * (top - p[1]) / (first[1] - last[1])
			top = p[1]
		}
	}
	return share
}

// knapsack returns a problem of n items with two values each and room for half of their weight,
// and its front by dynamic programming.
func knapsack(n int, seed uint64) (ga.MultiProblem, [][]float64) {
	rng := rand.New(rand.NewPCG(seed, 7))
	weights, values, capacity := make([]int, n), make([][2]float64, n), 0
	for i := range n {
		weights[i], values[i] = 1+rng.IntN(30), [2]float64{float64(10 + rng.IntN(91)), float64(10 + rng.IntN(91))}
		capacity += weights[i]
	}
	capacity /= 2

	within := slices.Repeat([][][]float64{{{0, 0}}}, capacity+1) // the front for each weight allowed
	for i, weight := range weights {
		for w := capacity; w >= weight; w-- {
			points := slices.Clone(within[w])
			for _, p := range within[w-weight] {
				points = append(points, []float64{p[0] - values[i][0], p[1] - values[i][1]})
			}
			within[w] = plainFront(points)
		}
	}
	return ga.MultiProblem{
		Sizes:      slices.Repeat([]int{2}, n),
		Objectives: 2,
		Cost: func(packed []int) []float64 {
			costs := []float64{0, 0}
			for i, v := range packed {
				costs[0], costs[1] = costs[0]-float64(v)*values[i][0], costs[1]-float64(v)*values[i][1]
			}
			return costs
		},
		Violation: func(packed []int) float64 {
			excess := -capacity
			for i, v := range packed {
				excess += v * weights[i]
			}
			return float64(max(excess, 0))
		},
	}, within[capacity]
}

// arrangement returns a problem of n values with two tables of random costs, which apply to what
// matters in the shape: a value at a position, one value before another, or one next to another.
func arrangement(shape metasched.Shape, n int, seed uint64) ga.MultiProblem {
	rng := rand.New(rand.NewPCG(seed, 8))
	table := make([][2]float64, n*n)
	for k := range table {
		table[k] = [2]float64{float64(rng.IntN(100)), float64(rng.IntN(100))}
	}
	return ga.MultiProblem{Sizes: slices.Repeat([]int{n}, n), Shape: shape, Objectives: 2, Cost: func(x []int) []float64 {
		costs := []float64{0, 0}
		add := func(a, b int) { costs[0], costs[1] = costs[0]+table[a*n+b][0], costs[1]+table[a*n+b][1] }
		for i, v := range x {
			switch next := x[(i+1)%n]; shape {
			case metasched.ShapeOrder:
				for _, later := range x[i+1:] {
					add(v, later)
				}
			case metasched.ShapeAdjacency:
				add(min(v, next), max(v, next))
			default:
				add(i, v)
			}
		}
		return costs
	}}
}

// frontOfAllPermutations scores every permutation.
func frontOfAllPermutations(problem ga.MultiProblem) [][]float64 {
	var points [][]float64
	var extend func(x []int)
	extend = func(x []int) {
		if len(x) == len(problem.Sizes) {
			points = append(points, problem.Cost(x))
		}
		for v := range problem.Sizes {
			if !slices.Contains(x, v) {
				extend(append(x, v))
			}
		}
	}
	extend(nil)
	return plainFront(points)
}

// found returns the share of the exact front's points that are in front.
func found(front, exact [][]float64) float64 {
	count := 0.0
	for _, p := range exact {
		if _, ok := slices.BinarySearchFunc(front, p, slices.Compare); ok {
			count++
		}
	}
	return count / float64(len(exact))
}
