package search

import (
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched"
	"github.com/metasched/metasched/schedule/place/internal/greedy"
	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
	"github.com/metasched/metasched/schedule/place/internal/waves"
)

// A Space is the set of a model's placements, as vectors. Goroutines may share it.
//
// A vector has a hint for each task: a node, counted from 1, or 0 for none. A hint that would break a constraint is
// ignored, so every vector stands for a valid placement.
type Space struct {
	model      *model.Model
	scalarizer Scalarizer
}

// NewSpace returns the space of a model.
func NewSpace(m *model.Model, scalarizer Scalarizer) *Space {
	return &Space{model: m, scalarizer: scalarizer}
}

// Decode returns the state of a vector.
func (sp *Space) Decode(x []int) *state.State {
	hint := greedy.Hint{Node: make([]int, len(sp.model.Tasks))}
	for i := range hint.Node {
		hint.Node[i] = x[i] - 1
	}

	s := state.New(sp.model)
	greedy.NewPlacer(s, greedy.BestFit).Follow(hint, waves.NewSequencer(sp.model))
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

// StepsPerEvaluation returns how many steps of a chain take about as long as decoding a vector.
func (sp *Space) StepsPerEvaluation() int64 {
	const itemsPerStep = 10
	return max(int64(len(sp.model.Tasks)+len(sp.model.Nodes))/itemsPerStep, 1)
}

// Problem returns the problem that solvers get. Its Init suggests a few random nodes.
func (sp *Space) Problem() metasched.Problem {
	nodes := len(sp.model.Nodes)
	return metasched.Problem{
		Sizes:          slices.Repeat([]int{nodes + 1}, max(len(sp.model.Tasks), 1)),
		Cost:           func(x []int) float64 { return sp.scalarizer.Cost(sp.Decode(x).Score()) },
		NewLocalSearch: sp.newLocalSearch,
		Init: func(rng *rand.Rand, x []int) {
			clear(x)
			for range 1 + len(x)/positionsPerHint {
				i := rng.IntN(len(x))
				x[i] = rng.IntN(nodes + 1)
			}
		},
	}
}
