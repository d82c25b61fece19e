package bound

import (
	"math"
	"slices"
)

// This file has a Lagrangian relaxation of a resource's capacity. Each moment of the resource gets a price, which falls
// with time. Each task then finishes when it likes, and pays for the moments just before, which are the cheapest that
// it could have used. What the tasks pay and lose, less the value of all the moments, is a bound.

const (
	// floatError is the share of a sum that may be due to rounding.
	floatError = 1e-14

	maxPriceWork = 600_000 // tasks times intervals times steps, for all resources together
	minIntervals = 10

	// The subgradient method's steps begin and end at these shares of the sum of the weights.
	firstPriceStep, lastPriceStep = 0.1, 0.0002
)

// timePrices has one price for each interval of a grid, and 0 after it.
type timePrices struct {
	origin, interval float64
	drops            []float64 // by how much the price falls at the end of each interval
	prices           []float64
	values           []float64 // of all the time before each interval, and then of the whole grid
}

// priceTime returns the best bound that it finds with so much work for each claim.
func priceTime(claims []claim, response float64, work int) (best float64) {
	intervals := max(min(int(math.Sqrt(float64(work))), 2*len(claims)), minIntervals)
	steps := min(work/intervals, 3*intervals)
	origin, lastHead := math.Inf(1), 0.0
	var totalWork, totalWeight float64
	for _, c := range claims {
		origin = min(origin, c.head)
		lastHead = max(lastHead, c.head)
		totalWork += c.work
		totalWeight += c.weight + response
	}
	p := timePrices{
		origin:   origin,
		interval: (lastHead - origin + totalWork) / float64(intervals),
		drops:    slices.Repeat([]float64{totalWeight / float64(2*intervals)}, intervals),
		prices:   make([]float64, intervals),
		values:   make([]float64, intervals+1),
	}

	demand := make([]float64, intervals)
	for step := range steps {
		best = max(best, p.bound(claims, response, demand))
		share := firstPriceStep * math.Pow(lastPriceStep/firstPriceStep, float64(step)/float64(steps))
		p.follow(demand, share*totalWeight)
	}
	return best
}

// bound returns what the prices prove, and writes the work that the tasks then ask of each interval.
func (p *timePrices) bound(claims []claim, response float64, demand []float64) float64 {
	price := 0.0
	for k, drop := range slices.Backward(p.drops) {
		price += drop
		p.prices[k] = price
	}
	for k, price := range p.prices {
		p.values[k+1] = p.values[k] + price*p.interval
	}

	clear(demand)
	paid := 0.0
	for _, c := range claims {
		finish, cost := p.cheapest(c, response)
		paid += cost
		from, to := p.gridPosition(finish-c.work), p.gridPosition(finish)
		for k := int(from); float64(k) < to; k++ {
			demand[k] += min(to, float64(k+1)) - max(from, float64(k))
		}
	}
	supply := p.values[len(p.prices)]
	return paid - supply - 10*relativeError*(paid+supply+p.prices[0]*p.origin)
}

// cheapest returns a claim's best finish, and its cost with the price of its time. That is linear between the
// finishes that are tried, or bends down.
func (p *timePrices) cheapest(c claim, response float64) (finish, cost float64) {
	earliest := max(c.finish, p.origin+c.work)
	delayCost := func(finish float64) float64 { return response*(finish-c.finish) + c.weight*max(finish-c.due, 0) }
	cost = math.Inf(1)
	try := func(at, valueAtStart float64) {
		if sum := delayCost(at) + p.valueBefore(at) - valueAtStart; sum < cost {
			finish = at
			cost = sum
		}
	}
	for _, at := range []float64{earliest, max(earliest, c.due)} {
		try(at, p.valueBefore(at-c.work))
	}
	for k, value := range p.values {
		at := p.origin + float64(k)*p.interval + c.work
		if at > earliest && delayCost(at) >= cost {
			break
		}
		if at > earliest {
			try(at, value)
		}
	}
	return finish, cost
}

// gridPosition returns a time in intervals from the origin, within the grid.
func (p *timePrices) gridPosition(time float64) float64 {
	position := (time - p.origin) / p.interval
	switch end := float64(len(p.prices)); {
	case position < 0:
		return 0
	case position > end:
		return end
	}
	return position
}

func (p *timePrices) valueBefore(time float64) float64 {
	position := p.gridPosition(time)
	k := min(int(position), len(p.prices)-1)
	return p.values[k] + (position-float64(k))*p.interval*p.prices[k]
}

// follow takes a step of some length. It raises the price of all the time up to a moment by which more work is asked
// for than fits, and lowers it where less is. It overwrites the demand.
func (p *timePrices) follow(demand []float64, length float64) {
	excess, squares := 0.0, 0.0
	for k := range demand {
		excess += demand[k] - 1
		demand[k] = excess
		if excess > 0 || p.drops[k] > 0 {
			squares += excess * excess
		}
	}
	for k, excess := range demand {
		if squares > 0 {
			p.drops[k] = max(p.drops[k]+length*excess/math.Sqrt(squares), 0)
		}
	}
}
