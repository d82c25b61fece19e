package state

import (
	"cmp"
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// A Score says how good a state is. Its fields count in turn, and lower is better.
type Score struct {
	Overload  float64 // what the model's tasks overfill, as shares of the capacity of all nodes
	Undrained int
	Unplaced  []int64 // by level: the value that is left out
	Broken    int64   // how much the hard rules are broken
	Penalty   float64 // 0 if it has a price, and so is part of the objective
	Objective float64
	Moves     int
	MoveSize  int64
}

// Compare is below 0 if a is the better. Figures that differ only by rounding are equal.
func (a Score) Compare(b Score) int {
	return cmp.Or(a.CompareResult(b), a.compareEffort(&b))
}

// CompareResult is [Score.Compare] without regard to the moves that the result takes, other than their price.
func (a Score) CompareResult(b Score) int {
	return a.compareResult(&b, slices.Compare(a.Unplaced, b.Unplaced))
}

// compareResult is CompareResult, given how the values that are left out compare.
func (a *Score) compareResult(b *Score, unplaced int) int {
	return cmp.Or(
		compareRounded(a.Overload, b.Overload),
		a.Undrained-b.Undrained,
		unplaced,
		cmp.Compare(a.Broken, b.Broken),
		compareRounded(a.Penalty, b.Penalty),
		compareRounded(a.Objective, b.Objective),
	)
}

func (a *Score) compareEffort(b *Score) int {
	return cmp.Or(a.Moves-b.Moves, cmp.Compare(a.MoveSize, b.MoveSize))
}

func compareRounded(a, b float64) int {
	const rounding = 1e-11 // as a share of the figures
	if math.Abs(a-b) <= rounding*max(a, b) {
		return 0
	}
	return cmp.Compare(a, b)
}

// Score returns the state's score.
func (s *State) Score() Score {
	score := s.Totals()
	score.Unplaced = slices.Clone(s.unplaced)
	return score
}

// Totals is [State.Score] without Unplaced, which may be long.
func (s *State) Totals() Score {
	m := s.Model
	score := Score{
		Undrained: s.Undrained.Len(),
		Broken:    s.broken,
		Moves:     s.Moved.Len(),
		MoveSize:  s.moveSize,
	}
	if s.Overfull.Len() > 0 {
		for r, amount := range s.overload {
			score.Overload += amount / max(m.Capacity[r], 1)
		}
	}

	score.Objective = s.nodeCost + m.MovePrice*float64(score.Moves) + m.MoveSizePrice*float64(s.moveSize)
	switch {
	case s.Unkept.Len() == 0: // what is left of the penalty is rounding
	case m.PenaltyPrice > 0:
		score.Objective += m.PenaltyPrice * s.penalty
	default:
		score.Penalty = s.penalty
	}
	return score
}

// OverloadOf returns one node's part of the score's Overload.
func (s *State) OverloadOf(j int) (overload float64) {
	m, n := s.Model, &s.Model.Nodes[j]
	for r, free := range s.Free(j) {
		overload += float64(min(n.Free[r], 0)-min(free, 0)) / max(m.Capacity[r], 1)
	}
	for k, card := range s.cards[j] {
		overload += float64(min(n.Cards[k].Free, 0)-min(card.Free, 0)) / m.Capacity[m.CardResource()]
	}
	return overload
}

// NodeCost returns the part of the objective that the nodes make up.
func (s *State) NodeCost() float64 { return s.nodeCost }

// A Checkpoint is a mark, with the score that the state had there.
type Checkpoint struct {
	Mark   int
	totals Score
}

// Checkpoint returns one that is valid as long as its mark is.
func (s *State) Checkpoint() Checkpoint { return Checkpoint{Mark: s.Mark(), totals: s.Totals()} }

// CompareSince compares the state with what it was at a checkpoint, as [Score.Compare] does. It takes time in
// proportion to the changes, however many levels there are.
func (s *State) CompareSince(c *Checkpoint) int {
	now := s.Totals()
	return cmp.Or(now.compareResult(&c.totals, s.compareUnplaced(c.Mark)), now.compareEffort(&c.totals))
}

// ImprovedSince reports whether the state is legal, and better than it was at a checkpoint.
func (s *State) ImprovedSince(c *Checkpoint) bool {
	return s.CompareSince(c) < 0 && s.LegalSince(c.Mark)
}

// compareUnplaced returns the sign of the change since a mark in the value that is left out, at the most urgent level
// that has any change.
func (s *State) compareUnplaced(mark int) (order int) {
	tasks := s.Model.Tasks
	for _, c := range s.journal[mark:] {
		if t := &tasks[c.Task]; t.IsNew() {
			s.levelChange[t.Level] += c.waits() * t.Value
		}
	}

	top := s.Model.Levels
	for _, c := range s.journal[mark:] {
		level := tasks[c.Task].Level
		if level == model.None || s.levelChange[level] == 0 {
			continue
		}
		if level < top {
			top = level
			order = cmp.Compare(s.levelChange[level], 0)
		}
		s.levelChange[level] = 0
	}
	return order
}

// Refresh sums the objective and the penalty anew, which rids them of the rounding errors of many changes.
func (s *State) Refresh() {
	s.nodeCost = 0
	for j := range s.Model.Nodes {
		s.nodeCost += s.cost(j)
	}
	s.penalty = 0
	for k := range s.rules {
		s.penalty += s.rules[k].Weight * float64(s.rules[k].breach.Amount)
	}
}

// cost returns a node's part of the objective.
func (s *State) cost(j int) (cost float64) {
	n := &s.Model.Nodes[j]
	if s.InUse.Has(j) {
		cost = n.Cost
	}
	if !s.Model.Balance {
		return cost
	}

	for r, free := range s.Free(j) {
		if capacity := float64(n.Capacity[r]); capacity > 0 {
			load := float64(n.Capacity[r] - free)
			cost += load * load / capacity / s.Model.Capacity[r]
		}
	}
	return cost
}
