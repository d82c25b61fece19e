package pricing

import (
	"cmp"
	"slices"

	"github.com/metasched/metasched/schedule/internal/clock"
	"github.com/metasched/metasched/schedule/internal/model"
)

// proveResponse raises the bound on the sum of finish times to allow for queues.
//
// A task that is k-th from last in its slot adds k times its own time to the sum.
// On node j its time is at least size/price[j], where size is its lowest priced time.
// So the sum is least if the largest sizes get the smallest factors k/price[j].
func (r *relaxation) proveResponse(c clock.Clock) {
	m, prices := r.model, r.prices.time
	sizes := make([]float64, len(r.placed))
	if !m.EachRow(c, r.placed, func(int) model.RowVisitor {
		return func(at int, row *model.Row) {
			sizes[at] = infinity
			for j, t := range row.Times {
				if t < infinity {
					sizes[at] = min(sizes[at], prices[j]*t)
				}
			}
		}
	}) {
		return
	}
	slices.SortFunc(sizes, func(a, b float64) int { return cmp.Compare(b, a) })

	ready := infinity
	for j, price := range prices {
		if price > 0 {
			ready = min(ready, m.Slots[j].Ready(0))
		}
	}
	sum := 0.0
	for _, p := range r.lastPositions() {
		for ; p.slots > 0 && len(sizes) > 0; p.slots-- {
			sum, sizes = sum+(ready+sizes[0]*p.factor), sizes[1:]
		}
	}
	if response := m.Response * sum; response > r.responseBound {
		r.bound, r.responseBound = r.bound+response-r.responseBound, response
	}
}

// A position is the k-th place from the end in each of a node's slots.
type position struct {
	factor float64 // k/price
	slots  int
}

// lastPositions returns the positions in rising order of their factors, as far as it takes
// to hold the placed tasks.
func (r *relaxation) lastPositions() []position {
	var positions []position
	dearest := slices.Max(r.prices.time)
	for depth, places := 1.0, 0; dearest > 0 && places < len(r.placed); depth *= 2 {
		positions, places = positions[:0], 0
		for j, price := range r.prices.time {
			for k := 1.0; k <= depth*(price/dearest); k++ {
				positions = append(positions, position{k / price, r.model.Slots[j].Count})
				places = min(places+r.model.Slots[j].Count, len(r.placed))
			}
		}
	}
	slices.SortFunc(positions, func(a, b position) int { return cmp.Compare(a.factor, b.factor) })
	return positions
}
