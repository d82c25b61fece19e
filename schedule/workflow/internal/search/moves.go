package search

import (
	"math/rand/v2"

	"github.com/metasched/metasched/internal/permute"
	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// A move changes the machine of the task at a position of a schedule's list, or the position itself, or both. It keeps
// the list topological, and leaves it to the caller to generate the schedule again.
type move func(w *worker, rng *rand.Rand, s *model.Schedule, position int)

// moves holds the moves for a task that has a choice of machines. Each is drawn equally often.
var moves = []move{
	(*worker).reassign,
	(*worker).swapMachines,
	(*worker).reassignAndShift,
	(*worker).unassignAndShift,
	(*worker).shift,
}

// neighbor makes one move on a vector.
func (s *Space) neighbor(rng *rand.Rand, x []int) {
	w := s.borrow()
	defer s.workers.Put(w)
	w.readForMoves(x)
	w.mutate(rng, w.schedule)
	s.encode(w.schedule, x)
}

// readForMoves reads a vector into the worker's schedule. It generates that only if the moves need to know which
// tasks are late.
func (w *worker) readForMoves(x []int) {
	w.readVector(x, w.schedule)
	if w.model.Weights.Due {
		w.generator.Generate(w.schedule)
	}
}

// mutate makes a small change to the list, the machines or the modes of a schedule. Its times are up to date only if
// due times count, or if it has an overrun; see readForMoves.
func (w *worker) mutate(rng *rand.Rand, s *model.Schedule) {
	switchShare := modeShare * float64(len(w.modal)) / float64(len(s.List))
	if len(w.modal) > 0 && rng.Float64() < switchShare {
		w.switchMode(rng, s, w.modal[rng.IntN(len(w.modal))])
		return
	}
	w.mutateList(rng, s)
}

// mutateList is mutate without the modes.
func (w *worker) mutateList(rng *rand.Rand, s *model.Schedule) {
	mayBeLate := w.model.Weights.Due || s.Overrun > 0
	if mayBeLate && rng.Float64() < advanceShare {
		if position, found := w.randomLateTask(rng, s); found {
			w.advance(rng, s, position)
			return
		}
	}

	position := rng.IntN(len(s.List))
	if len(w.model.Tasks[s.List[position]].Machines) == 1 {
		w.shift(rng, s, position)
		return
	}
	apply := moves[rng.IntN(len(moves))]
	apply(w, rng, s, position)
}

// reassign gives the task a random machine.
func (w *worker) reassign(rng *rand.Rand, s *model.Schedule, position int) {
	i := s.List[position]
	machines := w.model.Tasks[i].Machines
	s.Machine[i] = machines[rng.IntN(len(machines))]
}

// swapMachines exchanges the machines of the task and of a random task near it in the list.
func (w *worker) swapMachines(rng *rand.Rand, s *model.Schedule, position int) {
	offset := rng.IntN(2*maxSwapDistance+1) - maxSwapDistance
	nearby := min(max(position+offset, 0), len(s.List)-1)

	a, b := s.List[position], s.List[nearby]
	s.Machine[a], s.Machine[b] = s.Machine[b], s.Machine[a]
}

// reassignAndShift gives the task a random machine and a random position.
func (w *worker) reassignAndShift(rng *rand.Rand, s *model.Schedule, position int) {
	w.reassign(rng, s, position)
	w.shift(rng, s, position)
}

// unassignAndShift gives the task a random position, and lets the generator choose its machine there.
func (w *worker) unassignAndShift(rng *rand.Rand, s *model.Schedule, position int) {
	s.Machine[s.List[position]] = model.None
	w.shift(rng, s, position)
}

// shift moves the task to a random position between its parents and its children.
func (w *worker) shift(rng *rand.Rand, s *model.Schedule, position int) {
	const related = 1 // the key of a parent or a child
	t := &w.model.Tasks[s.List[position]]
	clear(w.keys)
	for _, e := range t.Parents {
		w.keys[e.Task] = related
	}
	for _, e := range t.Children {
		w.keys[e.Task] = related
	}

	first := position
	for first > 0 && w.keys[s.List[first-1]] != related {
		first--
	}
	last := position
	for last+1 < len(s.List) && w.keys[s.List[last+1]] != related {
		last++
	}
	permute.Move(s.List, position, first+rng.IntN(last-first+1))
}

// randomLateTask returns the position of a late task, drawn by reservoir sampling. While any task overruns its
// limit, only those count.
func (w *worker) randomLateTask(rng *rand.Rand, s *model.Schedule) (position int, found bool) {
	count := 0
	for k, i := range s.List {
		late := w.model.Tasks[i].IsLate(s.Finish[i])
		if s.Overrun > 0 {
			late = w.model.Overrun(s, i) > 0
		}
		if !late {
			continue
		}
		count++
		if rng.IntN(count) == 0 {
			position = k
		}
	}
	return position, count > 0
}
