package search

import (
	"math/rand/v2"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// blend moves a schedule part of the way toward its mate, as in path relinking: its list becomes that of a weighted mean of
// their starts, so tasks that the two have in the same order keep it. Each machine is that of either.
func (w *worker) blend(rng *rand.Rand, s, mate *model.Schedule) {
	share := 0.5 + blendSpread*(2*rng.Float64()-1)
	for _, i := range w.model.Pending {
		if w.keys[i] = s.Start[i] + int64(share*float64(mate.Start[i]-s.Start[i])); s.Machine[i] != mate.Machine[i] && rng.Float64() < share {
			s.Machine[i] = mate.Machine[i]
		}
	}
	w.listByKeys(s)
}

// crossTwoPoint is Hartmann's two-point crossover: the tasks in one part of the list take their mate's order and machines.
// The two halves seldom fit at the cut, so it may leave the machines open there.
func (w *worker) crossTwoPoint(rng *rand.Rand, s, mate *model.Schedule) {
	a, b := rng.IntN(len(s.List)+1), rng.IntN(len(s.List)+1)
	from, to := min(a, b), max(a, b)
	w.notePlaces(s)
	next := from
	for _, i := range mate.List {
		if place := int(w.keys[i]); place >= from && place < to {
			s.List[next], s.Machine[i], next = i, mate.Machine[i], next+1
		}
	}
	if rng.Float64() < openShare {
		for _, i := range s.List[from:min(from+1+rng.IntN(maxOpened), len(s.List))] {
			s.Machine[i] = model.None
		}
	}
}

// distance is how far apart two schedules have the tasks, in places of the list, and in machines.
func (w *worker) distance(a, b *model.Schedule) (sum int64) {
	w.notePlaces(a)
	for place, i := range b.List {
		if sum += max(w.keys[i]-int64(place), int64(place)-w.keys[i]); a.Machine[i] != b.Machine[i] {
			sum += int64(len(a.List) / listPerMachine)
		}
	}
	return sum
}

func (w *worker) notePlaces(s *model.Schedule) {
	for place, i := range s.List {
		w.keys[i] = int64(place)
	}
}
