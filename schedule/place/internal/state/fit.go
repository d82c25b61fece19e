package state

import (
	"math/bits"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// Fit reports whether a task that has no node may go to one, and on which cards. It chooses the fullest cards that have
// room, but a task that returns to its current node gets its own cards back.
//
// Of the rules, it checks only the kind Apart. [State.RulesAllow] checks Together and Spread.
func (s *State) Fit(i, j int) (cards uint64, ok bool) {
	t := &s.Model.Tasks[i]
	if !model.Fits(t.Needs, s.Free(j)) {
		return 0, false
	}
	if j == t.Current {
		return t.CurrentCards, s.CardsHaveRoom(i, j, t.CurrentCards) && s.keepsApart(i, j)
	}
	if !s.Model.Allows(i, j) {
		return 0, false
	}

	for range t.Cards {
		card := fullestCard(t, s.cards[j], cards)
		if card == model.None {
			return 0, false
		}
		cards |= 1 << card
	}
	return cards, s.keepsApart(i, j)
}

// fullestCard returns the fullest card that a task can use and has not taken yet, or None.
func fullestCard(t *model.Task, cards []model.Card, taken uint64) int {
	best := model.None
	for k, card := range cards {
		usable := taken>>k&1 == 0 && t.CanUse(card)
		if usable && (best == model.None || card.Free < cards[best].Free) {
			best = k
		}
	}
	return best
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
