package tabu

// A memory holds the arcs that recent moves have undone, and until which iteration they may not come back. It is a
// hash table that lets entries collide, which only forbids a move now and then for no reason.
type memory struct {
	now   int32
	until [1 << 14]int32
}

func (m *memory) entry(a, b int32) *int32 {
	return &m.until[(uint32(a)*0x9e3779b1+uint32(b))*0x85ebca6b>>18]
}

// arc returns the entry for one task before another, or with forward false, the other before the one.
func (m *memory) arc(a, b int32, forward bool) *int32 {
	if forward {
		return m.entry(a, b)
	}
	return m.entry(b, a)
}

func (m *memory) forbidsShift(v int32, passed []int32, forward bool) bool {
	for _, u := range passed {
		if *m.arc(u, v, forward) > m.now {
			return true
		}
	}
	return false
}

func (m *memory) noteShift(v int32, passed []int32, forward bool, tenure int32) {
	for _, u := range passed {
		*m.arc(v, u, forward) = m.now + tenure
	}
}

func (m *memory) forbidsSlot(v int32, k int) bool { return *m.entry(v, ^int32(k)) > m.now }

func (m *memory) noteSlot(v int32, k int, tenure int32) {
	*m.entry(v, ^int32(k)) = m.now + tenure
}
