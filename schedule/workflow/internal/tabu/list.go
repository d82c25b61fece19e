package tabu

// The hash of a tabuList: two odd multipliers that mix bits well, and how many of the top bits index the table.
const (
	hashFactor1 = 0x9e3779b1
	hashFactor2 = 0x85ebca6b
	hashBits    = 14
)

// A tabuList holds what recent moves have undone, and until which iteration it may not come back. It is a hash table
// that lets entries collide, which only forbids a move now and then for no reason.
type tabuList struct {
	iteration int32
	until     [1 << hashBits]int32
}

func (l *tabuList) entry(a, b int32) *int32 {
	hash := (uint32(a)*hashFactor1 + uint32(b)) * hashFactor2
	return &l.until[hash>>(32-hashBits)]
}

// arcEntry returns the entry for a coming before b. If forward is false, it returns the entry for b coming before a.
func (l *tabuList) arcEntry(a, b int32, forward bool) *int32 {
	if forward {
		return l.entry(a, b)
	}
	return l.entry(b, a)
}

// slotEntry returns the entry for task v being in slot k. The complement keeps slots apart from tasks.
func (l *tabuList) slotEntry(v int32, k int) *int32 { return l.entry(v, ^int32(k)) }

// forbidsShift reports whether moving v past some tasks would bring back an arc that is tabu.
func (l *tabuList) forbidsShift(v int32, passed []int32, forward bool) bool {
	for _, u := range passed {
		if *l.arcEntry(u, v, forward) > l.iteration {
			return true
		}
	}
	return false
}

// addShift makes the arcs tabu that moving v past some tasks reverses.
func (l *tabuList) addShift(v int32, passed []int32, forward bool, tenure int32) {
	for _, u := range passed {
		*l.arcEntry(v, u, forward) = l.iteration + tenure
	}
}

// forbidsSlot reports whether it is tabu for v to go to slot k.
func (l *tabuList) forbidsSlot(v int32, k int) bool { return *l.slotEntry(v, k) > l.iteration }

// addSlot makes it tabu for v to return to slot k.
func (l *tabuList) addSlot(v int32, k int, tenure int32) { *l.slotEntry(v, k) = l.iteration + tenure }
