package pattern

import (
	"cmp"
	"math"
	"slices"
)

const (
	// mostWork limits column generation, in arithmetic operations, to about a tenth of a second.
	mostWork = 150_000_000

	// tolerance is what counts as 0, where the dearest node costs 1.
	tolerance = 1e-7

	// costOfLeavingOut is the cost of a task that gets no pattern. It is above that of a node of its own.
	costOfLeavingOut = 4
)

// A master is the linear programme, under the revised simplex method. It has a row for each kind, whose tasks must be
// covered, and then one for each stock, whose nodes are limited.
type master struct {
	*problem
	unit float64 // the cost of the dearest node

	basis   []column
	inverse [][]float64 // of the basis
	values  []float64   // of the basis's columns
	prices  []float64   // by row

	pool []column // all the columns so far
	work int
}

// A column is a pattern, or else a slack.
type column struct {
	pattern *pattern
	cost    float64
	terms   []term
}

type term struct {
	row    int
	factor float64
}

// solve returns the patterns of a good solution, rounded so that they hold no more tasks than there are, or few more.
func (p *problem) solve(stop func() bool) []use {
	lp := newMaster(p)
	pricer := newKnapsack(p)
	for lp.work+pricer.work < mostWork && !stop() {
		lp.updatePrices()
		entering, found := lp.bestInPool()
		if !found {
			lp.addPatterns(pricer)
			entering, found = lp.bestInPool()
		}
		if found {
			lp.pivot(entering)
		} else if deeper := pricer.deepen(); !deeper {
			break
		}
	}
	return lp.round()
}

// newMaster begins with the solution that leaves every task out.
func newMaster(p *problem) *master {
	rows := len(p.kinds) + len(p.stocks)
	lp := &master{problem: p, unit: math.SmallestNonzeroFloat64, prices: make([]float64, rows)}
	for row := range rows {
		slack := column{terms: []term{{row, 1}}}
		var value int
		if row < len(p.kinds) {
			slack.cost = costOfLeavingOut
			value = p.kinds[row].demand
			lp.pool = append(lp.pool, column{terms: []term{{row, -1}}}) // a pattern may have places to spare
		} else {
			st := &p.stocks[row-len(p.kinds)]
			value = len(st.nodes)
			lp.unit = max(lp.unit, st.cost)
		}

		lp.pool = append(lp.pool, slack)
		lp.basis = append(lp.basis, slack)
		lp.values = append(lp.values, float64(value)+tolerance*float64(row+1)) // unequal, against cycling
		lp.inverse = append(lp.inverse, make([]float64, rows))
		lp.inverse[row][row] = 1
	}
	return lp
}

func (lp *master) updatePrices() {
	clear(lp.prices)
	for k, c := range lp.basis {
		if c.cost != 0 {
			addScaled(lp.prices, c.cost, lp.inverse[k])
		}
	}
	lp.work += len(lp.basis) * len(lp.basis)
}

func addScaled(sum []float64, factor float64, vector []float64) {
	for k, x := range vector {
		sum[k] += factor * x
	}
}

// bestInPool returns the column with the lowest reduced cost, if that is below 0.
func (lp *master) bestInPool() (best column, found bool) {
	least := -tolerance
	for _, c := range lp.pool {
		reduced := c.cost
		for _, t := range c.terms {
			reduced -= lp.prices[t.row] * t.factor
		}
		if reduced < least {
			best = c
			least = reduced
			found = true
		}
		lp.work += 2 * len(c.terms)
	}
	return best, found
}

// addPatterns adds to the pool the patterns that the pricer finds worth more than their nodes.
func (lp *master) addPatterns(pricer *knapsack) {
	for k := range lp.stocks {
		row, cost := len(lp.kinds)+k, lp.stocks[k].cost/lp.unit
		for _, entries := range pricer.search(&lp.stocks[k], lp.prices, cost-lp.prices[row]+tolerance) {
			c := column{pattern: &pattern{stock: k, entries: entries}, cost: cost, terms: []term{{row, 1}}}
			for _, e := range entries {
				c.terms = append(c.terms, term{e.kind, float64(e.count)})
			}
			lp.pool = append(lp.pool, c)
		}
	}
}

// pivot brings a column into the basis.
func (lp *master) pivot(entering column) {
	direction := make([]float64, len(lp.basis))
	leaving, step := 0, math.Inf(1)
	for k, row := range lp.inverse {
		for _, t := range entering.terms {
			direction[k] += row[t.row] * t.factor
		}
		if direction[k] > tolerance && lp.values[k]/direction[k] < step {
			leaving = k
			step = lp.values[k] / direction[k]
		}
	}
	if math.IsInf(step, 1) { // only rounding can make the programme look unbounded
		lp.work = mostWork
		return
	}

	pivotRow := lp.inverse[leaving]
	for k := range pivotRow {
		pivotRow[k] /= direction[leaving]
	}
	for k, factor := range direction {
		if k != leaving && factor != 0 {
			addScaled(lp.inverse[k], -factor, pivotRow)
			lp.values[k] = max(lp.values[k]-factor*step, 0)
		}
	}
	lp.values[leaving] = step
	lp.basis[leaving] = entering
	lp.work += len(lp.basis) * len(lp.basis)
}

// round uses each pattern of the basis as often as its value rounded down. It then uses patterns once more, the largest
// remainder first, where there are tasks left for all their places.
func (lp *master) round() (uses []use) {
	left := make([]int, len(lp.kinds))
	for k := range left {
		left[k] = lp.kinds[k].demand
	}
	take := func(p pattern, times int) {
		uses = append(uses, use{pattern: p, times: times})
		for _, e := range p.entries {
			left[e.kind] -= times * e.count
		}
	}

	var patterns []int
	for k, c := range lp.basis {
		if c.pattern != nil {
			patterns = append(patterns, k)
			take(*c.pattern, int(lp.values[k]))
		}
	}
	remainder := func(k int) float64 { return lp.values[k] - math.Floor(lp.values[k]) }
	slices.SortStableFunc(patterns, func(a, b int) int { return cmp.Compare(remainder(b), remainder(a)) })
	for _, k := range patterns {
		p := *lp.basis[k].pattern
		if !slices.ContainsFunc(p.entries, func(e entry) bool { return e.count > left[e.kind] }) {
			take(p, 1)
		}
	}
	return uses
}
