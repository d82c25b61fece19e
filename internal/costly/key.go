package costly

import (
	"encoding/binary"
	"math/bits"
)

// A packing turns vectors into keys of one length, which are equal only if the vectors are. Each
// value takes the bits that its position's size needs, lowest bit first. Journals hold these keys.
type packing struct {
	widths []uint8
	length int // of a key, in bytes
}

func newPacking(sizes []int) packing {
	p, total := packing{widths: make([]uint8, len(sizes))}, 0
	for i, size := range sizes {
		p.widths[i] = uint8(bits.Len(uint(size - 1)))
		total += int(p.widths[i])
	}
	p.length = (total + 7) / 8
	return p
}

// appendKey takes a vector whose values are in range.
func (p packing) appendKey(key []byte, x []int) []byte {
	end := len(key) + p.length
	var word uint64 // its lowest `used` bits wait to be appended
	var used uint
	for i, v := range x[:len(p.widths)] {
		width := uint(p.widths[i])
		word |= uint64(v) << (used % 64)
		used += width
		if used >= 64 {
			key = binary.LittleEndian.AppendUint64(key, word)
			used -= 64
			word = uint64(v) >> (width - used)
		}
	}
	return binary.LittleEndian.AppendUint64(key, word)[:end]
}

// vector is the inverse of appendKey.
func (p packing) vector(key []byte) []int {
	x := make([]int, len(p.widths))
	at := 0 // in bits
	for i, width := range p.widths {
		for done := 0; done < int(width); {
			taken := min(int(width)-done, 8-at%8)
			part := int(key[at/8]>>(at%8)) & (1<<taken - 1)
			x[i] |= part << done
			done += taken
			at += taken
		}
	}
	return x
}
