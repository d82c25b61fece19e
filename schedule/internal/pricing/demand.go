package pricing

import (
	"math"

	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/model"
)

// demand is what the listed tasks ask of the nodes at the relaxation's prices, scaled up to all placed tasks.
// The constraints are numbered: first every node's time, and then every entry of the model's room.
type demand struct {
	relaxation *relaxation

	load            // of all tasks
	slope []float64 // for each constraint: how fast its amount falls as its price rises

	fixed    load  // of the tasks that have one pair, which no price moves
	flexible []int // the other tasks, as indices into the list of pairs

	weights []float64 // scratch
}

// A load is what some tasks ask for.
type load struct {
	amount     []float64 // by constraint
	tasks      []float64 // how many ask for each node
	extraCosts float64   // the pair costs that they incur above their lowest
}

func newDemand(r *relaxation) demand {
	m := r.model
	newLoad := func() load {
		return load{amount: make([]float64, constraints(m)), tasks: make([]float64, m.Nodes)}
	}
	return demand{
		relaxation: r,
		load:       newLoad(),
		slope:      make([]float64, constraints(m)),
		fixed:      newLoad(),
		weights:    make([]float64, m.Nodes),
	}
}

// constraints returns how many constraints have a price.
func constraints(m *model.Model) int { return m.Nodes + len(m.Resources.Room.Left) }

// resourceConstraint returns the number of the constraint on one resource of node j.
func resourceConstraint(m *model.Model, j, resource int) int {
	return m.Nodes + j*m.Resources.Count + resource
}

// reset takes in a new list of pairs, and sums up the tasks that have no choice.
func (d *demand) reset() {
	r := d.relaxation
	m := r.model
	clear(d.fixed.amount)
	clear(d.fixed.tasks)
	d.fixed.extraCosts = 0
	d.flexible = d.flexible[:0]

	for at, i := range r.pairs.tasks {
		d.fixed.extraCosts -= r.lowestCost[i]
		list := r.pairs.Of(at)
		if len(list) != 1 {
			d.flexible = append(d.flexible, at)
			continue
		}
		pair := list[0]
		d.fixed.amount[pair.Node] += pair.Time
		d.fixed.tasks[pair.Node]++
		d.fixed.extraCosts += pair.Cost
		for _, n := range m.Needs(i) {
			d.fixed.amount[resourceConstraint(m, pair.Node, n.Resource)] += float64(n.Amount)
		}
	}
}

// update works out the demand at the current prices. It returns false if the clock expires first.
func (d *demand) update(c clock.Clock, smoothing float64) bool {
	r := d.relaxation
	copy(d.amount, d.fixed.amount)
	copy(d.tasks, d.fixed.tasks)
	clear(d.slope)
	extraCosts := d.fixed.extraCosts

	for step, at := range d.flexible {
		if c.ExpiredAt(step, epochPairs) {
			return false
		}
		extraCosts = d.addTask(r.pairs.Of(at), r.model.Needs(r.pairs.tasks[at]), smoothing, extraCosts)
	}

	scale := float64(len(r.placed)) / float64(len(r.pairs.tasks))
	for constraint := range d.amount {
		d.amount[constraint] *= scale
		d.slope[constraint] *= scale
	}
	for j := range d.tasks {
		d.tasks[j] *= scale
	}
	d.extraCosts = scale * extraCosts
	return true
}

// addTask divides a task among its pairs, and returns costs with the task's own added. A pair's part is in
// proportion to (1 − excess/width)², where excess is what the pair costs above the cheapest.
func (d *demand) addTask(list []Pair, needs []model.Need, smoothing, costs float64) float64 {
	r := d.relaxation
	weights := d.weights[:len(list)]

	// Each weight first holds what the task pays for the pair.
	timePrices := r.prices.time
	for v := range list {
		weights[v] = list[v].Cost + timePrices[list[v].Node]*list[v].Time
	}
	if len(needs) > 0 {
		for v := range list {
			weights[v] += r.prices.OfNeeds(list[v].Node, needs)
		}
	}

	cheapest := minOf(weights)
	perWidth := 1 / (smoothing * (cheapest + r.typical/minWidthDivisor))
	total := 0.0
	for v, pays := range weights {
		nearness := 1 - (pays-cheapest)*perWidth
		nearness += math.Abs(nearness) // 2·max(nearness, 0), without a branch
		weights[v] = nearness * nearness
		total += nearness * nearness
	}

	amount, slope, tasks := d.amount, d.slope, d.tasks
	perTotal := 1 / total
	for v := range list {
		pair := &list[v]
		part := weights[v] * perTotal
		sensitivity := 4 * perWidth * part * (1 - part) // −d part/d cost, near enough
		amount[pair.Node] += part * pair.Time
		tasks[pair.Node] += part
		costs += part * pair.Cost
		slope[pair.Node] += sensitivity * pair.Time * pair.Time
		for _, n := range needs {
			constraint := resourceConstraint(r.model, pair.Node, n.Resource)
			need := float64(n.Amount)
			amount[constraint] += part * need
			slope[constraint] += sensitivity * need * need
		}
	}
	return costs
}
