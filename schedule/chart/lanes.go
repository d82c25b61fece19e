package chart

import (
	"cmp"
	"container/heap"
	"slices"
	"time"
)

// A lane is a line of a chart or a thread of a trace: bars of one slot that do not overlap, in order of time. Bars that
// take no time have lanes of their own, so that no other bar hides them.
type lane struct {
	slot     int
	instants bool
	bars     []int
}

// lanes returns the lanes of each row, in order of their slots.
func (t *Timeline) lanes() [][]*lane {
	byRow := make([][]int, len(t.Rows))
	for i := range t.Bars {
		r := t.Bars[i].Row
		byRow[r] = append(byRow[r], i)
	}

	lanes := make([][]*lane, len(t.Rows))
	for r, bars := range byRow {
		lanes[r] = t.pack(bars)
	}
	return lanes
}

// pack puts the bars of one row in the fewest lanes. Each bar takes the lane that has been free for longest, which
// leaves the most room for labels.
func (t *Timeline) pack(bars []int) []*lane {
	slices.SortStableFunc(bars, func(i, k int) int { return compareBars(&t.Bars[i], &t.Bars[k]) })

	var lanes []*lane
	var open laneHeap // the lanes that suit the present bar
	for _, i := range bars {
		b := &t.Bars[i]
		if len(open) > 0 && !open[0].suits(b) {
			open = nil
		}

		var chosen *lane
		if len(open) > 0 && open[0].busyThrough < b.Start {
			chosen = heap.Pop(&open).(openLane).lane
		} else {
			chosen = &lane{slot: b.Slot, instants: b.isInstant()}
			lanes = append(lanes, chosen)
		}
		chosen.bars = append(chosen.bars, i)
		heap.Push(&open, openLane{lane: chosen, busyThrough: max(b.Start, b.Finish-1)})
	}
	return lanes
}

func (l *lane) suits(b *Bar) bool { return l.slot == b.Slot && l.instants == b.isInstant() }

// compareBars orders bars by slot, then with those that take no time last, and then by start.
func compareBars(a, b *Bar) int {
	switch {
	case a.Slot != b.Slot:
		return cmp.Compare(a.Slot, b.Slot)
	case a.isInstant() == b.isInstant():
		return cmp.Compare(a.Start, b.Start)
	case a.isInstant():
		return +1
	default:
		return -1
	}
}

// An openLane is a lane, and the last nanosecond that its bars take so far.
type openLane struct {
	*lane
	busyThrough time.Duration
}

// A laneHeap has the lane that is free soonest on top.
type laneHeap []openLane

func (h laneHeap) Len() int           { return len(h) }
func (h laneHeap) Less(i, k int) bool { return h[i].busyThrough < h[k].busyThrough }
func (h laneHeap) Swap(i, k int)      { h[i], h[k] = h[k], h[i] }
func (h *laneHeap) Push(l any)        { *h = append(*h, l.(openLane)) }

func (h *laneHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
