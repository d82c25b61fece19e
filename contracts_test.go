package metasched_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/aco"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/hybrid"
	"github.com/metasched/metasched/internal/testproblem"
	"github.com/metasched/metasched/ls"
	"github.com/metasched/metasched/sa"
	"github.com/metasched/metasched/solvertest"
)

var zeroValues = append(slices.Clone(fiveSolvers), []named{
	{"ls", ls.Solver{}},
	{"Then", hybrid.Then(ga.Solver{}, ls.Solver{})},
	{"Race", hybrid.Race{aco.Solver{}, sa.Solver{}}},
}...)

func TestEverySolverKeepsTheContractsWithALocalSearch(t *testing.T) {
	for _, solver := range zeroValues {
		t.Run(solver.name, func(t *testing.T) { solvertest.CheckExtras(t, solver.Solver, solvertest.LocalSearches) })
	}
}

// The cost of a lock tells nothing until all is right, so only a solver that uses the local search opens it.
func TestEverySolverUsesTheProblemsLocalSearch(t *testing.T) {
	for _, solver := range zeroValues {
		result := solve(t, solver, testproblem.Lock(40), metasched.Options{Evaluations: 5000})
		assert.Zero(t, result.Cost, solver.name)
	}
}

// A walker's moves are 200 times as cheap as calls of Cost, so the budget is ample with it, and far too small without.
func TestEverySolverUsesTheProblemsWalker(t *testing.T) {
	const n = 200
	problem := metasched.Problem{Sizes: slices.Repeat([]int{8}, n), Cost: sum}
	withWalker := problem
	withWalker.NewWalker = func(x []int) metasched.Walker { return &sumWalker{x: x, cost: sum(x)} }
	options := metasched.Options{Evaluations: 600}
	for _, solver := range zeroValues {
		assert.Greater(t, solve(t, solver, problem, options).Cost, 100.0, solver.name)
		assert.Less(t, solve(t, solver, withWalker, options).Cost, 5.0, solver.name)
	}
}

// The two halves of a vector must agree, so a change of one value never pays, and only the problem's own move does.
func TestSolversMoveByTheProblemsNeighbor(t *testing.T) {
	const half = 60
	problem := metasched.Problem{
		Sizes: slices.Repeat([]int{8}, 2*half),
		Init: func(rng *rand.Rand, x []int) {
			for i := range half {
				x[i] = rng.IntN(8)
			}
			copy(x[half:], x)
		},
		Cost: func(x []int) float64 {
			if !slices.Equal(x[:half], x[half:]) {
				return math.Inf(1)
			}
			return sum(x)
		},
	}
	withNeighbor := problem
	withNeighbor.Neighbor = func(rng *rand.Rand, x []int) {
		i := rng.IntN(half)
		x[i] = rng.IntN(8)
		x[half+i] = x[i]
	}
	options := metasched.Options{Evaluations: 30_000}
	for _, solver := range []named{{"sa", sa.Solver{}}, {"ga", ga.Solver{}}, {"ls", ls.Solver{}}} {
		assert.Greater(t, solve(t, solver, problem, options).Cost, 150.0, solver.name)
		assert.Less(t, solve(t, solver, withNeighbor, options).Cost, 50.0, solver.name)
	}
}

func TestANeighborThatLeavesTheRangeIsAnError(t *testing.T) {
	problem := metasched.Problem{Sizes: slices.Repeat([]int{8}, 20), Cost: sum}
	problem.Neighbor = func(_ *rand.Rand, x []int) { x[3] = 8 }
	for _, solver := range []metasched.Solver{sa.Solver{}, ga.Solver{}, ls.Solver{}} {
		_, err := solver.Solve(t.Context(), problem, metasched.Options{Evaluations: 1000})
		assert.ErrorIs(t, err, metasched.ErrInvalid, "%T", solver)
	}
}

func TestMovesPerEvaluationSetsThePriceOfAMove(t *testing.T) {
	problem := metasched.Problem{Sizes: slices.Repeat([]int{8}, 200), Cost: sum}
	problem.NewWalker = func(x []int) metasched.Walker { return &sumWalker{x: x, cost: sum(x)} }
	for setting, perEvaluation := range map[int]float64{0: 200, 1: 1, 7: 7} {
		problem.MovesPerEvaluation = setting
		for _, solver := range zeroValues {
			result := solve(t, solver, problem, metasched.Options{Evaluations: 1000})
			spent := float64(result.Evaluations) + math.Ceil(float64(result.Moves)/perEvaluation)
			assert.InDelta(t, 1000, spent, 1, solver.name)
			assert.Greater(t, float64(result.Moves), 500*perEvaluation, solver.name)
		}
	}
	problem.MovesPerEvaluation = -1
	assert.ErrorContains(t, problem.Validate(), "MovesPerEvaluation is -1")
}

func sum(x []int) (total float64) {
	for _, v := range x {
		total += float64(v)
	}
	return total
}

type sumWalker struct {
	x    []int
	i, v int
	cost float64
}

func (w *sumWalker) Propose(rng *rand.Rand) (float64, bool) {
	w.i = rng.IntN(len(w.x))
	w.v = rng.IntN(8)
	return float64(w.v - w.x[w.i]), true
}

func (w *sumWalker) Accept() {
	w.cost += float64(w.v - w.x[w.i])
	w.x[w.i] = w.v
}

func (w *sumWalker) Cost() float64  { return w.cost }
func (w *sumWalker) CopyTo(x []int) { copy(x, w.x) }
