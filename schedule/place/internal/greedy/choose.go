// Package greedy places and moves tasks one after another, each to the node that a rule finds best.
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

	// Near lists nodes that a scan must not miss, though it is limited.
	Near []int

	// Perturb, if not nil, says when to take the worse of two choices, for the sake of variety.
	Perturb func() bool

	// Poll says when the methods that handle many tasks give up. They leave the state legal.
	Poll model.Poll

	model     *model.Model
	weights   []float64 // by resource: its weight in a size
	perDemand []float64 // by resource: 1 over the total demand, or 0 if there is none
	leastCost float64   // of a node that is not always in use
	cursor    int       // where the next scan begins
	uniform   bool      // whether all empty nodes have the same room and cost

	// These hold for a part of one call.
	within    []int               // the only nodes that take a task; nil for all
	banned    func(node int) bool // the nodes that take no task; may be nil
	relax     state.Relaxation
	levelling bool // whether the least crowded domain of a spread comes before all else

	// These hold for one task.
	index      *roomIndex // of the nodes in use; may be nil
	ideal      strain     // the least that its rules allow
	choices    int        // the number of tasks so far
	shapeTried []int      // by shape: the value of choices when an empty node of it was last ranked

	// Memory that calls reuse:
	attracting, inUse, empty []int
	domains                  []domainRoom
	room                     []float64
}

// A first plan ranks so many nodes for each task: many for a small problem, and at least a few for the largest.
const (
	leastCandidates = 32
	mostCandidates  = 256
	totalCandidates = 4_000_000

	// A scan that has found only nodes which break a soft rule goes on for so many times as long.
	strainedPatience = 8

	// These are in looks at a node that has no room.
	workPerCandidate = 16
	workPerRole      = 32
	workPerTask      = 256

	unlimited = math.MaxInt
)

// NewPlacer returns a placer that finds a node for a task if there is any.
func NewPlacer(s *state.State, rule Rule) *Placer {
	m := s.Model
	p := &Placer{
		State:         s,
		Rule:          rule,
		MaxCandidates: min(max(totalCandidates/max(len(m.Tasks), 1), leastCandidates), mostCandidates),
		MaxScanned:    unlimited,
		Excluded:      model.None,
		model:         m,
		weights:       make([]float64, m.Resources),
		perDemand:     make([]float64, m.Resources),
		leastCost:     math.MaxFloat64,
		shapeTried:    make([]int, len(m.Shapes)),
		room:          make([]float64, 3*m.Resources),
	}
	p.uniform = len(m.Shapes) == 1 && !slices.ContainsFunc(m.Tasks, func(t model.Task) bool { return t.Daemon })
	for r, demand := range m.Demand {
		p.weights[r] = m.Weight(r)
		if demand > 0 {
			p.perDemand[r] = 1 / demand
		}
	}
	for j := range m.Nodes {
		if !m.Nodes[j].AlwaysInUse {
			p.leastCost = min(p.leastCost, m.Nodes[j].Cost)
		}
	}
	return p
}

// thorough reports whether the placer can afford to look at every node.
func (p *Placer) thorough() bool { return p.MaxScanned == unlimited }

// A Choice is a node for a task, with its cards.
type Choice struct {
	Node   int
	Cards  uint64
	ideal  bool // whether no other node could be better for the rules
	strain strain
	rank   rank
}

// Nowhere is the choice that any other beats.
var Nowhere = Choice{Node: model.None}

// Found reports whether the choice has a node.
func (c Choice) Found() bool { return c.Node != model.None }

// Ideal reports whether the choice has a node, and no other could be better for the rules.
func (c Choice) Ideal() bool { return c.ideal }

// Place puts a task that has no node on the best one, and reports whether there is any.
func (p *Placer) Place(i int) bool {
	p.Begin(i)
	c := p.Anywhere(i, p.Among(i, p.Near, Nowhere))
	if c.Found() {
		p.State.Put(i, c.Node, c.Cards)
	}
	return c.Found()
}

// Begin prepares the choice of a node for a task that has none. It must come before the methods that return a Choice,
// and the state must not change until the choice is made.
func (p *Placer) Begin(i int) {
	p.choices++
	p.Poll.Count(workPerTask + 4*workPerRole*len(p.model.Tasks[i].Roles)) // to put it there, and take it back
	p.ideal = p.leastStrain(i)
}

// Anywhere returns the best choice for a task, among all nodes and the best so far.
func (p *Placer) Anywhere(i int, best Choice) Choice {
	if pin := p.model.Tasks[i].Pin; pin != model.None {
		p.consider(i, pin, &best)
		return best
	}
	if p.within != nil {
		return p.amongMixed(i, p.within, best)
	}

	nodes, exclusive := p.attractingNodes(i)
	if nodes != nil {
		best = p.amongMixed(i, nodes, best)
		if exclusive || p.settles(best) {
			return best
		}
	}
	if p.index != nil {
		return p.anywhereByIndex(i, best)
	}
	return p.inUseThenEmpty(i, p.State.InUse.Items(), p.State.Empty.Items(), best)
}

// settles reports whether a choice is so good that no empty node needs a look.
func (p *Placer) settles(c Choice) bool {
	return p.prefersInUse() && c.ideal && p.State.InUse.Has(c.Node)
}

func (p *Placer) prefersInUse() bool {
	return !p.model.Balance && !p.levelling && (p.Rule == BestFit || p.Rule == Aligned)
}

// amongMixed is inUseThenEmpty for one list of both sorts of node.
func (p *Placer) amongMixed(i int, nodes []int, best Choice) Choice {
	if len(nodes) > p.MaxScanned {
		nodes = nodes[p.cursor%(len(nodes)-p.MaxScanned+1):][:p.MaxScanned]
	}
	p.inUse = p.inUse[:0]
	p.empty = p.empty[:0]
	for _, j := range nodes {
		if p.State.InUse.Has(j) {
			p.inUse = append(p.inUse, j)
		} else {
			p.empty = append(p.empty, j)
		}
	}
	return p.inUseThenEmpty(i, p.inUse, p.empty, best)
}

func (p *Placer) inUseThenEmpty(i int, inUse, empty []int, best Choice) Choice {
	best = p.scan(i, nodeList{nodes: inUse}, best, p.candidates())
	return p.thenEmpty(i, empty, best)
}

// candidates returns how many nodes a scan ranks.
func (p *Placer) candidates() int {
	if p.thorough() && p.levelling {
		return len(p.model.Nodes)
	}
	return p.MaxCandidates
}

// thenEmpty returns the best choice for a task among some empty nodes and the best of the nodes in use.
func (p *Placer) thenEmpty(i int, empty []int, best Choice) Choice {
	switch {
	case p.settles(best):
		return best
	case p.mustOpen(best):
		return p.open(i, empty)
	default:
		return p.scan(i, nodeList{nodes: empty}, best, p.candidates())
	}
}

// mustOpen reports whether a task is to get the best of all empty nodes, given the best of the nodes in use.
func (p *Placer) mustOpen(best Choice) bool { return p.thorough() && p.prefersInUse() && !best.Found() }

// open returns the best choice for a task among all of some empty nodes, since it matters which is opened.
func (p *Placer) open(i int, empty []int) Choice {
	if first := p.firstIfUniform(i, empty); first.ideal {
		return first
	}
	return p.scan(i, nodeList{nodes: empty}, Nowhere, len(p.model.Nodes))
}

// firstIfUniform returns the choice of the next of some empty nodes, if they are all alike and the rules prefer no
// other. Otherwise it returns Nowhere.
func (p *Placer) firstIfUniform(i int, empty []int) Choice {
	if p.uniform && p.model.Tasks[i].IsNew() && len(empty) > 0 {
		at := p.cursor % len(empty)
		if first := p.On(i, empty[at]); first.ideal {
			p.cursor = at + 1
			return first
		}
	}
	return Nowhere
}

// On returns the choice of one node for a task, or Nowhere if that node cannot take it.
func (p *Placer) On(i, j int) Choice {
	c := Nowhere
	p.consider(i, j, &c)
	return c
}

// Among returns the best choice for a task among some nodes and the best so far.
func (p *Placer) Among(i int, nodes []int, best Choice) Choice {
	if p.within != nil {
		return best
	}
	for _, j := range nodes {
		p.consider(i, j, &best)
	}
	return best
}

// A nodeList is what a scan goes through.
type nodeList struct {
	nodes []int
	table *roomTable // if not nil, it has the same nodes, and requires the task's needs
}

// scan is [Placer.Among] within the placer's limits. It goes round the nodes from where the last scan ended.
func (p *Placer) scan(i int, list nodeList, best Choice, maxCandidates int) Choice {
	nodes := list.nodes
	needs := p.model.Tasks[i].Needs
	at := p.cursor % max(len(nodes), 1)
	left := min(len(nodes), p.MaxScanned)
	for patience := maxCandidates * strainedPatience; left > 0 && patience > 0; {
		run := nodes[at:min(at+left, len(nodes))]
		var passed int
		if list.table != nil {
			passed = list.table.firstWithRoom(at, at+len(run)) - at
		} else {
			passed = p.State.FirstWithRoom(needs, run)
		}
		if passed < len(run) {
			patience -= p.tryCandidate(i, run[passed], &best)
			passed++
		}

		p.Poll.Count(passed)
		left -= passed
		at += passed
		if at == len(nodes) {
			at = 0
		}
	}
	p.cursor = at + 1
	return best
}

// tryCandidate considers a node that has room, and returns how much of a scan's patience that uses up.
func (p *Placer) tryCandidate(i, j int, best *Choice) int {
	switch candidate := p.consider(i, j, best); {
	case !candidate:
		return 0
	case best.ideal:
		return strainedPatience
	default:
		return 1
	}
}

// consider reports whether a node counts as a candidate for a task. If it is better than best, it replaces best. The
// rules take longest to ask, so they are asked only about a node that may win.
func (p *Placer) consider(i, j int, best *Choice) bool {
	s, t := p.State, &p.model.Tasks[i]
	p.Poll.Count(workPerCandidate)
	if p.bars(j) {
		return false
	}
	shape := p.model.Nodes[j].Shape
	interchangeable := len(s.On[j]) == 0 && j != t.Current && !p.levelling
	if interchangeable && best.ideal && p.shapeTried[shape] == p.choices {
		return true
	}
	cards, ok := s.Fit(i, j)
	if !ok {
		return false
	}

	c := Choice{Node: j, Cards: cards, ideal: true, strain: p.ideal, rank: p.rank(i, j, cards)}
	flipped := best.Found() && p.Perturb != nil && p.Perturb()
	mayWin := !best.ideal || c.rank.before(best.rank) != flipped
	if mayWin && len(t.Roles) > 0 && !p.askRules(i, &c) {
		return false
	}
	if interchangeable && c.ideal && c.rank.crossings == 0 {
		p.shapeTried[shape] = p.choices
	}
	if mayWin && c.beats(best, flipped) {
		*best = c
	}
	return true
}

// bars reports whether a node takes no task now, not even one whose current node it is.
func (p *Placer) bars(j int) bool {
	return j == p.Excluded || p.model.Nodes[j].Drain || p.banned != nil && p.banned(j)
}

// beats compares two choices. Flipped turns the comparison of their ranks round.
func (c *Choice) beats(other *Choice, flipped bool) bool {
	if !other.Found() {
		return true
	}
	if order := c.strain.compare(other.strain); order != 0 {
		return order < 0
	}
	return c.rank.before(other.rank) != flipped
}
