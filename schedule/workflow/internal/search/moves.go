package search

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched/internal/permute"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// randomize gives s open machines, and a list by upward ranks with some noise.
func (w *worker) randomize(rng *rand.Rand, s *model.Schedule) {
	const resolution = 1 << 40
	longest, noise := 1.0, maxNoise*rng.Float64()
	for _, rank := range w.ranks {
		longest = max(longest, rank)
	}
	for _, i := range w.model.Pending {
		w.keys[i], s.Machine[i] = int64((noise*rng.Float64()-w.ranks[i]/longest)*resolution), model.None
	}
	w.listByKeys(s)
}

// justify justifies a generated schedule, unless that would make it worse.
func (w *worker) justify(s *model.Schedule) {
	before := w.Cost(w.spare.CopyFrom(s))
	if w.generator.Justify(s); w.Cost(s) > before {
		s.CopyFrom(&w.spare)
	}
}

// mutate makes a small change to the list or the machines of a schedule that was generated.
func (w *worker) mutate(rng *rand.Rand, s *model.Schedule) {
	if w.model.Weights.Due && rng.Float64() < hastenShare && w.hasten(rng, s) {
		return
	}
	place := rng.IntN(len(s.List))
	i := s.List[place]
	if machines := w.model.Tasks[i].Machines; len(machines) > 1 {
		switch rng.IntN(5) {
		case 0:
			s.Machine[i] = machines[rng.IntN(len(machines))]
			return
		case 1:
			other := s.List[min(max(place+rng.IntN(2*swapReach+1)-swapReach, 0), len(s.List)-1)]
			s.Machine[i], s.Machine[other] = s.Machine[other], s.Machine[i]
			return
		case 2:
			s.Machine[i] = machines[rng.IntN(len(machines))]
		case 3:
			s.Machine[i] = model.None
		}
	}
	w.shift(rng, s.List, place)
}

// shift moves the task at a place of a list to a random one between its parents and its children.
func (w *worker) shift(rng *rand.Rand, list []int, place int) {
	clear(w.keys)
	for _, edges := range [...][]model.Edge{w.model.Tasks[list[place]].Parents, w.model.Tasks[list[place]].Children} {
		for _, e := range edges {
			w.keys[e.Task] = 1
		}
	}
	first, last := place, place
	for first > 0 && w.keys[list[first-1]] == 0 {
		first--
	}
	for last+1 < len(list) && w.keys[list[last+1]] == 0 {
		last++
	}
	permute.Move(list, place, first+rng.IntN(last-first+1))
}

// hasten moves a random late task ahead in the list, with those of its ancestors that it would pass, and opens
// some of their machines. It reports whether any task is late.
func (w *worker) hasten(rng *rand.Rand, s *model.Schedule) bool {
	last, late := 0, 0
	for place, i := range s.List {
		if t := &w.model.Tasks[i]; t.DueWeight > 0 && s.Finish[i] > t.Due {
			if late++; rng.IntN(late) == 0 {
				last = place
			}
		}
	}
	if late == 0 {
		return false
	}
	part := s.List[max(last-int(math.Pow(float64(last+2), rng.Float64())), 0) : last+1] // of any order of length
	clear(w.keys)
	w.keys[s.List[last]] = -1
	for _, i := range slices.Backward(part) {
		if w.keys[i] == 0 {
			continue
		}
		for _, e := range w.model.Tasks[i].Parents {
			w.keys[e.Task] = -1
		}
		if rng.IntN(2) == 0 {
			s.Machine[i] = model.None
		}
	}
	w.sorter.Sort(part, w.keys)
	return true
}
