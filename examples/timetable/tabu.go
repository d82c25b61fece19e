package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
)

// A search makes so many moves, and so many moves take about as long as a call of Cost.
const movesPerSearch, movesPerEvaluation = 400, 8

// A tabuSearch always makes the best move of an exam that has a clash, even if that is for the worse. It then bars the
// way back for a while. Where a walker leaves the choice of moves to the solver, a local search makes its own.
type tabuSearch struct {
	timetable
	rng         *rand.Rand
	moves       int
	barredUntil [exams][slots]int

	best          []int
	fewestClashes int
}

// newTabuSearch is called once for each worker. Its slices of work are short, so it has no need to watch stop.
func (g graph) newTabuSearch(rng *rand.Rand, _ func() bool) metasched.LocalSearch[[]int] {
	return &tabuSearch{timetable: timetable{graph: g}, rng: rng}
}

func (s *tabuSearch) Begin(from []int) {
	*s = tabuSearch{timetable: s.graph.newTimetable(from), rng: s.rng, best: slices.Clone(from)}
	s.fewestClashes = s.clashes
}

// Advance pauses when its evaluations are spent, and the next call goes on from there.
func (s *tabuSearch) Advance(evaluations int64) (spent int64, ended bool) {
	for ; spent < evaluations && !s.ended(); spent++ {
		for range movesPerEvaluation {
			s.step()
		}
	}
	return spent, s.ended()
}

func (s *tabuSearch) Best() ([]int, float64) { return s.best, float64(s.fewestClashes) }

func (s *tabuSearch) ended() bool { return s.fewestClashes == 0 || s.moves >= movesPerSearch }

func (s *tabuSearch) step() {
	s.moves++
	m, found := s.bestMove()
	if !found {
		return
	}
	s.barredUntil[m.exam][s.slot[m.exam]] = s.moves + s.clashes + s.rng.IntN(10)
	s.apply(m)
	if s.clashes <= s.fewestClashes {
		s.fewestClashes = s.clashes
		copy(s.best, s.slot)
	}
}

// bestMove breaks ties at random.
func (s *tabuSearch) bestMove() (best move, found bool) {
	least, ties := math.MaxInt, 0
	for exam, slot := range s.slot {
		if s.clashesIn[exam][slot] == 0 {
			continue
		}
		for to := range slots {
			m := move{exam, to}
			delta := s.delta(m)
			if delta > least || to == slot || s.barredUntil[exam][to] >= s.moves {
				continue
			}
			if delta < least {
				least = delta
				ties = 0
			}
			ties++
			if s.rng.IntN(ties) == 0 {
				best = m
			}
		}
	}
	return best, ties > 0
}
