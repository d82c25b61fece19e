package serial

import (
	"math/bits"
	"slices"

	"github.com/metasched/metasched/schedule/workflow/internal/model"
)

const wordBits = 64

// A packing puts the amounts of some resources into the words that profiles hold.
type packing struct {
	fields []field // by resource
	words  int
}

// A field is where a resource's amount stands. Its guard bit is just above it.
type field struct{ word, shift, width int }

// A use is what a task takes of one word.
type use struct {
	word   int
	amount uint64
}

// newPacking gives each resource a field that is wide enough for its largest amount. It goes from the last resource to
// the first, so the last is in word 0.
func newPacking(largest []int64) packing {
	p := packing{fields: make([]field, len(largest))}
	usedBits := wordBits
	for r, amount := range slices.Backward(largest) {
		width := bits.Len64(uint64(amount))
		withGuard := width + 1
		if usedBits+withGuard > wordBits {
			p.words++
			usedBits = 0
		}
		p.fields[r] = field{word: p.words - 1, shift: usedBits, width: width}
		usedBits += withGuard
	}
	return p
}

// packCapacity returns the words that hold a capacity, with their guard bits set, and the guard bits alone.
func (p packing) packCapacity(amounts []int64) (capacity, guard []uint64) {
	capacity = make([]uint64, p.words)
	guard = make([]uint64, p.words)
	for r, f := range p.fields {
		guardBit := uint64(1) << (f.shift + f.width)
		guard[f.word] |= guardBit
		capacity[f.word] |= guardBit | uint64(amounts[r])<<f.shift
	}
	return capacity, guard
}

// packNeeds returns one use for each word that the needs touch.
func (p packing) packNeeds(needs []model.Need) []use {
	var uses []use
	for _, need := range needs {
		f := p.fields[need.Resource]
		k := slices.IndexFunc(uses, func(u use) bool { return u.word == f.word })
		if k < 0 {
			k = len(uses)
			uses = append(uses, use{word: f.word})
		}
		uses[k].amount |= uint64(need.Amount) << f.shift
	}
	return uses
}
