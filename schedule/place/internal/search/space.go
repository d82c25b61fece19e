package search

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/place/internal/greedy"
	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// A Scalarizer turns a score into one number: the objective, plus a price for the value that is left out. The least value of a
// level costs more than any objective and all the levels below, as far as a float64 can tell.
type Scalarizer struct{ prices []float64 }

// NewScalarizer returns that of a model.
func NewScalarizer(m *model.Model) Scalarizer {
	least, totals := slices.Repeat([]float64{math.Inf(1)}, m.Levels), make([]float64, m.Levels)
	for _, t := range m.Tasks {
		if t.Current == model.None {
			least[t.Level], totals[t.Level] = min(least[t.Level], float64(t.Value)), totals[t.Level]+float64(t.Value)
		}
	}
	below := 1 + float64(m.Resources) + m.MovePrice*float64(min(m.MaxMoves, len(m.Tasks)))
	for _, n := range m.Nodes {
		below += n.Cost
	}
	c := Scalarizer{make([]float64, m.Levels)}
	for level := range slices.Backward(c.prices) {
		c.prices[level] = below / least[level]
		below = min(below+c.prices[level]*totals[level], 1e200)
	}
	return c
}

// Cost returns that of a score.
func (c Scalarizer) Cost(score state.Score) float64 {
	cost := score.Objective
	for level, left := range score.Unplaced {
		cost += c.prices[level] * float64(left)
	}
	return cost
}

// A Space is the set of a model's placements, as vectors. Goroutines may share it.
//
// A vector has a wish for each task: a node, counted from 1, or 0 for none. So every vector stands for a valid placement.
type Space struct {
	model      *model.Model
	scalarizer Scalarizer
}

// NewSpace returns the space of a model.
func NewSpace(m *model.Model) *Space { return &Space{model: m, scalarizer: NewScalarizer(m)} }

// Decode returns the state of a vector.
func (sp *Space) Decode(x []int) *state.State {
	wish := greedy.Hint{Node: make([]int, len(sp.model.Tasks))}
	for i := range wish.Node {
		wish.Node[i] = x[i] - 1
	}
	s := state.New(sp.model)
	greedy.NewPlacer(s, greedy.BestFit).MoveAndFill(wish)
	s.Commit()
	s.Refresh()
	return s
}

// Encode returns the vector of a state.
func (sp *Space) Encode(s *state.State) []int {
	x := make([]int, max(len(s.Node), 1))
	for i, j := range s.Node {
		x[i] = j + 1
	}
	return x
}

// Problem returns the problem that solvers get. Its Init wishes for a few random nodes.
func (sp *Space) Problem() metasched.Problem {
	nodes := len(sp.model.Nodes)
	return metasched.Problem{
		Sizes: slices.Repeat([]int{nodes + 1}, max(len(sp.model.Tasks), 1)),
		Cost:  func(x []int) float64 { return sp.scalarizer.Cost(sp.Decode(x).Score()) },
		Init: func(rng *rand.Rand, x []int) {
			clear(x)
			for range 1 + len(x)/16 {
				x[rng.IntN(len(x))] = rng.IntN(nodes + 1)
			}
		},
	}
}
