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
	change        []float64 // in the last epoch

	heads, fixedHeads []float64 // how many tasks each node is asked to take

	// A shortlist says nothing about prices far from those it was made at, so each
	// time price stays within a factor e^radius of its anchor for an epoch.
	anchor, shift, radius []float64
	held                  []float64 // the last epoch's shift, if the radius stopped it
	rents                 []float64 // the resource prices at the start of the epoch

	amount  []float64 // the mean demand for each resource, of tasks that have one
	torn    []int     // the places in the shortlist that have several candidates
	weights []float64 // scratch
}

func newBalancer(k *market) *balancer {
	nodes, goods := len(k.time), len(k.time)+len(k.resource)
	b := &balancer{
		market: k, share: 1,
		demand: make([]float64, goods), fixed: make([]float64, goods),
		slope: make([]float64, goods), velocity: make([]float64, goods), change: make([]float64, goods),
		anchor: make([]float64, nodes), shift: make([]float64, nodes), radius: make([]float64, nodes), held: make([]float64, nodes),
		heads: make([]float64, nodes), fixedHeads: make([]float64, nodes),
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

// balance runs the rounds of one epoch, and returns how far the prices drifted: the
// mean change of their logarithms, weighted by what they bring in.
func (b *balancer) balance(c clock, blur float64) (drift float64) {
	b.begin(blur)
	for range roundsPerEpoch {
		if !b.spread(c, blur) || b.step(blur) < balanced*blur {
			break
		}
	}
	for j, shift := range b.shift {
		supply, _ := b.slots[j].supply(b.level)
		drift += b.anchor[j] * supply * min(b.onward(j, shift), blur)
	}
	for at, price := range b.resource {
		drift += b.onward(len(b.time)+at, price-b.rents[at]) * float64(max(b.room[at], 0))
	}
	return drift / (b.typical * float64(len(b.placed)))
}

// onward notes an epoch's change of a price, and returns how much of it is progress. A
// price that swings back is not on its way anywhere, and needs a smaller radius.
func (b *balancer) onward(good int, change float64) float64 {
	last := b.change[good]
	if b.change[good] = change; change*last < 0 {
		return 0
	}
	return math.Abs(change)
}

func (b *balancer) begin(blur float64) {
	for j, shift := range b.shift {
		// A price that was held back twice in the same direction gets more room, so
		// that it can fall to nothing on a node that too few tasks can use.
		held := 0.0
		if math.Abs(shift) == b.radius[j] {
			held = shift
		}
		if held*b.held[j] > 0 {
			b.radius[j] = min(2*b.radius[j], 3)
		} else {
			b.radius[j] = math.Log1p(radiusPerBlur * blur)
		}
		b.held[j] = held
	}
	b.rents = append(b.rents[:0], b.resource...)
	copy(b.anchor, b.time)
	clear(b.shift)
	clear(b.velocity)
	clear(b.fixed)
	clear(b.fixedHeads)
	b.torn = b.torn[:0]
	b.weights = make([]float64, b.shortlist.stride)
	for at, i := range b.shortlist.tasks {
		list := b.shortlist.of(at)
		if len(list) != 1 {
			b.torn = append(b.torn, at)
			continue
		}
		b.fixed[list[0].node] += list[0].time
		b.fixedHeads[list[0].node]++
		for _, n := range b.needs[i] {
			b.fixed[len(b.time)+list[0].node*b.resources+n.resource] += float64(n.amount)
		}
	}
}

// spread works out the demand at the current prices. A task divides itself among
// its candidates in proportion to (1 − excess/width)², where excess is what one
// costs above the cheapest. It returns false if the clock expires first.
func (b *balancer) spread(c clock, blur float64) bool {
	copy(b.demand, b.fixed)
	copy(b.heads, b.fixedHeads)
	clear(b.slope)
	prices, demand, slope, heads := b.time, b.demand, b.slope, b.heads
	for step, at := range b.torn {
		if c.every(step, b.shortlist.stride) {
			return false
		}
		i, list := b.shortlist.tasks[at], b.shortlist.of(at)
		needs := b.needs[i]
		weights := b.weights[:len(list)]
		for v := range list {
			weights[v] = list[v].cost + prices[list[v].node]*list[v].time
		}
		for v := 0; len(needs) > 0 && v < len(list); v++ {
			weights[v] += b.rent(i, list[v].node)
		}
		lowest := least(weights)
		perWidth, total := 1/(blur*(lowest+b.typical/100)), 0.0
		for v, priced := range weights {
			near := 1 - (priced-lowest)*perWidth
			near += math.Abs(near)
			weights[v] = near * near
			total += near * near
		}
		perTotal := 1 / total
		for v := range list {
			c, part := &list[v], weights[v]*perTotal
			give := 4 * perWidth * part * (1 - part) // −d part/d cost, near enough
			demand[c.node] += part * c.time
			heads[c.node] += part
			slope[c.node] += give * c.time * c.time
			for _, n := range needs {
				good, amount := len(prices)+c.node*b.resources+n.resource, float64(n.amount)
				demand[good] += part * amount
				slope[good] += give * amount * amount
			}
		}
	}
	scale := float64(len(b.placed)) / float64(len(b.shortlist.tasks))
	for good := range demand {
		demand[good], slope[good] = scale*demand[good], scale*slope[good]
	}
	for j := range heads {
		heads[j] *= scale
	}
	return true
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
			radius := rentRadius * blur * b.typical / b.amount[at%b.resources]
			b.resource[at] = min(max(price+move(good, supply, 1, radius/3), b.rents[at]-radius, 0), b.rents[at]+radius)
		}
	}

	// Where single tasks fix the makespan, time before it is worth less than the
	// objective says, and tasks should rather go where their own costs are low.
	if b.hasPairCosts() && b.Objective.Response == 0 && b.level > 0 {
		b.share = min(b.share*math.Pow(min(max(b.level/b.knee, 0.25), 4), blur), 1)
		imbalance = max(imbalance, b.share*(1-b.level/b.knee))
	}
	b.rescale(b.share * b.pressure)
	return imbalance
}
