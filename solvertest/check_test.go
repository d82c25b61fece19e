package solvertest_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/internal/testproblem"
	"github.com/metasched/metasched/solvertest"
)

func TestRandomSearchPasses(t *testing.T) { solvertest.Check(t, testproblem.RandomSearch{}) }

// A call is the arguments of Solve and an outcome is its results, for a broken solver
// to tamper with.
type (
	call struct {
		ctx     context.Context
		problem metasched.Problem
		options metasched.Options
	}
	outcome struct {
		metasched.Result
		err error
	}
	broken struct {
		before func(*call)
		after  func(*call, *outcome)
	}
)

func (b broken) Solve(ctx context.Context, problem metasched.Problem, options metasched.Options) (metasched.Result, error) {
	c, o := call{ctx, problem, options}, outcome{}
	if b.before != nil {
		b.before(&c)
	}
	if c.options.Evaluations > 200_000 {
		c.options.Evaluations = 200_000
	}
	o.Result, o.err = testproblem.RandomSearch{}.Solve(c.ctx, c.problem, c.options)
	if b.after != nil {
		b.after(&c, &o)
	}
	return o.Result, o.err
}

func wrapCost(c *call, wrap func(cost func([]int) float64, x []int) float64) {
	if cost := c.problem.Cost; cost != nil {
		c.problem.Cost = func(x []int) float64 { return wrap(cost, x) }
	}
}

func TestEachCheckCatchesABrokenSolver(t *testing.T) {
	var calls atomic.Uint64
	for check, solver := range map[string]broken{
		"1 cost of best":         {after: func(_ *call, o *outcome) { o.Cost -= 1e-12 }},
		"1 warm starts":          {before: func(c *call) { c.options.Starts = nil }},
		"2 same for any workers": {before: func(c *call) { c.options.Seed += uint64(c.options.Workers) }},
		"2 seed matters":         {before: func(c *call) { c.options.Seed = 0 }},
		"3 limits":               {before: func(c *call) { c.options.Target = nil }},
		"3 context":              {before: func(c *call) { c.ctx = context.WithoutCancel(c.ctx) }},
		"4 evaluations":          {before: func(c *call) { c.options.Evaluations++ }},
		"4 progress": {after: func(c *call, o *outcome) {
			if c.options.Progress != nil { // as a second phase with books of its own would
				c.options.Progress(metasched.Stats{Cost: math.Inf(1)})
				c.options.Progress(o.Stats)
			}
		}},
		"5 odd costs": {before: func(c *call) {
			wrapCost(c, func(cost func([]int) float64, x []int) float64 { return math.Abs(cost(x)) })
		}},
		"5 bad costs": {after: func(_ *call, o *outcome) {
			if errors.Is(o.err, metasched.ErrInfeasible) {
				o.err = nil
			}
		}},
		"5 one point": {after: func(c *call, o *outcome) { o.Evaluations = c.options.Evaluations }},
		"6 memory": {after: func(_ *call, o *outcome) {
			if len(o.Elite) > 0 {
				o.Best = o.Elite[0]
			}
		}},
		"6 goroutines": {before: func(*call) { go func() { <-t.Context().Done() }() }},
		"6 panics": {before: func(c *call) {
			wrapCost(c, func(cost func([]int) float64, x []int) float64 {
				defer func() { _ = recover() }()
				return cost(x)
			})
		}},
		"7 bad input": {before: func(c *call) { c.options.Workers = max(c.options.Workers, 0) }},
		"8 no state":  {before: func(c *call) { c.options.Seed += calls.Add(1) }},
	} {
		assert.ErrorContains(t, solvertest.Verify(solver), check+":")
	}
}

func ExampleVerify() {
	fmt.Println(solvertest.Verify(testproblem.RandomSearch{}))
	// Output: <nil>
}
