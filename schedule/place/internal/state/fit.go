package state

import (
	"math/bits"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// Fit reports whether a node has room for a task that has no node and may go there, and on which cards. It chooses the
// fullest cards that have room, but a task that returns to its current node gets its own cards back. It does not look
// at the rules.
func (s *State) Fit(i, j int) (cards uint64, ok bool) {
	t := &s.Model.Tasks[i]
	if !model.Fits(t.Needs, s.Free(j)) {
		return 0, false
	}
	if j == t.Current {
		return t.CurrentCards, s.CardsHaveRoom(i, j, t.CurrentCards)
	}
	if t.Cards > 0 {
		cards = ChooseCards(t, s.cards[j])
		if cards == 0 || !s.CardsHaveRoom(i, j, cards) {
			return 0, false
		}
	}
	return cards, s.Model.Allows(i, j)
}

// FirstWithRoom returns the index of the first of some nodes whose free amounts cover some needs, or the number of the
// nodes. It is the innermost loop of every scan, so it tests two needs at once, with one branch that is seldom taken.
func (s *State) FirstWithRoom(needs []model.Need, nodes []int) int {
	if len(needs) == 0 {
		return 0
	}
	a, b := needs[0], needs[min(1, len(needs)-1)]
	free, width := s.free, s.Model.Resources
	for k, j := range nodes {
		signs := (free[j*width+a.Resource] - a.Amount) | (free[j*width+b.Resource] - b.Amount)
		if signs >= 0 && model.Fits(needs, s.Free(j)) {
			return k
		}
	}
	return len(nodes)
}

// ChooseCards returns the cards for a task: the fullest that have room, and if those are too few, the emptiest of the
// rest. It returns 0 if too few are of a model that will do.
func ChooseCards(t *model.Task, cards []model.Card) (chosen uint64) {
	for range t.Cards {
		best := model.None
		for k, card := range cards {
			usable := chosen>>k&1 == 0 && t.Class.Accepts(card)
			if usable && (best == model.None || suitsBetter(card.Free, cards[best].Free, t.Share)) {
				best = k
			}
		}
		if best == model.None {
			return 0
		}
		chosen |= 1 << best
	}
	return chosen
}

// suitsBetter compares two cards for a share, by what they have free.
func suitsBetter(a, b, share int) bool {
	if a >= share && b >= share {
		return a < b
	}
	return a > b
}

// CardsHaveRoom reports whether some cards of a node each have room for a task's share.
func (s *State) CardsHaveRoom(i, j int, cards uint64) bool {
	for ; cards != 0; cards &= cards - 1 {
		if s.cards[j][bits.TrailingZeros64(cards)].Free < s.Model.Tasks[i].Share {
			return false
		}
	}
	return true
}

// Overloads reports whether a task holds a resource or a card of which its node has too little.
func (s *State) Overloads(i int) bool {
	j := s.Node[i]
	for _, n := range s.Model.Tasks[i].NeedsBesideCards() {
		if s.Free(j)[n.Resource] < 0 {
			return true
		}
	}
	for cards := s.Cards[i]; cards != 0; cards &= cards - 1 {
		if s.cards[j][bits.TrailingZeros64(cards)].Free < 0 {
			return true
		}
	}
	return false
}

// CanAffordMove reports whether the limits on moves leave room for a move of a task that has not moved.
func (s *State) CanAffordMove(i int) bool {
	m := s.Model
	return s.Moved.Len() < m.MaxMoves && m.Tasks[i].MoveSize <= m.MaxMoveSize-s.moveSize
}

// Legal reports whether a plan may end like this. It does not look for an order of the moves.
func (s *State) Legal() bool {
	return s.legalApartFromRoom() && !slices.ContainsFunc(s.Overfull.Items(), s.hasOverloadingArrival)
}

func (s *State) legalApartFromRoom() bool {
	withinLimits := s.Moved.Len() <= s.Model.MaxMoves && s.moveSize <= s.Model.MaxMoveSize
	return withinLimits && s.displaced == 0 && s.Illegal.Len() == 0
}

// LegalSince is [State.Legal] for a state that was legal at a mark. It looks only at the nodes that have changed.
func (s *State) LegalSince(mark int) bool {
	if !s.legalApartFromRoom() {
		return false
	}
	if s.Overfull.Len() == 0 {
		return true
	}

	checked := model.None
	for _, c := range s.journal[mark:] {
		j := s.Node[c.Task]
		if j == model.None || j == checked || !s.Overfull.Has(j) {
			continue
		}
		if s.hasOverloadingArrival(j) {
			return false
		}
		checked = j
	}
	return true
}

func (s *State) hasOverloadingArrival(j int) bool {
	for _, i := range s.On[j] {
		if s.Model.Tasks[i].Current != j && s.Overloads(i) {
			return true
		}
	}
	return false
}
