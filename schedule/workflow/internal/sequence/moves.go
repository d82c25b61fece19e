package sequence

import (
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

// A move sets the proposal's segment and assigns the tasks that it moves. It reports whether it has found a move.
type move func(w *Walker, rng *rand.Rand) bool

func (w *Walker) drawMove(rng *rand.Rand) move {
	switch {
	case w.hasEdges && rng.Float64() < jobExchangeShare:
		return (*Walker).exchangeJobs
	case rng.Float64() < exchangeShare:
		return (*Walker).exchange
	}
	return (*Walker).relocate
}

// relocate moves a block along the list, and perhaps to another slot. The ancestors or descendants that it would pass
// go along, so a whole chain can move.
func (w *Walker) relocate(rng *rand.Rand) bool {
	var buffer [longestFittedBlock]int
	block := w.drawBlock(rng, rng.IntN(len(w.list)), buffer[:0])
	to := w.drawTarget(rng, block)
	if w.needsSetups(block[0], to.slot) {
		block, to = w.fitRelocation(rng, block, to)
	}
	first, last := w.position[block[0]], w.position[block[len(block)-1]]
	if first < to.position && to.position <= last {
		return false
	}
	if !w.assign(block, to.slot) {
		return false
	}

	w.mark(block)
	if to.position <= first {
		w.gatherAtFront(to.position, last)
	} else {
		w.gatherAtBack(first, to.position-1)
	}
	return true
}

// gatherAtFront moves the marked tasks in a part of the list to its front, with their ancestors.
func (w *Walker) gatherAtFront(from, to int) {
	part := w.list[from : to+1]
	if w.hasEdges {
		for _, i := range slices.Backward(part) {
			if w.tasks[i].marked {
				w.markWithin(w.tasks[i].parents, from, to)
			}
		}
	}
	w.partition(from, part, true)
}

// gatherAtBack moves them to its back, with their descendants.
func (w *Walker) gatherAtBack(from, to int) {
	part := w.list[from : to+1]
	if w.hasEdges {
		for _, i := range part {
			if w.tasks[i].marked {
				w.markWithin(w.tasks[i].children, from, to)
			}
		}
	}
	w.partition(from, part, false)
}

func (w *Walker) mark(tasks []int) {
	for _, i := range tasks {
		w.tasks[i].marked = true
	}
}

func (w *Walker) markWithin(edges []model.Edge, from, to int) {
	for _, e := range edges {
		if position := w.position[e.Task]; from <= position && position <= to {
			w.tasks[e.Task].marked = true
			w.touchSequencesOf(&w.tasks[e.Task])
		}
	}
}

// partition makes the segment of a part of the list, with the marked tasks first or last. It clears the marks.
func (w *Walker) partition(from int, part []int, markedFirst bool) {
	w.from = from
	w.segment = w.segment[:0]
	w.second = w.second[:0]
	for _, i := range part {
		if w.tasks[i].marked == markedFirst {
			w.segment = append(w.segment, i)
		} else {
			w.second = append(w.second, i)
		}
		w.tasks[i].marked = false
	}
	w.segment = append(w.segment, w.second...)
}

// exchange has two blocks trade their places in the list and their slots.
func (w *Walker) exchange(rng *rand.Rand) bool {
	var earlyBuffer, lateBuffer [longestFittedBlock]int
	early := w.drawBlock(rng, rng.IntN(len(w.list)), earlyBuffer[:0])
	afterEarly := w.position[early[len(early)-1]] + 1
	start := w.position[early[0]] + w.drawDistance(rng)
	if start >= len(w.list) {
		return false
	}
	late := w.drawPartner(rng, early, start, lateBuffer[:0])
	earlySlot, lateSlot := w.tasks[early[0]].slot, w.tasks[late[0]].slot
	from := w.position[early[0]]
	overlap := earlySlot == lateSlot && w.position[late[0]] < afterEarly
	if overlap || w.position[late[0]] < from {
		return false
	}
	to := max(afterEarly-1, w.position[late[len(late)-1]])
	if !w.assign(early, lateSlot) || !w.assign(late, earlySlot) {
		return false
	}

	w.mark(early)
	w.mark(late)
	w.from = from
	w.segment = w.segment[:0]
	for _, i := range w.list[from : to+1] {
		switch {
		case !w.tasks[i].marked:
			w.segment = append(w.segment, i)
		case i == early[0]:
			w.segment = append(w.segment, late...)
		case i == late[0]:
			w.segment = append(w.segment, early...)
		}
		w.tasks[i].marked = false
	}
	return !w.hasEdges || w.segmentIsTopological()
}

// segmentIsTopological reports whether no task of the segment comes before one of its parents.
func (w *Walker) segmentIsTopological() bool {
	w.mark(w.segment) // each until its turn has come
	isLater := func(e model.Edge) bool { return w.tasks[e.Task].marked }
	topological := true
	for _, i := range w.segment {
		topological = topological && !slices.ContainsFunc(w.tasks[i].parents, isLater)
		w.tasks[i].marked = false
	}
	return topological
}
