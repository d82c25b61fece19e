package search

import (
	"context"
	"math/rand/v2"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/sa"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// annealing is package sa on generated schedules. It needs a warm start.
type annealing struct{ space *Space }

func (a annealing) Solve(ctx context.Context, problem metasched.Problem, options metasched.Options) (metasched.Result, error) {
	// Like every solver it scores each start, though the best comes first and it needs no other.
	for _, x := range options.Starts {
		problem.Cost(x)
	}
	start, others := a.space.Decode(options.Starts[0]), int64(len(options.Starts)-1)
	if options.Starts, options.Elite = nil, 0; options.Evaluations > 0 {
		options.Evaluations = max(options.Evaluations-others, 1)
	}
	best, stats, err := sa.Anneal(ctx, sa.Solver{}, sa.Problem[*model.Schedule]{Start: start, Cost: a.space.Cost, Neighbor: a.neighbour}, options)
	stats.Evaluations += others
	return metasched.Result{Best: a.space.Encode(best), Stats: stats}, err
}

func (a annealing) neighbour(rng *rand.Rand, s *model.Schedule) *model.Schedule {
	w := a.space.borrow()
	defer a.space.workers.Put(w)
	next := s.Clone()
	w.mutate(rng, next)
	w.generator.Generate(next)
	return next
}
