// Package state is a placement that is being built or changed. No node of it is ever overfull, and every change can be undone.
package state

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/metasched/metasched/internal/indexset"
	"github.com/metasched/metasched/schedule/place/internal/model"
)

// A State belongs to one goroutine. Its exported fields are for reading.
type State struct {
	Model *model.Model

	// By task: its node or None, and a bit for each of its cards.
	Node  []int
	Cards []uint64

	// On holds each node's tasks. Waiting is the tasks that have no node and are not hopeless, and Moved those
	// that are away from home.
	On             [][]int
	Waiting, Moved indexset.Set

	// InUse and Empty divide the nodes.
	InUse, Empty indexset.Set

	free      []int64 // by node and resource
	cards     [][]model.Card
	at        []int // each task's index in On
	rules     []tally
	looks     int
	left      []int64 // the value that is left out, by level
	objective float64 // without the moves
	journal   []change
}

// A change is where a task was before.
type change struct {
	task, node int
	cards      uint64
}

// New returns the state in which no new task is placed, and the others are at home.
func New(m *model.Model) *State {
	tasks, nodes := len(m.Tasks), len(m.Nodes)
	s := &State{
		Model: m, Node: slices.Repeat([]int{model.None}, tasks), Cards: make([]uint64, tasks), On: make([][]int, nodes),
		Waiting: indexset.New(tasks), Moved: indexset.New(tasks), InUse: indexset.New(nodes), Empty: indexset.New(nodes),
		free: make([]int64, 0, nodes*m.Resources), cards: make([][]model.Card, nodes), at: make([]int, tasks), left: make([]int64, m.Levels),
	}
	for j := range m.Nodes {
		s.free, s.cards[j] = append(s.free, m.Nodes[j].Free...), slices.Clone(m.Nodes[j].Cards)
		s.classify(j)
	}
	for k := range m.Rules {
		s.rules = append(s.rules, newTally(&m.Rules[k]))
	}
	for i := range m.Tasks {
		t := &m.Tasks[i]
		if s.wait(i, +1); t.Current != model.None {
			s.Put(i, t.Current, t.CurrentCards)
		}
	}
	s.Commit()
	s.Refresh()
	return s
}

// CopyFrom makes s place the tasks as another state of its model does.
func (s *State) CopyFrom(other *State) {
	for i := range s.Node {
		if s.Node[i] != other.Node[i] || s.Cards[i] != other.Cards[i] {
			s.Put(i, other.Node[i], other.Cards[i])
		}
	}
	s.Commit()
	s.Refresh()
}

// Free returns what a node has left of each resource.
func (s *State) Free(j int) []int64 { return s.free[j*s.Model.Resources:][:s.Model.Resources] }

// CardsOf returns a node's cards, with what each has left.
func (s *State) CardsOf(j int) []model.Card { return s.cards[j] }

// Fit reports whether a task that has no node may go to one, and on which cards. Those are the fullest that have room, or at
// home, its own. It knows of rules only as far as [State.Agrees] says.
func (s *State) Fit(i, j int) (cards uint64, ok bool) {
	t := &s.Model.Tasks[i]
	if !model.Fits(t.Needs, s.Free(j)) || j != t.Current && !s.Model.Allows(i, j) {
		return 0, false
	}
	if j == t.Current {
		return t.CurrentCards, s.HasRoom(i, j, t.CurrentCards) && s.keepsApart(i, j)
	}
	for range t.Cards {
		best := model.None
		for k, c := range s.cards[j] {
			if cards>>k&1 == 0 && t.Suits(c) && (best == model.None || c.Free < s.cards[j][best].Free) {
				best = k
			}
		}
		if best == model.None {
			return 0, false
		}
		cards |= 1 << best
	}
	return cards, s.keepsApart(i, j)
}

// HasRoom reports whether some cards of a node each have room for a task's share.
func (s *State) HasRoom(i, j int, cards uint64) bool {
	for ; cards != 0; cards &= cards - 1 {
		if s.cards[j][bits.TrailingZeros64(cards)].Free < s.Model.Tasks[i].Share {
			return false
		}
	}
	return true
}

// Put moves a task to a node and its cards, or to None. It checks nothing.
func (s *State) Put(i, j int, cards uint64) {
	s.journal = append(s.journal, change{i, s.Node[i], s.Cards[i]})
	s.put(i, j, cards)
}

func (s *State) put(i, j int, cards uint64) {
	if from := s.Node[i]; from == model.None {
		s.wait(i, -1)
	} else {
		s.occupy(i, from, -1)
	}
	if s.Node[i], s.Cards[i] = j, cards; j == model.None {
		s.wait(i, +1)
	} else {
		s.occupy(i, j, +1)
	}
}

func (s *State) wait(i, sign int) {
	t := &s.Model.Tasks[i]
	if sign > 0 && !t.Unplaceable {
		s.Waiting.Add(i)
	} else {
		s.Waiting.Remove(i)
	}
	if t.Current == model.None && !t.Unplaceable {
		s.left[t.Level] += int64(sign) * t.Value
	}
}

func (s *State) occupy(i, j, sign int) {
	t, free := &s.Model.Tasks[i], s.Free(j)
	s.objective -= s.cost(j)
	for _, n := range t.Needs {
		free[n.Resource] -= int64(sign) * n.Amount
	}
	for cards := s.Cards[i]; cards != 0; cards &= cards - 1 {
		s.cards[j][bits.TrailingZeros64(cards)].Free -= sign * t.Share
	}
	if on := s.On[j]; sign > 0 {
		s.at[i], s.On[j] = len(on), append(on, i)
	} else {
		last := on[len(on)-1]
		on[s.at[i]], s.at[last], s.On[j] = last, s.at[i], on[:len(on)-1]
	}
	s.classify(j)
	if sign > 0 && t.Current != model.None && t.Current != j {
		s.Moved.Add(i)
	} else {
		s.Moved.Remove(i)
	}
	s.objective += s.cost(j)
	for _, role := range t.Roles {
		s.rules[role.Rule].count(role, j, j != t.Current, sign)
	}
}

// classify enters a node in InUse or in Empty.
func (s *State) classify(j int) {
	if len(s.On[j]) > 0 || s.Model.Nodes[j].AlwaysInUse {
		s.InUse.Add(j)
		s.Empty.Remove(j)
	} else {
		s.InUse.Remove(j)
		s.Empty.Add(j)
	}
}

// cost is a node's part of the objective.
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

// Refresh sums the objective anew, free of the rounding of many changes.
func (s *State) Refresh() {
	s.objective = 0
	for j := range s.Model.Nodes {
		s.objective += s.cost(j)
	}
}

// Mark returns the point that [State.Undo] can go back to, until [State.Commit].
func (s *State) Mark() int { return len(s.journal) }

// Undo takes back the changes since a mark.
func (s *State) Undo(mark int) {
	for _, c := range slices.Backward(s.journal[mark:]) {
		s.put(c.task, c.node, c.cards)
	}
	s.journal = s.journal[:mark]
}

// Commit forgets the marks.
func (s *State) Commit() { s.journal = s.journal[:0] }

// A Score is how good a state is.
type Score struct {
	Unplaced  []int64 // the value that is left out, by level
	Objective float64
	Moves     int
}

// Score returns the state's score.
func (s *State) Score() Score { return s.ScoreReusing(Score{}) }

// ScoreReusing is [State.Score] in the memory of an old score, which it overwrites.
func (s *State) ScoreReusing(old Score) Score {
	return Score{append(old.Unplaced[:0], s.left...), s.objective + s.Model.MovePrice*float64(s.Moved.Len()), s.Moved.Len()}
}

// Compare is below 0 if a is the better. Objectives that differ only by rounding are equal.
func (a Score) Compare(b Score) int {
	if order := slices.Compare(a.Unplaced, b.Unplaced); order != 0 {
		return order
	}
	if math.Abs(a.Objective-b.Objective) > 1e-11*max(a.Objective, b.Objective) {
		return cmp.Compare(a.Objective, b.Objective)
	}
	return a.Moves - b.Moves
}
