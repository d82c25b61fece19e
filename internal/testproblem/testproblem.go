// Package testproblem holds the problems and the baseline that the tests of all the
// generic searches share.
package testproblem

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/metasched/metasched"
)

// RandomSearch scores random vectors until the budget ends.
type RandomSearch struct{}

// Solve implements [metasched.Solver].
func (RandomSearch) Solve(ctx context.Context, problem metasched.Problem, options metasched.Options) (metasched.Result, error) {
	return metasched.Search(ctx, problem, options, func(run *metasched.Run) error {
		x := make([]int, len(problem.Sizes))
		for run.Next() {
			problem.Draw(run.Rand(), x)
			run.Evaluate(x)
		}
		return nil
	})
}

// Makespan returns the problem of placing tasks with random times on up to 16 nodes.
func Makespan(tasks, nodes int, seed uint64) metasched.Problem {
	rng := rand.New(rand.NewPCG(seed, 1))
	times := make([]float64, tasks*nodes)
	for k := range times {
		times[k] = float64(1 + rng.IntN(100))
	}
	return metasched.Problem{Sizes: slices.Repeat([]int{nodes}, tasks), Cost: func(x []int) float64 {
		var loads [16]float64
		for i, j := range x {
			loads[j] += times[i*nodes+j]
		}
		return slices.Max(loads[:nodes])
	}}
}

// Knapsack returns a knapsack problem. The cost is the value negated, or the excess
// weight if there is any.
func Knapsack(items int, seed uint64) metasched.Problem {
	rng := rand.New(rand.NewPCG(seed, 2))
	weights, values := make([]int, items), make([]int, items)
	for i := range weights {
		weights[i], values[i] = 1+rng.IntN(30), 1+rng.IntN(50)
	}
	return metasched.Problem{Sizes: slices.Repeat([]int{2}, items), Cost: func(x []int) float64 {
		excess, value := -7*items, 0
		for i, taken := range x {
			excess, value = excess+taken*weights[i], value+taken*values[i]
		}
		if excess > 0 {
			return float64(excess)
		}
		return float64(-value)
	}}
}

// Queens returns the problem of placing n queens, one in each row, so that no two
// attack each other. The cost is the number of pairs that do.
func Queens(n int) metasched.Problem {
	return metasched.Problem{Sizes: slices.Repeat([]int{n}, n), Cost: func(x []int) float64 {
		attacks := 0.0
		for a := range x {
			for b := range a {
				if d := x[a] - x[b]; d == 0 || d == a-b || d == b-a {
					attacks++
				}
			}
		}
		return attacks
	}}
}

// Valley returns a problem like the tuning of settings that interact: Rosenbrock's function of n
// variables, each at 21 steps from −2 to 2. Its optimum is 0.
func Valley(n int) metasched.Problem {
	return metasched.Problem{Sizes: slices.Repeat([]int{21}, n), Cost: func(x []int) (sum float64) {
		for i := range n - 1 {
			a, b := float64(x[i]-10)/5, float64(x[i+1]-10)/5
			sum += 100*(b-a*a)*(b-a*a) + (1-a)*(1-a)
		}
		return sum
	}}
}

// Optimum returns the lowest cost of a small problem, by trying every vector.
func Optimum(problem metasched.Problem) float64 {
	best, x := math.Inf(1), make([]int, len(problem.Sizes))
	for more := true; more; more = advance(x, problem.Sizes) {
		best = min(best, problem.Cost(x))
	}
	return best
}

// advance turns x as an odometer turns, and returns false when it is back at zero.
func advance(x, sizes []int) bool {
	for i := range x {
		if x[i] = (x[i] + 1) % sizes[i]; x[i] > 0 {
			return true
		}
	}
	return false
}

// CheckQuality checks that with the default budget solver finds the optimum of small
// problems for at least 18 of 20 seeds, and that on larger ones its worst result of three
// is clearly better than the best of random search, at equal evaluations.
func CheckQuality(t *testing.T, solver metasched.Solver) {
	t.Helper()
	cost := func(solver metasched.Solver, problem metasched.Problem, options metasched.Options) float64 {
		result, err := solver.Solve(t.Context(), problem, options)
		require.NoError(t, err)
		return result.Cost
	}
	for _, small := range []struct {
		name    string
		problem metasched.Problem
		optimum float64
	}{
		{"makespan", Makespan(10, 3, 1), Optimum(Makespan(10, 3, 1))},
		{"knapsack", Knapsack(18, 1), Optimum(Knapsack(18, 1))},
		{"queens", Queens(8), 0},
	} {
		found := 0
		for seed := range uint64(20) {
			if cost(solver, small.problem, metasched.Options{Seed: seed, Target: &small.optimum}) == small.optimum {
				found++
			}
		}
		t.Logf("%s: the optimum for %d of 20 seeds", small.name, found)
		assert.GreaterOrEqual(t, found, 18, small.name)
	}

	for name, problem := range map[string]metasched.Problem{
		"makespan": Makespan(60, 6, 2), "knapsack": Knapsack(100, 2), "queens": Queens(24),
	} {
		ours, random := math.Inf(-1), math.Inf(1)
		for seed := range uint64(3) {
			options := metasched.Options{Seed: seed, Evaluations: 5000}
			ours, random = max(ours, cost(solver, problem, options)), min(random, cost(RandomSearch{}, problem, options))
		}
		t.Logf("larger %s: %v against random search's %v", name, ours, random)
		assert.Less(t, ours, random-0.15*math.Abs(random), name)
	}
}
