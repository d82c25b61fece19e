package overload

import (
	"math/bits"

	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// cardExcess returns by how much the model's tasks overload a node's cards, were those as given.
func (o *Search) cardExcess(j int, cards []model.Card) float64 {
	excess := 0
	for k, card := range cards {
		if card.Free < 0 {
			excess += min(o.model.Nodes[j].Cards[k].Free, 0) - card.Free
		}
	}
	return float64(excess)
}

// cardExcessAfter is cardExcess if one task left a node and another came. Either may be None.
func (o *Search) cardExcessAfter(j, out, in int) float64 {
	if !o.needsCards(out) && !o.needsCards(in) {
		return o.cardExcess(j, o.trial.CardsOf(j))
	}

	o.cards = append(o.cards[:0], o.trial.CardsOf(j)...)
	if out != model.None {
		addShares(o.cards, o.trial.Cards[out], +o.model.Tasks[out].Share)
	}
	if in != model.None {
		t := &o.model.Tasks[in]
		chosen := t.CurrentCards
		if j != t.Current {
			chosen = state.ChooseCards(t, o.cards)
		}
		addShares(o.cards, chosen, -t.Share)
	}
	return o.cardExcess(j, o.cards)
}

func (o *Search) needsCards(i int) bool { return i != model.None && o.model.Tasks[i].Cards > 0 }

func addShares(cards []model.Card, chosen uint64, share int) {
	for ; chosen != 0; chosen &= chosen - 1 {
		cards[bits.TrailingZeros64(chosen)].Free += share
	}
}

// repackCards relieves a node's cards by giving its tasks other ones, if it finds a way. It reports whether it did.
func (o *Search) repackCards(j int) bool {
	if o.cardColumn == model.None {
		return false
	}
	enoughInAll := o.row(o.excess, j)[o.cardColumn] <= 0
	before := o.cardExcess(j, o.trial.CardsOf(j))
	if !enoughInAll || before == 0 {
		return false
	}

	o.work += repackSteps
	o.trial.RepackCards(j, repackSteps, nil)
	o.update(j)
	return o.cardExcess(j, o.trial.CardsOf(j)) < before
}
