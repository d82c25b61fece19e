// Package greedy places tasks one after another, each on the node that a rule finds best.
package greedy

import (
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// A Placer changes one state, on one goroutine.
type Placer struct {
	State *state.State
	Rule  Rule

	// A scan ends once it has found MaxCandidates nodes that could take the task, or has looked at MaxScanned in all.
	MaxCandidates, MaxScanned int

	// Excluded is a node that takes no task, or None.
	Excluded int

	// Perturb, if not nil, says when to take the worse of two choices, for the sake of variety.
	Perturb func() bool

	model     *model.Model
	weights   []float64 // by resource: its weight in a size
	perDemand []float64 // by resource: 1 over the total demand, or 0 if there is none
	cursor    int       // where the next scan begins

	// These hold for a part of one call.
	banned       func(node int) bool // the nodes that take no task; may be nil
	partnerLater bool                // whether a task may go ahead of the partner that it needs
	levelling    bool                // whether spreads only rank the nodes, and bar none
	untiedOnly   bool                // whether tied units are left as they are
}

const (
	defaultMaxCandidates = 256
	unlimited            = math.MaxInt
)

// NewPlacer returns a placer that finds a node for a task if there is any.
func NewPlacer(s *state.State, rule Rule) *Placer {
	m := s.Model
	p := &Placer{
		State:         s,
		Rule:          rule,
		MaxCandidates: defaultMaxCandidates,
		MaxScanned:    unlimited,
		Excluded:      model.None,
		model:         m,
		weights:       make([]float64, m.Resources),
		perDemand:     make([]float64, m.Resources),
	}
	for r, demand := range m.Demand {
		p.weights[r] = m.Weight(r)
		if demand > 0 {
			p.perDemand[r] = 1 / demand
		}
	}
	return p
}

// thorough reports whether the placer can afford to look at every node.
func (p *Placer) thorough() bool { return p.MaxScanned == unlimited }

// A Choice is a node for a task, with its cards.
type Choice struct {
	Node  int
	Cards uint64
	rank  rank
}

// Nowhere is the choice that any other beats.
var Nowhere = Choice{Node: model.None}

// Found reports whether the choice has a node.
func (c Choice) Found() bool { return c.Node != model.None }

// Place puts a task that has no node on the best one, and reports whether there is any.
func (p *Placer) Place(i int) bool {
	c := p.choose(i)
	if c.Found() {
		p.State.Put(i, c.Node, c.Cards)
	}
	return c.Found()
}

// choose returns the best node for a task that has none.
func (p *Placer) choose(i int) Choice {
	if pin := p.model.Tasks[i].Pin; pin != model.None {
		return p.On(i, pin)
	}

	candidates := p.MaxCandidates
	seeksRoomiestDomain := p.Rule == Roomiest && p.banned != nil
	if p.thorough() && (p.levelling || seeksRoomiestDomain) {
		candidates = unlimited
	}
	best := p.scan(i, p.State.InUse.Items(), Nowhere, candidates)

	prefersInUse := !p.model.Balance && (p.Rule == BestFit || p.Rule == Aligned)
	if best.Found() && prefersInUse && !p.levelling {
		return best
	}
	if p.thorough() && prefersInUse {
		candidates = unlimited // nodes are opened seldom, and it matters which
	}
	return p.scan(i, p.State.Empty.Items(), best, candidates)
}

// On returns the choice of one node for a task, or Nowhere if that node cannot take it.
func (p *Placer) On(i, j int) Choice {
	c := Nowhere
	p.consider(i, j, &c)
	return c
}

// Among returns the best choice for a task among some nodes and the best so far.
func (p *Placer) Among(i int, nodes []int, best Choice) Choice {
	for _, j := range nodes {
		p.consider(i, j, &best)
	}
	return best
}

// Scan is [Placer.Among] within the placer's limits. It goes round the nodes from where the last scan ended.
func (p *Placer) Scan(i int, nodes []int, best Choice) Choice {
	return p.scan(i, nodes, best, p.MaxCandidates)
}

func (p *Placer) scan(i int, nodes []int, best Choice, maxCandidates int) Choice {
	needs := p.model.Tasks[i].Needs
	at := p.cursor % max(len(nodes), 1)
	candidates := 0
	for range min(len(nodes), p.MaxScanned) {
		if at == len(nodes) {
			at = 0
		}
		j := nodes[at]
		at++

		if !model.Fits(needs, p.State.Free(j)) { // most nodes fail here, without a call
			continue
		}
		if p.consider(i, j, &best) {
			candidates++
		}
		if candidates == maxCandidates {
			break
		}
	}
	p.cursor = at + 1
	return best
}

// consider reports whether a node could take a task. If the node is also better than best, it replaces best.
func (p *Placer) consider(i, j int, best *Choice) bool {
	if j == p.Excluded || p.banned != nil && p.banned(j) {
		return false
	}
	if !p.State.RulesAllow(i, j, state.Relaxation{PartnerLater: p.partnerLater, AnySkew: p.levelling}) {
		return false
	}
	cards, ok := p.State.Fit(i, j)
	if !ok {
		return false
	}

	r := p.rank(i, j, cards)
	if p.levelling { // the least crowded domain, before all else
		r = rank{first: float64(p.State.SpreadCount(i, j)), second: r.first, third: r.second + r.third}
	}
	better := true
	if best.Node != model.None {
		better = r.before(best.rank)
		if p.Perturb != nil && p.Perturb() {
			better = !better
		}
	}
	if better {
		*best = Choice{Node: j, Cards: cards, rank: r}
	}
	return true
}

// alike reports whether a task asks for just the same as another, which may be None. If the other has found no node,
// the task can be spared the scan.
func (p *Placer) alike(i, other int) bool {
	if other == model.None || p.model.Refused != nil {
		return false
	}
	a, b := &p.model.Tasks[i], &p.model.Tasks[other]
	sameNodes := a.Class == b.Class && a.Pin == b.Pin
	return sameNodes && a.Cards == b.Cards && slices.Equal(a.Needs, b.Needs) && slices.Equal(a.Roles, b.Roles)
}
