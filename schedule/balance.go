package schedule

import "math"

// A balancer moves a market's prices toward those at which demand meets supply, on
// the current shortlist.
type balancer struct {
	*market
	share float64 // of the pressure that time prices sum to; see step

	// For each node's time, then for each entry of the table of room:
	demand, fixed []float64 // fixed is that of tasks with one candidate
	slope         []float64 // how fast demand falls as the price rises
	velocity      []float64

	// A shortlist says nothing about prices far from those it was made at, so each
	// time price stays within a factor e^radius of its anchor for an epoch.
	anchor, shift, radius []float64

	amount  []float64 // the mean demand for each resource, of tasks that have one
	torn    []int     // the tasks with several candidates
	weights []float64 // scratch
}

func newBalancer(k *market) *balancer {
	nodes, goods := len(k.time), len(k.time)+len(k.resource)
	b := &balancer{
		market: k, share: 1,
		demand: make([]float64, goods), fixed: make([]float64, goods),
		slope: make([]float64, goods), velocity: make([]float64, goods),
		anchor: make([]float64, nodes), shift: make([]float64, nodes), radius: make([]float64, nodes),
		amount: make([]float64, k.resources),
	}
	counts := make([]float64, k.resources)
	for _, needs := range k.needs {
		for _, n := range needs {
			counts[n.resource]++
			b.amount[n.resource] += (float64(n.amount) - b.amount[n.resource]) / counts[n.resource]
		}
	}
	return b
}

// balance runs the rounds of one epoch. It reports whether there is nothing to gain
// from another: the loads are level and the blur costs nothing, or time is up.
func (b *balancer) balance(c clock, blur float64, rounds int) (settled bool) {
	b.begin(blur)
	for range rounds {
		if c.expired() {
			return true
		}
		waste := b.spread(blur)
		if imbalance := b.step(blur); imbalance < negligibleGap {
			return waste < negligibleGap
		}
	}
	return false
}

func (b *balancer) begin(blur float64) {
	for j, shift := range b.shift {
		// A price that was held back gets more room, so that it can fall to
		// nothing on a node that no task wants.
		if held := shift != 0 && math.Abs(shift) == b.radius[j]; held {
			b.radius[j] = min(1.5*b.radius[j], 3)
		} else {
			b.radius[j] = max(b.radius[j]/3, math.Log1p(blur))
		}
	}
	copy(b.anchor, b.time)
	clear(b.shift)
	clear(b.velocity)
	clear(b.fixed)
	b.torn = b.torn[:0]
	b.weights = make([]float64, b.shortlist.stride)
	for i, counts := range b.placed {
		switch list := b.shortlist.of(i); {
		case !counts:
		case len(list) == 1:
			b.add(b.fixed, i, list[0], 1)
		default:
			b.torn = append(b.torn, i)
		}
	}
}

// add adds a part of task i, as the given candidate, to a table of demand.
func (b *balancer) add(demand []float64, i int, c candidate, part float64) {
	demand[c.node] += part * c.time
	for _, n := range b.needs[i] {
		demand[len(b.time)+c.node*b.resources+n.resource] += part * float64(n.amount)
	}
}

// spread works out the demand at the current prices. A task divides itself among
// its candidates in proportion to (1 − excess/width)², where excess is what one
// costs above the cheapest. It returns the excess that tasks pay, as a share.
func (b *balancer) spread(blur float64) (waste float64) {
	copy(b.demand, b.fixed)
	clear(b.slope)
	for _, i := range b.torn {
		list, lowest := b.shortlist.of(i), infinity
		weights := b.weights[:len(list)]
		for v, c := range list {
			if weights[v] = b.priced(i, c.node, c.time, c.cost); weights[v] < lowest {
				lowest = weights[v]
			}
		}
		perWidth, total, excess := 1/(blur*(lowest+b.typical/100)), 0.0, 0.0
		for v, priced := range weights {
			near := 1 - (priced-lowest)*perWidth
			near += math.Abs(near)
			weights[v] = near * near
			total, excess = total+weights[v], excess+weights[v]*(priced-lowest)
		}
		waste += excess / total
		perTotal := 1 / total
		for v, c := range list {
			part := weights[v] * perTotal
			give := 4 * part * (1 - part) * perWidth // −d part/d cost, near enough
			b.demand[c.node] += part * c.time
			b.slope[c.node] += give * c.time * c.time
			for _, n := range b.needs[i] {
				at, amount := len(b.time)+c.node*b.resources+n.resource, float64(n.amount)
				b.demand[at] += part * amount
				b.slope[at] += give * amount * amount
			}
		}
	}
	return waste / (b.typical * float64(len(b.placed)))
}

// step moves each price by a damped Newton step, with momentum, toward where its
// demand meets its supply. It returns the largest imbalance, as a share.
func (b *balancer) step(blur float64) (imbalance float64) {
	value := 0.0
	for j, price := range b.time {
		value += price * b.demand[j]
	}
	b.level = b.levelOf(value)
	move := func(at int, supply, scale, most float64) float64 {
		excess := b.demand[at] - supply
		if excess != 0 {
			newton := damping * excess / (b.slope[at] * scale)
			b.velocity[at] = min(max(momentum*b.velocity[at]+newton, -most), most)
		}
		return b.velocity[at]
	}

	for j, price := range b.time {
		if price > 0 {
			supply, _ := b.slots[j].supply(b.level)
			imbalance = max(imbalance, math.Abs(b.demand[j]-supply)/max(supply, 1))
			b.shift[j] = min(max(b.shift[j]+move(j, supply, price, b.radius[j]/3), -b.radius[j]), b.radius[j])
			b.time[j] = b.anchor[j] * math.Exp(b.shift[j])
		}
	}
	for at, price := range b.resource {
		supply, good := float64(max(b.room[at], 0)), len(b.time)+at
		if excess := b.demand[good] - supply; excess > 0 || price > 0 {
			imbalance = max(imbalance, math.Abs(excess)/max(supply, 1))
			b.resource[at] = max(price+move(good, supply, 1, blur*b.typical/b.amount[at%b.resources]), 0)
		}
	}

	// Where one long task fixes the makespan, time before it is worth less than the
	// objective says, and tasks should rather go where their own costs are low.
	if b.hasPairCosts() && b.Objective.Response == 0 && b.level > 0 {
		b.share = min(b.share*math.Pow(min(max(b.level/b.horizon, 0.25), 4), blur), 1)
		imbalance = max(imbalance, b.share*(1-b.level/b.horizon))
	}
	b.rescale(b.share * b.pressure)
	return imbalance
}
