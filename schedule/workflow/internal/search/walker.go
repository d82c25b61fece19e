package search

import (
	"math"
	"math/rand/v2"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/internal/timing"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// A walker makes the moves of moves.go and groupmoves.go. It prices each by generating the schedule anew, so a move
// takes as long as an evaluation. In a project it also justifies the schedule, without which few moves would gain.
type walker struct {
	*worker
	current, proposed *model.Schedule
	cost, nextCost    float64
	justifies         bool
	hasSetups         bool
}

func (s *Space) newWalker(x []int) metasched.Walker { return s.newListWalker(x) }

func (s *Space) newListWalker(x []int) *walker {
	w := &walker{worker: s.newWorker(), proposed: new(model.Schedule), justifies: s.isProject()}
	w.hasSetups = s.model.HasSetups()
	w.current = w.decode(x)
	w.cost = s.Cost(w.current)
	return w
}

func (w *walker) Propose(rng *rand.Rand) (delta float64, ok bool) {
	if len(w.current.List) == 0 {
		return 0, false
	}
	w.proposed.CopyFrom(w.current)
	w.move(rng, w.proposed)
	if !w.justifies && rng.Float64() < unassignChangedShare {
		unassignChanged(w.proposed, w.current.List)
	}
	w.generator.Generate(w.proposed)
	if w.justifies {
		w.justify(w.proposed)
	}
	return w.delta(), true
}

func (w *walker) move(rng *rand.Rand, s *model.Schedule) {
	switch {
	case w.hasSetups && rng.Float64() < runShare:
		w.shiftRun(rng, s, rng.IntN(len(s.List)))
	case !w.justifies && rng.Float64() < swapShare:
		w.swapTasks(rng, s, rng.IntN(len(s.List)))
	default:
		w.mutate(rng, s)
	}
}

// delta returns how much more the proposed schedule costs than the current one, once it has been generated.
func (w *walker) delta() float64 {
	w.nextCost = w.Space.Cost(w.proposed)
	if math.IsInf(w.cost, 1) && math.IsInf(w.nextCost, 1) { // both reach the horizon
		return 0
	}
	return w.nextCost - w.cost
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
