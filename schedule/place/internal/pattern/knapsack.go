package pattern

import (
	"cmp"
	"math"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
)

// A search for patterns visits so many partial ones at first, and more once that finds nothing.
const (
	firstVisits = 500
	mostVisits  = 500_000
	visitGrowth = 4

	workPerItem = 10 // in the units of mostWork
)

// A knapsack finds valuable patterns for a node by depth-first branch and bound. Its bound merges the resources into
// one size.
type knapsack struct {
	*problem
	visits   int
	cutShort bool // whether a search since the last call of deepen has run out of visits
	work     int

	// The current search:
	items   []item
	free    []int64
	entries []entry
	best    float64
	found   [][]entry
	left    int // visits
}

// An item is a kind that has a price.
type item struct {
	kind, most  int
	price, size float64
}

func newKnapsack(p *problem) *knapsack { return &knapsack{problem: p, visits: firstVisits} }

// deepen lets the searches look further, and reports whether that may find more.
func (k *knapsack) deepen() bool {
	if !k.cutShort || k.visits >= mostVisits {
		return false
	}
	k.visits *= visitGrowth
	k.cutShort = false
	return true
}

// search returns some patterns for a stock that are worth more than a threshold, at a price for each kind.
func (k *knapsack) search(st *stock, prices []float64, threshold float64) [][]entry {
	k.items = k.items[:0]
	used := make([]bool, len(st.free))
	for kind, most := range st.most {
		it := item{kind: kind, most: min(most, k.kinds[kind].demand), price: prices[kind]}
		if it.most == 0 || it.price <= tolerance {
			continue
		}
		for _, n := range k.kinds[kind].Needs {
			it.size += k.share(st, n)
			used[n.Resource] = true
		}
		k.items = append(k.items, it)
	}
	slices.SortFunc(k.items, func(a, b item) int {
		return cmp.Or(cmp.Compare(b.price/b.size, a.price/a.size), a.kind-b.kind)
	})
	room := 0.0
	for r, isUsed := range used {
		if isUsed {
			room += k.share(st, model.Need{Resource: r, Amount: st.free[r]})
		}
	}

	k.free = append(k.free[:0], st.free...)
	k.best = threshold
	k.found = nil
	k.work += workPerItem * len(st.most)

	// Each item leads one search, so that few visits still give different patterns.
	for first := range k.items {
		k.left = max(k.visits/len(k.items), len(k.items))
		k.branch(first, 0, room)
		k.cutShort = k.cutShort || k.left <= 0
	}
	return k.found
}

// share returns what a need adds to an item's size: its part of the node, weighted by how much that resource is wanted.
func (k *knapsack) share(st *stock, n model.Need) float64 {
	free := float64(st.free[n.Resource])
	return float64(n.Amount) / free * math.Min(k.model.Demand[n.Resource]/free, math.MaxFloat32)
}

// branch adds each possible number of an item to the partial pattern, and goes on with the items after it.
func (k *knapsack) branch(at int, value, room float64) {
	it := k.items[at]
	needs := k.kinds[it.kind].Needs
	k.left--
	k.work += workPerItem
	for count := min(it.most, timesThatFit(needs, k.free)); count > 0; count-- {
		subtract(k.free, needs, +count)
		k.entries = append(k.entries, entry{kind: it.kind, count: count})
		k.extend(at+1, value+float64(count)*it.price, room-float64(count)*it.size)
		k.entries = k.entries[:len(k.entries)-1]
		subtract(k.free, needs, -count)
		if k.left <= 0 {
			return
		}
	}
}

// extend tries the items from one on, while they might lead to a better pattern, and notes the partial one if it is.
func (k *knapsack) extend(from int, value, room float64) {
	for at := from; at < len(k.items) && k.left > 0; at++ {
		it := &k.items[at]
		if value+room*it.price/it.size <= k.best {
			break
		}
		k.work += 2
		if it.size <= room*(1+tolerance) && model.Fits(k.kinds[it.kind].Needs, k.free) {
			k.branch(at, value, room)
		}
	}
	if value > k.best {
		k.best = value
		k.found = append(k.found, slices.Clone(k.entries))
	}
}

// subtract takes some needs off some free amounts, so many times.
func subtract(free []int64, needs []model.Need, times int) {
	for _, n := range needs {
		free[n.Resource] -= int64(times) * n.Amount
	}
}
