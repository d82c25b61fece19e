package schedule

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// A slotOrder ranks a node's slots by when they are free. It takes no memory for
// the slots that Node.FreeAt does not mention, of which there may be any number.
type slotOrder struct {
	count  int // of slots that a plan could use: no more than there are tasks
	freeAt []time.Duration
	silent int   // slots past freeAt, all free at once
	listed []int // the slots in freeAt, earliest first
	idle   int   // how many of those are free at once
}

func newSlotOrder(node *Node, tasks int) slotOrder {
	slots := max(node.Slots, 1)
	o := slotOrder{count: min(slots, max(tasks, 1)), freeAt: node.FreeAt, silent: slots - len(node.FreeAt)}
	for slot, at := range node.FreeAt {
		o.listed = append(o.listed, slot)
		if at == 0 {
			o.idle++
		}
	}
	slices.SortStableFunc(o.listed, func(a, b int) int { return cmp.Compare(o.freeAt[a], o.freeAt[b]) })
	return o
}

// slot returns the slot of the given rank, from 0.
func (o *slotOrder) slot(rank int) int {
	switch {
	case rank < o.idle:
		return o.listed[rank]
	case rank-o.idle < o.silent:
		return len(o.freeAt) + rank - o.idle
	}
	return o.listed[rank-o.silent]
}

// rank is the inverse of slot. It returns none for a slot that a plan cannot use.
func (o *slotOrder) rank(slot int) int {
	rank := o.idle + slot - len(o.freeAt)
	if slot < len(o.freeAt) {
		if rank = slices.Index(o.listed, slot); rank >= o.idle {
			rank += o.silent
		}
	} else if slot-len(o.freeAt) >= o.silent {
		return none
	}
	if rank < 0 || rank >= o.count {
		return none
	}
	return rank
}

func (o *slotOrder) slotFreeAt(slot int) time.Duration {
	if slot < len(o.freeAt) {
		return o.freeAt[slot]
	}
	return 0
}

// ready returns when the slot of the given rank is free.
func (o *slotOrder) ready(rank int) float64 { return float64(o.slotFreeAt(o.slot(rank))) }

// readyTimes returns when each node first has a free slot.
func (m *model) readyTimes() []float64 {
	ready := make([]float64, len(m.slots))
	for j := range ready {
		ready[j] = m.slots[j].ready(0)
	}
	return ready
}

// supply returns how much work the node can do before a time, and how many of its
// slots are free by then.
func (o *slotOrder) supply(by float64) (work float64, slots int) {
	slots = min(o.idle+o.silent, o.count)
	work = by * float64(slots)
	for ; slots < o.count && o.ready(slots) <= by; slots++ {
		work += by - o.ready(slots)
	}
	return work, slots
}

// places returns how many tasks of one length the node can finish by a time.
func (o *slotOrder) places(by, length float64) float64 {
	if length == 0 {
		return infinity
	}
	free := min(o.idle+o.silent, o.count)
	places := math.Floor(by/length) * float64(free)
	for rank := free; rank < o.count && o.ready(rank) <= by; rank++ {
		places += math.Floor((by - o.ready(rank)) / length)
	}
	return places
}
