package search

import (
	"math/rand/v2"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
	"github.com/metasched/metasched/schedule/workflow/internal/tabu"
)

// justifyPasses is how many schedules it takes to decode a vector and to justify it.
const justifyPasses = 3

// A justification is the local search that moves all tasks right and then left, once.
type justification struct {
	*worker
	stop func() bool
	best *model.Schedule
	x    []int // scratch
}

func (s *Space) newJustification(_ *rand.Rand, stop func() bool) metasched.LocalSearch[[]int] {
	return &justification{worker: s.newWorker(), stop: stop}
}

func (j *justification) Begin(from []int) {
	j.generator.Interrupt = j.stop
	j.best = j.decode(from)
	j.justify(j.best)
	j.generator.Interrupt = nil
}

func (*justification) Advance(int64) (spent int64, ended bool) { return justifyPasses, true }

func (j *justification) Best() ([]int, float64) {
	if j.x == nil {
		j.x = make([]int, j.length())
	}
	j.encode(j.best, j.x)
	if j.best.Feasible() { // then no task of the vector's schedule is later
		j.noteViolation(j.x, j.best)
	}
	return j.x, j.Cost(j.best)
}

// A tabuSearch is the local search that justifies a schedule, and then shortens it on its graph.
type tabuSearch struct {
	justification
	search   *tabu.Search
	unbilled int64 // the work of Begin
}

func (s *Space) newTabuSearch(rng *rand.Rand, stop func() bool) metasched.LocalSearch[[]int] {
	return &tabuSearch{
		justification: justification{worker: s.newWorker(), stop: stop},
		search:        tabu.New(s.model, rng, s.makespanBound, stop),
	}
}

func (t *tabuSearch) Begin(from []int) {
	t.justification.Begin(from)
	t.unbilled = justifyPasses
	if t.best.Makespan < model.Horizon {
		t.search.Begin(t.best)
	}
}

func (t *tabuSearch) Advance(evaluations int64) (spent int64, ended bool) {
	spent = t.unbilled
	t.unbilled = 0
	if t.best.Makespan >= model.Horizon {
		return spent, true
	}
	moves, ended := t.search.Advance(max(evaluations-spent, 1))

	// The graph knows nothing of resources or prices, so only a generated schedule tells the cost.
	t.best = t.search.Best()
	t.generator.Generate(t.best)
	return spent + moves + 1, ended
}
