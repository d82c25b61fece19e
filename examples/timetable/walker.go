package main

import (
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
)

// A timetable is a vector, with counts from which the effect of any move can be read at once.
type timetable struct {
	graph     graph
	slot      []int        // by exam
	clashesIn [][slots]int // by exam: how many clashes it would have in each slot
	clashes   int
}

func (g graph) newTimetable(x []int) timetable {
	t := timetable{graph: g, slot: slices.Clone(x), clashesIn: make([][slots]int, exams), clashes: int(g.clashes(x))}
	for exam, others := range g {
		for _, other := range others {
			t.clashesIn[exam][x[other]]++
		}
	}
	return t
}

// A move gives an exam another slot.
type move struct{ exam, to int }

func (t *timetable) delta(m move) int {
	return t.clashesIn[m.exam][m.to] - t.clashesIn[m.exam][t.slot[m.exam]]
}

func (t *timetable) apply(m move) {
	t.clashes += t.delta(m)
	for _, other := range t.graph[m.exam] {
		t.clashesIn[other][t.slot[m.exam]]--
		t.clashesIn[other][m.to]++
	}
	t.slot[m.exam] = m.to
}

// A walker prices a random move without calling Cost. By default one evaluation buys a move for each position.
// Package sa anneals with it, and ga improves each child by a short annealing.
type walker struct {
	timetable
	proposed move
}

func (g graph) newWalker(x []int) metasched.Walker { return &walker{timetable: g.newTimetable(x)} }

// Propose only remembers the move. Most are refused, and only an accepted one is made.
func (w *walker) Propose(rng *rand.Rand) (delta float64, ok bool) {
	w.proposed = move{exam: rng.IntN(exams), to: rng.IntN(slots)}
	return float64(w.delta(w.proposed)), w.proposed.to != w.slot[w.proposed.exam]
}

func (w *walker) Accept()        { w.apply(w.proposed) }
func (w *walker) Cost() float64  { return float64(w.clashes) }
func (w *walker) CopyTo(x []int) { copy(x, w.slot) }
