package search

import (
	"math/rand/v2"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/workflow/internal/insertion"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// insertionsPerEvaluation is about how many take as long as generating a schedule.
const insertionsPerEvaluation = 12

// inOrder generates the worker's schedule from an order of the jobs.
func (w *worker) inOrder(order *insertion.Order) *model.Schedule {
	order.Starts(w.keys)
	w.listByKeys(w.schedule)
	for _, i := range w.flexible {
		w.schedule.Machine[i] = model.None
	}
	w.generator.Generate(w.schedule)
	return w.schedule
}

// An iteratedGreedy is the local search that orders whole jobs.
type iteratedGreedy struct {
	justification
	search *insertion.Search
}

func (s *Space) newIteratedGreedy(rng *rand.Rand, stop func() bool) metasched.LocalSearch[[]int] {
	return &iteratedGreedy{justification{worker: s.newWorker(), stop: stop}, s.flowShop.NewSearch(rng)}
}

func (g *iteratedGreedy) Begin(from []int) { g.search.Begin(g.decode(from)) }

func (g *iteratedGreedy) Advance(evaluations int64) (spent int64, ended bool) {
	for ; spent < evaluations && !g.stop(); spent++ {
		for range insertionsPerEvaluation {
			g.search.Step()
		}
	}
	g.best = g.inOrder(g.search.Best())
	return spent + 1, false
}
