package model

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"time"
)

// Slots ranks a node's slots by when they are free. It takes no memory for those whose
// time is not listed, of which there may be any number.
type Slots struct {
	// Count is how many slots a plan could need: no more than there are tasks.
	Count int

	unlisted int // slots past the listed ones, all free at once
	listing  *listing
}

// A listing is what is known of single slots. Most nodes have none.
type listing struct {
	freeAt []time.Duration
	order  []int     // the slots in freeAt, earliest first
	idle   int       // how many of those are free at once
	waits  []float64 // waits[k] is the sum of the k earliest times
	kept   []int     // the places, among all slots, of those that have the ranks from Count on
}

var noListing listing

// NewSlots takes the number of slots, at least 1, and when the first few are free.
func NewSlots(slots int, freeAt []time.Duration, tasks int) Slots {
	s := Slots{Count: min(slots, max(tasks, 1)), unlisted: slots - len(freeAt), listing: &noListing}
	if len(freeAt) == 0 {
		return s
	}
	l := &listing{freeAt: freeAt, order: make([]int, len(freeAt)), waits: make([]float64, len(freeAt)+1)}
	for slot := range l.order {
		l.order[slot] = slot
	}
	slices.SortFunc(l.order, l.compare)
	for k, slot := range l.order {
		if l.waits[k+1] = l.waits[k] + float64(freeAt[slot]); freeAt[slot] == 0 {
			l.idle++
		}
	}
	s.listing = l
	return s
}

func (l *listing) compare(a, b int) int { return cmp.Or(cmp.Compare(l.freeAt[a], l.freeAt[b]), a-b) }

// Keeping returns s with ranks for the given slots too, which a plan has no need of but an
// earlier plan has used.
func (s *Slots) Keeping(slots []int) Slots {
	l := *s.listing
	for _, slot := range slots {
		if place := s.place(slot); place >= s.Count {
			l.kept = append(l.kept, place)
		}
	}
	slices.Sort(l.kept)
	l.kept = slices.Compact(l.kept)
	return Slots{s.Count, s.unlisted, &l}
}

// place returns how many slots are free before the given one, or None if there is no such slot.
func (s *Slots) place(slot int) int {
	l := s.listing
	switch {
	case slot < 0 || slot-len(l.freeAt) >= s.unlisted:
		return None
	case slot >= len(l.freeAt):
		return l.idle + slot - len(l.freeAt)
	}
	place, _ := slices.BinarySearchFunc(l.order, slot, l.compare)
	if place >= l.idle {
		place += s.unlisted
	}
	return place
}

// Number returns the slot of the given rank. Both count from 0.
func (s *Slots) Number(rank int) int {
	l, place := s.listing, rank
	if rank >= s.Count {
		place = l.kept[rank-s.Count]
	}
	switch {
	case place < l.idle:
		return l.order[place]
	case place-l.idle < s.unlisted:
		return len(l.freeAt) + place - l.idle
	}
	return l.order[place-s.unlisted]
}

// Rank is the inverse of Number. It returns None for a slot that has no rank.
func (s *Slots) Rank(slot int) int {
	place := s.place(slot)
	if place < s.Count {
		return place
	}
	if k, found := slices.BinarySearch(s.listing.kept, place); found {
		return s.Count + k
	}
	return None
}

// Ready returns when the slot of the given rank is free.
func (s *Slots) Ready(rank int) float64 {
	if slot := s.Number(rank); slot < len(s.listing.freeAt) {
		return float64(s.listing.freeAt[slot])
	}
	return 0
}

// Supply returns how much work the node can do before a time, and how many of its
// slots are free by then.
func (s *Slots) Supply(by float64) (work float64, slots int) {
	l := s.listing
	free := min(l.idle+s.unlisted, s.Count)
	busy := l.order[l.idle:][:s.Count-free]
	freed := sort.Search(len(busy), func(k int) bool { return float64(l.freeAt[busy[k]]) > by })
	if work = by * float64(free+freed); freed > 0 {
		work = max(work-l.waits[l.idle+freed], 0)
	}
	return work, free + freed
}

// Places returns how many tasks of one length the node can finish by a time.
func (s *Slots) Places(by, length float64) float64 {
	if length == 0 {
		return infinity
	}
	free := min(s.listing.idle+s.unlisted, s.Count)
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
