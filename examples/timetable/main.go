// Timetable gives exams their time slots, so that no student has two at once. It solves that one problem again and
// again with the same solver and the same budget, and each time tells the solver a little more.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/ga"
	"github.com/metasched/metasched/sa"
)

const (
	exams = 200
	slots = 20
)

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer) error {
	// A vector gives each exam its slot. It is tempting to minimise the slots in use, but that cost is flat: hardly any
	// change of one exam alters it, so a search has nothing to follow. Fix the number of slots instead, and count the
	// clashes. To find the fewest slots, solve again with one less for as long as no clash is left.
	g := randomGraph()
	problem := metasched.Problem{Sizes: slices.Repeat([]int{slots}, exams), Cost: g.clashes}

	steps := []struct {
		name string
		add  func()
	}{
		{"only a cost", func() {}},
		{"a repair", func() { problem.Repair = g.repair }},
		{"a walker", func() { problem.NewWalker = g.newWalker }},
		{"a local search", func() { problem.NewLocalSearch = g.newTabuSearch }},
		{"a crossover", func() {
			// Slot 3 of one timetable has nothing to do with slot 3 of another. These two know that.
			problem.Crossover = ga.Groups
			problem.Distance = ga.GroupDistance
		}},
	}
	for _, step := range steps {
		step.add()
		clashes, err := meanCost(ctx, problem)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "%5.1f clashes with %s\n", clashes, step.name)
	}

	// A walker's figures are easy to get wrong. This compares them with Cost.
	return sa.CheckWalker(problem, 1, 1000)
}

// meanCost takes several seeds, since one run says little.
func meanCost(ctx context.Context, problem metasched.Problem) (float64, error) {
	const seeds = 4
	sum := 0.0
	for seed := range uint64(seeds) {
		options := metasched.Options{Seed: seed, Evaluations: 4000, Workers: 2}
		result, err := ga.Solver{}.Solve(ctx, problem, options)
		if err != nil {
			return 0, err
		}
		sum += result.Cost
	}
	return sum / seeds, nil
}

// Step 1: a cost.

// A graph lists, for each exam, the exams that share a student with it.
type graph [][]int

// randomGraph joins only exams that differ modulo slots, so a timetable without clashes exists.
func randomGraph() graph {
	rng := rand.New(rand.NewPCG(1, 1))
	g := make(graph, exams)
	for a := range exams {
		for b := range a {
			if a%slots != b%slots && rng.IntN(100) < 50 {
				g[a] = append(g[a], b)
				g[b] = append(g[b], a)
			}
		}
	}
	return g
}

// clashes counts the pairs of exams that share a student and a slot.
func (g graph) clashes(x []int) float64 {
	count := 0
	for exam, others := range g {
		for _, other := range others {
			if x[other] == x[exam] {
				count++
			}
		}
	}
	return float64(count / 2)
}

// Step 2: a repair.

// repair moves each exam that has a clash to the slot in which it has the fewest. Solvers call it on every vector that
// they draw, cross or mutate. It need not mend everything.
//
// It takes about as long as Cost, and the budget of evaluations does not count it.
func (g graph) repair(rng *rand.Rand, x []int) {
	for _, exam := range rng.Perm(exams) {
		var clashesIn [slots]int
		for _, other := range g[exam] {
			clashesIn[x[other]]++
		}
		if fewest := slices.Min(clashesIn[:]); fewest < clashesIn[x[exam]] {
			x[exam] = slices.Index(clashesIn[:], fewest)
		}
	}
}

// Step 3: a walker.

// A timetable is a vector, with counts from which the effect of any move can be read at once.
type timetable struct {
	graph     graph
	slot      []int        // by exam
	clashesIn [][slots]int // by exam: how many clashes it would have in each slot
	clashes   int
}

func (g graph) newTimetable(x []int) timetable {
	t := timetable{
		graph:     g,
		slot:      slices.Clone(x),
		clashesIn: make([][slots]int, exams),
		clashes:   int(g.clashes(x)),
	}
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

// Step 4: a local search.

const (
	movesPerSearch     = 400
	movesPerEvaluation = 8 // so many take about as long as a call of Cost
)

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
	for spent < evaluations && !s.ended() {
		for range movesPerEvaluation {
			s.step()
		}
		spent++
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
	from := s.slot[m.exam]
	s.barredUntil[m.exam][from] = s.moves + s.clashes + s.rng.IntN(10)
	s.apply(m)
	if s.clashes <= s.fewestClashes {
		s.fewestClashes = s.clashes
		copy(s.best, s.slot)
	}
}

// bestMove breaks ties at random.
func (s *tabuSearch) bestMove() (best move, found bool) {
	least := math.MaxInt
	ties := 0
	for exam, slot := range s.slot {
		if s.clashesIn[exam][slot] == 0 {
			continue
		}
		for to := range slots {
			m := move{exam: exam, to: to}
			delta := s.delta(m)
			barred := s.barredUntil[exam][to] >= s.moves
			if delta > least || to == slot || barred {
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
