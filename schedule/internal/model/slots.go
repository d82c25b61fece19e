package model

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// Slots ranks a node's slots by when they are free. It takes no memory for those whose
// time is not listed, of which there may be any number.
type Slots struct {
	// Count is how many slots a plan could use: no more than there are tasks.
	Count int

	freeAt   []time.Duration
	unlisted int   // slots past freeAt, all free at once
	listed   []int // the slots in freeAt, earliest first
	idle     int   // how many of those are free at once
}

// NewSlots takes the number of slots, at least 1, and when the first few are free.
func NewSlots(slots int, freeAt []time.Duration, tasks int) Slots {
	s := Slots{Count: min(slots, max(tasks, 1)), freeAt: freeAt, unlisted: slots - len(freeAt)}
	for slot, at := range freeAt {
		s.listed = append(s.listed, slot)
		if at == 0 {
			s.idle++
		}
	}
	slices.SortStableFunc(s.listed, func(a, b int) int { return cmp.Compare(freeAt[a], freeAt[b]) })
	return s
}

// Number returns the slot of the given rank. Both count from 0.
func (s *Slots) Number(rank int) int {
	switch {
	case rank < s.idle:
		return s.listed[rank]
	case rank-s.idle < s.unlisted:
		return len(s.freeAt) + rank - s.idle
	}
	return s.listed[rank-s.unlisted]
}

// Rank is the inverse of Number. It returns None for a slot that a plan cannot use.
func (s *Slots) Rank(slot int) int {
	rank := s.idle + slot - len(s.freeAt)
	if slot < len(s.freeAt) {
		if rank = slices.Index(s.listed, slot); rank >= s.idle {
			rank += s.unlisted
		}
	} else if slot-len(s.freeAt) >= s.unlisted {
		return None
	}
	if rank < 0 || rank >= s.Count {
		return None
	}
	return rank
}

// Ready returns when the slot of the given rank is free.
func (s *Slots) Ready(rank int) float64 {
	if slot := s.Number(rank); slot < len(s.freeAt) {
		return float64(s.freeAt[slot])
	}
	return 0
}

// Supply returns how much work the node can do before a time, and how many of its
// slots are free by then.
func (s *Slots) Supply(by float64) (work float64, slots int) {
	slots = min(s.idle+s.unlisted, s.Count)
	work = by * float64(slots)
	for ; slots < s.Count && s.Ready(slots) <= by; slots++ {
		work += by - s.Ready(slots)
	}
	return work, slots
}

// Places returns how many tasks of one length the node can finish by a time.
func (s *Slots) Places(by, length float64) float64 {
	if length == 0 {
		return infinity
	}
	free := min(s.idle+s.unlisted, s.Count)
	places := math.Floor(by/length) * float64(free)
	for rank := free; rank < s.Count && s.Ready(rank) <= by; rank++ {
		places += math.Floor((by - s.Ready(rank)) / length)
	}
	return places
}

// ReadyTimes returns when each node first has a free slot.
func (m *Model) ReadyTimes() []float64 {
	ready := make([]float64, m.Nodes)
	for j := range ready {
		ready[j] = m.Slots[j].Ready(0)
	}
	return ready
}
