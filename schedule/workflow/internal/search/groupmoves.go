package search

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// Where every task's finish counts, or set-ups do, moves of one task are too small. The moves of this file take
// several tasks at once.

// A direction is the key of the tasks that move along a list. The others have the key 0.
type direction int64

const (
	ahead direction = -1
	back  direction = 1
)

func drawDirection(rng *rand.Rand) direction { return direction(2*rng.IntN(2) - 1) }

// drawDistance returns a number from 1 to at most the limit. Each order of magnitude is as likely.
func drawDistance(rng *rand.Rand, limit int) int {
	return int(math.Pow(float64(limit+1), rng.Float64()))
}

// drawNear returns a position in a list of some length, which is likely to be near the given one.
func drawNear(rng *rand.Rand, position, length int) int {
	near := position + int(drawDirection(rng))*drawDistance(rng, length)
	return min(max(near, 0), length-1)
}

// carry moves the tasks whose key is the direction, and which lie from first to last in the list, by a random distance.
// The ancestors or descendants that they would pass go along. It returns the part of the list that has changed.
func (w *worker) carry(rng *rand.Rand, s *model.Schedule, first, last int, way direction) (part []int) {
	if way == ahead {
		part = s.List[max(first-drawDistance(rng, first+1), 0) : last+1]
		for _, i := range slices.Backward(part) {
			w.passKeyOn(i, w.model.Tasks[i].Parents)
		}
	} else {
		distance := drawDistance(rng, len(s.List)-last)
		part = s.List[first:min(last+1+distance, len(s.List))]
		for _, i := range part {
			w.passKeyOn(i, w.model.Tasks[i].Children)
		}
	}
	w.sorter.Sort(part, w.keys)
	return part
}

func (w *worker) passKeyOn(i int, relatives []model.Edge) {
	if w.keys[i] == 0 {
		return
	}
	for _, e := range relatives {
		w.keys[e.Task] = w.keys[i]
	}
}

// advance moves the task ahead with the ancestors that it would pass, and unassigns some of the tasks that move.
func (w *worker) advance(rng *rand.Rand, s *model.Schedule, position int) {
	clear(w.keys)
	w.keys[s.List[position]] = int64(ahead)
	for _, i := range w.carry(rng, s, position, position, ahead) {
		if w.keys[i] != 0 && rng.IntN(advanceUnassignsOneIn) == 0 {
			s.Machine[i] = model.None
		}
	}
}

// shiftRun moves the task together with its neighbours of the same kind on its machine, half the time to another one.
func (w *worker) shiftRun(rng *rand.Rand, s *model.Schedule, position int) {
	t := &w.model.Tasks[s.List[position]]
	from := s.Machine[s.List[position]]
	to := from
	if rng.IntN(2) == 0 {
		to = t.Machines[rng.IntN(len(t.Machines))]
	}
	first, last := w.endOfRun(s, position, ahead), w.endOfRun(s, position, back)

	way := drawDirection(rng)
	clear(w.keys)
	for _, i := range s.List[first : last+1] {
		if s.Machine[i] == from {
			w.keys[i] = int64(way)
			s.Machine[i] = to
		}
	}
	w.carry(rng, s, first, last, way)
}

// endOfRun returns how far the tasks of one kind reach on a machine, from a position in the list.
func (w *worker) endOfRun(s *model.Schedule, position int, way direction) int {
	task := s.List[position]
	for k := position; 0 <= k && k < len(s.List); k += int(way) {
		i := s.List[k]
		if s.Machine[i] != s.Machine[task] {
			continue
		}
		if w.model.Tasks[i].Kind != w.model.Tasks[task].Kind {
			break
		}
		position = k
	}
	return position
}

// swapTasks has the task trade its turn with one near it. Tasks that must wait for either go back with it.
func (w *worker) swapTasks(rng *rand.Rand, s *model.Schedule, position int) {
	other := drawNear(rng, position, len(s.List))
	for k, i := range s.List {
		w.keys[i] = int64(k)
	}
	a, b := s.List[position], s.List[other]
	w.keys[a], w.keys[b] = w.keys[b], w.keys[a]
	if rng.IntN(2) == 0 {
		s.Machine[a], s.Machine[b] = s.Machine[b], s.Machine[a]
	}
	w.listByKeys(s)
}

// unassignChanged lets the generator choose the machines anew, from the first turn in which a list differs from before.
func unassignChanged(s *model.Schedule, before []int) {
	first := 0
	for first < len(before) && s.List[first] == before[first] {
		first++
	}
	for _, i := range s.List[first:] {
		s.Machine[i] = model.None
	}
}
