package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/ga"
)

// A graph is to be coloured with a given number of colours. A vector gives each vertex its colour, and costs the
// number of conflicts: edges whose ends have the same.
type graph struct {
	neighbors [][]int
	colours   int
}

// parseColouring reads the format of DIMACS.
func parseColouring(text string, colours int) (metasched.Problem, error) {
	g := &graph{colours: colours}
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		var s scanner
		switch {
		case len(words) == 0 || words[0] == "c":
		case words[0] == "p" && len(words) > 2 && g.neighbors == nil:
			s.words = words[2:]
			g.neighbors = make([][]int, s.count("vertices"))
		case words[0] == "e" && g.neighbors != nil:
			s.words = words[1:]
			g.join(s.number("a vertex", 1, len(g.neighbors))-1, s.number("a vertex", 1, len(g.neighbors))-1)
		default:
			s.err = fmt.Errorf("a line is %.40q, want comments, one line p, and then lines e", strings.TrimSpace(line))
		}
		if s.err != nil {
			return metasched.Problem{}, s.err
		}
	}
	if g.neighbors == nil {
		return metasched.Problem{}, errors.New("the file ends early, want a line p")
	}
	if colours < 1 || colours > mostItems {
		const text = "the number of colours is %d, want 1 to %d from -colours or -records"
		return metasched.Problem{}, fmt.Errorf(text, colours, mostItems)
	}
	for v, neighbors := range g.neighbors { // some files have each edge twice
		slices.Sort(neighbors)
		g.neighbors[v] = slices.Compact(neighbors)
	}
	return metasched.Problem{
		Sizes:          slices.Repeat([]int{colours}, len(g.neighbors)),
		Cost:           g.conflicts,
		NewLocalSearch: g.newTabuSearch,
		Crossover:      ga.Groups,
		Distance:       ga.GroupDistance,
	}, nil
}

func (g *graph) join(u, v int) {
	if u != v {
		g.neighbors[u] = append(g.neighbors[u], v)
		g.neighbors[v] = append(g.neighbors[v], u)
	}
}

func (g *graph) conflicts(x []int) float64 {
	ends := 0
	for v, neighbors := range g.neighbors {
		for _, u := range neighbors {
			if x[u] == x[v] {
				ends++
			}
		}
	}
	return float64(ends / 2)
}

// A search makes so many moves for each vertex, and so many moves take about as long as counting all conflicts.
// Short searches let a population converge within seconds. Make them longer if there are minutes to spend.
const movesPerVertex, movesPerEvaluation = 1, 50

// A tabuSearch recolours the vertex in conflict that gains most, and then bars its old colour for a while (Hertz and
// de Werra, 1987).
type tabuSearch struct {
	*graph
	rng *rand.Rand

	x, best        []int
	cost, bestCost int
	moves          int

	inConflict []int // vertices
	place      []int // by vertex: its index in inConflict, or -1

	// By vertex and colour: its neighbours of that colour, and the move after which it may take it.
	seen, barredUntil [][]int32

	// By vertex: the colours that few of its neighbours have. Once a good move is known, no others can match it.
	rare [][]int32
}

const few = 2

func (g *graph) newTabuSearch(rng *rand.Rand, _ func() bool) metasched.LocalSearch[[]int] {
	n := len(g.neighbors)
	return &tabuSearch{
		graph:       g,
		rng:         rng,
		place:       make([]int, n),
		rare:        make([][]int32, n),
		seen:        slices.Collect(slices.Chunk(make([]int32, n*g.colours), g.colours)),
		barredUntil: slices.Collect(slices.Chunk(make([]int32, n*g.colours), g.colours)),
	}
}

func (s *tabuSearch) Begin(from []int) {
	s.x = append(s.x[:0], from...)
	s.best = append(s.best[:0], from...)
	s.inConflict = s.inConflict[:0]
	s.moves = 0
	ends := 0
	for v, neighbors := range s.neighbors {
		clear(s.seen[v])
		clear(s.barredUntil[v])
		for _, u := range neighbors {
			s.seen[v][from[u]]++
		}
		s.rare[v] = s.rare[v][:0]
		for colour, count := range s.seen[v] {
			if count <= few {
				s.rare[v] = append(s.rare[v], int32(colour))
			}
		}
		ends += int(s.seen[v][from[v]])
		s.place[v] = -1
		s.list(v)
	}
	s.cost = ends / 2
	s.bestCost = s.cost
}

func (s *tabuSearch) Advance(evaluations int64) (spent int64, ended bool) {
	for ; spent < evaluations && !s.ended(); spent++ {
		for range movesPerEvaluation {
			s.move()
		}
	}
	return spent, s.ended()
}

func (s *tabuSearch) ended() bool { return s.bestCost == 0 || s.moves >= movesPerVertex*len(s.x) }

func (s *tabuSearch) Best() ([]int, float64) { return s.best, float64(s.bestCost) }

func (s *tabuSearch) move() {
	s.moves++
	v, colour, found := s.bestMove()
	if !found {
		return
	}
	tenure := s.rng.IntN(10) + len(s.inConflict)*6/10
	s.barredUntil[v][s.x[v]] = int32(s.moves + tenure)
	s.recolour(v, colour)
	if s.cost <= s.bestCost {
		s.bestCost = s.cost
		copy(s.best, s.x)
	}
}

// A choice is the best of the moves so far. Ties are broken at random.
type choice struct {
	vertex, colour int
	delta          int32
	ties           int
}

func (s *tabuSearch) bestMove() (vertex, colour int, found bool) {
	best := choice{delta: mostItems}
	for _, v := range s.inConflict {
		seen := s.seen[v]
		here := seen[s.x[v]]
		if here+best.delta > few {
			for c, count := range seen {
				s.consider(&best, v, c, count-here)
			}
			continue
		}
		for _, c := range s.rare[v] {
			s.consider(&best, v, int(c), seen[c]-here)
		}
	}
	return best.vertex, best.colour, best.ties > 0
}

// consider allows a barred move that would be a record.
func (s *tabuSearch) consider(best *choice, v, colour int, delta int32) {
	if delta > best.delta || colour == s.x[v] {
		return
	}
	if int(s.barredUntil[v][colour]) >= s.moves && s.cost+int(delta) >= s.bestCost {
		return
	}
	if delta < best.delta {
		*best = choice{delta: delta}
	}
	best.ties++
	if best.ties == 1 || s.rng.IntN(best.ties) == 0 {
		best.vertex, best.colour = v, colour
	}
}

func (s *tabuSearch) recolour(v, to int) {
	from := s.x[v]
	s.cost += int(s.seen[v][to] - s.seen[v][from])
	s.x[v] = to
	for _, u := range s.neighbors[v] {
		seen := s.seen[u]
		seen[from]--
		seen[to]++
		if seen[from] == few {
			s.rare[u] = append(s.rare[u], int32(from))
		}
		if seen[to] == few+1 {
			rare := s.rare[u]
			rare[slices.Index(rare, int32(to))] = rare[len(rare)-1]
			s.rare[u] = rare[:len(rare)-1]
		}
		if s.x[u] == from || s.x[u] == to {
			s.list(u)
		}
	}
	s.list(v)
}

// list keeps a vertex in the list of those in conflict, or out of it.
func (s *tabuSearch) list(v int) {
	conflict, at := s.seen[v][s.x[v]] > 0, s.place[v]
	switch {
	case conflict && at < 0:
		s.place[v] = len(s.inConflict)
		s.inConflict = append(s.inConflict, v)
	case !conflict && at >= 0:
		last := s.inConflict[len(s.inConflict)-1]
		s.inConflict[at] = last
		s.place[last] = at
		s.inConflict = s.inConflict[:len(s.inConflict)-1]
		s.place[v] = -1
	}
}
