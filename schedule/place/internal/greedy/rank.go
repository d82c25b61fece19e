package greedy

import (
	"math"
	"math/bits"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// A Rule ranks the nodes that could take a task.
type Rule int

// The rules. If the objective is balance, all but Roomiest take the node on which the objective rises least.
const (
	// BestFit takes the node in use that has least left afterwards. Only if there is none does it open another.
	BestFit Rule = iota

	// Aligned also prefers a node in use. It takes the one that loses least of its room for the mix of resources that
	// the tasks demand.
	Aligned

	// AlignedAnywhere is Aligned among all nodes, in use or not. It is for placing as much as possible.
	AlignedAnywhere

	// Roomiest takes the node that has most left.
	Roomiest
)

// A rank says how good a node is for a task. Its fields count in turn, and lower is better.
type rank struct {
	first         float64
	crossings     int // the hard spreads under which a move changes its domain. Such moves may find no order
	second, third float64
}

func (a rank) before(b rank) bool {
	switch {
	case a.first != b.first:
		return a.first < b.first
	case a.crossings != b.crossings:
		return a.crossings < b.crossings
	case a.second != b.second:
		return a.second < b.second
	default:
		return a.third < b.third
	}
}

// epsilon breaks a tie at 0, and keeps a divisor from being 0.
const epsilon = math.SmallestNonzeroFloat64

// rank ranks a node that could take a task on some cards.
func (p *Placer) rank(i, j int, cards uint64) rank {
	t := &p.model.Tasks[i]
	r := p.rankByRule(t, j, cards)
	for k := 0; k < len(t.Roles) && !t.IsNew(); k++ {
		if rule := &p.model.Rules[t.Roles[k].Rule]; rule.Kind == model.Spread && !rule.Soft() && rule.Enters(t, j) {
			r.crossings++
		}
	}
	if p.levelling {
		return rank{first: float64(p.spreadCount(i, j)), second: r.first, third: r.second + r.third}
	}
	return r
}

func (p *Placer) rankByRule(t *model.Task, j int, cards uint64) rank {
	m := p.model
	opens := !t.Daemon && !p.State.InUse.Has(j)
	price := 0.0
	if !t.IsNew() && j != t.Current {
		price = m.PriceOfMove(t)
	}
	if m.Balance && p.Rule != Roomiest {
		if opens {
			price += m.Nodes[j].Cost
		}
		return rank{first: price + p.balanceRise(t, j)}
	}

	left, loss := p.roomAfter(t, j)
	if p.Rule == Roomiest {
		return rank{second: -left}
	}
	if opens && p.Rule != AlignedAnywhere {
		costPerRoom := m.Nodes[j].Cost / (min(left, p.usableRoom(p.State.Free(j))) + t.Size + epsilon)
		return rank{first: price + p.leastCost + epsilon, second: costPerRoom, third: -left}
	}

	if p.Rule == BestFit {
		loss = 0
	}
	if cards != 0 { // a share goes where it leaves the least of a card, which outweighs the other losses
		card := p.State.CardsOf(j)[bits.TrailingZeros64(cards)]
		loss += float64(card.Free - t.Share)
	}
	return rank{first: price, second: loss, third: left}
}

// balanceRise returns what a task on a node would add to the objective of balance.
func (p *Placer) balanceRise(t *model.Task, j int) (rise float64) {
	free := p.State.Free(j)
	for _, n := range t.Needs {
		capacity := float64(p.model.Nodes[j].Capacity[n.Resource])
		load := capacity - float64(free[n.Resource])
		need := float64(n.Amount)
		rise += need * (2*load + need) / capacity / p.model.Capacity[n.Resource]
	}
	return rise
}

// roomAfter returns the size of what a node would have left with a task on it, and the node's loss of room for the mix
// of resources. That room is the share of the whole demand that would fit in what is free, were the demand divisible.
func (p *Placer) roomAfter(t *model.Task, j int) (left, loss float64) {
	capacity := p.model.Nodes[j].Capacity
	mixBefore, mixAfter := math.Inf(1), math.Inf(1)
	next := 0 // an index into the task's needs
	for r, before := range p.State.Free(j) {
		after := before
		if next < len(t.Needs) && t.Needs[next].Resource == r {
			after -= t.Needs[next].Amount
			next++
		}
		left += float64(after) * p.weights[r]
		if p.perDemand[r] > 0 && capacity[r] > 0 {
			mixBefore = min(mixBefore, float64(before)*p.perDemand[r])
			mixAfter = min(mixAfter, float64(after)*p.perDemand[r])
		}
	}
	if math.IsInf(mixBefore, 1) { // the node has nothing that is in demand
		return left, 0
	}
	return left, mixBefore - mixAfter
}

// usableRoom returns the size of what the tasks could use of some free amounts before one resource runs out.
func (p *Placer) usableRoom(free []int64) (size float64) {
	share := 1.0 // of the whole demand
	for r, amount := range free {
		if p.perDemand[r] > 0 && amount > 0 {
			share = min(share, float64(amount)*p.perDemand[r])
		}
	}
	for r, amount := range free {
		size += min(float64(amount), share*p.model.Demand[r]) * p.weights[r]
	}
	return size
}
