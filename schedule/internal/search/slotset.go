package search

// A slotSet is a set from which a slot can be drawn.
type slotSet struct {
	slots []int32
	index []int32 // for each slot: its position in slots, counted from 1; 0 if it is not there
}

func newSlotSet(slots int) slotSet {
	return slotSet{slots: padded[int32](slots)[:0], index: padded[int32](slots)}
}

// set adds slot l or removes it.
func (s *slotSet) set(l int32, member bool) {
	at := s.index[l]
	switch {
	case member && at == 0:
		s.slots = append(s.slots, l)
		s.index[l] = int32(len(s.slots))
	case !member && at > 0:
		last := s.slots[len(s.slots)-1]
		s.slots[at-1] = last
		s.index[last] = at
		s.slots = s.slots[:len(s.slots)-1]
		s.index[l] = 0
	}
}
