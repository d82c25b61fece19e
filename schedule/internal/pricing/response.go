package pricing

import (
	"cmp"
	"slices"

	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/model"
)

// minResponse returns a bound on the sum of the tasks' finish times that allows for queues. It takes the
// nodes' time prices, and returns 0 if the clock expires first.
//
// A task that is k-th from last in its slot adds k times its own time to the sum.
// On node j its time is at least size/price[j], where size is its lowest priced time.
// So the sum is least if the largest sizes get the smallest factors k/price[j].
func minResponse(m *model.Model, c clock.Clock, tasks []int, prices []float64) float64 {
	sizes := make([]float64, len(tasks))
	done := m.EachRow(c, tasks, func(int) model.RowVisitor {
		return func(at int, row *model.Row) { sizes[at] = lowestPricedTime(row.Times, prices) }
	})
	if !done {
		return 0
	}
	slices.SortFunc(sizes, func(a, b float64) int { return cmp.Compare(b, a) })

	ready := infinity
	for j, price := range prices {
		if price > 0 {
			ready = min(ready, m.Slots[j].Ready(0))
		}
	}

	sum := 0.0
	for _, p := range lastPositions(m.Slots, prices, len(tasks)) {
		count := min(p.slots, len(sizes))
		for _, size := range sizes[:count] {
			sum += ready + size*p.factor
		}
		sizes = sizes[count:]
	}
	return sum
}

func lowestPricedTime(times, prices []float64) float64 {
	lowest := infinity
	for j, t := range times {
		if t < infinity {
			lowest = min(lowest, prices[j]*t)
		}
	}
	return lowest
}

// A position is the k-th place from the end in each of a node's slots.
type position struct {
	factor float64 // k/price
	slots  int
}

// lastPositions returns the positions in rising order of their factors, as far as it takes
// to hold a number of tasks.
func lastPositions(slots []model.Slots, prices []float64, tasks int) []position {
	var positions []position
	highest := slices.Max(prices)
	held := 0
	for depth := 1.0; highest > 0 && held < tasks; depth *= 2 {
		positions = positions[:0]
		held = 0
		for j, price := range prices {
			for k := 1.0; k <= depth*(price/highest); k++ {
				positions = append(positions, position{factor: k / price, slots: slots[j].Count})
				held = min(held+slots[j].Count, tasks)
			}
		}
	}
	slices.SortFunc(positions, func(a, b position) int { return cmp.Compare(a.factor, b.factor) })
	return positions
}
