package schedule

import "slices"

// A market puts a price on each node's time and resources, so that if every task
// took the node that is cheapest for it, no node would be overloaded. These are the
// multipliers of a Lagrangian relaxation. Any prices prove a bound (bound.go), and
// good ones also tell the search which few pairs are worth trying (shortlist.go).
type market struct {
	*setup
	placed   []int   // the tasks that count
	deadline float64 // pairs that would finish later are ruled out

	// pressure is what a unit of makespan is worth, response time included: the
	// placed tasks wait for about half the makespan each.
	pressure float64
	prices

	horizon    float64   // a lower bound on the makespan that needs no prices
	knee       float64   // the best makespan if slots were no limit; at least horizon
	level      float64   // the makespan of the relaxation
	cheapest   []float64 // each task's lowest priced cost
	lowestCost []float64 // each task's lowest pair cost
	typical    float64   // the mean of cheapest over the placed tasks, above 0
	bound      float64   // the best proven so far
	waiting    float64   // the part of bound that is response time
	shortlist  shortlist
	listed     bool // whether shortlist is the one for a search
}

type prices struct {
	time     []float64 // of each node
	resource []float64 // laid out as a table of room
	tilts    []tilt    // of each node; nil if none is tilted
}

func (s *setup) newMarket(placed []int, deadline float64) *market {
	k := &market{setup: s, placed: placed, deadline: deadline}
	k.cheapest, k.lowestCost = make([]float64, len(s.Tasks)), make([]float64, len(s.Tasks))
	k.prices = prices{time: make([]float64, len(s.Nodes)), resource: make([]float64, len(s.room))}
	k.pressure = s.makespanWeight + s.Objective.Response*float64(len(placed))/2
	k.horizon = k.simpleHorizon()

	// One price for all, under which each task is cheapest where it is fastest.
	var work float64
	for _, i := range placed {
		work += s.fastest[i]
	}
	for j, slowness := range s.slowness {
		if slowness > 0 {
			k.time[j] = 1
		}
	}
	k.horizon = max(k.horizon, k.roundUp(k.levelOf(work)))
	k.horizon = k.countedHorizon()
	k.waiting = s.Objective.Response * k.simpleResponse()
	k.bound = s.makespanWeight*k.horizon + k.waiting

	// These are the right prices if nodes differ only in speed.
	for j, slowness := range k.slowness {
		if k.time[j] = 0; slowness > 0 && k.slots[j].ready(0) <= deadline {
			k.time[j] = 1 / slowness
		}
	}
	k.level, k.knee, k.typical = k.horizon, k.horizon, 1
	k.rescale(k.pressure)
	return k
}

// negligibleGap is the gap at which a plan counts as optimal.
const negligibleGap = 1e-6

func (k *market) closes(objective float64) bool { return objective <= k.bound*(1+negligibleGap) }

// rescale makes the prices of all slots that are free by the level sum to total.
func (k *market) rescale(total float64) {
	if _, rate := k.supplyAt(k.level); rate > 0 {
		for j := range k.time {
			k.time[j] *= total / rate
		}
	}
}

// supplyAt returns the price of all the time that nodes have before a makespan, and
// the rate at which that grows.
func (k *market) supplyAt(makespan float64) (value, rate float64) {
	for j, price := range k.time {
		work, slots := k.slots[j].supply(makespan)
		value, rate = value+price*work, rate+price*float64(slots)
	}
	return value, rate
}

// levelOf returns the least makespan before which nodes have time of the given
// value. The supply is convex and piecewise linear, so Newton's method gets there
// from above in a few steps.
func (k *market) levelOf(value float64) float64 {
	if value <= 0 || !slices.ContainsFunc(k.time, func(price float64) bool { return price > 0 }) {
		return 0
	}
	level := 0.0
	for j := range k.slots {
		level = max(level, k.slots[j].ready(k.slots[j].count-1))
	}
	for before := infinity; ; {
		have, rate := k.supplyAt(level)
		if rate == 0 {
			return level
		}
		if level += (value - have) / rate; rate >= before {
			return level
		}
		before = rate
	}
}

// priced returns what task i pays on node j, given its time and its cost there.
func (k *market) priced(i, j int, time, cost float64) float64 {
	return cost + k.time[j]*k.tilted(j, time) + k.rent(i, j)
}

// rent returns what task i pays for the resources that it holds on node j.
func (k *market) rent(i, j int) float64 {
	rent := 0.0
	for _, n := range k.needs[i] {
		rent += k.resource[j*k.resources+n.resource] * float64(n.amount)
	}
	return rent
}
