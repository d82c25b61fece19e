// Package overload is the strong search for a placement. An attempt makes a change that would improve the score, such
// as to give up a node or to place one more task, at the price of overloading nodes. It then moves and swaps tasks
// until no node is overloaded. At a local minimum, the weight of what stays overloaded rises, as in the breakout method
// (Morris, 1993).
//
// Only capacities are ever exceeded. The rules and the limits on moves hold throughout, and so any task may take part.
package overload

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched/internal/indexset"
	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
	"github.com/metasched/metasched/schedule/place/internal/waves"
)

// A Search makes one attempt after another. An attempt works on a state of its own, and changes the best state only if
// it succeeds.
type Search struct {
	model       *model.Model
	best, trial *state.State
	sequencer   *waves.Sequencer
	rng         *rand.Rand

	// The vectors, and the rows of the tables, have only the resources that can run out.
	resources  []int
	cardColumn int       // the column of the cards, or None
	demand     []float64 // a row for each task
	scale      []float64 // 1 over the mean demand, which is a weight's first value
	zero       []float64 // all 0

	moveCost float64 // what a move counts against the gain of an exchange

	// How the attempts have gone:
	failures int // since the last success
	batch    int // the number of changes that the next attempt makes at once

	// The current attempt:
	attempting bool
	nodes      indexset.Set // that take part
	excess     []float64    // a row for each node: its load less its capacity, which is below 0 where there is room
	weight     []float64    // a row for each node
	cost       []float64    // by node: its weighted overload
	overloaded indexset.Set // the nodes whose cost is above 0
	held       indexset.Set // the tasks that are back on their current nodes, and must stay there
	maxPrices  float64      // the most that moves and penalties may add to the objective
	work       int64        // about the number of exchanges tried so far
	deadline   int64        // the work at which the attempt is given up
	fewest     int          // the least number of overloaded nodes so far

	// Memory that calls reuse:
	cards []model.Card
	other []int
}

// New returns a search that improves a state.
func New(best *state.State, sequencer *waves.Sequencer, rng *rand.Rand) *Search {
	return &Search{model: best.Model, best: best, sequencer: sequencer, rng: rng, batch: 1}
}

// setUp makes the tables, which a short search may never need.
func (o *Search) setUp() {
	m := o.model
	o.resources = scarceResources(m)
	o.cardColumn = slices.Index(o.resources, m.CardResource())
	width := len(o.resources)

	o.trial = state.New(m)
	o.demand = make([]float64, len(m.Tasks)*width)
	o.zero = make([]float64, width)
	o.nodes = indexset.New(len(m.Nodes))
	o.excess = make([]float64, len(m.Nodes)*width)
	o.weight = make([]float64, len(m.Nodes)*width)
	o.cost = make([]float64, len(m.Nodes))
	o.overloaded = indexset.New(len(m.Nodes))
	o.held = indexset.New(len(m.Tasks))

	users := make([]float64, width)
	residents := 0
	for i := range m.Tasks {
		for _, n := range m.Tasks[i].Needs {
			if k, found := slices.BinarySearch(o.resources, n.Resource); found {
				o.row(o.demand, i)[k] = float64(n.Amount)
				users[k]++
			}
		}
		if !m.Tasks[i].IsNew() {
			residents++
		}
	}
	for k, r := range o.resources {
		o.scale = append(o.scale, users[k]/m.Demand[r])
	}
	if m.MaxMoves < residents || m.MaxMoveSize < math.MaxInt64 || m.MovePrice > 0 || m.MoveSizePrice > 0 {
		o.moveCost = scarceMoveCost
	}
}

// scarceResources returns the resources of which the tasks demand more than some node has.
func scarceResources(m *model.Model) (resources []int) {
	for r, demand := range m.Demand {
		lacks := func(n model.Node) bool { return float64(n.Free[r]) < demand }
		if demand > 0 && (r == m.CardResource() || slices.ContainsFunc(m.Nodes, lacks)) {
			resources = append(resources, r)
		}
	}
	return resources
}

// Applies reports whether the search's tables are of a reasonable size for a model.
func Applies(m *model.Model) bool {
	return len(scarceResources(m))*(len(m.Tasks)+len(m.Nodes)) <= mostTableEntries
}

// row returns one task's or one node's part of a table.
func (o *Search) row(table []float64, index int) []float64 {
	return table[index*len(o.resources):][:len(o.resources)]
}

// demandOf returns the demand of a task, which may be None.
func (o *Search) demandOf(i int) []float64 {
	if i == model.None {
		return o.zero
	}
	return o.row(o.demand, i)
}

func positive(x float64) float64 { return max(x, 0) }

// include lets a node take part in the attempt.
func (o *Search) include(j int) {
	if !o.nodes.Has(j) {
		o.nodes.Add(j)
		copy(o.row(o.weight, j), o.scale)
		o.update(j)
	}
}

// exclude is the reverse of include.
func (o *Search) exclude(j int) {
	o.nodes.Remove(j)
	o.overloaded.Remove(j)
}

// put moves a task to a node, whatever room that has, or to None.
func (o *Search) put(i, j int) {
	from := o.trial.Node[i]
	switch t := &o.model.Tasks[i]; j {
	case model.None:
		o.trial.Remove(i)
	case t.Current:
		o.trial.Return(i)
	default:
		o.trial.Put(i, j, state.ChooseCards(t, o.trial.CardsOf(j)))
	}
	o.update(from)
	o.update(j)
}

// update follows a change of the load or the weights of a node, which may be None.
func (o *Search) update(j int) {
	if j == model.None || !o.nodes.Has(j) {
		return
	}
	excess, weight := o.row(o.excess, j), o.row(o.weight, j)
	free, fixed := o.trial.Free(j), o.model.Nodes[j].Free
	o.cost[j] = 0
	for k, r := range o.resources {
		excess[k] = float64(min(fixed[r], 0) - free[r])
		if k == o.cardColumn { // a card is overloaded even if the others have room
			onCards := o.cardExcess(j, o.trial.CardsOf(j))
			excess[k] += onCards
			o.cost[j] += weight[k] * onCards
		} else {
			o.cost[j] += weight[k] * positive(excess[k])
		}
	}

	if o.cost[j] > 0 {
		o.overloaded.Add(j)
	} else {
		o.overloaded.Remove(j)
	}
}

// rise returns how much a node's cost would rise if one task left it and another came. Either may be None.
func (o *Search) rise(j, out, in int) float64 {
	leaving, coming, weight := o.demandOf(out), o.demandOf(in), o.row(o.weight, j)
	cost := 0.0
	for k, excess := range o.row(o.excess, j) {
		if k == o.cardColumn {
			cost += weight[k] * o.cardExcessAfter(j, out, in)
		} else {
			cost += weight[k] * positive(excess-leaving[k]+coming[k])
		}
	}
	return cost - o.cost[j]
}

// takes reports whether a task may be on a node, were there room.
func (o *Search) takes(i, j int) bool {
	t := &o.model.Tasks[i]
	if j == t.Current {
		return !o.model.Nodes[j].Drain
	}
	hasCards := t.Cards == 0 || state.ChooseCards(t, o.model.Nodes[j].Cards) != 0
	return !o.held.Has(i) && hasCards && o.model.Allows(i, j)
}
