package pricing

import (
	"math"

	"github.com/metasched/metasched/schedule/internal/clock"
)

// A balancer moves a relaxation's prices toward those at which demand meets supply, on
// the pairs that are listed.
type balancer struct {
	relaxation *relaxation
	share      float64 // of the value of time that time prices sum to; see step
	leverage   float64 // of the mean task
	cautious   bool    // whether time prices have overshot, so that their trust regions must not grow

	// For each constraint: every node's time, then every entry of the room.
	demand, fixed []float64 // fixed is that of tasks with one pair
	slope         []float64 // how fast demand falls as the price rises
	velocity      []float64
	regions       []trustRegion

	tasks, fixedTasks []float64 // how many each node is asked to take
	costs, fixedCosts float64   // the pair costs that tasks incur, above their lowest

	amount  []float64 // the mean need for each resource, of tasks that have one
	torn    []int     // the places in the list that have several pairs
	weights []float64 // scratch
}

func newBalancer(r *relaxation) *balancer {
	m := r.model
	perNode := func() []float64 { return make([]float64, m.Nodes) }
	perConstraint := func() []float64 { return make([]float64, m.Nodes+len(r.prices.resource)) }
	b := &balancer{
		relaxation: r, share: 1,
		demand: perConstraint(), fixed: perConstraint(), slope: perConstraint(), velocity: perConstraint(),
		regions: make([]trustRegion, m.Nodes+len(r.prices.resource)), tasks: perNode(), fixedTasks: perNode(), weights: perNode(),
		amount: make([]float64, m.Resources.Count),
	}
	counts := make([]float64, m.Resources.Count)
	for _, needs := range m.Resources.Needs {
		for _, n := range needs {
			counts[n.Resource]++
			b.amount[n.Resource] += (float64(n.Amount) - b.amount[n.Resource]) / counts[n.Resource]
		}
	}
	return b
}

// balance runs the rounds of one epoch, and returns how far the prices drifted: the
// mean change of their logarithms, weighted by what they bring in.
func (b *balancer) balance(c clock.Clock, smoothing float64) (drift float64) {
	b.begin(smoothing)
	for range roundsPerEpoch {
		if !b.spread(c, smoothing) || b.step(smoothing) < balanced*smoothing {
			break
		}
	}
	r, m := b.relaxation, b.relaxation.model
	for j, region := range b.regions[:m.Nodes] {
		supply, _ := m.Slots[j].Supply(r.makespan)
		drift += region.anchor * supply * min(region.onward(), smoothing*b.leverage)
	}
	for at, region := range b.regions[m.Nodes:] {
		drift += region.onward() * float64(max(m.Resources.Room.Left[at], 0))
	}
	return drift / (r.typical * float64(len(r.placed)))
}

// surplus returns the share of the tasks for which the nodes that they ask for have no time. Unlike
// drift, it counts cheap nodes in full: they add little to a bound, but a search has to fill them too.
func (b *balancer) surplus() float64 {
	r, tasks := b.relaxation, 0.0
	for j, asked := range b.tasks {
		if supply, _ := r.model.Slots[j].Supply(r.makespan); b.demand[j] > supply {
			tasks += asked * (1 - supply/b.demand[j])
		}
	}
	return tasks / float64(len(r.placed))
}

// leverage takes what a task pays for time. Where most of what it pays is pair costs, a time price
// has to move so many times as far to have the same effect.
func (r *relaxation) leverage(forTime float64) float64 {
	if !r.model.HasCosts {
		return 1
	}
	return min(max(r.typical/forTime, 1), mostLeverage)
}

func (b *balancer) begin(smoothing float64) {
	r, m := b.relaxation, b.relaxation.model
	value, _ := r.prices.ofSupply(m.Slots, r.makespan)
	b.leverage = r.leverage(value / float64(len(r.placed)))
	for j, price := range r.prices.time {
		leverage := b.leverage
		if b.tasks[j] > 0 {
			leverage = r.leverage(price * b.demand[j] / b.tasks[j])
		}
		usual, most := math.Log1p(timeRadius*smoothing*leverage), mostRadius
		if b.cautious {
			most = usual
		}
		b.regions[j].begin(price, usual, most)
	}
	for at, price := range r.prices.resource {
		unit := r.typical / b.amount[at%m.Resources.Count]
		b.regions[m.Nodes+at].begin(price, resourceRadius*smoothing*unit, mostRadius*unit)
	}
	clear(b.velocity)
	clear(b.fixed)
	clear(b.fixedTasks)
	b.torn, b.fixedCosts = b.torn[:0], 0
	for at, i := range r.pairs.tasks {
		list := r.pairs.Of(at)
		if b.fixedCosts -= r.lowestCost[i]; len(list) != 1 {
			b.torn = append(b.torn, at)
			continue
		}
		j := list[0].Node
		b.fixed[j] += list[0].Time
		b.fixedTasks[j]++
		b.fixedCosts += list[0].Cost
		for _, n := range m.Needs(i) {
			b.fixed[m.Nodes+j*m.Resources.Count+n.Resource] += float64(n.Amount)
		}
	}
}

// spread works out the demand at the current prices. A task divides itself among
// its pairs in proportion to (1 − excess/width)², where excess is what one
// costs above the cheapest. It returns false if the clock expires first.
func (b *balancer) spread(c clock.Clock, smoothing float64) bool {
	copy(b.demand, b.fixed)
	copy(b.tasks, b.fixedTasks)
	clear(b.slope)
	r, m := b.relaxation, b.relaxation.model
	prices, demand, slope, tasks := r.prices.time, b.demand, b.slope, b.tasks
	costs := b.fixedCosts
	for step, at := range b.torn {
		if c.ExpiredAt(step, epochPairs) {
			return false
		}
		list, needs := r.pairs.Of(at), m.Needs(r.pairs.tasks[at])
		weights := b.weights[:len(list)]
		for v := range list {
			weights[v] = list[v].Cost + prices[list[v].Node]*list[v].Time
		}
		for v := 0; len(needs) > 0 && v < len(list); v++ {
			weights[v] += r.prices.OfNeeds(list[v].Node, needs)
		}
		lowest := least(weights)
		perWidth, total := 1/(smoothing*(lowest+r.typical/100)), 0.0
		for v, pays := range weights {
			near := 1 - (pays-lowest)*perWidth
			near += math.Abs(near)
			weights[v] = near * near
			total += near * near
		}
		perTotal := 1 / total
		for v := range list {
			pair, part := &list[v], weights[v]*perTotal
			give := 4 * perWidth * part * (1 - part) // −d part/d cost, near enough
			demand[pair.Node] += part * pair.Time
			tasks[pair.Node] += part
			costs += part * pair.Cost
			slope[pair.Node] += give * pair.Time * pair.Time
			for _, n := range needs {
				constraint, amount := m.Nodes+pair.Node*m.Resources.Count+n.Resource, float64(n.Amount)
				demand[constraint] += part * amount
				slope[constraint] += give * amount * amount
			}
		}
	}
	scale := float64(len(r.placed)) / float64(len(r.pairs.tasks))
	for constraint := range demand {
		demand[constraint], slope[constraint] = scale*demand[constraint], scale*slope[constraint]
	}
	for j := range tasks {
		tasks[j] *= scale
	}
	b.costs = scale * costs
	return true
}

// step moves each price by a damped Newton step, with momentum, toward where its
// demand meets its supply. It returns the largest imbalance, as a share.
func (b *balancer) step(smoothing float64) (imbalance float64) {
	r, m, prices := b.relaxation, b.relaxation.model, &b.relaxation.prices
	value := 0.0
	for j, price := range prices.time {
		value += price * b.demand[j]
	}
	r.makespan = prices.makespanFor(m.Slots, value)

	for j, price := range prices.time {
		if price > 0 {
			supply, _ := m.Slots[j].Supply(r.makespan)
			imbalance = max(imbalance, math.Abs(b.demand[j]-supply)/max(supply, 1))
			region := &b.regions[j]
			prices.time[j] = region.anchor * math.Exp(region.move(b.newton(j, supply, price), -infinity))
		}
	}
	for at, price := range prices.resource {
		supply, constraint := float64(max(m.Resources.Room.Left[at], 0)), m.Nodes+at
		if excess := b.demand[constraint] - supply; excess > 0 || price > 0 {
			imbalance = max(imbalance, math.Abs(excess)/max(supply, 1))
			region := &b.regions[constraint]
			prices.resource[at] = region.anchor + region.move(b.newton(constraint, supply, 1), -region.anchor)
		}
	}

	// Where single tasks fix the makespan, time before it is worth less than the
	// objective says, and tasks should rather go where their own costs are low.
	if m.HasCosts && m.Response == 0 && r.makespan > 0 {
		b.share = min(b.share*math.Pow(min(max(r.makespan/r.unqueued, 0.25), 4), min(smoothing*b.leverage, firstSmoothing)), 1)
		imbalance = max(imbalance, b.share*(1-r.makespan/r.unqueued))
	}
	prices.rescale(m.Slots, r.makespan, b.share*r.timeValue)
	return imbalance
}

// newton returns the step of one constraint's price, in units of scale.
func (b *balancer) newton(constraint int, supply, scale float64) float64 {
	if excess := b.demand[constraint] - supply; excess != 0 {
		step, most := damping*excess/(b.slope[constraint]*scale), b.regions[constraint].radius/3
		b.velocity[constraint] = min(max(momentum*b.velocity[constraint]+step, -most), most)
	}
	return b.velocity[constraint]
}
