package state

import (
	"math/bits"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// MovesFeasible reports whether the moves are within their cap, and can be made one after another without overfilling a
// node. It goes through them by index, again and again, and makes each that has room.
func (s *State) MovesFeasible() bool {
	if s.Moved.Len() > s.Model.MaxMoves {
		return false
	}
	pending := slices.Sorted(slices.Values(s.Moved.Items()))
	hold := func(i, j int, cards uint64, sign int) {
		t, free := &s.Model.Tasks[i], s.Free(j)
		for _, n := range t.Needs {
			free[n.Resource] -= int64(sign) * n.Amount
		}
		for ; cards != 0; cards &= cards - 1 {
			s.cards[j][bits.TrailingZeros64(cards)].Free -= sign * t.Share
		}
	}
	move := func(i, sign int) {
		hold(i, s.Model.Tasks[i].Current, s.Model.Tasks[i].CurrentCards, -sign)
		hold(i, s.Node[i], s.Cards[i], sign)
	}

	// New tasks start after the moves, so for now they make way, and the moves are taken back.
	var targets, later []int
	for _, i := range pending {
		targets = append(targets, s.Node[i])
		move(i, -1)
	}
	slices.Sort(targets)
	for _, j := range slices.Compact(targets) {
		for _, i := range s.On[j] {
			if s.Model.Tasks[i].Current == model.None {
				later = append(later, i)
				hold(i, j, s.Cards[i], -1)
			}
		}
	}
	for before := 0; len(pending) != before; {
		before = len(pending)
		pending = slices.DeleteFunc(pending, func(i int) bool {
			room := model.Fits(s.Model.Tasks[i].Needs, s.Free(s.Node[i])) && s.HasRoom(i, s.Node[i], s.Cards[i])
			if room {
				move(i, +1)
			}
			return room
		})
	}
	for _, i := range pending {
		move(i, +1)
	}
	for _, i := range later {
		hold(i, s.Node[i], s.Cards[i], +1)
	}
	return len(pending) == 0
}
