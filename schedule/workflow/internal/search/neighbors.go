package search

import (
	"math/rand/v2"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// Neighbors returns a func that makes one move on a copy of a generated schedule, and generates the result. It is for a
// search with a cost of its own. One goroutine may use it at a time.
func (s *Space) Neighbors() func(*rand.Rand, *model.Schedule) *model.Schedule {
	w := s.newWorker()
	return func(rng *rand.Rand, from *model.Schedule) *model.Schedule {
		moved := from.Clone()
		w.mutate(rng, moved)
		w.generator.Generate(moved)
		return moved
	}
}
