package state

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// RepackCards chooses the cards of the tasks that have arrived on a node anew, so that none of them is on an overfull
// card. It backtracks for at most so many steps. If it finds no way, it changes nothing and returns false.
//
// It prefers the cards in the given order, or in their own if that is nil.
func (s *State) RepackCards(j, steps int, order []int) bool {
	m := s.Model
	p := cardPacking{cards: slices.Clone(s.cards[j]), order: order, steps: steps}
	for k := len(order); k < len(p.cards); k++ {
		p.order = append(p.order, k)
	}

	var arrivals []int
	for _, i := range s.On[j] {
		if t := &m.Tasks[i]; t.Cards > 0 && t.Current != j {
			arrivals = append(arrivals, i)
			for cards := s.Cards[i]; cards != 0; cards &= cards - 1 {
				p.cards[bits.TrailingZeros64(cards)].Free += t.Share
			}
		}
	}
	slices.SortFunc(arrivals, func(a, b int) int {
		x, y := &m.Tasks[a], &m.Tasks[b]
		return cmp.Or(y.Share-x.Share, y.Cards-x.Cards, a-b)
	})
	for _, i := range arrivals {
		p.tasks = append(p.tasks, &m.Tasks[i])
	}

	p.chosen = make([]uint64, len(arrivals))
	if !p.extend(0, 0) {
		return false
	}
	for k, i := range arrivals {
		if s.Cards[i] != p.chosen[k] {
			s.Put(i, j, p.chosen[k])
		}
	}
	return true
}

// A cardPacking is a depth-first search for the cards of some tasks on one node.
type cardPacking struct {
	tasks  []*model.Task
	cards  []model.Card
	order  []int    // of the cards
	chosen []uint64 // by task
	steps  int      // that are left
}

// extend gives task k a further card, from a position in the order on, and then goes on to the rest.
func (p *cardPacking) extend(k, first int) bool {
	if k == len(p.tasks) {
		return true
	}
	t := p.tasks[k]
	if bits.OnesCount64(p.chosen[k]) == t.Cards {
		return p.extend(k+1, 0)
	}

	for at := first; at < len(p.order) && p.steps > 0; at++ {
		c := p.order[at]
		alike := func(tried int) bool { return p.cards[tried] == p.cards[c] }
		if !t.CanUse(p.cards[c]) || slices.ContainsFunc(p.order[first:at], alike) {
			continue
		}
		p.steps--
		p.cards[c].Free -= t.Share
		p.chosen[k] |= 1 << c
		if p.extend(k, at+1) {
			return true
		}
		p.cards[c].Free += t.Share
		p.chosen[k] &^= 1 << c
	}
	return false
}
