package metasched

import (
	"cmp"
	"context"
	"math"
	"reflect"
	"slices"

	"github.com/metasched/metasched/internal/costly"
)

// A cache stands between a costly search and the user's Evaluate. The phases of the search share it, and find it
// in their problem's Costly.
type cache struct {
	*costly.Cache
	space    Problem // has only the sizes and the shape
	settings *Costly // as phases get them
	limit    int64   // on the evaluations of the whole search

	// evaluate works under the context of the search, and halt ends the context of the phases.
	// So a failure stops a phase that sees only Cost, while the calls under way finish.
	evaluate func(costly.Round) error
	halt     context.CancelFunc
}

// openCache returns the cache of a new search, and the context of its phases.
func openCache(ctx context.Context, problem Problem, options Options) (*cache, context.Context, error) {
	settings := *cmp.Or(problem.Costly, &Costly{})
	if outer := settings.cache; outer != nil && problem.Cost != nil && sameFunc(problem.Evaluate, outer.costs) {
		problem.Evaluate = nil // it is Cost that a solver has replaced
	}
	if problem.Evaluate == nil {
		settings.PerCall = 1
	}
	known := make([]costly.Trial, len(settings.Known))
	for k, trial := range settings.Known {
		known[k] = costly.Trial{X: trial.Vector, Values: []float64{trial.Cost}}
	}
	inner, err := costly.Open(costly.Config{
		Sizes:     problem.Sizes,
		Shape:     int(problem.Shape),
		Values:    1,
		Evaluate:  problem.evaluateRows,
		Violation: problem.Violation,
		Workers:   options.Workers,
		Journal:   settings.Journal,
		Name:      settings.Name,
		PerCall:   settings.PerCall,
		Attempts:  settings.Attempts,
		Memory:    settings.Memory,
		Known:     known,
		Unchecked: settings.Unchecked,
		Async:     settings.Async,
	})
	if err != nil {
		return nil, nil, err
	}

	phaseCtx, halt := context.WithCancel(ctx)
	c := &cache{
		Cache:    inner,
		space:    Problem{Sizes: problem.Sizes, Shape: problem.Shape},
		limit:    min(cmp.Or(options.Evaluations, math.MaxInt64), cmp.Or(options.ceiling, math.MaxInt64)),
		evaluate: func(round costly.Round) error { return inner.Evaluate(ctx, round) },
		halt:     halt,
	}
	c.settings = &Costly{
		Batch: settings.Batch, PerCall: settings.PerCall, Memory: settings.Memory, Async: settings.Async, cache: c,
	}
	return c, phaseCtx, nil
}

// cacheOf returns the cache that a phase's problem comes with, or nil. If a solver has wrapped Cost or Evaluate,
// the cache's values are not that problem's, and the phase reaches the cache only through the wrapper.
func cacheOf(p Problem) *cache {
	if p.Costly == nil || p.Costly.cache == nil {
		return nil
	}
	c := p.Costly.cache
	sameCost := p.Cost == nil || sameFunc(p.Cost, c.cost)
	sameEvaluate := p.Evaluate == nil || sameFunc(p.Evaluate, c.costs)
	sameSpace := p.Shape == c.space.Shape && slices.Equal(p.Sizes, c.space.Sizes)
	if sameCost && sameEvaluate && sameSpace {
		return c
	}
	return nil
}

// sameFunc compares the code of two funcs, which is enough to tell a method of the cache from any other.
func sameFunc[F func([]int) float64 | func(context.Context, [][]int) ([]float64, error)](a, b F) bool {
	return reflect.ValueOf(a).Pointer() == reflect.ValueOf(b).Pointer()
}

// attach returns p as solvers see it: every way to a cost leads through the cache.
func (c *cache) attach(p Problem) Problem {
	p.Cost = c.cost
	p.Evaluate = c.costs
	p.NewWalker = nil
	p.NewLocalSearch = nil
	p.Link = nil
	if p.Costly == nil || p.Costly.cache != c {
		p.Costly = c.settings
	}
	return p
}

func (c *cache) close() error {
	c.halt()
	return c.Close()
}

// cost is the Cost that solvers see.
func (c *cache) cost(x []int) float64 {
	costs, _ := c.costs(context.Background(), [][]int{x}) // the run gets the error at its next update
	return costs[0]
}

// costs is the Evaluate that solvers see. A vector that cannot be evaluated any more costs +Inf.
func (c *cache) costs(_ context.Context, xs [][]int) ([]float64, error) {
	costs := slices.Repeat([]float64{math.NaN()}, len(xs))
	var err error
	for _, x := range xs {
		err = cmp.Or(err, c.space.Check(x))
	}
	if err != nil {
		c.Fail(err)
	} else {
		err = c.evaluate(costly.Round{Vectors: xs, Values: costs, Room: math.MaxInt64, Limit: c.limit})
	}
	for k, cost := range costs {
		if math.IsNaN(cost) {
			costs[k] = math.Inf(1)
			c.halt()
		}
	}
	return costs, err
}

// evaluateRows is Evaluate or Cost, in the form that a [costly.Cache] takes.
func (p Problem) evaluateRows(ctx context.Context, xs [][]int) ([][]float64, error) {
	if p.Evaluate == nil {
		return [][]float64{{p.Cost(xs[0])}}, nil
	}
	costs, err := p.Evaluate(ctx, xs)
	return slices.Collect(slices.Chunk(costs, 1)), err
}
