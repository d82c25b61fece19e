package search

// randomBits is one random draw, whose fields serve for all the choices of a proposal.
type randomBits uint64

// Where the fields begin. In a proposal's own draw:
const (
	slotField     = 0  // 32 bits: the first link's slot or task
	moveField     = 32 // 16 bits: its move
	overloadField = 48 // 8 bits: whether it leaves an overloaded slot
	shiftField    = 56 // 8 bits: whether it is the only link
)

// In the bits that are derived from the draw for each further link:
const (
	sourceField = 20 // 24 bits: the slot of a node that sends a task on
	windowField = 32 // 32 bits: which of the slot's moves are scanned
)

// pick returns a number below n, from the field that has the given start and width.
func (b randomBits) pick(field, width uint, n int) int {
	return int(b.field(field, width) * uint64(n) >> width)
}

// chance returns true with a probability, from a field of 8 bits.
func (b randomBits) chance(field uint, probability float64) bool {
	return float64(b.field(field, 8)) < 256*probability
}

func (b randomBits) field(start, width uint) uint64 { return uint64(b) >> start & (1<<width - 1) }

// next derives new bits by one step of a linear congruential generator.
func (b randomBits) next() randomBits { return b*0x9e3779b97f4a7c15 + 1 }
