package state

import (
	"cmp"
	"math"
	"slices"
)

// A Score says how good a state is. Its fields count in turn, and lower is better.
type Score struct {
	Unplaced  []int64 // by level: the value that is left out
	Objective float64
	Moves     int
}

// Compare is below 0 if a is the better. Objectives that differ only by rounding are equal.
func (a Score) Compare(b Score) int {
	const rounding = 1e-11 // as a share of the objective

	if order := slices.Compare(a.Unplaced, b.Unplaced); order != 0 {
		return order
	}
	if math.Abs(a.Objective-b.Objective) > rounding*max(a.Objective, b.Objective) {
		return cmp.Compare(a.Objective, b.Objective)
	}
	return a.Moves - b.Moves
}

// Score returns the state's score.
func (s *State) Score() Score { return s.ScoreReusing(Score{}) }

// ScoreReusing is [State.Score] in the memory of an old score, which it overwrites.
func (s *State) ScoreReusing(old Score) Score {
	moves := s.Moved.Len()
	return Score{
		Unplaced:  append(old.Unplaced[:0], s.unplaced...),
		Objective: s.objective + s.Model.MovePrice*float64(moves),
		Moves:     moves,
	}
}

// Refresh sums the objective anew, which rids it of the rounding errors of many changes.
func (s *State) Refresh() {
	s.objective = 0
	for j := range s.Model.Nodes {
		s.objective += s.cost(j)
	}
}

// cost returns a node's part of the objective.
func (s *State) cost(j int) (cost float64) {
	n := &s.Model.Nodes[j]
	if !s.Model.Balance {
		if s.InUse.Has(j) {
			return n.Cost
		}
		return 0
	}

	for r, free := range s.Free(j) {
		if capacity := float64(n.Capacity[r]); capacity > 0 {
			load := float64(n.Capacity[r] - free)
			cost += load * load / capacity / s.Model.Capacity[r]
		}
	}
	return cost
}
