// Package greedy places tasks one after another, each on the node that a rule finds best.
package greedy

import (
	"math"
	"math/bits"

	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// A Rule ranks the nodes that could take a task.
type Rule int

// The rules. With the objective of balance, all but Roomiest take the node on which that rises least.
const (
	// BestFit takes the node in use that has least left afterwards. Only if there is none does it open another.
	BestFit Rule = iota

	// Aligned is the same, but takes the node that loses least of its room for the mix of resources that the tasks demand.
	Aligned

	// Sparing is Aligned among all nodes, in use or not. It is for placing as much as possible.
	Sparing

	// Roomiest takes the node that has most left.
	Roomiest
)

// A Placer changes one state, on one goroutine.
type Placer struct {
	State *state.State
	Rule  Rule

	// MaxCandidates is after how many nodes that could take a task a scan ends, and MaxScanned after how many in all.
	MaxCandidates, MaxScanned int

	// Excluded is a node that takes no task, or None.
	Excluded int

	// Perturb, if not nil, says when to take the worse of two nodes, for the sake of variety.
	Perturb func() bool

	model           *model.Model
	weights, perMix []float64 // by resource
	cursor          int       // where a scan begins
	banned          func(node int) bool
	hope            bool
	looseOnly       bool // whether Fill passes over tied units
	levelling       bool // whether spreads only rank the nodes, and bar none
}

// NewPlacer returns one that finds a node if there is any.
func NewPlacer(s *state.State, rule Rule) *Placer {
	m := s.Model
	p := &Placer{State: s, Rule: rule, MaxCandidates: 256, MaxScanned: math.MaxInt, Excluded: model.None, model: m}
	for r := range m.Resources {
		p.weights, p.perMix = append(p.weights, m.Weight(r)), append(p.perMix, 0)
		if m.Demand[r] > 0 {
			p.perMix[r] = 1 / m.Demand[r]
		}
	}
	return p
}

// A Choice is a node for a task, with its cards.
type Choice struct {
	Node  int
	Cards uint64
	rank  rank
}

// A rank is better if it is lower, by its fields in turn.
type rank struct{ price, first, second float64 }

func (a rank) before(b rank) bool {
	if a.price != b.price {
		return a.price < b.price
	}
	return a.first < b.first || a.first == b.first && a.second < b.second
}

// Nowhere is the choice that any other beats.
var Nowhere = Choice{Node: model.None}

// Place puts a task that has no node on the best one, and reports whether there is any.
func (p *Placer) Place(i int) bool {
	c := p.Choose(i)
	if c.Node != model.None {
		p.State.Put(i, c.Node, c.Cards)
	}
	return c.Node != model.None
}

// Choose returns the best node for a task that has none.
func (p *Placer) Choose(i int) Choice {
	if pin := p.model.Tasks[i].Pin; pin != model.None {
		return p.Among(i, []int{pin}, Nowhere)
	}
	defer func(enough int) { p.MaxCandidates = enough }(p.MaxCandidates)
	thorough := p.MaxScanned == math.MaxInt
	if thorough && (p.levelling || p.Rule == Roomiest && p.banned != nil) {
		p.MaxCandidates = math.MaxInt
	}
	best := p.Scan(i, p.State.InUse.Items(), Nowhere)
	if best.Node != model.None && !p.model.Balance && p.Rule < Sparing && !p.levelling {
		return best
	}
	if thorough && !p.model.Balance && p.Rule < Sparing {
		p.MaxCandidates = math.MaxInt // nodes are opened seldom, and it matters which
	}
	return p.Scan(i, p.State.Empty.Items(), best)
}

// Scan is Among, within the placer's limits.
func (p *Placer) Scan(i int, nodes []int, best Choice) Choice {
	needs, found := p.model.Tasks[i].Needs, 0
	at := p.cursor % max(len(nodes), 1)
	for k := min(len(nodes), p.MaxScanned); k > 0 && found < p.MaxCandidates; k, at = k-1, at+1 {
		if at == len(nodes) {
			at = 0
		}
		if j := nodes[at]; model.Fits(needs, p.State.Free(j)) && p.consider(i, j, &best) {
			found++
		}
	}
	p.cursor = at + 1
	return best
}

// Among returns the best of a choice and of some nodes.
func (p *Placer) Among(i int, nodes []int, best Choice) Choice {
	for _, j := range nodes {
		p.consider(i, j, &best)
	}
	return best
}

func (p *Placer) consider(i, j int, best *Choice) bool {
	if j == p.Excluded || p.banned != nil && p.banned(j) || !p.State.RulesAllow(i, j, state.Relaxation{PartnerLater: p.hope, AnySkew: p.levelling}) {
		return false
	}
	cards, ok := p.State.Fit(i, j)
	if !ok {
		return false
	}
	r := p.rank(i, j, cards)
	if p.levelling {
		r = rank{float64(p.State.SpreadCount(i, j)), r.price, r.first + r.second}
	}
	if best.Node == model.None || r.before(best.rank) != (p.Perturb != nil && p.Perturb()) {
		*best = Choice{j, cards, r}
	}
	return true
}

func (p *Placer) rank(i, j int, cards uint64) (r rank) {
	m, t, free := p.model, &p.model.Tasks[i], p.State.Free(j)
	// room is how much of the whole demand would fit in what is free, were it divisible.
	left, room, roomAfter, rise, next := 0.0, math.Inf(1), math.Inf(1), 0.0, 0
	for k, amount := range free {
		after := amount
		if next < len(t.Needs) && t.Needs[next].Resource == k {
			capacity, need := float64(m.Nodes[j].Capacity[k]), float64(t.Needs[next].Amount)
			rise += need * (2*(capacity-float64(amount)) + need) / capacity / m.Capacity[k]
			after, next = amount-t.Needs[next].Amount, next+1
		}
		if left += float64(after) * p.weights[k]; p.perMix[k] > 0 && m.Nodes[j].Capacity[k] > 0 {
			room, roomAfter = min(room, float64(amount)*p.perMix[k]), min(roomAfter, float64(after)*p.perMix[k])
		}
	}
	if t.Current != model.None && j != t.Current {
		r.price = m.MovePrice
	}
	opens := !p.State.InUse.Has(j)
	switch {
	case p.Rule == Roomiest:
		return rank{first: -left}
	case m.Balance:
		return rank{price: r.price + rise}
	case opens && p.Rule != Sparing: // the least cost for its room
		return rank{r.price + math.SmallestNonzeroFloat64, m.Nodes[j].Cost / (min(left, p.useful(j)) + t.Size + math.SmallestNonzeroFloat64), -left}
	}
	if r.first, r.second = room-roomAfter, left; p.Rule == BestFit || math.IsInf(room, 1) {
		r.first = 0
	}
	if cards != 0 { // a share goes where it leaves the least of a card, before all else
		r.first += float64(p.State.CardsOf(j)[bits.TrailingZeros64(cards)].Free - t.Share)
	}
	return r
}

// useful is the size of what the tasks could use of an empty node, since one resource runs out first.
func (p *Placer) useful(j int) (size float64) {
	room := 1.0
	for k, amount := range p.State.Free(j) {
		if p.perMix[k] > 0 && amount > 0 {
			room = min(room, float64(amount)*p.perMix[k])
		}
	}
	for k, amount := range p.State.Free(j) {
		size += min(float64(amount), room*p.model.Demand[k]) * p.weights[k]
	}
	return size
}
