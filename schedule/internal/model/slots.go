package model

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"time"
)

// Slots ranks a node's slots by when they are free. It takes no memory for the slots whose
// time is not listed, of which there may be any number.
//
// A slot's position is its index in this order: the listed slots that are free at once, the unlisted
// slots, and then the busy slots, earliest first. Up to Count, its rank is its position.
type Slots struct {
	// Count is how many slots a plan could need: no more than there are tasks.
	Count int

	unlisted int // the number of slots past the listed ones, all free at once
	listed   *slotList
}

// A slotList is what is known of individual slots. It is empty for most nodes.
type slotList struct {
	freeAt []time.Duration
	order  []int     // the slots in freeAt, earliest first
	idle   int       // how many of them are free at once
	waits  []float64 // waits[k] is the sum of the k earliest times
	extra  []int     // the positions of the slots that have the ranks from Count on
}

var emptySlotList slotList

// NewSlots takes the number of slots, at least 1, and when the first few are free.
func NewSlots(slots int, freeAt []time.Duration, tasks int) Slots {
	return Slots{
		Count:    min(slots, max(tasks, 1)),
		unlisted: slots - len(freeAt),
		listed:   newSlotList(freeAt),
	}
}

func newSlotList(freeAt []time.Duration) *slotList {
	if len(freeAt) == 0 {
		return &emptySlotList
	}
	l := &slotList{freeAt: freeAt, order: make([]int, len(freeAt)), waits: make([]float64, len(freeAt)+1)}
	for slot := range l.order {
		l.order[slot] = slot
	}
	slices.SortFunc(l.order, l.compare)

	for k, slot := range l.order {
		l.waits[k+1] = l.waits[k] + float64(freeAt[slot])
		if freeAt[slot] == 0 {
			l.idle++
		}
	}
	return l
}

func (l *slotList) compare(a, b int) int { return cmp.Or(cmp.Compare(l.freeAt[a], l.freeAt[b]), a-b) }

// Including returns s with ranks for the given slots too. A new plan has no need of them, but
// a previous plan has used them.
func (s *Slots) Including(slots []int) Slots {
	l := *s.listed
	for _, slot := range slots {
		if position := s.position(slot); position >= s.Count {
			l.extra = append(l.extra, position)
		}
	}
	slices.Sort(l.extra)
	l.extra = slices.Compact(l.extra)
	return Slots{Count: s.Count, unlisted: s.unlisted, listed: &l}
}

// position returns how many slots are free before the given one, or None if there is no such slot.
func (s *Slots) position(slot int) int {
	l := s.listed
	switch {
	case slot < 0 || slot-len(l.freeAt) >= s.unlisted:
		return None
	case slot >= len(l.freeAt):
		return l.idle + slot - len(l.freeAt)
	}
	position, _ := slices.BinarySearchFunc(l.order, slot, l.compare)
	if position >= l.idle {
		position += s.unlisted
	}
	return position
}

// Number returns the slot of the given rank. Both count from 0.
func (s *Slots) Number(rank int) int {
	l := s.listed
	position := rank
	if rank >= s.Count {
		position = l.extra[rank-s.Count]
	}
	switch {
	case position < l.idle:
		return l.order[position]
	case position-l.idle < s.unlisted:
		return len(l.freeAt) + position - l.idle
	}
	return l.order[position-s.unlisted]
}

// Rank is the inverse of Number. It returns None for a slot that has no rank.
func (s *Slots) Rank(slot int) int {
	position := s.position(slot)
	if position < s.Count {
		return position
	}
	if k, found := slices.BinarySearch(s.listed.extra, position); found {
		return s.Count + k
	}
	return None
}

// Ready returns when the slot of the given rank is free.
func (s *Slots) Ready(rank int) float64 {
	if slot := s.Number(rank); slot < len(s.listed.freeAt) {
		return float64(s.listed.freeAt[slot])
	}
	return 0
}

// freeAtOnce returns how many of the first Count slots are free at the start of the plan.
func (s *Slots) freeAtOnce() int { return min(s.listed.idle+s.unlisted, s.Count) }

// Supply returns how much work the node can do before a time, and how many of its
// slots are free by then.
func (s *Slots) Supply(by float64) (work float64, slots int) {
	l := s.listed
	free := s.freeAtOnce()
	busy := l.order[l.idle:][:s.Count-free]
	freed := sort.Search(len(busy), func(k int) bool { return float64(l.freeAt[busy[k]]) > by })

	work = by * float64(free+freed)
	if freed > 0 {
		work = max(work-l.waits[l.idle+freed], 0)
	}
	return work, free + freed
}

// MaxTasks returns how many tasks of one length the node can finish by a time.
func (s *Slots) MaxTasks(by, length float64) float64 {
	if length == 0 {
		return infinity
	}
	free := s.freeAtOnce()
	tasks := math.Floor(by/length) * float64(free)
	for rank := free; rank < s.Count && s.Ready(rank) <= by; rank++ {
		tasks += math.Floor((by - s.Ready(rank)) / length)
	}
	return tasks
}

// ReadyTimes returns when each node first has a free slot.
func (m *Model) ReadyTimes() []float64 {
	ready := make([]float64, m.Nodes)
	for j := range ready {
		ready[j] = m.Slots[j].Ready(0)
	}
	return ready
}
