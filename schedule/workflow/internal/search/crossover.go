package search

import (
	"math/rand/v2"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// blend moves a schedule part of the way toward its mate, as in path relinking. It lists the tasks by a weighted mean
// of their two starts, so tasks that both schedules have in the same order keep that order. Each task takes its machine
// and its mode from one schedule or the other.
func (w *worker) blend(rng *rand.Rand, s, mate *model.Schedule) {
	mateShare := 0.5 + blendSpread*(2*rng.Float64()-1)
	for _, i := range w.model.Pending {
		w.keys[i] = s.Start[i] + int64(mateShare*float64(mate.Start[i]-s.Start[i]))
		if s.Machine[i] != mate.Machine[i] && rng.Float64() < mateShare {
			s.Machine[i] = mate.Machine[i]
		}
	}
	for _, i := range w.modal {
		if s.Mode[i] != mate.Mode[i] && rng.Float64() < mateShare {
			s.Mode[i] = mate.Mode[i]
		}
	}
	w.listByKeys(s)
}

// crossTwoPoint is Hartmann's two-point crossover: the tasks in one part of the list take their order, their
// machines and their modes from the mate. The parts seldom fit at the cut, so it may unassign the tasks that follow
// the first cut.
func (w *worker) crossTwoPoint(rng *rand.Rand, s, mate *model.Schedule) {
	a := rng.IntN(len(s.List) + 1)
	b := rng.IntN(len(s.List) + 1)
	from, to := min(a, b), max(a, b)

	w.keyByPosition(s)
	next := from
	for _, i := range mate.List {
		if position := int(w.keys[i]); from <= position && position < to {
			s.List[next] = i
			s.Machine[i] = mate.Machine[i]
			if s.Mode != nil {
				s.Mode[i] = mate.Mode[i]
			}
			next++
		}
	}

	if rng.Float64() < unassignShare {
		count := 1 + rng.IntN(maxUnassigned)
		for _, i := range s.List[from:min(from+count, len(s.List))] {
			s.Machine[i] = model.None
		}
	}
}

// crossOnGraph is the crossover for tabu search.
func (s *Space) crossOnGraph(rng *rand.Rand, child, mate []int) {
	w := s.borrow()
	defer s.workers.Put(w)
	w.spare.CopyFrom(w.decode(mate))
	w.blend(rng, w.decode(child), &w.spare)
	w.mendBudgets(rng, w.schedule)
	s.encode(w.schedule, child)
}

// crossLists is the crossover for justification, which changes little. So it adds a few moves.
func (s *Space) crossLists(rng *rand.Rand, child, mate []int) {
	w := s.borrow()
	defer s.workers.Put(w)
	w.readVector(mate, w.schedule)
	w.spare.CopyFrom(w.schedule)
	w.readForMoves(child)
	w.crossTwoPoint(rng, w.schedule, &w.spare)
	for range mutations {
		w.mutateList(rng, w.schedule)
	}
	s.encode(w.schedule, child)
}

// distance sums how far apart two vectors have each task in their lists, and adds a fixed amount for each task whose
// machines differ, or whose modes do.
func (s *Space) distance(a, b []int) float64 {
	n := len(s.model.Tasks)
	perMachine := len(s.model.Pending) / machineChangesPerList
	sum := int64(0)
	for _, i := range s.model.Pending {
		sum += int64(max(a[i]-b[i], b[i]-a[i]))
		if a[n+i] != b[n+i] {
			sum += int64(perMachine)
		}
	}
	for _, i := range s.modal {
		if a[2*n+i] != b[2*n+i] {
			sum += int64(perMachine)
		}
	}
	return float64(sum)
}

// keyByPosition sets each task's key to its position in a schedule's list.
func (w *worker) keyByPosition(s *model.Schedule) {
	for position, i := range s.List {
		w.keys[i] = int64(position)
	}
}
