package solvertest

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/testproblem"
)

func TestRandomSearchPassesTheExtras(t *testing.T) {
	CheckExtras(t, testproblem.RandomSearch{}, Shapes, Violations, Scoring)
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

func TestEachExtraCatchesACarelessSolver(t *testing.T) {
	for _, extra := range []Extra{Shapes, Violations, Scoring} {
		for _, c := range extra.checks() {
			assert.Error(t, c.verify(careless{}), c.name)
		}
	}
}
