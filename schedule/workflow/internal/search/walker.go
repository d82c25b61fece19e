package search

import (
	"math"
	"math/rand/v2"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/timing"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// A walker makes the moves of moves.go. It prices each by generating the schedule anew, so a move takes as long as
// an evaluation. In a project it also justifies the schedule, without which few moves would gain.
type walker struct {
	*worker
	current, proposed *model.Schedule
	cost, nextCost    float64
	justifies         bool
}

func (s *Space) newWalker(x []int) metasched.Walker {
	w := &walker{worker: s.newWorker(), proposed: new(model.Schedule), justifies: s.isProject()}
	w.current = w.decode(x)
	w.cost = s.Cost(w.current)
	return w
}

func (w *walker) Propose(rng *rand.Rand) (delta float64, ok bool) {
	if len(w.current.List) == 0 {
		return 0, false
	}
	w.proposed.CopyFrom(w.current)
	w.mutate(rng, w.proposed)
	w.generator.Generate(w.proposed)
	if w.justifies {
		w.justify(w.proposed)
	}
	w.nextCost = w.Space.Cost(w.proposed)
	if math.IsInf(w.cost, 1) && math.IsInf(w.nextCost, 1) { // both reach the horizon
		return 0, true
	}
	return w.nextCost - w.cost, true
}

func (w *walker) Accept() {
	w.current, w.proposed = w.proposed, w.current
	w.cost = w.nextCost
}

func (w *walker) Violation() (current, proposed float64) {
	return w.current.Violation / timing.Second, w.proposed.Violation / timing.Second
}

func (w *walker) Cost() float64  { return w.cost }
func (w *walker) CopyTo(x []int) { w.encode(w.current, x) }
