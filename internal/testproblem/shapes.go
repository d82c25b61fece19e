package testproblem

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
)

// Grid returns the problem of a tour of a square of points, with an even side. No leg is shorter than
// 1, and the shortest tour has only such, so the cost is the share by which a tour is longer than that.
func Grid(side int) metasched.Problem {
	n := side * side
	place := rand.New(rand.NewPCG(1, 1)).Perm(n)
	return metasched.Problem{Sizes: slices.Repeat([]int{n}, n), Shape: metasched.ShapeAdjacency, Cost: func(x []int) (sum float64) {
		for i, v := range x {
			a, b := place[v], place[x[(i+1)%n]]
			sum += math.Hypot(float64(a/side-b/side), float64(a%side-b%side))
		}
		return sum/float64(n) - 1
	}}
}

// Sorting returns a problem whose cost is the share of the pairs of values that are out of order. Its optimum is 0.
func Sorting(n int) metasched.Problem {
	return metasched.Problem{Sizes: slices.Repeat([]int{n}, n), Shape: metasched.ShapeOrder, Cost: func(x []int) (pairs float64) {
		for i, v := range x {
			for _, earlier := range x[:i] {
				if earlier > v {
					pairs++
				}
			}
		}
		return pairs / float64(n*(n-1)/2)
	}}
}

// Seating returns a problem whose cost is the share of the values that are not in their own seats. Its optimum is 0.
func Seating(n int) metasched.Problem {
	seat := rand.New(rand.NewPCG(1, 1)).Perm(n)
	return metasched.Problem{Sizes: slices.Repeat([]int{n}, n), Shape: metasched.ShapePosition, Cost: func(x []int) (wrong float64) {
		for i, v := range x {
			if seat[v] != i {
				wrong++
			}
		}
		return wrong / float64(n)
	}}
}

// Quotas returns a problem in which six agents each take at most ten of 60 jobs. The low agents are
// cheaper, all the more for the high jobs. By the rearrangement inequality those go to them, and
// the cost is the share by which a vector is dearer than that. Hardly any random vector is feasible.
func Quotas() metasched.Problem {
	const jobs, agents, each = 60, 6, 10
	optimum := 0.0
	for job := range jobs {
		optimum += float64((job + 1) * (agents - job/each))
	}
	return metasched.Problem{
		Sizes: slices.Repeat([]int{agents}, jobs),
		Cost: func(x []int) (sum float64) {
			for job, agent := range x {
				sum += float64((job + 1) * (agent + 1))
			}
			return sum/optimum - 1
		},
		Violation: func(x []int) (over float64) {
			var counts [agents]int
			for _, agent := range x {
				if counts[agent]++; counts[agent] > each {
					over++
				}
			}
			return over
		},
	}
}

// MeanCost returns the mean cost that a solver reaches with so many evaluations, over four seeds.
func MeanCost(t *testing.T, solver metasched.Solver, problem metasched.Problem, evaluations int64) (mean float64) {
	t.Helper()
	const seeds = 4
	for seed := range uint64(seeds) {
		result, err := solver.Solve(t.Context(), problem, metasched.Options{Seed: seed, Evaluations: evaluations})
		require.NoError(t, err)
		mean += result.Cost / seeds
	}
	t.Logf("a mean cost of %.4g", mean)
	return mean
}

// Reports returns the progress reports of a search, but for the last.
func Reports(t *testing.T, solver metasched.Solver, problem metasched.Problem, evaluations int64) (reports []metasched.Stats) {
	t.Helper()
	_, err := solver.Solve(t.Context(), problem, metasched.Options{Evaluations: evaluations, Progress: func(stats metasched.Stats) {
		reports = append(reports, stats)
	}})
	require.NoError(t, err)
	return reports[:len(reports)-1]
}

// Fenced returns a problem in which all is +Inf but the vectors near the optimum, and a start among those that costs 7.
func Fenced() (metasched.Problem, []int) {
	start := make([]int, 40)
	for i := range start {
		start[i] = i % 5
	}
	start[3], start[17], start[30] = 0, 4, 2
	return metasched.Problem{Sizes: slices.Repeat([]int{5}, 40), Cost: func(x []int) (distance float64) {
		for i, v := range x {
			distance += math.Abs(float64(v - i%5))
		}
		if distance > 9 {
			return math.Inf(1)
		}
		return distance
	}}, start
}

// CheckShapesAndConstraints checks that with 20,000 evaluations solver comes near the optimum for every shape, with
// a violation, and from a warm start. It takes the most that a tour may be too long.
func CheckShapesAndConstraints(t *testing.T, solver metasched.Solver, tour float64) {
	t.Helper()
	const evaluations = 20_000
	require.Less(t, MeanCost(t, solver, Grid(6), evaluations), tour, "a tour")
	require.Less(t, MeanCost(t, solver, Sorting(30), evaluations), 0.01, "an order")
	require.Less(t, MeanCost(t, solver, Seating(30), evaluations), 0.1, "positions")
	require.Less(t, MeanCost(t, solver, Quotas(), evaluations), 0.05, "quotas")
	problem, start := Fenced()
	result, err := solver.Solve(t.Context(), problem, metasched.Options{Evaluations: evaluations, Starts: [][]int{start}})
	require.NoError(t, err)
	require.Zero(t, result.Cost, "from a warm start")
}

// TightAssignment returns a generalised assignment of 80 jobs to 8 agents, in which a job is the cheaper
// the more of an agent it uses. No change of one job's agent changes the cost by more than 120.
func TightAssignment() metasched.Problem {
	const jobs, agents, capacity = 80, 8, 260
	rng := rand.New(rand.NewPCG(1, 1))
	var costs, uses [jobs][agents]int
	for job := range jobs {
		for agent := range agents {
			uses[job][agent] = 1 + rng.IntN(100)
			costs[job][agent] = 101 - uses[job][agent] + rng.IntN(21)
		}
	}
	return metasched.Problem{
		Sizes: slices.Repeat([]int{agents}, jobs),
		Cost: func(x []int) (sum float64) {
			for job, agent := range x {
				sum += float64(costs[job][agent])
			}
			return sum
		},
		Violation: func(x []int) (over float64) {
			var loads [agents]int
			for job, agent := range x {
				loads[agent] += uses[job][agent]
			}
			for _, load := range loads {
				over += float64(max(load-capacity, 0))
			}
			return over
		},
	}
}
