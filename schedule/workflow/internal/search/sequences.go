package search

import (
	"context"
	"math/rand/v2"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/sa"
	"github.com/metasched/metasched/schedule/internal/timing"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
	"github.com/metasched/metasched/schedule/workflow/internal/sequence"
)

// sequenceMovesPerEvaluation is about how many moves of a sequence walker take as long as generating a schedule.
const sequenceMovesPerEvaluation = 10

// sequenceAnnealing is the method that anneals the sequences of the slots.
type sequenceAnnealing struct{ space *Space }

func (m sequenceAnnealing) Solve(
	ctx context.Context, p metasched.Problem, o metasched.Options,
) (metasched.Result, error) {
	p.NewWalker = m.space.NewSequenceWalker
	p.MovesPerEvaluation = sequenceMovesPerEvaluation
	return method{solver: sa.Solver{}}.Solve(ctx, p, o)
}

// A sequenceWalker is a [sequence.Walker] on vectors.
type sequenceWalker struct {
	*sequence.Walker
	worker *worker
}

// NewSequenceWalker returns a walker whose cost may be above that of its vector, but not below it if feasible.
func (s *Space) NewSequenceWalker(x []int) metasched.Walker {
	w := s.newWorker()
	if w.decode(x).Makespan >= model.Horizon {
		return s.newWalker(x)
	}
	return sequenceWalker{sequence.New(s.model, w.schedule), w}
}

func (w sequenceWalker) Propose(rng *rand.Rand) (delta float64, ok bool) {
	delta, ok = w.Walker.Propose(rng)
	return delta / timing.Second, ok
}

func (w sequenceWalker) Violation() (current, proposed float64) {
	current, proposed = w.Walker.Violation()
	return current / timing.Second, proposed / timing.Second
}

func (w sequenceWalker) Cost() float64 { return w.Walker.Cost() / timing.Second }

func (w sequenceWalker) CopyTo(x []int) {
	w.Walker.CopyTo(w.worker.schedule)
	w.worker.encode(w.worker.schedule, x)
}
