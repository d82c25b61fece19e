package greedy

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/metasched/metasched/schedule/place/internal/model"
	"github.com/metasched/metasched/schedule/place/internal/state"
)

const (
	mostScales     = 16
	mostThresholds = 64
	wordBits       = 64
)

// A scale grades the amounts of one resource.
type scale struct {
	resource   int
	thresholds []int64 // rising
}

// grade returns the number of thresholds that an amount reaches.
func (s scale) grade(amount int64) int {
	reached, _ := slices.BinarySearch(s.thresholds, amount+1)
	return reached
}

// newScales returns scales for the scarcest resources. Their thresholds are quantiles of a sample of the tasks' needs.
func newScales(m *model.Model) (scales []scale) {
	const sampleSize = 2048

	amounts := make([][]int64, m.Resources)
	for i := 0; i < len(m.Tasks); i += 1 + len(m.Tasks)/sampleSize {
		for _, n := range m.Tasks[i].Needs {
			amounts[n.Resource] = append(amounts[n.Resource], n.Amount)
		}
	}
	for r, sample := range amounts {
		if len(sample) > 0 {
			scales = append(scales, scale{resource: r, thresholds: quantiles(sample)})
		}
	}

	scarcity := func(s scale) float64 { return m.Demand[s.resource] / max(m.Supply[s.resource], 1) }
	slices.SortStableFunc(scales, func(a, b scale) int { return cmp.Compare(scarcity(b), scarcity(a)) })
	return scales[:min(len(scales), mostScales)]
}

// quantiles sorts a sample, and returns up to mostThresholds different values, evenly spaced in it.
func quantiles(sample []int64) []int64 {
	slices.Sort(sample)
	values := make([]int64, mostThresholds)
	for k := range values {
		values[k] = sample[k*len(sample)/mostThresholds]
	}
	return slices.Compact(values)
}

// A roomTable is a list of nodes with a range-encoded bitmap index of what they have free. A scan of it passes over 64
// nodes without room in one step.
type roomTable struct {
	state  *state.State
	scales []scale
	nodes  []int

	// bitmaps has, by scale and threshold, a bit for each place in nodes: whether that node has so much free.
	bitmaps [][][]uint64
	grades  []uint8 // by place and scale: the number of bitmaps that have the place's bit set

	// These hold for one task.
	needs    []model.Need
	required [][]uint64 // the bitmaps that have the bit of every node with room
}

// newRoomTable returns an empty table for up to so many nodes.
func newRoomTable(s *state.State, scales []scale, capacity int) *roomTable {
	t := &roomTable{state: s, scales: scales}
	words := (capacity + wordBits - 1) / wordBits
	for _, sc := range scales {
		memory := make([]uint64, len(sc.thresholds)*words)
		t.bitmaps = append(t.bitmaps, slices.Collect(slices.Chunk(memory, words)))
	}
	return t
}

// add appends a node, and returns its place.
func (t *roomTable) add(j int) int {
	place := len(t.nodes)
	t.nodes = append(t.nodes, j)
	t.grades = append(t.grades, make([]uint8, len(t.scales))...)
	t.update(place)
	return place
}

// update notes what the node at a place has free now.
func (t *roomTable) update(place int) {
	free := t.state.Free(t.nodes[place])
	grades := t.grades[place*len(t.scales):]
	for k, sc := range t.scales {
		before := int(grades[k])
		after := sc.grade(free[sc.resource])
		for _, bitmap := range t.bitmaps[k][min(before, after):max(before, after)] {
			bitmap[place/wordBits] ^= 1 << (place % wordBits)
		}
		grades[k] = uint8(after)
	}
}

// require sets the needs that firstWithRoom looks for.
func (t *roomTable) require(needs []model.Need) {
	t.needs = needs
	t.required = t.required[:0]
	for k, sc := range t.scales {
		at, needed := slices.BinarySearchFunc(needs, sc.resource, func(n model.Need, r int) int { return n.Resource - r })
		if !needed {
			continue
		}
		if grade := sc.grade(needs[at].Amount); grade > 0 {
			t.required = append(t.required, t.bitmaps[k][grade-1])
		}
	}
}

// firstWithRoom returns the first place in a range whose node has room for the needs, or the end of the range.
func (t *roomTable) firstWithRoom(from, end int) int {
	const all = ^uint64(0)

	inRange := all << (from % wordBits)
	for word := from / wordBits; word*wordBits < end; word++ {
		likely := inRange
		for _, bitmap := range t.required {
			likely &= bitmap[word]
		}
		for ; likely != 0; likely &= likely - 1 {
			place := word*wordBits + bits.TrailingZeros64(likely)
			if place >= end || model.Fits(t.needs, t.state.Free(t.nodes[place])) {
				return min(place, end)
			}
		}
		inRange = all
	}
	return end
}
