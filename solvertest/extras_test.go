package solvertest

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/testproblem"
)

func TestRandomSearchPassesTheExtras(t *testing.T) {
	CheckExtras(t, testproblem.RandomSearch{}, Shapes, Violations, Scoring, Costly, LocalSearches)
}

// careless ignores shapes and violations, calls the problem's funcs unchecked, and forgets its best on an error.
type careless struct{}

func (careless) Solve(ctx context.Context, p metasched.Problem, o metasched.Options) (metasched.Result, error) {
	p.Shape, p.Violation = metasched.ShapeFree, nil
	x := make([]int, len(p.Sizes))
	p.Draw(rand.New(rand.NewPCG(1, 1)), x)
	for _, x := range append(o.Starts, x) {
		p.Cost(x)
	}
	result, err := testproblem.RandomSearch{}.Solve(ctx, p, o)
	if err != nil {
		result.Cost = math.Inf(1)
	}
	return result, err
}

// direct turns Evaluate into a Cost, and so has no table, no journal and no errors.
type direct struct{}

func (direct) Solve(ctx context.Context, p metasched.Problem, o metasched.Options) (metasched.Result, error) {
	evaluate := p.Evaluate
	p.Evaluate, p.Costly, p.Cost = nil, nil, func(x []int) float64 {
		costs, _ := evaluate(ctx, [][]int{slices.Clone(x)})
		return append(costs, 0)[0]
	}
	o.Seed += uint64(o.Workers)
	return testproblem.RandomSearch{}.Solve(ctx, p, o)
}

func TestEachCostlyCheckCatchesASolverThatGoesAroundTheRun(t *testing.T) {
	for _, c := range Costly.checks() {
		assert.Error(t, c.verify(direct{}), c.name)
	}
}

func TestEachExtraCatchesACarelessSolver(t *testing.T) {
	for _, extra := range []Extra{Shapes, Violations, Scoring} {
		for _, c := range extra.checks() {
			assert.Error(t, c.verify(careless{}), c.name)
		}
	}
}

// trusting runs the local search once, and takes its word for the cost and for the work.
type trusting struct{}

func (trusting) Solve(_ context.Context, p metasched.Problem, o metasched.Options) (result metasched.Result, _ error) {
	search := p.NewLocalSearch(rand.New(rand.NewPCG(1, 1)), func() bool { return false })
	search.Begin(make([]int, len(p.Sizes)))
	result.Evaluations, _ = search.Advance(o.Evaluations)
	result.Best, result.Cost = search.Best()
	return result, nil
}

func TestEachCheckOfLocalSearchesCatchesATrustingSolver(t *testing.T) {
	for _, c := range LocalSearches.checks() {
		assert.Error(t, c.verify(trusting{}), c.name)
	}
}
