package search

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

// An overloadSearch empties one node, or places one more task, at the price of overloading other nodes. It then moves
// and swaps tasks until no node is overloaded. At a local minimum, the weight of what stays overloaded rises, as in the
// breakout method (Morris, 1993).
//
// It moves only plain tasks. An attempt works on its own copy of their placement, and changes the state only if it
// succeeds.
type overloadSearch struct {
	model *model.Model
	state *state.State
	rng   *rand.Rand

	fixed []bool // by task: whether it is not plain

	// The vectors and the rows of the tables have only the resources that plain tasks demand.
	resources []int
	demand    []float64 // a row for each task
	scale     []float64 // 1 over the mean demand, which is a weight's first value
	zero      []float64 // all 0

	patience int64 // the work after which an attempt is given up

	// The current attempt:
	nodes      []int     // the nodes that take part
	on         [][]int   // by node: its plain tasks
	excess     []float64 // a row for each node: its load less its capacity, which is below 0 where there is room
	weight     []float64 // a row for each node
	cost       []float64 // by node: its weighted overload
	overloaded []int     // the nodes whose cost is above 0
	work       int64     // about the number of exchanges tried
}

// plain reports whether a task is new and placeable, and has neither cards nor rules.
func plain(t *model.Task) bool {
	return t.IsNew() && !t.Unplaceable && t.Cards == 0 && len(t.Roles) == 0
}

func newOverloadSearch(s *state.State, rng *rand.Rand) *overloadSearch {
	m := s.Model
	resources, scale := plainResources(m)
	width := len(resources)
	o := &overloadSearch{
		model:     m,
		state:     s,
		rng:       rng,
		fixed:     make([]bool, len(m.Tasks)),
		resources: resources,
		demand:    make([]float64, len(m.Tasks)*width),
		scale:     scale,
		zero:      make([]float64, width),
		patience:  firstPatience,
		on:        make([][]int, len(m.Nodes)),
		excess:    make([]float64, len(m.Nodes)*width),
		weight:    make([]float64, len(m.Nodes)*width),
		cost:      make([]float64, len(m.Nodes)),
	}
	for i := range m.Tasks {
		o.fixed[i] = !plain(&m.Tasks[i])
		for _, n := range m.Tasks[i].Needs {
			if k := slices.Index(resources, n.Resource); k >= 0 {
				o.row(o.demand, i)[k] = float64(n.Amount)
			}
		}
	}
	return o
}

// plainResources returns the resources that plain tasks demand, each with 1 over its mean demand. It returns none if
// they are too many.
func plainResources(m *model.Model) (resources []int, scale []float64) {
	totals := make([]float64, m.Resources)
	tasks := 0
	for i := range m.Tasks {
		if !plain(&m.Tasks[i]) {
			continue
		}
		tasks++
		for _, n := range m.Tasks[i].Needs {
			totals[n.Resource] += float64(n.Amount)
		}
	}

	for r, total := range totals {
		if total > 0 {
			resources = append(resources, r)
			scale = append(scale, float64(tasks)/total)
		}
	}
	if len(resources) > mostResources {
		return nil, nil
	}
	return resources, scale
}

func (o *overloadSearch) isFixed(i int) bool { return o.fixed[i] }

// row returns one task's or one node's part of a table.
func (o *overloadSearch) row(table []float64, index int) []float64 {
	return table[index*len(o.resources):][:len(o.resources)]
}

// costWith returns what a node's weighted overload would be with some more load.
func (o *overloadSearch) costWith(j int, load []float64) (cost float64) {
	weight := o.row(o.weight, j)
	for k, excess := range o.row(o.excess, j) {
		cost += weight[k] * positive(excess+load[k])
	}
	return cost
}

// positive is max(x, 0) without a branch.
func positive(x float64) float64 { return (x + math.Abs(x)) / 2 }

// add puts a task on a node, within the attempt.
func (o *overloadSearch) add(i, j int) {
	o.on[j] = append(o.on[j], i)
	excess := o.row(o.excess, j)
	for k, amount := range o.row(o.demand, i) {
		excess[k] += amount
	}
	o.updateCost(j)
}

// remove is the reverse of add.
func (o *overloadSearch) remove(i, j int) {
	o.on[j] = deleteItem(o.on[j], i)
	excess := o.row(o.excess, j)
	for k, amount := range o.row(o.demand, i) {
		excess[k] -= amount
	}
	o.updateCost(j)
}

// updateCost follows a change of a node's load or weights, and keeps the list of overloaded nodes.
func (o *overloadSearch) updateCost(j int) {
	wasOverloaded := o.cost[j] > 0
	o.cost[j] = o.costWith(j, o.zero)
	isOverloaded := o.cost[j] > 0

	switch {
	case wasOverloaded && !isOverloaded:
		o.overloaded = deleteItem(o.overloaded, j)
	case !wasOverloaded && isOverloaded:
		o.overloaded = append(o.overloaded, j)
	}
}

// deleteItem deletes an item that a list has, and keeps the order of the rest.
func deleteItem(list []int, item int) []int {
	at := slices.Index(list, item)
	return slices.Delete(list, at, at+1)
}
